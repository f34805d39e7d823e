"""Text becomes units, and the units join up to the same text."""

import json
import re
import unicodedata
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jointdec import Error
from jointdec.text import TextSettings, learn_text_pipeline, load_text_pipeline
from jointdec.text.casing import LOWER, TITLE, UPPER
from jointdec.text.spans import find_spans
from jointdec.text.subwords import Subwords

CORPORA = {
    "en": [
        "The dog's owner sees the dogs in Paris, doesn't he? We like it.",
        "Mr. Baker's cat walks, and Mr. Li's cats walked. It's the man's.",
    ],
    "fr": ["L’eau de l’été, c’est l’ami d’un homme d’ici et l’air d’or, d’abord l’île."] * 2,
    "tr": ["Bu iyi bir gün. İyi günler, ışık var.", "Işık yok."],
    "ja": ["私は東京で犬を見ました。", "私は猫を見ました。東京は大きいです。"] * 2,
    "th": ["ฉันเห็นสุนัขในสวน", "ฉันเห็นแมวในบ้าน"] * 2,
    "hch": ["ne p+ta m+ki t+ri k+ye x+ka n+u"],
}
PIECES = [
    *"aAiİıß'’\"“”.?!,:-_()<>%{}$&/\\+1 \t\xa0\u2028\u0301\xad犬はก。½ⓐ👍\u200d￭⁀▸⇣␣␛▁",
    *[
        "the ",
        "The ",
        "dog",
        "Paris",
        ". ",
        "Mr. ",
        "<space>",
        "%s",
        "1 500",
        "www.a.org",
        "<b c='d e'>",
    ],
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8", exclude_characters="\n"))


@cache
def side_for(language, units="word", corpus=None):
    chosen = TextSettings(language, None, units, source_pieces=30)
    return learn_text_pipeline(chosen, CORPORA[corpus or language], []).source


@pytest.mark.parametrize(
    ("language", "units"),
    [
        ("en", "word"),
        ("en", "subword"),
        ("en", "char"),
        ("fr", "subword"),
        ("tr", "word"),
        ("ja", "word"),
    ],
)
@settings(max_examples=150)
@given(TEXTS.map("".join))
def test_the_units_of_any_text_join_up_to_its_nfc_form(language, units, text):
    side = side_for(language, units)
    clean = side.clean(text, keep_markup=True)
    tokens = side.split(clean.text, clean.spans)
    # Capitals throughout and Title Case come back by the source, which test_case.py checks.
    if (style := side.casing.style(tokens)) in (UPPER, TITLE):
        return
    side.casing.truecase(tokens)
    units = [unit for each in side.units_of(tokens) for unit in each]
    assert not any(" " in unit or "\t" in unit or not unit for unit in units)
    assert [at for span in side.word_spans(units) for at in span] == list(range(len(units)))
    joined = side.detokenize(units, capital=style not in (LOWER, ""))
    assert re.split("[ \t]+", joined) == re.split(
        "[ \t]+", unicodedata.normalize("NFC", text).strip(" \t")
    )


@given(TEXTS.map("".join))
def test_tokenised_text_comes_back_from_its_subwords(text):
    side = side_for(None, "subword", "en")
    assert side.detokenize(side.tokenize(text)) == re.sub("[ \t]+", " ", text).strip(" ")


@pytest.mark.parametrize(
    ("language", "text", "units"),
    [
        ("en", '"The dog," (the dog).', '"￭ the dog ￭, ￭" (￭ the dog ￭) ￭.'),
        ("en", "The dog's cat. The end? we ask", "the dog ￭'s cat ￭. the end ￭?⇣ we ask"),
        ("en", "Paris at 10:30, 1,000.50", "Paris at 10:30 ￭, 1,000.50"),
        ("fr", "L'eau de l’été", "l’￭ eau de l’￭ été"),
        ("tr", "İyi. Işık", "iyi ￭. ışık"),
        ("hch", "p+ta +", "p+ta +"),
    ],
)
def test_a_word_has_one_spelling(language, text, units):
    assert side_for(language).tokenize(text) == units.split()


def test_words_are_found_from_units_alone():
    side = side_for("en", "subword")
    units = side.tokenize("Walking dogs, at www.a.org.")
    assert len(units) > 8
    assert side.words(units) == ["walking", "dogs", ",", "at", "www.a.org", "."]
    letters = side_for("en", "char")
    assert letters.words(letters.tokenize("A dog, B")) == [
        "A",
        "<space>",
        "dog",
        ",",
        "<space>",
        "B",
    ]


@pytest.mark.parametrize(("language", "word"), [("ja", "東京"), ("th", "ฉันเห็น")])
def test_scripts_without_spaces_are_cut_into_recurring_pieces(language, word):
    chosen = TextSettings(language, source_pieces=50)
    frames = "あいうえおかきくけこ" if language == "ja" else "กขคงจชซดตถ"
    lines = [a + word + b for a, b in zip(frames, frames[::-1], strict=True)]
    side = learn_text_pipeline(chosen, lines, []).source
    assert side.tokenize(frames[0] + word + frames[0]) == [frames[0], word, frames[0]]


def test_subwords_are_those_of_the_papers_example():
    # Sennrich, Haddow and Birch (2016), algorithm 1: "est" and "low" are the first whole merges.
    subwords = Subwords.learn({"low": 5, "lower": 2, "newest": 6, "widest": 3}, 5)
    assert list(subwords.cut("lowest")) == ["low", "est"]


@pytest.mark.parametrize(
    ("code", "language"),
    [
        ("fra", "fr"),
        ("deu", "de"),
        ("zho", "zh"),
        ("cmn", "zh"),
        ("sr-Latn-RS", "sr"),
        ("shp", "shp"),
    ],
)
def test_any_language_code_serves(code, language, recwarn):
    assert learn_text_pipeline(TextSettings(code), [], []).source.language == language
    assert not recwarn


@pytest.mark.parametrize(
    "span",
    [
        "https://example.org/a_(b)?c=1&d=2", "www.example.org/~me", "me+you@example.org", "@me",
        "/usr/bin", "~/.profile", "C:\\temp\\a.txt", "src/main.c", "👩\u200d🔧", "🇳🇴", "👍🏽",
        "&amp;", "&#39;", "%s", "%1$s", "%-10.3lf", "%.*s", "%(name)s", "%%", "%1", "{0}", "{}",
        "{name!r:>{width}}", "{n, number}", "{{ user.name }}", "$HOME", "${a:-b}", "[X12X]",
        "start_time", "--dry-run", "main()", '<a href="x y">', "<br/>", "<code>a b</code>",
    ],
)  # fmt: skip
def test_spans(span):
    text = f"See ({span}), or {span}."
    assert [text[begin:end] for begin, end, _ in find_spans(text)] == [span, span]


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d",
        "a<b and c>d",
        "5% of 100%ig",
        "and/or km/h",
        "AT&T; R&D",
        "US$5",
        "well--no",
        "%20",
    ],
)
def test_prose_has_no_spans(text):
    assert find_spans(text) == []


