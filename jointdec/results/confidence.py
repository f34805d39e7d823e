"""The confidence in each word of a translation."""

from collections import Counter
from collections.abc import Mapping

from jointdec import _core
from jointdec.results.translation import Translation


def word_confidence(found: Translation, support: Mapping[str, _core.WordSupport]) -> list[float]:
    """For each word, the probability that it is written for a source word that it is aligned to.

    An unaligned word gets its expected count, as a share of its count in this translation.
    """
    aligned: dict[int, float] = {}
    by_source = {word: support[word].by_source for word in set(found.words)}
    for source, target in found.alignment:
        aligned[target] = max(aligned.get(target, 0.0), by_source[found.words[target]][source])
    counts = Counter(found.words)
    return [
        min(1.0, aligned.get(at, support[word].expected_count / counts[word]))
        for at, word in enumerate(found.words)
    ]
