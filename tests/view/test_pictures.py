"""The command `forest`, its still formats, and pictures in notebooks."""

import json
import re
import shutil
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import pytest
from support import write_system

import jointdec

SVG = "{http://www.w3.org/2000/svg}"
TREE = "(VP (VV fabiao) (NN yanjiang))"
HIERO, T2S = "#0b6bb5", "#c8500a"

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def texts(svg):
    found = ElementTree.fromstring(svg).iter(f"{SVG}text")
    return ["".join(text.itertext()).strip() for text in found]


def rectangles(svg):
    """Those that stand for spans, as (span, left, top, right, bottom)."""
    for group in ElementTree.fromstring(svg).iterfind(".//*[@data-span]"):
        if (box := group.find(f"{SVG}rect")) is not None:
            x, y, width, height = (float(box.get(name)) for name in ("x", "y", "width", "height"))
            yield tuple(map(int, group.get("data-span").split("-"))), x, y, x + width, y + height


def laid_out(dot):
    done = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, text=True, check=True)
    assert not done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def demo_forests(grammars):
    trees = (grammars / "demo" / "test.tree").read_text().splitlines()[5:9]
    return [jointdec.load().forest(tree=tree, lm=True, pop_limit=30) for tree in trees]


@pytest.mark.parametrize("mode", ["mdd", "mtd", "mbr"])
def test_the_list_is_decodes(cli, grammars, mode):
    tree = (grammars / "demo" / "test.tree").read_text().splitlines()[2]
    flags = ["--mode", mode, "--nbest", 4, "--sharing", "node"]
    decoded = json.loads(cli("decode", *flags, "--format", "jsonl", stdin=tree).stdout)["nbest"]
    (drawn,) = json.loads(cli("forest", *flags, "--format", "json", stdin=tree).stdout)["sentences"]
    assert [{key: entry[key] for key in decoded[0]} for entry in drawn["nbest"]] == decoded
    for entry in drawn["nbest"]:
        assert sum(entry["parts"].values()) == pytest.approx(entry["score"], abs=1e-4)


def test_the_slides_nodes_are_shared(grammars):
    forest = jointdec.load(grammars / "slides").forest(tree=TREE, sharing="node", lm=True)
    first = json.loads(forest.draw("json").text)["sentences"][0]["nbest"][0]
    shared = {" ".join(step["words"]) for step in first["steps"] if step["shared"]}
    assert shared == {"give", "talk", "give a talk"}
    assert first["posteriors"].keys() == {"hiero", "t2s"}
    assert forest.draw("svg", show="derivation").text.count('class="shared"') == 3 + 1  # the key


@pytest.mark.parametrize("show", ["forest", "derivation", "chart"])
def test_markup_is_text_in_svg(cli, markup, show):
    words, flags = markup
    shown = texts(cli("forest", *flags, "--format", "svg", "--show", show).stdout)
    assert set(words) <= {word for text in shown for word in text.split(" ")}


def test_markup_is_text_in_json(cli, markup):
    words, flags = markup
    (record,) = json.loads(cli("forest", *flags, "--format", "json").stdout)["sentences"]
    assert record["source"] == words
    assert record["nbest"][0]["words"] == [words[0], "<img>", *words[2:]]


@needs_dot
def test_markup_is_text_in_dot(cli, markup):
    words, flags = markup
    assert {*words, "<img>"} <= set(
        texts(laid_out(cli("forest", *flags, "--format", "dot").stdout))
    )


def test_control_characters_leave_svg_well_formed():
    forest = jointdec.load().forest("a\x01 \x1b\uffff b\u2028c", models=["hiero"])
    assert {"a␁", "␛\ufffd", "b\u2028c"} <= set(texts(forest.draw("svg", show="chart").text))


