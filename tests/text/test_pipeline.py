import gzip
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pytest

from jointdec import Error, JointdecWarning
from jointdec.formats.lines import read_lines
from jointdec.text import TextSettings, learn_text_pipeline, load_text_pipeline
from jointdec.text.sides import RawSide

STORED = Path(__file__).parents[1] / "stored" / "text-1"
STORED_TABLE = {"format": 1, "source_lang": "en", "target_lang": "de", "units": "word"}
ENGLISH = ["The dog sees the iPhone in Paris.", "Paris is big. We see it, and we like it."]
GERMAN = ["Der Hund sieht, wie der Mann geht.", "Paris ist groß."]

raw_side = cache(RawSide)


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
    text = learn_text_pipeline(TextSettings(source_lang="en"), ENGLISH, [])
    assert text.tokenize(raw) == tokens.split()


def test_output_is_capitalised_only_if_the_corpus_is():
    words = ["(", "the", "dog", ".", ")", "iPhone", "!", '"', "why", "?", '"', "we", "ask"]
    settings = TextSettings(target_lang="en")
    cased = learn_text_pipeline(settings, [], ENGLISH)
    assert cased.detokenize(words[:7]) == "(The dog.) iPhone!"
    assert cased.detokenize(words[7:]) == '"Why?" we ask'
    lower = learn_text_pipeline(settings, [], map(str.lower, ENGLISH))
    assert lower.detokenize(words[:7]) == "(the dog.) iPhone!"


def test_the_stored_format_is_what_training_writes(tmp_path):
    learned = learn_text_pipeline(TextSettings("en", "de"), ENGLISH, GERMAN)
    learned.save(tmp_path)
    assert learned.settings.to_table() == STORED_TABLE
    assert sorted(path.name for path in tmp_path.iterdir()) == learned.files
    for name in learned.files:
        assert (tmp_path / name).read_bytes() == (STORED / name).read_bytes()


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
        ({"format": 2}, "format 2"),
        ({"language": "en"}, "unknown key 'language'"),
        ({"source_lang": 3}, "must be a string"),
        ({"source_lang": "English"}, "language code"),
        ({"target_lang": "ja"}, "no word segmenter"),
        ({"units": "byte"}, "word, char"),
        ({"units": "char", "source_lang": "en"}, "leave out"),
        ({"parser": "stanza:en"}, "spacy:en_core_web_sm"),
    ],
)
def test_bad_settings(tmp_path, table, message):
    with pytest.raises(Error, match=rf"jointdec.toml, \[text\]: .*{message}"):
        load_text_pipeline(tmp_path, table)


def test_a_language_without_rules_gets_a_warning():
    with pytest.warns(JointdecWarning, match="no rules of its own for 'cn'"):
        learn_text_pipeline(TextSettings(source_lang="cn"), [], [])


def test_tokenised_text_is_left_alone(tmp_path):
    text = load_text_pipeline(tmp_path, {})
    assert text.tokenize(" The\tno\xa0break, ") == ["The", "no\xa0break,"]
    assert text.detokenize(["a", "."]) == "a ."
    assert (text.settings.to_table(), text.files, text.metric_tokenizer) == ({}, [], None)


def test_characters(tmp_path):
    text = load_text_pipeline(tmp_path, TextSettings(units="char").to_table())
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
