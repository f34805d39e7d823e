"""A small language model over letters, or over anything else that a word is a sequence of."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

Trigram = tuple[str, str, str]

EDGE = " "  # stands before and after a word
_DISCOUNT = 0.85


def trigrams_of(symbols: Sequence[str]) -> Iterator[Trigram]:
    padded = [EDGE, EDGE, *symbols, EDGE]
    return zip(padded, padded[1:], padded[2:], strict=False)


def count_trigrams(words: Iterable[Sequence[str]]) -> Counter[Trigram]:
    return Counter(trigram for word in words for trigram in trigrams_of(word))


class Trigrams:
    """With interpolated Kneser-Ney smoothing."""

    def __init__(self, counts: Mapping[Trigram, int]) -> None:
        followers = defaultdict[tuple[str, ...], Counter[str]](Counter)
        for (first, second, symbol), count in counts.items():
            followers[first, second][symbol] = count
            followers[second,][symbol] += 1
            followers[()][symbol] += followers[second,][symbol] == 1
        self._histories = {
            history: (own, own.total()) for history, own in followers.items() if own.total()
        }
        self._uniform = 1 / (len(followers[()]) + 1)

    def log_probability(self, first: str, second: str, symbol: str) -> float:
        probability = self._uniform
        for history in (), (second,), (first, second):
            if found := self._histories.get(history):
                own, total = found
                kept = max(own.get(symbol, 0) - _DISCOUNT, 0)
                probability = (kept + _DISCOUNT * len(own) * probability) / total
        return math.log(probability)
