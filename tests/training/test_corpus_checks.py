import pytest
from made_up_text import parallel_sentences

from jointdec.formats.lines import read_lines
from jointdec.training.corpus_checks import (
    Text,
    check_corpus,
    check_development_set,
    check_lm,
    check_lm_text,
)

SOURCE, TARGET = map(Text, ("train.src", "train.trg"), parallel_sentences(600))
DEV_SOURCE, DEV_TARGET = map(Text, ("dev.src", "dev.trg"), parallel_sentences(200, seed=2))
GREEK = parallel_sentences(200, seed=2, target_letters="αβγδεζηθικλμνξοπρστυ")[1]


def only(messages):
    [message] = messages
    return message


def test_clean_text_gets_no_message():
    assert check_corpus(SOURCE, TARGET) == []
    assert check_development_set(SOURCE, TARGET, DEV_SOURCE, DEV_TARGET) == []
    assert check_lm_text(DEV_TARGET, SOURCE, TARGET) == []
    words = Text("words", sorted({word for line in TARGET.lines for word in line[:-1].split()}))
    assert check_lm_text(words, SOURCE, TARGET) == []


@pytest.mark.parametrize("lines", [[], [""], ["a"], [""] * 50])
def test_next_to_no_text_gets_no_message(lines):
    text, other = Text("a", lines), Text("b", [f"{line}б" for line in lines])
    assert check_corpus(text, other) == []
    assert (
        check_development_set(text, other, text, other) == check_lm_text(other, text, other) == []
    )
    assert check_lm("lm", "a".__eq__, [line.split() for line in lines]) == []


def test_a_slip_is_reported_with_its_line():
    slipped = TARGET._replace(lines=[*TARGET.lines[:300], *TARGET.lines[301:], ""])
    message = only(check_corpus(SOURCE, slipped))
    assert message.startswith(
        "train.src and train.trg are out of step from about line 301 to the end"
    )


def test_of_many_slips_only_the_first_are_described():
    kept = [line for number, line in enumerate(TARGET.lines, 1) if number % 100]
    messages = check_corpus(SOURCE, TARGET._replace(lines=[*kept, *[""] * 6]))
    assert len(messages) == 4 and "in 2 more places" in messages[-1]


def test_untranslated_lines_are_reported_unless_the_sides_differ_only_in_spelling():
    assert "hold the same text" in only(check_corpus(SOURCE, SOURCE))
    copied = TARGET._replace(lines=[*TARGET.lines[:400], *SOURCE.lines[400:]])
    assert "first line 401; they seem to be untranslated" in only(check_corpus(SOURCE, copied))
    respelled = TARGET._replace(lines=[line.replace("ab", "ap") for line in SOURCE.lines])
    assert check_corpus(SOURCE, respelled) == []


def test_repeated_sentences_are_reported_and_repeated_words_are_not():
    source, target = (text._replace(lines=text.lines * 3) for text in (SOURCE, TARGET))
    assert "pairs of train.src repeat an earlier pair" in only(check_corpus(source, target))
    words = [Text("", [line.split()[0] for line in source.lines])]
    words.append(Text("", [word.upper() for word in words[0].lines]))
    assert check_corpus(*words) == []


def test_a_swapped_or_shifted_development_set_is_reported():
    assert "swapped" in only(check_development_set(SOURCE, TARGET, DEV_TARGET, DEV_SOURCE))
    shifted = DEV_TARGET._replace(lines=["", *DEV_TARGET.lines[:-1]])
    message = only(check_development_set(SOURCE, TARGET, DEV_SOURCE, shifted))
    assert "dev.src and dev.trg are out of step from the start" in message


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (DEV_SOURCE.lines, "more seems to be in the language of train.src, not of train.trg"),
        (GREEK, "more seems to be in another language than train.trg"),
        ([line.replace(".", " .") for line in DEV_TARGET.lines], "more is tokenised"),
        ([line.capitalize() for line in DEV_TARGET.lines], "train.trg is in lower case"),
    ],
)
def test_text_that_is_unlike_the_target_side_is_reported(lines, message):
    assert message in only(check_lm_text(Text("more", lines), SOURCE, TARGET))
    assert message in check_development_set(SOURCE, TARGET, DEV_SOURCE, Text("more", lines))[0]


def tokenised(lines):
    return [line.replace(".", " .").split() for line in lines]


@pytest.mark.parametrize(
    ("sentences", "cause"),
    [
        (tokenised(DEV_TARGET.lines), None),
        (tokenised(DEV_SOURCE.lines), "is in another language"),
        (tokenised(map(str.title, DEV_TARGET.lines)), "in another case"),
        ([line.split() for line in DEV_TARGET.lines], "is of untokenised text"),
    ],
)
def test_a_language_model_that_does_not_fit_is_reported(sentences, cause):
    known = {token for tokens in sentences for token in tokens}
    messages = check_lm("lm", known.__contains__, tokenised(TARGET.lines))
    assert cause in only(messages) if cause else messages == []


def test_a_tokenised_language_model_does_not_fit_untokenised_text():
    known = {token for tokens in tokenised(TARGET.lines) for token in tokens}
    message = only(check_lm("lm", known.__contains__, map(str.split, TARGET.lines)))
    assert "is tokenised differently" in message


REAL = {
    "multi30k": "train.en.gz train.de.gz val.en val.de",
    "multi30k/raw": "train.en.gz train.de.gz val.en.gz val.de.gz",
    "bible": "train.zh.gz train.en.gz dev.zh dev.en.0",
    "bible/raw": "train.zh.gz train.en.gz dev.zh.gz dev.en.0.gz",
} | {
    f"small/{name}": "train.src.gz train.trg.gz dev.src dev.trg"
    for name in ("fr-bam", "freem", "ridges", "g2p-ice", "g2p-dut")
}


@pytest.mark.parametrize("folder", REAL)
def test_real_corpora_get_no_message_until_they_are_spoilt(data, folder):
    paths = [data / "data" / folder / name for name in REAL[folder].split()]
    source, target, *development = (Text(path.name, list(read_lines(path))) for path in paths)
    assert check_corpus(source, target) == []
    assert check_development_set(source, target, *development) == []
    assert "swapped" in only(check_development_set(source, target, *development[::-1]))
    slipped = Text("", [*target.lines[:299], *target.lines[300:800], ""])
    assert "out of step" in only(check_corpus(Text("", source.lines[:800]), slipped))
