"""Training the language model over word classes."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from jointdec import _ngram
from jointdec.base.files import replacing

_ORDER = min(4, _ngram.MAX_ORDER)
_LEAST_WORDS = 1000  # fewer are an alphabet or a toy, whose own n-grams are not sparse
_MOST_BY_DEFAULT = 200
MOST_CLASSES = 1000
_UNKNOWN = "<unk>"


def estimate_class_model(
    sentences: Callable[[], Iterable[Sequence[str]]], class_count: int | None, arpa: Path
) -> tuple[list[str], list[str]]:
    """Write the n-grams of classes to `arpa`. Gives the file of classes and the text as classes.

    Without a `class_count` the vocabulary's size decides, and a small one gives no model.
    """
    text = _ngram.LmText()
    for words in sentences():
        text.add(" ".join(words))
    if class_count is None:
        if text.vocabulary_size < _LEAST_WORDS:
            return [], []
        class_count = min(math.isqrt(text.vocabulary_size), _MOST_BY_DEFAULT)
    members = _ngram.word_classes(text, class_count)
    class_of = {word: str(number) for number, word, _ in members}
    if _UNKNOWN not in class_of:
        # An unknown word behaves like those that were seen least.
        rarest = Counter(number for number, _, count in members if count == members[-1][2])
        members.append((rarest.most_common(1)[0][0], _UNKNOWN, 1))
        class_of[_UNKNOWN] = str(members[-1][0])

    text = _ngram.LmText()
    of_classes = [
        " ".join([class_of.get(word) or class_of[_UNKNOWN] for word in words])
        for words in sentences()
    ]
    for line in of_classes:
        text.add(line)
    with replacing(arpa) as partial:
        _ngram.estimate(text, _ORDER, partial)
    members.sort(key=lambda member: member[0])
    return [f"{number}\t{word}\t{count}" for number, word, count in members], of_classes
