"""Each kind of awkward input, given to each command that reads it.

tests/decoding/ has the finer points, and the Python API.
"""

import gzip
import json
import re
import shutil
from contextlib import chdir
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import NamedTuple

import pytest
from support import run_command
from training.corpora import contents, write_corpus

import jointdec
from jointdec._core import MAX_LM_ORDER
from jointdec.training.exporting import export

pytestmark = pytest.mark.filterwarnings("ignore:the language model's text is too small")

TABLES = "sys/hiero.rules sys/t2s.rules"
LMS = "sys/lm.arpa sys/classes.txt sys/classes.arpa"
SYSTEM = f"sys/jointdec.toml {TABLES} {LMS}"
INPUT = "in.txt --trees in.tree --system sys"
NETWORK = Path(__file__).parents[1] / "stored" / "imagination-1"
SMALL = "--epochs 1 --embedding-size 4 --hidden-size 4 --device cpu"

# Each command's arguments, and the files that it reads beside those that they name.
COMMANDS = {
    "decode": (f"decode {INPUT} --weights w.toml --glossary terms.tsv --format moses", SYSTEM),
    "force": (f"decode {INPUT} --force ref.txt --format moses", SYSTEM),
    "forest": (f"forest {INPUT} --weights w.toml --force ref.txt --format json", SYSTEM),
    "tune": (
        f"tune --source {INPUT} --refs ref.txt --weights w.toml --out out/w.toml --iterations 1",
        SYSTEM,
    ),
    "export": (f"export --filter {INPUT} --out out", SYSTEM),
    "pack": ("pack sys --out out", SYSTEM),
    "info": ("info sys", SYSTEM),
    "train": (
        "train --source in.txt --target ref.txt --source-trees in.tree --alignments links.txt"
        " --lm-text other.txt --out out",
        "",
    ),
    "train and tune": (
        "train --source source.txt --target target.txt --source-trees source_trees.txt"
        " --alignments alignments.txt --lm sys/lm.arpa --out out"
        " --dev-source in.txt --dev-trees in.tree --dev-refs ref.txt",
        "",
    ),
    "score": ("score other.txt --refs ref.txt --metrics bleu,chrf,ter --resamples 0", ""),
    "combine": (
        "combine list.txt other.txt --lm sys/lm.arpa --refs ref.txt --save-weights out/w.toml"
        " --iterations 1",
        "",
    ),
    "import": ("import cdec.ini --out out", "cdec.weights sys/hiero.rules sys/lm.arpa"),
}
if find_spec("torch"):
    COMMANDS["imagine translate"] = ("imagine translate network --input in.txt --device cpu", "")
    COMMANDS["imagine train"] = (
        "imagine train --source source.txt --target target.txt --dev-source in.txt"
        f" --dev-refs ref.txt --out out {SMALL}",
        "",
    )

SENTENCES = ["a red house the car", "the blue car", "the house"]
TREES = [
    "(S (NP (DT a) (JJ red) (NN house)) (NP (DT the) (NN car)))",
    "(NP (DT the) (JJ blue) (NN car))",
    "(NP (DT the) (NN house))",
]
REFERENCES = ["une maison rouge la voiture", "la voiture bleue", "la maison"]
FILES = {
    "in.txt": SENTENCES,
    "in.tree": TREES,
    "ref.txt": REFERENCES,
    "other.txt": ["une maison rouge la maison", "la voiture bleue", "la maison"],
    "links.txt": ["0-0 1-2 2-1 3-3 4-4", "0-0 1-2 2-1", "0-0 1-1"],
    "list.txt": [f"{n} ||| {text} ||| lm= -1.5 ||| -1.5" for n, text in enumerate(REFERENCES)],
    "terms.tsv": ["car\tauto", "boat\tbateau"],
    "cdec.ini": [
        "grammar=sys/hiero.rules",
        "feature_function=KLanguageModel sys/lm.arpa",
        "weights=cdec.weights",
    ],
    "cdec.weights": ["LanguageModel 1.0", "pef 0.5"],
}


