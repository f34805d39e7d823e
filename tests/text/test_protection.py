"""Spans, numbers, markup and paired marks come through translation whole."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jointdec
from jointdec.formats.lines import read_lines
from jointdec.text.numbers import learn_separators, spellings

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("The dog sees https://a.org/dog?tree=1", "Der Hund sieht https://a.org/dog?tree=1"),
        ("Today the dog likes a {tree}", "Heute der Hund einen {tree} mag"),
        ("%s sees a dog_tree", "%s sieht einen dog_tree"),
        ("The dog sees %d%% 👩\u200d🔧", "Der Hund sieht %d%% 👩\u200d🔧"),
        ("%1$s with %2$s", "%2$s samt %1$s"),
        ("The dog sees 10:30", "Der Hund sieht 10:30"),
        (
            "Today the dog <b>likes</b> <i>a <u>tree</u></i>",
            "Heute der Hund <i>einen <u>Baum</u></i> <b>mag</b>",
        ),
        ('<a href="dog tree">dog</a> with tree', 'Baum samt <a href="dog tree">Hund</a>'),
        ("<b>The dog </b>sees a tree", "<b>Der Hund </b>sieht einen Baum"),
        ("<ul><li>dog</li> <li>tree</li></ul>", "<ul><li>Hund</li> <li>Baum</li></ul>"),
        ("<a>dog</a><a>tree</a>", "<a>Hund</a><a>Baum</a>"),
        ("{n, plural, one {a dog} other {# tree}}", "{n, plural, one {einen Hund} other {# Baum}}"),
        ("open the _file", "öffne die _Datei"),
        ("We sa&ve it", "Wir &sichern es"),
        ("open the fil_e", "öffne die Dat_ei"),
        ("The dog sees a &amp; tree", "Der Hund sieht einen &amp; Baum"),
        ("<br/>", "<br/>"),
        ('<a dog title="a < tree">dog</a> with tree', 'Baum samt <a dog title="a < tree">Hund</a>'),
        ("<![CDATA[dog with tree]]>", "<![CDATA[Baum samt Hund]]>"),
        (r"\ndog with tree\n", r"\nBaum samt Hund\n"),
        (r"dog\twith\ttable\n\nwww.tree.org/a", r"Hund\tsamt\tTisch\n\nwww.tree.org/a"),
        (r"The dog sees\na tree", r"Der Hund sieht\neinen Baum"),
    ],
)
def test_what_must_survive(german, source, output):
    assert german.translate(source).translation == output


@pytest.mark.parametrize(
    "span",
    [
        "<%= dog %>",
        "<space>",
        r"C:\Program Files (x86)\tree",
        r"park\dog",
        "D:/tree/dog",
        r"\textbf{dog}",
    ],
)
def test_a_span_comes_through_whole(german, span):
    assert german.translate(f"The dog sees {span}").translation == f"Der Hund sieht {span}"


@pytest.mark.parametrize("number", ["-4", "+3.5", ".5", "v1.2.3", "2020-05-12"])
def test_a_number_keeps_its_sign_and_its_parts(train, number):
    pairs = [("a b", "x y"), ("b a", "y x")]
    weights = {"lm": 1.0, "phrase.inverted": 5.0, "phrase.unknown": -5.0}
    system = train(pairs, "en", "de", models="phrase")
    with pytest.warns(jointdec.JointdecWarning):
        assert number in system.translate(f"a {number}", weights=weights).translation


def test_a_line_past_the_limit_is_refused(german):
    with pytest.raises(jointdec.Error, match="100,002 characters, and the limit is 100,000"):
        german.translate("Dogs. " * 16_667)


def test_the_command_writes_what_the_api_does(german, cli):
    lines = [
        "Today the dog <b>likes</b> a tree",
        "",
        "THE DOG",
        "%s with %d",
        "(dog) with tree",
        "dog",
    ]
    output = cli("decode", "--system", german.folder, stdin="\n".join(lines)).stdout
    assert output.splitlines() == [german.translate(line).translation for line in lines]


WORDS = st.sampled_from(
    ["today", "the", "dog", "likes", "a", "tree", "with", "%s", "%d", "now.", "Zork"]
)
MARKUP = st.recursive(
    WORDS,
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["{}", "<b>{}</b>", "<i x='1'>{}</i>", "<p>{}</p>", "({})", "“{}”", "{}<br/>"]
        ),
        st.lists(inner, min_size=1, max_size=4).map(" ".join),
    ),
    max_leaves=12,
)


@settings(max_examples=60)
@given(MARKUP)
def test_any_markup_stays_whole_in_every_translation(german, source):
    for entry in german.translate(source, nbest=3).nbest:
        output = entry.translation
        ElementTree.fromstring(f"<all>{output}</all>")
        assert sorted(re.findall("<.*?>", output)) == sorted(re.findall("<.*?>", source))
        assert re.findall("%.", output) == re.findall("%.", source)
        for opening, closing in "()", "“”":
            marks = re.sub(f"[^{opening}{closing}]", "", output)
            assert marks.count(opening) == source.count(opening)
            while opening + closing in marks:
                marks = marks.replace(opening + closing, "")
            assert not marks
        assert [output[begin:end] for begin, end in entry.offsets] == entry.words


@settings(max_examples=60)
@given(
    st.lists(
        WORDS | st.text("\\n-<>/b_&%{}\"'(). \tİ1é\u0301。犬", max_size=4) | st.text(max_size=2)
    )
)
def test_no_text_breaks_a_result(german, parts):
    source = " ".join(parts).replace("\n", "").replace("\r", "").replace("\ufeff", "")
    best = german.translate(source, confidence=True)
    assert len(best.confidence) == len(best.words) == len(best.offsets)
    assert all(i < len(best.source) and j < len(best.words) for i, j in best.alignment)
    assert best.derivation.tree("source").leaves() == best.source


def test_a_noisy_pair_changes_no_number_and_adds_no_placeholder(train):
    pairs = [
        ("1 500 men", "1 900 Männer", None),
        ("the file", "Datei %s", [0, 0]),
        ("7 men", "8 Männer", None),
    ]
    system = train(pairs * 2, "en", "de")
    for source, output in (
        ("1 500 men", "1 500 Männer"),
        ("7 men", "7 Männer"),
        ("the file", "datei"),
    ):
        assert system.translate(source).translation == output
    assert system.force("7 men", translation="8 Männer")


def test_a_number_may_be_spelled_out_as_the_corpus_does(train):
    pairs = [(f"4 {noun}", f"vier {noun}", None) for noun in ("a", "b", "c")]
    pairs += [(f"w{letter} x", f"y{letter} z", None) for letter in "abcdefghijklm"]
    assert train(pairs, "en", "de").translate("4 x").translation == "vier z"


def test_separators_follow_the_target_corpus():
    learnt = learn_separators([(["1,000", "2.5"], ["2,5", "1.000"])] * 3)
    assert spellings("12,345.67", learnt) == ["12.345,67"]
    assert spellings("3.11", learnt) == ["3.11", "3,11"]
    assert spellings("10:30", learnt) == ["10:30"]
    # Half of the convention would make the number unreadable.
    assert spellings("1,000.5", learn_separators([(["1,000"], ["1.000"])] * 3)) == ["1,000.5"]


def test_a_word_is_not_dropped_if_that_leaves_none(train):
    pairs = [("Name :", ":", [0, 0])] * 5 + [("a b", "c d", None)]
    assert "Name" in train(pairs, "en", "de").translate("Name :").translation


def test_the_corpus_teaches_typography(train):
    pairs = [('he said "yes"', "il dit «\xa0oui\xa0»", None), ("the water", "l’eau", [0, 0])]
    system = train(pairs, "en", "fr")
    assert [system.translate(pair[0]).translation for pair in pairs] == [pair[1] for pair in pairs]


def test_a_system_of_characters_keeps_spans(train):
    system = train([("ab ba", "xy yx"), ("s", "z")], None, None, units="char")
    assert (
        system.translate("ab %s www.ab.org <b>ba</b>").translation == "xy %s www.ab.org <b>yx</b>"
    )


def test_a_system_of_format_1_gains_the_protection_of_spans():
    system = jointdec.load(STORED / "text-1")
    plain = system.translate("The dog sees.")
    assert (plain.source, plain.translation) == (["the", "dog", "sees", "."], "Der Hund sieht.")
    for source, output in [
        ("The dog sees %1$s https://a.org/b?c=1.", "Der Hund sieht %1$s https://a.org/b?c=1."),
        ("<b>The dog sees</b> ({the}).", "<b>Der Hund sieht</b> ({the})."),
    ]:
        assert system.translate(source).translation == output


def test_a_placeholder_is_joined_to_no_other_word_than_its_own(train):
    system = train([("px of", "von Pixel", [1, 0]), ("px", "Pixel", None)], "en", "de")
    assert system.translate("%dpx").translation == "%dPixel"
    assert system.translate("%dpx of").translation == "%d von Pixel"


def test_quotation_marks_go_around_the_words_that_they_enclosed(train):
    pairs = [("Two dogs run.", "Zwei Hunde rennen."), ("A dog runs.", "Ein Hund rennt.")]
    weights = {"lm": 1.0, "phrase.inverted": 2.0, "phrase.unknown": -5.0}
    system = train(pairs, "en", "de", models="phrase")
    with pytest.warns(jointdec.JointdecWarning):
        output = system.translate("'Dogs'", weights=weights).translation
    assert output.lower() == "'hunde'"


@pytest.mark.parametrize(
    ("language", "source", "output"),
    [("ko", "_File:", "파일(_F):"), ("dz", "Now:(_N)", "ད་ལྟོ:(_N)"), ("dz", "_Now:", "ད་ལྟོ(_N):")],
)
def test_an_accelerator_goes_in_brackets_if_no_letter_is_its_key(train, language, source, output):
    pairs = [("file:", "파일:")] if language == "ko" else [("now:", "ད་ལྟོ:")]
    assert train(pairs, "en", language).translate(source).translation == output


@pytest.mark.parametrize("models", ["hiero", None])
def test_the_shared_cases(data, train, models):
    folder = data / "cases" / "text"
    columns = [list(read_lines(folder / name)) for name in ("train.en", "train.de")]
    system = train(list(zip(*columns, strict=True)), "en", "de", models=models)
    for row, line in enumerate(read_lines(folder / "en-de.tsv"), 1):
        source, wanted = line.split("\t")
        output = system.translate(source).translation
        assert output.lower() == wanted.lower() if row in (7, 10) else output == wanted
    by_language = defaultdict(list)
    for line in read_lines(folder / "copy.tsv"):
        language, text = line.split("\t")
        by_language[language].append(text)
    for language, lines in by_language.items():
        system = train([(line, line) for line in lines], language, language, models=models)
        outputs = [system.translate(line).translation for line in lines]
        assert outputs == [unicodedata.normalize("NFC", line) for line in lines]
