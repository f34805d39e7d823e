"""The confidence in each unit of a translation."""

from collections import Counter
from collections.abc import Mapping

from jointdec import _core
from jointdec.results.translation import Translation


def word_confidence(
    found: Translation, support: Mapping[str, _core.WordSupport], ceilings: Mapping[int, float]
) -> list[float]:
    """For each word, the probability that it is written for a source word that it is aligned to.

    An unaligned word gets its expected count, as a share of its count in this translation.
    The search does not hesitate over a word for which it has no choice, so `ceilings` bounds the
    confidence in whatever is written for some positions of the source.
    """
    aligned: dict[int, float] = {}
    by_source = {word: support[word].by_source for word in set(found.words)}
    for source, target in found.alignment:
        aligned[target] = max(aligned.get(target, 0.0), by_source[found.words[target]][source])
    for source, target in found.alignment if ceilings else ():
        aligned[target] = min(aligned[target], ceilings.get(source, 1.0))
    counts = Counter(found.words)
    return [
        min(1.0, aligned.get(at, support[word].expected_count / counts[word]))
        for at, word in enumerate(found.words)
    ]
