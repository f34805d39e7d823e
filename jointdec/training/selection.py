"""Finding the part of a corpus that is unlike the development set.

Small corpora are often joined from whatever there was: a dictionary in an older spelling, a Bible,
some news. The development set shows which kind of text is wanted. As in Moore and Lewis (2010), a
line is judged by how much likelier it is under a model of that text than under one of the corpus.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

_NEIGHBOURS = 5  # One line says little, and the lines around it are mostly from the same source.
_MARGIN = 0.2  # in nats for each character, below the lines that are most alike
_LEAST_SHARE, _FEWEST_LEFT = 0.1, 500


def find_unlike(lines: Sequence[str], wanted: Iterable[str]) -> frozenset[int]:
    """The numbers of the lines that are clearly unlike `wanted`, if there are many such."""
    ours = Counter(trigram for line in lines for trigram in _trigrams(line))
    theirs = Counter(trigram for line in wanted for trigram in _trigrams(line))
    if not (ours and theirs) or len(lines) < _FEWEST_LEFT:
        return frozenset()
    # The model of the wanted text is half its own counts and half the corpus's, so it has no zeros.
    scale = ours.total() / theirs.total()
    log_ratio = {each: math.log((scale * theirs[each] / n + 1) / 2) for each, n in ours.items()}
    sums = [sum(map(log_ratio.__getitem__, _trigrams(line))) for line in lines]
    window = np.ones(2 * _NEIGHBOURS + 1)
    lengths = np.convolve(list(map(len, lines)), window, "same")
    scores = np.convolve(sums, window, "same") / np.maximum(lengths, 1)
    limit = np.percentile(scores[lengths > 0], 75) - _MARGIN
    unlike = frozenset(at for at, line in enumerate(lines) if line and scores[at] < limit)
    total = sum(map(bool, lines))
    is_many = _LEAST_SHARE * total <= len(unlike) <= total - _FEWEST_LEFT
    return unlike if is_many else frozenset()


def _trigrams(line: str) -> list[str]:
    text = line.casefold()
    return [text[at : at + 3] for at in range(len(text) - 2)]