def files_of(name):
    arguments, others = COMMANDS[name]
    named = [word for word in arguments.split() if "." in word and not word.startswith("out")]
    return [*named, *others.split()]


def reading(*files):
    names = [name for name in COMMANDS if set(files) <= set(files_of(name))]
    return pytest.mark.parametrize("name", names)


def write(file, lines):
    Path(file).write_bytes("".join(f"{line}\n" for line in lines).encode())


def change(file, how):
    Path(file).write_bytes(how(Path(file).read_bytes()))


class Outcome(NamedTuple):
    status: int
    printed: str
    written: dict[str, bytes]


@pytest.fixture(scope="module")
def clean_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    jointdec.train(**write_corpus(folder), out=folder / "packed", word_classes=3)
    export(folder / "packed", folder / "sys", models=None, inputs=None, compress=False)
    shutil.rmtree(folder / "packed")
    (folder / "network").symlink_to(NETWORK)
    with chdir(folder):
        for file, lines in FILES.items():
            write(file, lines)
        write("w.toml", [Path("sys/jointdec.toml").read_text().partition("[weights]\n")[2]])
    return folder


@pytest.fixture
def run(clean_folder, tmp_path, monkeypatch, capfd):
    """Runs a command in a copy of the clean files. `run.messages` is its standard error."""
    monkeypatch.chdir(shutil.copytree(clean_folder, tmp_path / "files", symlinks=True))

    def run(name, *more):
        shutil.rmtree("out", ignore_errors=True)
        status = run_command([*COMMANDS.get(name, [name])[0].split(), *more])
        printed, run.messages = capfd.readouterr()
        printed = re.sub("[0-9,]+ bytes", "", printed)  # of `info`
        # Less the stages kept for a rerun, and copies of the user's own text.
        left_out = (".training", "lm.arpa", "classes.arpa", "classes.txt")
        written = {k: v for k, v in contents(Path("out")).items() if not k.startswith(left_out)}
        return Outcome(status, printed, written)

    return run


def assert_refused(run, name, message):
    assert run(name) == Outcome(2, "", {})
    assert re.search(message, run.messages), run.messages


def respaced(line, spacing):
    """A model's description is free text, whose spaces are its own."""
    return line if line.startswith("description = ") else line.replace(" ", spacing)


@reading()
def test_files_as_editors_save_them(run, name):
    expected = run(name)
    assert expected.status == 0, run.messages
    for file in files_of(name):
        lines = Path(file).read_text().splitlines()
        spacing = "  " if file == "terms.tsv" else " \t "
        # With a BOM on each line, as if many files had been joined.
        text = "\r\n".join(f"\ufeff{respaced(line, spacing)} \t" for line in lines)
        Path(file).write_bytes(gzip.compress(text.encode()))
    assert run(name) == expected


DAMAGE = {
    ", line 2: not UTF-8 .byte 0xe9": lambda data: data.replace(b"\n", b"\n\xe9", 1),
    ", line 1: not UTF-8 .byte 0xff": lambda data: data.decode().encode("utf-16"),
    ", line [0-9]+: the gzip file is damaged or cut off": lambda data: gzip.compress(data)[:-12],
}


@reading()
def test_an_unreadable_file_is_named_with_the_cause(run, name):
    for file in files_of(name):
        clean = Path(file).read_bytes()
        for message, damage in DAMAGE.items():
            Path(file).write_bytes(damage(clean))
            outcome = run(name)
            assert (outcome.status, outcome.written) == (2, {}), file
            assert re.search(re.escape(file) + message, run.messages)
        Path(file).write_bytes(clean)


