"""What editors and other tools do to a text file, one reader at a time."""

import gzip
import os
import warnings

import pytest
from support import write_system
from training.corpora import DEMO, TOY, write_corpus

import jointdec
from jointdec.formats.encodings import encoded
from jointdec.formats.lines import read_lines
from jointdec.formats.nbest import read_nbest_lists
from jointdec.store.weights import read_weights
from jointdec.text.glossary import read_glossary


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


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp1252", "gb18030", "mac-roman"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_named_encoding(file, encoding, pack):
    file.write_bytes(pack("a\r\ncafé “x”\r\n".encode(encoding)))
    assert list(read_lines(encoded(file, encoding))) == ["a", "café “x”"]


def test_a_wrong_encoding_is_refused_with_the_option_if_it_applies(file):
    file.write_bytes(b"a\ncaf\xe9\x81\n")
    for path, message in [
        (encoded(file, None), "line 2: not UTF-8 .byte 0xe9.; .*--encoding cp1252"),
        (encoded(file, "cp1252"), "line 2: not cp1252 .byte 0x81.; --encoding holds for all"),
        (encoded(file, "utf-16"), "line 1: not utf-16"),
        (file, "line 2: not UTF-8 .byte 0xe9.; save the file as UTF-8"),
    ]:
        with pytest.raises(jointdec.Error, match=f"file.txt, {message}"):
            list(read_lines(path))


@pytest.mark.parametrize("name", ["utf-9", "rot13", "zip", 16])
def test_an_unknown_encoding(name):
    with pytest.raises(jointdec.Error, match="is no text encoding"):
        jointdec.combine([["a"], ["a"]], encoding=name)


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16", "GB2312"])
def test_xml_is_read_in_the_encoding_that_it_declares(file, encoding):
    lines = [f'<?xml version="1.0" encoding="{encoding}"?>', "<seg>café</seg>"]
    file.write_bytes("\n".join(lines).encode(encoding))
    assert list(read_lines(file)) == lines


def test_a_download_that_never_began(tmp_path):
    (tmp_path / "text.gz").touch()
    with pytest.raises(jointdec.Error, match="cut off"):
        list(read_lines(tmp_path / "text.gz"))


def test_bad_toml_is_named_by_file_and_line(file):
    file.write_text("glue = 1\nwords = 0,5\n")
    with pytest.raises(jointdec.Error, match=r"file\.txt: not valid TOML: .*line 2"):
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
    with pytest.raises(jointdec.Error, match="line 4: expected a log probability"):
        jointdec.combine([["a"], ["a"]], lm=file)


def test_an_empty_glossary(file):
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
