"""Which brackets and quotation marks of a text pair up."""

from collections.abc import Sequence
from typing import NamedTuple

# For each kind, the marks that may close each opening mark. The first is the usual one.
KINDS = {
    "round": {"(": ")）", "（": "）)"},
    "square": {"[": "]", "【": "】"},
    "curly": {"{": "}"},
    "double": {
        '"': '"”', "“": '”"', "”": "”", "„": '“”"', "«": "»", "»": "«»", "「": "」", "『": "』",
        "《": "》",
    },
    "single": {"'": "'’", "‘": "’'", "‚": "‘’", "‹": "›", "›": "‹", "`": "'"},
}  # fmt: skip
KIND_OF = {
    mark: kind
    for kind, marks in KINDS.items()
    for opening, closing in marks.items()
    for mark in opening + closing
}


class Pairing(NamedTuple):
    pairs: list[tuple[int, int]]
    unpaired: list[int]


def pair_up(texts: Sequence[str], spaced: Sequence[bool], kind: str) -> Pairing:
    """For the words of a text, and for each whether a space stands before it."""
    marks, pairs, unpaired, waiting = KINDS[kind], [], [], list[int]()
    is_quote = kind in ("double", "single")
    for at, text in enumerate(texts):
        if KIND_OF.get(text) != kind:
            continue
        free_before = at == 0 or spaced[at]
        free_after = at + 1 == len(texts) or spaced[at + 1]
        word_before = not free_before and texts[at - 1][-1:].isalnum()
        word_after = not free_after and texts[at + 1][:1].isalnum()
        may_open = not (is_quote and free_after and not free_before)
        may_close = not (is_quote and free_before and word_after)
        if kind == "single":  # The others are apostrophes.
            may_open, may_close = not (free_after or word_before), not (free_before or word_after)
        if waiting and may_close and text in marks[texts[waiting[-1]]]:
            pairs.append((waiting.pop(), at))
        elif may_open and text in marks:
            waiting.append(at)
        elif kind != "single":
            unpaired.append(at)
    return Pairing(sorted(pairs), sorted(unpaired + waiting))
