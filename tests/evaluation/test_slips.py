import random

import pytest
from made_up_text import CYRILLIC, HAN, LATIN, made_up_words, parallel_sentences

from jointdec.evaluation.slips import Slip, find_slips


def transliterated_words():
    words, draw = made_up_words(LATIN, 1000, (3, 10), 1), random.Random(1)
    table = str.maketrans(LATIN, CYRILLIC[: len(LATIN)])
    return words, [word.translate(table) + draw.choice(["", "ь"]) for word in words]


def lines_of_one_length(shared):
    """Only what `shared` draws tells which lines belong together."""
    draw = random.Random(1)
    parts = [shared(draw) for _ in range(1000)]
    sides = (made_up_words(letters, 1000, (20, 20), 1) for letters in (LATIN, CYRILLIC))
    return [[f"{a} {b}" for a, b in zip(words, parts, strict=True)] for words in sides]


CORPORA = {
    "sentences": lambda: parallel_sentences(1000),
    "no spaces": lambda: parallel_sentences(1000, target_letters=HAN, space=""),
    "single words": transliterated_words,
    "numbers": lambda: lines_of_one_length(lambda draw: draw.randint(100, 999)),
    "names": lambda: lines_of_one_length(lambda draw: "".join(draw.choices("jqvwxyz", k=6))),
}


@pytest.mark.parametrize("kind", CORPORA)
def test_a_slip_is_found_with_its_lines_and_offset(kind):
    source, target = CORPORA[kind]()
    assert find_slips(source, target) == []
    for first, last, offset in [(1, 1000, 1), (300, 1000, -1), (300, 450, 2), (300, 1000, 40)]:
        stretch = target[first - 1 : last]
        moved = [*target[: first - 1], *stretch[-offset:], *stretch[:-offset], *target[last:]]
        [slip] = find_slips(source, moved)
        # Only the lengths of lines can point to a distant offset.
        assert slip.offset == (None if offset == 40 and kind in ("numbers", "names") else offset)
        assert (slip.first, slip.last) == pytest.approx((first, last), abs=15 + abs(offset))


def test_lines_in_another_order_are_found():
    source, target = parallel_sentences(1000)
    [slip] = find_slips(source, target[:500] + random.Random(1).sample(target[500:], 500))
    assert slip == (pytest.approx(500, abs=50), 1000, None)


@pytest.mark.parametrize("lines", [[], ["a"], [""] * 300, ["same"] * 300, ["\ud800", "\0"] * 150])
def test_lines_that_tell_nothing_are_no_slip(lines):
    assert find_slips(lines, lines) == []


def test_a_corpus_that_is_sorted_by_length_or_ends_in_a_glossary_is_no_slip():
    source, target = parallel_sentences(1000)
    assert (
        find_slips(
            *zip(*sorted(zip(source, target, strict=True), key=lambda p: len(p[0])), strict=True)
        )
        == []
    )
    entries = [made_up_words(each, 500, (2, 9), len(each)) for each in (LATIN, CYRILLIC)]
    assert find_slips(source + entries[0], target + entries[1]) == []


def test_the_message_gives_an_example():
    assert Slip(301, 1000, -1).describe("a.en", "a.de", 1000) == (
        "a.en and a.de are out of step from about line 301 to the end: for example, line 321 of"
        " the first seems to belong with line 320 of the second"
    )
