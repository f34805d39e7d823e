"""The limits on lines, sentences, trees, rules and language models, for each command."""

import gzip
import json

import pytest
from support import write_system

import jointdec
from jointdec import Error, _core
from jointdec.formats.lines import MAX_LINE_BYTES, read_lines

pytestmark = pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")

HIERO = ["[X] ||| a ||| x ||| p=-1", "[X] ||| a [X,1] ||| [X,1] y ||| p=-1"]
T2S = ['N ( "a" ) ||| "x" ||| p=-1', "S ( x0:S ) ||| x0 ||| p=0"]
WEIGHTS = "lm = 1\nhiero.p = 1\nt2s.p = 1\nhiero.unknown = -9\nt2s.unknown = -9"
DECODE = "decode --threads 1"
FOREST = "forest --threads 1 --format json"
TUNE = "tune --threads 1 --iterations 1 --out tuned.toml"
TRAIN = "train --threads 1 --out new"


def arpa(order):
    counts = "".join(f"ngram {n}={4 if n == 1 else 1}\n" for n in range(1, order + 1))
    unigrams = "\\1-grams:\n-2\t<unk>\n-9\t<s>\n-1\t</s>\n"
    rest = "".join(f"\\{n}-grams:\n-{1 / n}\t{' '.join('x' * n)}\n" for n in range(2, order + 1))
    return f"\\data\\\n{counts}{unigrams}-1\tx\n{rest}\\end\\\n"


def nested(depth, word="a"):
    return f"{'(S ' * (depth - 1)}(N {word}{')' * depth}"


def tallest():
    """As deep as allowed, over as many words as allowed, which binarising makes deeper still."""
    return f"{'(S ' * 999}{'(N a)' * 1000}{')' * 999}"


def with_nodes(count):
    chains, rest = divmod(count - 1, 100)
    return f"(S {''.join(nested(99, f'w{n}') for n in range(chains))}{nested(rest - 1)})"


@pytest.fixture
def folder(tmp_path):
    keys = 'binarize = "right"'
    write_system(tmp_path, hiero=HIERO, t2s=T2S, lm=arpa(3), weights=WEIGHTS, t2s_keys=keys)
    for name, text in {"a": "a", "x": "x", "tree": "(N a)", "links": "0-0"}.items():
        (tmp_path / name).write_text(f"{text}\n")
    ini = "formalism=scfg\ngrammar=hiero.rules\nfeature_function=KLanguageModel lm.arpa\n"
    (tmp_path / "cdec.ini").write_text(f"{ini}weights=cdec.weights\n")
    (tmp_path / "cdec.weights").write_text("p 1\nLanguageModel 1\n")
    return tmp_path


@pytest.fixture
def run(folder, cli):
    """Runs a command line in this process, for the cases that need no cap on memory or time."""
    return lambda line, *, status: cli(*line.split(), status=status)


def test_a_line_of_gigabytes_is_refused_in_little_memory(capped, folder):
    (folder / "a").write_bytes(gzip.compress(b"a " * (1 << 23), 1) * 256)
    assert "a, line 1: the line has no end within" in capped(f"{DECODE} a", status=2).stderr


IMPORT = "import cdec.ini --out new"


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("a", f"{DECODE} a"),
        ("hiero.rules", "pack . --out new"),
        ("tree", f"{DECODE} a --trees tree"),
        ("x", f"{DECODE} a --force x"),
        ("x", f"{DECODE} a --glossary x"),
        ("x", f"{DECODE} a --weights x"),
        ("jointdec.toml", f"{DECODE} a"),
        ("hiero.rules", f"{DECODE} a"),
        ("lm.arpa", f"{DECODE} a"),
        ("lm.arpa", "pack . --out new"),
        ("a", f"{FOREST} a"),
        ("a", f"{TUNE} --source a --refs x"),
        ("x", f"{TUNE} --source a --refs x"),
        ("a", f"{TRAIN} --source a --target x"),
        ("tree", f"{TRAIN} --source a --target x --source-trees tree"),
        ("links", f"{TRAIN} --source a --target x --alignments links"),
        ("links", f"{TRAIN} --source a --target x --lm-text links"),
        ("a", "score a --refs x"),
        ("x", "score a --refs x"),
        ("a", "combine a x"),
        ("cdec.ini", IMPORT),
        ("cdec.weights", IMPORT),
        ("hiero.rules", IMPORT),
    ],
)
def test_an_endless_line(run, folder, monkeypatch, name, command):
    monkeypatch.setattr("jointdec.formats.lines._MAX_SKIPPED_CHARACTERS", 100)
    (folder / name).write_bytes(b"a " * MAX_LINE_BYTES)
    monkeypatch.setattr("jointdec.formats.nbest.MAX_LIST_BYTES", MAX_LINE_BYTES)
    message = run(command, status=2).stderr
    assert f"{name}, line 1: the line " in message and "the limit of" in message


