"""What editors, spreadsheets and other tools do to a text file, one reader at a time."""

import bz2
import csv
import gzip
import lzma
import os
import warnings
import zipfile
from itertools import islice

import pytest
from support import write_system
from training.corpora import DEMO, TOY, write_corpus

import jointdec
from jointdec.formats.lines import read_lines
from jointdec.formats.nbest import read_nbest_lists
from jointdec.store.weights import read_weights
from jointdec.text.glossary import read_glossary

WITH_COMMAS = ["yes , sir", "no", "so , then", "a , b", "end"]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "file.txt"


@pytest.mark.parametrize(
    ("data", "lines"),
    [
        (b"\xef\xbb\xbf", []),
        (b"\xef\xbb\xbf\r\n", [""]),
        (b"\xef\xbb\xbfa\r\n\xef\xbb\xbfb\r\n", ["a", "b"]),
        (b"a\r\r\nb\r\r\n", ["a", "b"]),
        (gzip.compress(b"a\n", mtime=0) + gzip.compress(b"b", mtime=0), ["a", "b"]),
    ],
)
def test_joined_and_twice_converted_files(file, data, lines):
    file.write_bytes(data)
    assert list(read_lines(file)) == lines


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        *((("das haus\r\n").encode(form), "UTF-16") for form in ("utf-16-le", "utf-16-be")),
        ("总统\r\n".encode("utf-16"), "UTF-16"),
        (lzma.compress(b"a\n"), "xz, bzip2 or zstd"),
        (bz2.compress(b"a\n"), "xz, bzip2 or zstd"),
    ],
)
def test_other_kinds_of_file_are_named(file, data, cause):
    file.write_bytes(data)
    with pytest.raises(jointdec.Error, match=f"file.txt, line 1: not UTF-8 but {cause}"):
        list(read_lines(file))


def test_a_workbook_is_named(file):
    with zipfile.ZipFile(file, "w") as workbook:
        workbook.writestr("xl/workbook.xml", "")
    with pytest.raises(jointdec.Error, match="a workbook"):
        read_glossary(file)


def test_a_download_that_never_began(tmp_path):
    (tmp_path / "text.gz").touch()
    with pytest.raises(jointdec.Error, match="cut off"):
        list(read_lines(tmp_path / "text.gz"))


@pytest.mark.parametrize(
    ("lines", "empty_columns", "options", "sign"),
    [
        (WITH_COMMAS, 0, {}, "every line with ','"),
        (WITH_COMMAS * 100, 0, {}, "every line with ','"),
        (WITH_COMMAS, 2, {}, "ends with ','"),
        (WITH_COMMAS, 1, {"delimiter": ";"}, "ends with ';'"),
        (WITH_COMMAS, 0, {"quoting": csv.QUOTE_ALL}, "every line is in quotation marks"),
        (["no", 'he said " no "'], 2, {"delimiter": "\t"}, "doubled"),
        (['NN ( "haus" ) ||| "home" ||| p=1'], 0, {}, "doubled"),
    ],
)
def test_a_spreadsheets_column_gets_a_warning(file, lines, empty_columns, options, sign):
    with file.open("w", newline="") as stream:
        csv.writer(stream, **options).writerows([line, *[""] * empty_columns] for line in lines)
    with pytest.warns(jointdec.JointdecWarning, match=f"file.txt looks as a spreadsheet .*{sign}"):
        assert list(read_lines(file)) == file.read_text().splitlines()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "lines",
    [
        ['"Yes, sir."', '"No."', '"Well, then."', '"Go, go."', "He left."],
        ['"Yes, sir."', '"No, sir."', '"Well, then."', "So, he left."],
        ["one ,", "two ,", "three ,"],
        ['"Yes."', '"No."'],
    ],
)
def test_dialogue_gets_none(file, lines):
    file.write_text("\n".join(lines))
    assert list(read_lines(file)) == lines


def test_real_files_get_none(data):
    texts = [p for folder in ("data", "formats") for p in (data / folder).rglob("*") if p.is_file()]
    with warnings.catch_warnings(action="error"):
        for path in [*texts, *DEMO.iterdir()]:
            if path.suffix != ".npz":
                assert list(islice(read_lines(path), 300))


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("words = 0,5", "decimal point, not a comma"),
        ("words = -.5", "a digit on each side"),
        ("words = −0.5", "a minus as -"),
        ("words =\xa00.5", "no-break"),
        ("words\t0.5", "NAME = VALUE"),
        ("lm = “lm.arpa”", "straight quotation marks"),
        ("lm = lm.arpa", "in quotation marks"),
        (r'lm = "C:\Users\lm.arpa"', "write / in paths"),
    ],
)
def test_slips_in_toml_are_explained(file, line, advice):
    file.write_text(f"glue = 1\n{line}\n", encoding="utf-8")
    with pytest.raises(jointdec.Error, match=f"file.txt: .*line 2.*{advice}"):
        read_weights(file)