@pytest.mark.parametrize(
    ("name", "file"),
    [
        (name, file)
        for name in COMMANDS
        for file in ("in.tree", "ref.txt", "links.txt", "list.txt")
        if file in files_of(name)
    ],
)
def test_files_that_differ_in_length(run, name, file):
    write(file, FILES[file][:2])
    assert_refused(run, name, f"{file} has 2 .* has 3|has 3 .*{file} has 2")


def text_files_of(name):
    """The user's text, as opposed to models and their settings."""
    return [
        file
        for file in files_of(name)
        if file.endswith((".txt", ".tree", ".tsv")) and "/" not in file
    ]


READ_TEXT = [name for name in COMMANDS if text_files_of(name)]


@pytest.mark.parametrize("name", READ_TEXT)
def test_text_in_another_encoding(run, name):
    expected = run(name)
    for file in text_files_of(name):
        change(file, lambda data: data.decode().encode("utf-16"))
    assert_refused(run, name, "not UTF-8 .*--encoding utf-16")
    assert run(name, "--encoding", "utf-16") == expected
    assert expected.status == 0


@pytest.mark.parametrize("name", [name for name in READ_TEXT if len(text_files_of(name)) > 1])
def test_blank_lines_at_the_end_of_one_file(run, name):
    expected = run(name)
    assert expected.status == 0, run.messages
    for file in text_files_of(name):
        clean = Path(file).read_bytes()
        Path(file).write_bytes(clean + b"\n \r\n")
        assert run(name) == expected, file
        Path(file).write_bytes(clean)


OUTPUT_FLAGS = {
    **dict.fromkeys(["decode", "force", "forest", "imagine translate"], ("-o",)),
    "tune": ("--out",),
    "combine": ("-o", "--save-weights"),
}


@pytest.mark.parametrize("name", [name for name in OUTPUT_FLAGS if name in COMMANDS])
def test_no_output_replaces_an_input(run, name):
    for number, file in enumerate(files_of(name)):
        clean, hard, soft = Path(file).read_bytes(), Path(f"hard{number}"), Path(f"soft{number}")
        hard.hardlink_to(file)
        soft.symlink_to(file)
        spellings = [file, str(Path(file).resolve()), f"missing/../{file}", str(hard), str(soft)]
        for flag, output in product(OUTPUT_FLAGS[name], spellings):
            assert run(name, flag, output).status == 2, output
            assert "would replace the input" in run.messages
        assert Path(file).read_bytes() == clean


def test_training_over_a_system_replaces_none_of_its_own_inputs(run):
    clean = Path("sys/classes.txt").read_bytes()
    assert run("train", "--out", "sys", "--overwrite", "--lm-text", "sys/classes.txt").status == 2
    assert "would replace the input sys/classes.txt" in run.messages
    assert Path("sys/classes.txt").read_bytes() == clean
    assert run("train", "--out", ".").status == 0  # a folder may hold inputs that stay


def test_two_outputs_cannot_share_a_file(run):
    assert run("combine", "-o", "./out/w.toml") == Outcome(2, "", {})
    assert "is given for two outputs" in run.messages


@reading("in.tree")
def test_trees_as_parsers_write_them(run, name):
    expected = run(name)
    assert expected.status == 0, run.messages
    outer_bracket = [f"( {tree} )" for tree in TREES]
    several_lines = [tree.replace(" (", "\n  (") + "\n" for tree in TREES]
    moses_xml = [re.sub(r"\((\w+)", r'<tree label="\1">', t).replace(")", "</tree>") for t in TREES]
    for trees in outer_bracket, several_lines, moses_xml:
        write("in.tree", trees)
        assert run(name) == expected


@reading("in.tree")
def test_failed_parses_are_counted(run, name):
    write("in.tree", [TREES[0], "(())", ""])
    expected = run(name)
    assert expected.status == 0
    assert name == "export" or "failed parses: 2" in run.messages
    write("in.tree", [TREES[0], "", "()"])
    assert run(name) == expected