@pytest.mark.parametrize(("start", "end"), [("", ""), ("", "\n"), ("\ufeff", "\r\n")])
def test_a_line_s_marks_do_not_count(tmp_path, start, end):
    path, line = tmp_path / "text", "a" * MAX_LINE_BYTES
    path.write_bytes(f"{start}{line}{end}".encode())
    assert list(read_lines(path)) == [line]
    path.write_bytes(f"{start}{line}a{end}".encode())
    with pytest.raises(Error, match=r"line 1: .* limit of 1,048,576 bytes"):
        list(read_lines(path))


PAST = {
    "limit is 1000": f"(S {'(N a)' * 1001})",
    "deeper than the limit of 1000": nested(1001),
    "more nodes than the limit of 20000": with_nodes(20_001),
    "tree is longer than the limit of 1,048,576": "(S" + f"\n (N {'a' * 1000})" * 1100 + ")",
}


@pytest.mark.parametrize(
    ("command", "status"),
    [(f"{DECODE} in", 1), (f"{FOREST} in", 1), (f"{TUNE} --source in --refs refs", 1)],
)
def test_each_tree_past_a_limit_costs_its_own_segment(run, folder, command, status):
    (folder / "in").write_text("\n".join(["(N a)", *PAST.values(), "(N a)"]))
    (folder / "refs").write_text("x\n" * (len(PAST) + 2))
    done = run(command, status=status)
    assert all(message in done.stderr for message in PAST)
    assert not command.startswith(DECODE) or done.stdout == "x\n\n\n\n\nx\n"


def test_the_api_refuses_them_too(folder):
    system = jointdec.load(folder)
    for call in system.translate, system.forest:
        for message, tree in PAST.items():
            with pytest.raises(Error, match=message):
                call(tree=tree)
        with pytest.raises(Error, match="limit of 1,048,576 bytes"):
            call("a" * (MAX_LINE_BYTES + 1))


@pytest.mark.parametrize("tree", [nested(1001), with_nodes(20_001)], ids=["deep", "large"])
@pytest.mark.parametrize(("side", "kind"), [("source", "t2s"), ("target", "s2t")])
def test_training_refuses_a_tree_past_a_limit(run, folder, tree, side, kind):
    (folder / "tree").write_text(tree)
    done = run(f"{TRAIN} --source a --target a --{side}-trees tree --models {kind}", status=2)
    assert "tree, line 1: the tree " in done.stderr and "than the limit" in done.stderr


