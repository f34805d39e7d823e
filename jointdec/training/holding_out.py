"""Choosing the pairs that `train` tunes on, and keeping them out of the tables that it tunes.

A system translates its own training pairs almost perfectly, with their longest rules. Weights that
are fitted to such pairs trust those rules far too much.
"""

import unicodedata
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from jointdec.base.errors import JointdecWarning
from jointdec.training.inputs import CorpusFiles
from jointdec.training.workspace import Workspace
from jointdec.tuning.development import DevelopmentSet, source_text

_FEWEST_PAIRS = 500  # A smaller corpus cannot spare enough pairs to tune on.
_FEWEST_SEGMENTS = 30  # Weights from fewer are worse than the starting weights.
_HELD_SHARE, _FEWEST_HELD, _MOST_HELD = 0.15, 100, 1000
_BLOCK = 10  # Neighbouring lines share their words, so they are held out together.
_LONGEST_HELD, _LONGEST_WORD = 400, 25  # in characters
# If no more of the development set than this stands in the corpus, tuning does without those
# segments. That saves building the tables twice.
_NEGLIGIBLE_SHARE = 0.05

_Pair = tuple[str, str]


@dataclass(frozen=True)
class TuningData:
    development: DevelopmentSet
    leave_out: frozenset[int]  # the numbers, from 0, of the pairs that tuning's tables must lack
    is_held_out: bool  # from the corpus, and not the user's own set
    overlap: int = 0  # the segments of the user's set that stand in the corpus
    # The lines of --lm-text that repeat its references, which tuning's language model must lack.
    in_lm_text: frozenset[str] = frozenset()

    @property
    def needs_own_system(self) -> bool:
        """Whether the final system learns from text that the one for tuning must not see."""
        return bool(self.leave_out or self.in_lm_text)

    def workspace_in(self, workspace: Workspace) -> Workspace:
        """Where the tables for tuning are made."""
        return workspace.labelled("for tuning") if self.needs_own_system else workspace


def choose_tuning_data(
    files: CorpusFiles, given: DevelopmentSet | None, *, may_hold_out: bool
) -> TuningData | None:
    """None if there is nothing to tune on."""
    if given and len(given.items) < _FEWEST_SEGMENTS and files.source.count >= _FEWEST_PAIRS:
        message = (
            f"the development set has only {len(given.items)} segments, so it is not used; weights"
            f" from fewer than {_FEWEST_SEGMENTS} would make the system worse"
        )
        warnings.warn(message, JointdecWarning, stacklevel=2)
        given = None
    if given:
        data: TuningData | None = _apart_from_corpus(given, _pairs(files))
    else:
        data = _held_out(files, _pairs(files)) if may_hold_out else None
    return data and replace(data, in_lm_text=_repeats_in_lm_text(data.development, files))


def _pairs(files: CorpusFiles) -> list[_Pair]:
    return list(zip(map(_plain, files.source), map(_plain, files.target), strict=True))


def _plain(line: str) -> str:
    return " ".join(unicodedata.normalize("NFC", line).split())


def _apart_from_corpus(given: DevelopmentSet, pairs: Sequence[_Pair]) -> TuningData:
    in_corpus = set(filter(all, pairs))
    own = [
        frozenset((_plain(source_text(item)), _plain(text)) for text in texts)
        for item, texts in zip(given.items, given.references.texts, strict=True)
    ]
    new = [number for number, each in enumerate(own) if in_corpus.isdisjoint(each)]
    overlap = len(own) - len(new)
    if overlap <= _NEGLIGIBLE_SHARE * len(own):
        return TuningData(part_of(given, new), frozenset(), False, overlap)
    leave_out = _repeats_of([pair for each in own for pair in each], pairs)
    if len(leave_out) >= sum(map(all, pairs)):
        message = (
            "every training pair is in the development set too, so the weights and the score say"
            " nothing of new text; give other pairs"
        )
        warnings.warn(message, JointdecWarning, stacklevel=2)
        return TuningData(given, frozenset(), False)
    return TuningData(given, leave_out, False, overlap)


def _held_out(files: CorpusFiles, pairs: Sequence[_Pair]) -> TuningData | None:
    usable = {pair: number for number, pair in enumerate(pairs) if all(pair)}
    numbers = sorted(n for pair, n in usable.items() if max(map(len, pair)) <= _LONGEST_HELD)
    if len(numbers) < _FEWEST_PAIRS:
        return None
    blocks = int(min(max(_HELD_SHARE * len(numbers), _FEWEST_HELD), _MOST_HELD)) // _BLOCK
    starts = ((2 * block + 1) * len(numbers) // (2 * blocks) for block in range(blocks))
    chosen = [number for start in starts for number in numbers[start : start + _BLOCK]]
    columns = [list(file) for file in (files.source, files.target, files.source_trees) if file]
    development = DevelopmentSet.of_pairs(*([column[n] for n in chosen] for column in columns))
    return TuningData(development, _repeats_of([pairs[n] for n in chosen], pairs), True)


def _repeats_of(tuning: Sequence[_Pair], pairs: Sequence[_Pair]) -> frozenset[int]:
    """The numbers of the `pairs` that repeat a tuning pair.

    A common word recurs in new text too, so a list of words loses only one of its pairs for each
    time that the tuning pairs have it.
    """
    left, numbers = Counter(tuning), []
    for number, pair in enumerate(pairs):
        if left[pair] and all(pair):
            numbers.append(number)
            if _is_one_word(pair[0]):
                left[pair] -= 1
    return frozenset(numbers)


def _repeats_in_lm_text(development: DevelopmentSet, files: CorpusFiles) -> frozenset[str]:
    """Further text often includes the corpus's own. Single words recur in new text too."""
    sentences = {
        _plain(text)
        for item, texts in zip(development.items, development.references.texts, strict=True)
        if not _is_one_word(_plain(source_text(item)))
        for text in filter(str.strip, texts)
    }
    found = frozenset(line for line in chain(*files.lm_text) if _plain(line) in sentences)
    return found if len(found) > _NEGLIGIBLE_SHARE * len(development.items) else frozenset()


def _is_one_word(text: str) -> bool:
    return " " not in text and len(text) <= _LONGEST_WORD


def part_of(whole: DevelopmentSet, numbers: Sequence[int]) -> DevelopmentSet:
    references = replace(whole.references, texts=[whole.references.texts[n] for n in numbers])
    return replace(whole, items=[whole.items[n] for n in numbers], references=references)