@reading("in.tree")
@pytest.mark.parametrize("tree", ["no tree", TREES[0], "(X " * 5000 + "a" + ")" * 5000], ids=len)
def test_a_bad_tree_is_named_by_file_and_line(run, name, tree):
    write("in.tree", [TREES[0], tree, TREES[2]])
    status = run(name).status
    assert "in.tree, line 2: " in run.messages
    if name == "train":
        assert status == 0 and "trees that do not fit: 1," in run.messages
    else:
        assert status == 1


@pytest.mark.parametrize("models", ["t2s", "hiero,t2s"])
def test_a_filtered_system_translates_its_input_alike_whatever_the_trees(run, models):
    write("in.tree", ["(())", "no tree", TREES[2]])
    expected = run("decode", "--models", models)
    assert expected.status == 1 and "maison" in expected.printed.split("\n")[0]
    assert run("export").status == 1
    shutil.rmtree("sys")
    Path("out").rename("sys")
    assert run("decode", "--models", models) == expected


@reading("in.txt")
@pytest.mark.parametrize("line", ["a " * 1001, "a" * (2 << 20)], ids=["words", "bytes"])
def test_a_sentence_past_a_limit_costs_itself_alone(run, name, line):
    write("in.txt", [SENTENCES[0], line, SENTENCES[2]])
    write("in.tree", [TREES[0], "", TREES[2]])
    outcome = run(name)
    if name == "train":
        assert outcome.status == 0
        assert "2 sentence pairs; skipped 1" in run.messages
    else:
        assert re.search("(in.txt, line|--dev-source, segment) 2: .*limit", run.messages)
        assert outcome.status == {"imagine train": 2}.get(name, 1)


@reading("in.txt")
def test_blank_lines_and_odd_characters_keep_lines_paired(run, name):
    odd = "a\xa0b\u2028c\x85d"
    write("in.txt", ["", "(((", odd, SENTENCES[2]])
    write("in.tree", ["", "", f"(NN {odd})", TREES[2]])
    write("ref.txt", ["", "(((", odd, REFERENCES[2]])
    write("links.txt", ["", "0-0", "0-0", "0-0 1-1"])
    outcome = run(name)
    assert outcome.status == 0
    if name in ("decode", "force"):
        found = [line.split(" ||| ")[1] for line in outcome.printed.split("\n")[:-1]]
        assert found == ["", "(((", odd, REFERENCES[2]]
    elif name == "forest":
        found = [each["source"] for each in json.loads(outcome.printed)["sentences"]]
        assert found == [[], ["((("], [odd], ["the", "house"]]
    elif name == "imagine translate":
        assert outcome.printed.count("\n") == 4
    elif name == "train":
        assert str(jointdec.load("out").translate(tree=TREES[2])) == REFERENCES[2]
    elif "tune" in name:
        assert "on 4 segments" in run.messages


def test_odd_words_pass_through_every_command(run):
    odd = ["[X,1]", "[note]", "|||", "x0", '"', "(", "<s>", "<seg", "<script>", "&amp;", "#"]
    odd += ["a\xa0b", "c\u2028d", "e\x85f", "\\end\\"]
    source, target = [f"a {word}" for word in odd], [f"b {word}" for word in reversed(odd)]
    write("in.txt", source)
    write("ref.txt", target)
    write("in.tree", [f"(S (A a) (W {word.replace('(', '-LRB-')}))" for word in odd])
    write("links.txt", ["0-0 1-1"] * len(odd))
    shutil.rmtree("sys")
    assert run("train", "--word-classes", "3").status == 0
    for command in f"tune --source {INPUT} --refs ref.txt", "export sys --out out", "pack", "info":
        if Path("out").exists():
            shutil.rmtree("sys", ignore_errors=True)
            Path("out").rename("sys")
        assert run(command).status == 0
        folder = "out" if Path("out").exists() else "sys"
        for models in "hiero", "t2s":
            found = jointdec.load(folder).translate_batch(
                source, trees=Path("in.tree").read_text().split("\n")[:-1], models=models
            )
            assert list(map(str, found)) == target
    for form in "jsonl", "moses", "sgml", "text":
        run(f"decode {INPUT} --format {form} -o {form}.list")
        assert run(f"combine {form}.list {form}.list").printed.split("\n")[:-1] == target
    for form in "sgml", "text":
        scores = run(f"score {form}.list --refs ref.txt --metrics chrf --format json").printed
        assert json.loads(scores)[0]["chrf"]["score"] == 100
    for form in "html", "svg":
        page = run(f"forest {INPUT} --format {form}").printed
        assert "&lt;seg" in page and "<seg" not in page