@pytest.mark.parametrize(
    "options", ["--mode mtd", "--mode mbr", "--confidence --alignments", "--models t2s"]
)
def test_the_largest_inputs_are_translated(run, folder, options):
    word = "-LRB-" * (MAX_LINE_BYTES // 5 - 1)
    trees = [tallest(), nested(1000), with_nodes(20_000), f"(N {word})"]
    (folder / "in").write_text("\n".join(trees))
    done = run(f"{DECODE} in --nbest 2 --format jsonl {options}", status=0)
    found = [json.loads(line)["translation"].split() for line in done.stdout.splitlines()]
    assert list(map(len, found)) == [1000, 1, 200, 1]


def test_the_tallest_forest_works_throughout(capped, folder):
    program = f"""
import pickle
for lm in False, True:
    forest = jointdec.load(".").forest(tree={tallest()!r}, models="t2s", lm=lm)
    forest = pickle.loads(pickle.dumps(forest))
    best = forest.best()
    assert forest.force(best.words).count_derivations() >= 1
    assert len(best.alignment) == len(forest.sample()[0].words) == 1000
    forest.packed(), forest.ngram_posteriors(), forest.prune(edges=5), best.explain()
    str(best.derivation), best.derivation.tree(), best.derivation.score
"""
    capped(program, status=0, python=True)


def test_the_other_commands_take_the_largest_inputs(run, folder):
    def write(name, *lines):
        (folder / name).write_text("\n".join(lines))

    write("in", tallest(), with_nodes(20_000))
    write("refs", "x " * 1000, "x " * 200)
    run(f"{TUNE} --source in --refs refs", status=0)
    run("combine refs refs", status=0)
    write("in", with_nodes(20_000))
    assert "picture's limit is 2,000" in run(f"{FOREST} in --models t2s", status=1).stderr
    write("in", nested(1000), with_nodes(2000))
    for form in "html", "dot":  # the page holds the SVG and JSON forms
        run(f"{FOREST} in --models t2s --format {form}", status=0)
    write("long", f"{'a' * 31} " * (MAX_LINE_BYTES // 32))
    run("score long --refs long --metrics bleu,meteor", status=0)
    write("long", "a " * 500)
    run("score long --refs long --metrics ter", status=0)
    write("long", "a " * 501)
    assert "limit of 500" in run("score long --refs long --metrics ter", status=2).stderr

    write("a", "a", " ".join(_core.Tree(with_nodes(20_000)).words()), "a " * 400, "a " * 401)
    write("in", nested(1000), with_nodes(20_000), f"(S {'(N a)' * 400})", "(())")
    write("links", *(" ".join(f"{n}-{n}" for n in range(count)) for count in (1, 200, 400, 401)))
    trees = "--source-trees in --target-trees in --models phrase,hiero,t2s,s2t,t2t"
    done = run(f"{TRAIN} --source a --target a --alignments links {trees}", status=0)
    assert "400 words" in done.stderr


def rule_of(dialect, source, target):
    """Its sides have this many symbols."""
    if dialect == "travatar":
        words = '"a" ' * (source - 2), '"x" ' * target
        return "t2s", f"S ( {words[0]}) ||| {words[1]}||| p=1"
    if dialect == "moses":
        return "hiero", f"{'a ' * source}[X] ||| {'x ' * target}[X] ||| 2"
    return "hiero", f"[X] ||| {'a ' * source}||| {'x ' * target}||| p=1"


@pytest.mark.parametrize("dialect", ["cdec", "joshua", "moses", "travatar"])
def test_a_rule_at_the_limit_and_past_it(tmp_path, dialect):
    def system(source, target):
        kind, rule = rule_of(dialect, source, target)
        keys = f'dialect = "{dialect}"' + ("\nmax_span = 1000" if kind == "hiero" else "")
        settings = {kind: [rule], f"{kind}_keys": keys, "weights": f"{kind}.unknown = -9"}
        return write_system(tmp_path / "text", **settings)

    jointdec.pack(system(1000, 1000), tmp_path / "packed")
    tree = f"(S {'a ' * (998 if dialect == 'travatar' else 1000)})"
    assert jointdec.load(tmp_path / "packed").translate(tree=tree).words == ["x"] * 1000
    for sizes in (1001, 1), (3, 1001), (200_000, 1):
        with pytest.raises(Error, match=r"line 1: .* longer than the limit of 1000"):
            jointdec.pack(system(*sizes), tmp_path / "never")


def test_a_language_model_of_the_highest_order(folder):
    order = _core.MAX_LM_ORDER
    (folder / "lm.arpa").write_text(arpa(order))
    jointdec.pack(folder, folder / "packed")
    best = jointdec.load(folder / "packed").force("a " * order, translation="x " * order)
    assert best.features["lm"] == pytest.approx(-sum(1 / n for n in range(1, order + 1)) - 1)


@pytest.mark.parametrize(
    "command",
    [
        f"{DECODE} a",
        f"{FOREST} a",
        f"{TUNE} --source a --refs x",
        f"{TRAIN} --source a --target x --lm lm.arpa",
        f"{TRAIN} --source a --target x --lm-order {_core.MAX_LM_ORDER + 1}",
        "combine x x --lm lm.arpa",
        "pack . --out new",
    ],
)
def test_a_higher_order_is_refused_at_the_header(run, folder, command):
    (folder / "lm.arpa").write_text(arpa(_core.MAX_LM_ORDER + 1).partition("\\1-grams")[0])
    assert "KENLM_MAX_ORDER" in run(command, status=2).stderr


@pytest.mark.parametrize(
    ("command", "most"),
    [
        (f"{DECODE} a --format jsonl --nbest", 100_000),
        (f"{DECODE} a --mode mtd --rescore", 100_000),
        ("decode a --threads", 1024),
        (f"{FOREST} a --nbest", 200),
        (f"{TUNE} --source a --refs x --nbest", 10_000),
        ("combine x x --nbest", 1000),
        (f"{TRAIN} --source a --target x --alignments links --max-span", 50),
    ],
)
def test_an_option_at_its_limit_and_past_it(run, folder, command, most):
    assert str(most) in run(f"{command} {most + 1}", status=2).stderr.replace(",", "")
    run(f"{command} {most}", status=0)


def test_combine_reads_a_long_list_on_one_line(tmp_path):
    entry = {"translation": "x", "features": {f"feature {n}": 1 / 3 for n in range(50)}}
    (tmp_path / "list").write_text(json.dumps({"id": 0, "nbest": [entry] * 1000}))
    assert (tmp_path / "list").stat().st_size > MAX_LINE_BYTES
    assert jointdec.combine([tmp_path / "list"] * 2, nbest=1000) == ["x"]


def test_reordering_values_whose_sum_would_overflow(tmp_path):
    (tmp_path / "pairs").write_text("[X] ||| a ||| x ||| p=1")
    (tmp_path / "odds").write_text("[X] ||| a |||  ||| left_first=3e38 left_last=3e38")
    model = '[models.m]\nkind = "phrase"\nrules = "pairs"\nreordering = "odds"\ndialect = "cdec"'
    (tmp_path / "jointdec.toml").write_text(f"format = 1\n{model}")
    with pytest.raises(Error, match="odds: a value of left_first is beyond"):
        jointdec.load(tmp_path).translate("a a")
