"""Cutting a pair of paragraphs into pairs of sentences, in which words can be aligned."""

from collections.abc import Sequence
from itertools import pairwise

from jointdec.text.sentences import sentence_starts
from jointdec.text.sides import Side

LEAST_SENTENCES = 4  # Shorter lines, such as verses, align well as they are.
_MOST_SENTENCES = 300  # Aligning them takes time in the square of their number.
_LARGEST_RATIO = 2.5


def sentences_of(raw: str, side: Side) -> list[str]:
    clean = side.clean(raw, keep_markup=True)
    tokens = side.split(clean.text, clean.spans)
    starts = [tokens[at].begin for at in sentence_starts(tokens, side.casing)]
    return [clean.text[begin:end].strip(" \t") for begin, end in pairwise([0, *starts, None])]


def sentence_pairs(source: Sequence[str], target: Sequence[str]) -> list[tuple[str, str]] | None:
    """Paired by their lengths (Gale and Church 1993). None if the two sides do not allow it."""
    fewer, more = sorted((len(source), len(target)))
    if fewer < LEAST_SENTENCES or more > min(2 * fewer, _MOST_SENTENCES):
        return None
    scale = sum(map(len, source)) / sum(map(len, target))
    lengths = [len(each) for each in source], [scale * len(each) for each in target]
    if fewer == more and all(max(p) <= _LARGEST_RATIO * min(p) for p in zip(*lengths, strict=True)):
        return list(zip(source, target, strict=True))
    from nltk.translate.gale_church import align_blocks

    links = align_blocks(*lengths)
    # A new pair starts at each link that shares no sentence with the one before it.
    starts = [(i, j) for (a, b), (i, j) in pairwise(links) if i > a and j > b]
    return [
        (" ".join(source[a:i]), " ".join(target[b:j]))
        for (a, b), (i, j) in pairwise([(0, 0), *starts, (len(source), len(target))])
    ]