@reading("sys/hiero.rules")
def test_a_bad_rule_is_named_by_file_and_line(run, name):
    for rule in [
        "[X] ||| a [X,1] ||| b ||| pef=1",
        "[X] ||| [X,1] ||| b [X,1] ||| pef=1",
        "[X] ||| a ||| b ||| pef=nan",
        "[X] ||| a ||| b ||| pef=-0,5",
    ]:
        write("sys/hiero.rules", ["[X] ||| a ||| b ||| pef=1", rule])
        assert_refused(run, name, "hiero.rules, line 2: ")


@reading("sys/jointdec.toml")
def test_a_cut_off_packed_file_is_named(run, name):
    jointdec.pack("sys", "packed")
    shutil.rmtree("sys")
    for file in "hiero.pack", "lm.kenlm":
        shutil.copytree("packed", "sys", dirs_exist_ok=True)
        change(f"sys/{file}", lambda data: data[: len(data) // 2])
        if (name, file) != ("export", "lm.kenlm"):  # which writes the ARPA text, if there is any
            assert_refused(run, name, file)


@reading("sys/lm.arpa")
def test_a_language_model_of_too_high_an_order(run, name):
    orders = range(1, MAX_LM_ORDER + 2)
    sections = [f"\\{n}-grams:\n-1\t{'a ' * n}" for n in orders]
    write("sys/lm.arpa", ["\\data\\", *(f"ngram {n}=1" for n in orders), *sections, "\\end\\"])
    assert_refused(run, name, f"{MAX_LM_ORDER}, the limit .*KENLM_MAX_ORDER")


@reading("w.toml")
def test_a_misspelt_weight_gets_a_warning_with_both_names(run, name):
    change("w.toml", lambda data: data.replace(b"t2s.pef", b"t2s.fep"))
    assert run(name).status == 0
    assert re.search(r"warning: .*t2s\.pef.*t2s\.fep", run.messages)


def nist(role, lines, order):
    documents = [f"<DOC docid=d{n} sysid=r>\n<seg id=1> {lines[n]} </seg>\n</DOC>" for n in order]
    return [f"<{role}set setid=s srclang=en>", *documents, f"</{role}set>"]


@pytest.mark.parametrize("name", [n for n in COMMANDS if {"in.txt", "ref.txt"} & {*files_of(n)}])
def test_test_sets_pair_by_id(run, name):
    expected = run(name)
    assert expected.status == 0, run.messages
    write("in.txt", nist("src", SENTENCES, [0, 1, 2]))
    write("ref.txt", nist("ref", REFERENCES, [2, 0, 1]))
    write("other.txt", nist("tst", FILES["other.txt"], [0, 1, 2]))
    if name in ("train", "imagine translate"):
        assert_refused(run, name, "in.txt is an SGML or XML test set")
    else:
        assert run(name) == expected


@pytest.mark.parametrize("name", ["decode", "force", "forest", "tune", "train and tune", "combine"])
def test_one_thread_and_eight_give_the_same_bytes(run, name):
    expected = run(name, "--threads", "1")
    assert expected.status == 0, run.messages
    assert run(name, "--threads", "8") == expected
