"""The search space under a model's conventions, against a plain recursion over the same rules."""

import random
from functools import cache

import pytest
from support import EXACT

import jointdec

LABELS, WORDS = "ABX", "abc"
COPY, GLUE = -0.7, -0.3


def random_rules(rng):
    """Each rule's head, source side and score. A label on the source side is a gap."""
    sides = (rng.choices(LABELS + WORDS * 2, k=rng.choice([1, 1, 2, 2, 3])) for _ in range(14))
    sides = [side for side in sides if len(side) > 1 or side[0] in WORDS]
    return [(rng.choice(LABELS), side, round(rng.uniform(-2, 1), 2)) for side in sides]


def rule_line(head, side, score):
    numbers = iter(range(1, 4))
    text = " ".join(f"[{part},{next(numbers)}]" if part in LABELS else part for part in side)
    return f"[{head}] ||| {text} ||| {text} ||| p={score}"


def all_scores(rules, words, copy_matched, glue_labels, max_gap):
    @cache
    def pieces(label, begin, end):
        found = [
            score + below
            for head, side, score in rules
            if head == label
            for below in matches(side, begin, end)
        ]
        has_rule = any(side == [words[begin]] for _, side, _ in rules)
        is_copied = label == "X" and end == begin + 1 and (copy_matched or not has_rule)
        return found + [COPY] * is_copied

    def matches(side, begin, end):
        if not side or end - begin < len(side):
            return [0] if not side and begin == end else []
        if side[0] in WORDS:
            return matches(side[1:], begin + 1, end) if side[0] == words[begin] else []
        splits = range(begin + 1, min(begin + max_gap, end - len(side) + 1) + 1)
        return [
            first + rest
            for split in splits
            for rest in matches(side[1:], split, end)
            for first in pieces(side[0], begin, split)
        ]

    def glued(end):
        return [
            before + piece
            for begin in range(end)
            for before in ([each + GLUE for each in glued(begin)] if begin else [0])
            for label in glue_labels
            for piece in pieces(label, begin, end)
        ]

    return glued(len(words))


@pytest.mark.parametrize("seed", range(30))
def test_the_forest_has_exactly_the_allowed_derivations(tmp_path, seed):
    rng = random.Random(seed)
    rules, copy_matched = random_rules(rng), rng.random() < 0.5
    glue_labels, max_gap = rng.sample(LABELS, rng.randint(1, 3)), rng.randint(1, 3)
    (tmp_path / "rules").write_text("\n".join(rule_line(*rule) for rule in rules))
    (tmp_path / "jointdec.toml").write_text(
        f'format = 2\n[models.m]\nkind = "s2t"\nrules = "rules"\ncopy_label = "X"\n'
        f"copy_matched = {str(copy_matched).lower()}\nglue_labels = {glue_labels}\n"
        f"max_gap = {max_gap}\n[weights]\nm.p = 1\nm.unknown = {COPY}\nglue = {GLUE}\n"
        "words = 0\nm.rules = 0"
    )
    system = jointdec.load(tmp_path)
    for length in range(1, 6):
        words = rng.choices(WORDS, k=length)
        text, scores = " ".join(words), all_scores(rules, words, copy_matched, glue_labels, max_gap)
        # Where the labels allow no derivation they are dropped, so there is always a translation.
        assert system.translate(text, pop_limit=2).translation == text
        if scores:
            assert system.forest(text, **EXACT).count_derivations() == len(scores)
            assert system.translate(text).score == pytest.approx(max(scores), abs=1e-4)
