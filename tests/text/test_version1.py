import gzip
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pytest

from jointdec import Error
from jointdec.formats.lines import read_lines
from jointdec.text import load_text_pipeline
from jointdec.text.version1.side import MosesSide

STORED = Path(__file__).parents[1] / "stored" / "text-1"
STORED_TABLE = {"format": 1, "source_lang": "en", "target_lang": "de", "units": "word"}

raw_side = cache(MosesSide)


@pytest.mark.parametrize(
    ("language", "raw", "tokens"),
    [
        ("en", "Mr. Li doesn't pay $3.50 (5%).", "Mr. Li doesn 't pay $ 3.50 ( 5 % ) ."),
        ("en", 'He said "go" and "stay", twice...', 'He said " go " and " stay " , twice ...'),
        ("en", "“A ‘b’ c,” and “d.”", "“ A ‘ b ’ c , ” and “ d . ”"),
        ("en", "the dogs' and/or Q & A at 10:30", "the dogs ' and / or Q & A at 10 : 30"),
        ("de", "„Wie geht's?“, fragt er »laut«.", "„ Wie geht's ? “ , fragt er » laut « ."),
        ("fr", "« L'eau coûte 5 € ! »", "« L' eau coûte 5 € ! »"),
        ("es", "¿Qué tal?", "¿ Qué tal ?"),
        ("yo", "ọ\u0300rẹ\u0301 mi.", "ọ\u0300rẹ\u0301 mi ."),
        ("zh", "总统在New York发表了演讲。", "总统 在 New York 发表 了 演讲 。"),
    ],
)
def test_tokens_and_back(language, raw, tokens):
    side = raw_side(language)
    assert side.tokenize(raw) == tokens.split()
    assert side.detokenize(tokens.split()) == raw


def test_text_that_looks_the_same_gives_the_same_tokens():
    odd = "\ufeffcafe\u0301\xa0isn’t\u2028o\xadpen\t \x85"
    assert raw_side("en").tokenize(odd) == ["café", "isn", "'t", "open"]


def test_markup_is_only_text():
    text = load_text_pipeline(STORED, STORED_TABLE)
    raw = "<s> [X,1] ||| &amp; <script>"
    assert "".join(text.tokenize(raw)) == raw.replace(" ", "")
    assert text.detokenize(["1", "&amp;", "|||", "<s>"]) == "1 &amp; ||| <s>"
    assert (text.tokenize(" "), text.detokenize([])) == ([], "")


@pytest.mark.parametrize(
    ("raw", "tokens"),
    [
        ("The dog. Paris! We", "the dog . Paris ! we"),
        ('"The Dog?" we ask', '" the dog ? " we ask'),
        ("THE DOG IN PARIS", "the dog in Paris"),
        ("IPhone", "iPhone"),
        ("Unseen Words", "Unseen Words"),
    ],
)
def test_truecasing(raw, tokens):
    text = load_text_pipeline(STORED, STORED_TABLE)
    assert text.tokenize(raw) == tokens.split()


def test_a_stored_pipeline_works_on_threads():
    text = load_text_pipeline(STORED, STORED_TABLE)
    with ThreadPoolExecutor(4) as pool:
        tokens = list(pool.map(text.tokenize, ["The dog, in Paris."] * 50))
    assert tokens == [["the", "dog", ",", "in", "Paris", "."]] * 50
    assert text.detokenize(["der", "Hund", "."]) == "Der Hund."


@pytest.mark.parametrize(
    ("resave", "message"),
    [
        (lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"), None),
        (gzip.compress, None),
        (lambda data: data[:-9], "damaged"),
        (lambda data: data.replace(b'"dog"', b"7"), "damaged"),
        (lambda data: data.replace(b'"format": 1', b'"format": 2'), "has the newer format 2"),
    ],
)
def test_resaved_and_damaged_models(tmp_path, resave, message):
    name = "source.truecase.json"
    (tmp_path / name).write_bytes(resave((STORED / name).read_bytes()))
    if message:
        with pytest.raises(Error, match=f"{name}.*{message}"):
            load_text_pipeline(tmp_path, {"source_lang": "en"})
    else:
        assert load_text_pipeline(tmp_path, {"source_lang": "en"}).tokenize("The") == ["the"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"format": 3}, "format 3"),
        ({"language": "en"}, "unknown key 'language'"),
        ({"source_lang": 3}, "must be a string"),
        ({"source_lang": "English"}, "language code"),
        ({"format": 2, "source_units": "subword", "source_pieces": 0}, "source pieces"),
        ({"units": "byte"}, "word, char"),
        ({"parser": "stanza:en"}, "spacy:en_core_web_sm"),
    ],
)
def test_bad_settings(tmp_path, table, message):
    with pytest.raises(Error, match=rf"jointdec.toml, \[text\]: .*{message}"):
        load_text_pipeline(tmp_path, table)


def test_tokenised_text_is_left_alone(tmp_path):
    text = load_text_pipeline(tmp_path, {})
    assert text.tokenize(" The\tno\xa0break, ") == ["The", "no\xa0break,"]
    assert text.detokenize(["a", "."]) == "a ."
    assert (text.settings.to_table(), text.files) == ({}, [])


def test_characters(tmp_path):
    text = load_text_pipeline(tmp_path, {"format": 1, "units": "char"})
    assert text.tokenize(" E\u0301a \t_ ") == ["É", "a", "<space>", "_"]
    assert text.detokenize(["<space>", "É", "<space>", "<space>", "_"]) == "É _"
    assert text.detokenize(text.tokenize("<space> ▁")) == "<space> ▁"


@pytest.mark.parametrize(
    ("language", "file"),
    [("en", "multi30k/raw/val.en"), ("de", "multi30k/raw/val.de"), ("zh", "bible/raw/dev.zh")],
)
def test_real_text_comes_back(data, language, file):
    lines = [" ".join(line.split()) for line in read_lines(data / f"data/{file}.gz")]
    side = raw_side(language)
    restored = sum(side.detokenize(side.tokenize(line)) == line for line in lines)
    assert restored >= 0.995 * len(lines)