def test_backslashes_in_a_systems_paths(tmp_path):
    write_system(tmp_path, hiero=["[X] ||| a ||| b ||| 1"], weights="hiero.f0 = 1")
    (tmp_path / "tables").mkdir()
    (tmp_path / "hiero.rules").rename(tmp_path / "tables" / "rules")
    config = tmp_path / "jointdec.toml"
    clean = config.read_text()
    for spelling in r"'tables\rules'", r'".\\tables\\rules"':
        config.write_text(clean.replace('"hiero.rules"', spelling))
        with warnings.catch_warnings(action="ignore"):
            assert str(jointdec.load(tmp_path).translate("a")) == "b"
    config.write_text(clean.replace("hiero.rules", r"tables\rules"))
    with pytest.raises(jointdec.Error, match="a backslash begins an escape"):
        jointdec.load(tmp_path)


def test_decimal_commas_in_a_list_and_a_language_model(file):
    file.write_text("0 ||| a ||| lm= -1,5 ||| -1,5\n")
    assert list(read_nbest_lists(file, 1, "auto").translations.values()) == [["a"]]
    file.write_text("\\data\\\nngram 1=1\n\\1-grams:\n-1,5\ta\n\\end\\\n")
    with pytest.raises(jointdec.Error, match=r"line 4: .*decimal point, not a comma"):
        jointdec.combine([["a"], ["a"]], lm=file)


def test_a_glossary_as_csv_or_empty(file):
    file.write_text("haus;house\n")
    with pytest.raises(jointdec.Error, match=r"line 1: .*with tabs and not as CSV"):
        read_glossary(file)
    file.write_text("")
    with pytest.warns(jointdec.JointdecWarning, match="has no terms"):
        read_glossary(file)


def test_a_pipe_cannot_be_a_language_model(file):
    os.mkfifo(file)
    for call in (
        lambda: jointdec.combine([["a"], ["a"]], lm=file),
        lambda: jointdec.train(**write_corpus(file.parent), lm=file, out=file.parent / "out"),
    ):
        with pytest.raises(jointdec.Error, match="is a pipe"):
            call()


def test_trees_given_as_the_corpus_get_a_warning(tmp_path):
    files = write_corpus(tmp_path, source=TOY["source_trees"], source_trees=None)
    with pytest.warns(jointdec.JointdecWarning) as warned:
        jointdec.train(**files, out=tmp_path / "out")
    assert "source.txt starts with a tree" in str(warned[0].message)


def test_the_api_takes_lines_as_a_program_reads_them():
    system, clean = jointdec.load(), (DEMO / "test.zh").read_text().splitlines()[0]
    read = f"\ufeff{clean}\r\n"
    best = str(system.translate(clean, models="hiero"))
    assert str(system.translate(read, models="hiero")) == best
    assert list(map(str, system.translate_batch([read], models="hiero"))) == [best]
    assert system.forest(read, models="hiero").log_inside() == pytest.approx(
        system.forest(clean, models="hiero").log_inside()
    )
    tree = "(NP (NN 总统))"
    assert system.translate(tree=f"\ufeff{tree}\r\n") == system.translate(tree=tree)
    assert jointdec.score([[read]], [[clean]], metrics=["chrf"])[0]["chrf"].score == 100
    assert jointdec.combine([[read], [read]]) == [clean]


@pytest.mark.filterwarnings("ignore:the language model's text is too small")
@pytest.mark.parametrize("model", ["hiero", "t2s"])
def test_a_corpus_that_moses_prepared(data, tmp_path, model):
    folder = data / "formats/moses"
    source, target = folder / "hiero/corpus.source", folder / model / "corpus.target"
    files = {
        "alignments": folder / model / "corpus.align",
        "source_trees": folder / "t2s/input.xml",
    }
    system = jointdec.train(source, target, tmp_path / "out", **files)
    trees = read_lines(files["source_trees"])
    found = system.translate_batch(read_lines(source), trees=trees, models=model)
    (scores,) = jointdec.score([list(map(str, found))], target, metrics=["bleu"], resamples=0)
    assert scores["bleu"].score > 70  # these are the sentences that it learned from


def test_lists_that_moses_wrote_pair_with_their_references(data):
    folder = data / "formats/moses/nbest"
    lists, reference = folder / "nbest.1.gz", folder / "reference"
    assert jointdec.combine([lists, reference, reference]) == list(read_lines(reference))
    # This one is a report of Moses's own tests, and no list.
    with pytest.raises(jointdec.Error, match=r"results.txt has 39 lines, but .* has 10"):
        jointdec.combine([lists, folder / "chart-nbest.results.txt"])