def test_cards_neither_overlap_nor_leave_the_picture(demo_forests):
    for forest in demo_forests:
        svg = forest.draw("svg", edges=40).text
        cards = list(rectangles(svg))
        assert len(cards) > 10
        for (_, *a), (_, *b) in combinations(cards, 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
        width = float(ElementTree.fromstring(svg).get("width"))
        assert all(left >= 0 and right <= width for _, left, _, right, _ in cards)


def test_boxes_nest_as_their_spans_do(demo_forests):
    for forest in demo_forests:
        boxes = list(rectangles(forest.best().derivation.draw().text))
        assert len(boxes) > 1
        for (outer, *a), (inner, *b) in combinations(boxes, 2):
            if outer[0] <= inner[0] and inner[1] <= outer[1]:
                assert a[0] < b[0] and a[1] < b[1] and b[2] < a[2]
            else:
                assert a[2] < b[0] if outer < inner else b[2] < a[0]


@needs_dot
def test_dot_and_svg_show_the_same_nodes(demo_forests):
    forest = demo_forests[0]
    spans = re.findall(r"<title>span_(\d+)_(\d+)</title>", laid_out(forest.draw("dot").text))
    cards = rectangles(forest.draw("svg").text)
    assert {(int(begin), int(end)) for begin, end in spans} == {span for span, *_ in cards}


@pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
def test_a_word_has_the_colour_of_the_model_that_wrote_it(tmp_path):
    folder = write_system(
        tmp_path,
        hiero=["[X] ||| yanjiang ||| talk ||| p=1"],
        t2s=['VP ( VV ( "fabiao" ) x0:NN ) ||| "give" "a" x0 ||| p=1'],
        weights="hiero.p = 1\nt2s.p = 1",
    )
    svg = ElementTree.fromstring(jointdec.load(folder).translate(tree=TREE).derivation._repr_svg_())
    colours = {each.text: each.get("fill") for each in svg.iter(f"{SVG}tspan")}
    assert [colours[word] for word in ("give", "a", "talk")] == [T2S, T2S, HIERO]


def test_a_forest_draws_itself_and_saves_its_picture(grammars, tmp_path):
    forest = jointdec.load(grammars / "slides").forest(tree=TREE, lm=True)
    assert "give a talk" in texts(forest._repr_svg_())
    part = next(step for step in forest.best().derivation if step.span == (1, 2))
    assert {"yanjiang", "talk"} <= set(texts(part._repr_svg_()))
    picture = forest.draw()
    picture.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text() == f"{picture}\n"
    assert picture._repr_svg_() is None
    forest.save(tmp_path / "forest")
    assert jointdec.Forest.load(tmp_path / "forest").draw().text == picture.text


def test_given_translations_are_scored_or_out_of_reach(cli, grammars, tmp_path):
    (tmp_path / "refs").write_text("give a talk\ngive talk\ntalk give\n")
    flags = ["--system", grammars / "slides", "--force", "refs", "--nbest", 1]
    cli("forest", *flags, "-o", "out.JSON", stdin=f"{TREE}\n" * 3)
    listed, other, unreached = json.loads((tmp_path / "out.JSON").read_text())["sentences"]
    assert listed["forced"] == listed["nbest"]
    exact = jointdec.load(grammars / "slides").force(tree=TREE, translation="give talk")
    assert other["forced"][0]["score"] == exact.score < other["nbest"][0]["score"]
    assert unreached["forced"][0]["score"] is None


@pytest.mark.parametrize("format", ["html", "svg", "dot", "json"])
def test_a_fault_costs_its_sentence_alone(cli, grammars, format):
    long = f"(S {'(A a) ' * 201})"
    flags = ["--system", grammars / "slides", "--format", format]
    done = cli("forest", *flags, stdin=f"{TREE}\n\n(((\n{long}\n(())\n{TREE}\n", status=1)
    assert "line 3" in done.stderr
    assert "line 4: the sentence has 201 words, and a picture's limit is 200" in done.stderr
    assert done.stdout.count("give a talk") >= 2
    if format == "json":
        records = json.loads(done.stdout)["sentences"]
        assert [record["id"] for record in records if "error" not in record] == [0, 1, 5]


@pytest.mark.parametrize("format", ["json", "dot"])
def test_standard_input_is_answered_line_by_line(grammars, format):
    command = [sys.executable, "-m", "jointdec", "forest", "--system", grammars / "slides"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*command, "--format", format, "--ids", "0,1"], **pipes) as process:
        process.stdin.write(f"{TREE}\n".encode())
        assert any(b"give a talk" in line for line in process.stdout)
        process.stdin.write(f"{TREE}\n".encode())
        assert process.wait() == 0  # it reads no further than the last id


def test_ids_choose_sentences(cli):
    flags = ["--models", "hiero", "--format", "json", "--ids", "3,0-1,1"]
    records = json.loads(cli("forest", *flags, stdin="a\nb\nc\nd\n").stdout)["sentences"]
    assert [(each["id"], *each["source"]) for each in records] == [(0, "a"), (1, "b"), (3, "d")]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "at most 50 sentences, and there are more"),
        (["--ids", "9-99999999999999"], "none has the id 99999999999999"),
        (["--ids", "5-3"], "neither an id nor a range"),
        (["--show", "chart"], "only the format svg"),
        (["--force", "refs", "--format", "dot"], "only the formats html and json"),
        (["--nbest", 201], "nbest"),
        (["--edges", -1], "the number of edges"),
    ],
)
def test_bad_options(cli, tmp_path, flags, message):
    assert message in cli("forest", *flags, "-o", "out", stdin="a\n" * 51, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_glossarys_term_is_named(cli, grammars, tmp_path):
    (tmp_path / "terms").write_text("法国 总统\tthe Élysée\n北京\tPeking\n")
    tree = (grammars / "demo" / "test.tree").read_text().splitlines()[0]
    shown = texts(
        cli(
            "forest", "--glossary", "terms", "--format", "svg", "--show", "derivation", stdin=tree
        ).stdout
    )
    assert {"glossary the Élysée", "glossary Peking"} <= set(shown)


def test_json_keeps_the_keys_of_its_version(grammars, pytestconfig):
    def paths(value):
        if isinstance(value, dict):
            return {(key, *path) for key, each in value.items() for path in {(), *paths(each)}}
        return set().union(*map(paths, value)) if isinstance(value, list) else set()

    stored = json.loads((pytestconfig.rootpath / "tests/stored/pictures-1.json").read_text())
    forest = jointdec.load(grammars / "slides").forest(tree=TREE, sharing="node", lm=True)
    written = json.loads(forest.draw("json").text)
    assert written["format"] == stored["format"]
    fixed = {path for path in paths(stored) if path[-2:-1] not in (("features",), ("parts",))}
    assert fixed <= paths(written)