def test_signs_that_are_letters_of_the_corpus_are_not_protected():
    latin = [f"$ms{letter} w_l{letter}x_a" for letter in "abcdefghijkl"]
    chosen = TextSettings(source_units="char", target_units="char")
    side = learn_text_pipeline(chosen, latin, ["شمس"] * len(latin)).source
    assert side.tokenize("$ms %s") == ["$", "m", "s", "<space>", "▸%s"]


@pytest.mark.parametrize(
    ("name", "key", "value", "message"),
    [
        ("source", "format", 2, "newer format"),
        ("source", "casing", {"forms": [1]}, "damaged"),
        ("source", "subwords", None, "damaged"),
        ("pairs", "separators", [], "damaged"),
    ],
)
def test_damaged_files(tmp_path, name, key, value, message):
    learnt = learn_text_pipeline(TextSettings("en", "fr", "subword"), CORPORA["en"], CORPORA["fr"])
    learnt.save(tmp_path)
    table, path = learnt.settings.to_table(), tmp_path / f"{name}.text.json"
    assert sorted(each.name for each in tmp_path.iterdir()) == sorted(learnt.files)
    assert load_text_pipeline(tmp_path, table).tokenize("The cats") == learnt.tokenize("The cats")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {key: value}))
    with pytest.raises(Error, match=f"{name}.text.json.*{message}"):
        load_text_pipeline(tmp_path, table)


def test_the_end_of_a_word_is_not_glued_to_punctuation_or_a_span():
    side, units = side_for("en", "subword"), ["dog", "⁀s", "￭,", "⁀ed", "▸$HOME", "⁀ing"]
    assert side.detokenize(units) == "Dogs, ed $HOME ing"
    assert side.words(units) == ["dogs", ",", "ed", "$HOME", "ing"]
