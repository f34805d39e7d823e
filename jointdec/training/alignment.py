"""Word alignment: the views of a corpus that are aligned, and the links that result.

All models of a system read the same units, and differ in their links. An aligner sees each side
in one view: as units, as words, or as stems. A link between two words then becomes links between
all their units, so the rules from it keep those words whole.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from jointdec import _training
from jointdec.formats.lines import split_words
from jointdec.text import TextPipeline
from jointdec.text.marks import LITERAL
from jointdec.text.sides import Side
from jointdec.training.thot_aligners import THOT_ALIGNERS, align_with_thot
from jointdec.training.workspace import Advance, load_lines, save_lines

DEFAULT_ALIGNER = "hmm"
ALIGNERS = (DEFAULT_ALIGNER, "gibbs", "monotone", *THOT_ALIGNERS)
STEM_LETTERS = 4
_THRESHOLD = 0.5  # the least probability of a link of the aligner `hmm`
# This holds the aligner `monotone` to under 1 GB. It takes thousands of characters to reach it.
_MAX_RUNS = 7_000_000

# Why the aligner `monotone` gives a pair no links.
TOO_LONG_TO_SPELL = (
    "the target is too long to be a spelling of the source, character by character; if it is a"
    " translation, give --aligner hmm"
)

_FIXED = re.compile(rf"{LITERAL}|\d")

_Viewed = tuple[list[str], Sequence[range]]  # a sentence's tokens in a view, and the units of each


@dataclass(frozen=True)
class Linking:
    """One way to align a corpus. Each side's view is "units", "words" or "stems"."""

    source: str
    target: str
    aligner: str

    def __str__(self) -> str:
        views = self.source if self.source == self.target else f"{self.source} and {self.target}"
        return f"{views} by {self.aligner}"


def align(
    source: Path,
    target: Path,
    out: Path,
    text: TextPipeline,
    linking: Linking,
    *,
    seed: int,
    threads: int,
    advance: Advance,
) -> None:
    """Write each pair's links between units. A line that is blank on one side is so on both."""

    def pairs() -> Iterator[tuple[_Viewed, _Viewed]]:
        for left, right in zip(load_lines(source), load_lines(target), strict=True):
            yield (
                _view(text.source, left, linking.source),
                _view(text.target, right, linking.target),
            )

    tokens = ((left[0], right[0]) for left, right in pairs())
    if linking.aligner in THOT_ALIGNERS:
        lines = align_with_thot(tokens, out.parent, linking.aligner, seed, threads, advance)
    else:
        bitext = _training.Bitext()
        for pair in tokens:
            bitext.add(*pair)
        if linking.aligner == "monotone":
            lines = _training.align_monotone(bitext, _MAX_RUNS, threads, advance)
        elif linking.aligner == "gibbs":
            lines = _training.align_by_sampling(bitext, seed, threads, advance)
        else:
            lines = _training.align_by_agreement(bitext, _THRESHOLD, threads, advance)
    # Twins alone would make all else in an unaligned pair count as silent letters.
    needs_links = linking.aligner == "monotone"
    rows = zip(lines, pairs(), strict=True)
    save_lines(
        out, ("" if needs_links and not line else _between_units(line, pair) for line, pair in rows)
    )


def _view(side: Side, line: str, view: str) -> _Viewed:
    units = split_words(line)
    if view == "units":
        return [unit.casefold() for unit in units], [range(at, at + 1) for at in range(len(units))]
    spans = side.word_spans(units)
    words = [
        LITERAL * (LITERAL in units[span.start]) + side.spelling(units[span.start : span.stop])
        for span in spans
    ]
    words = [word.casefold() for word in words]
    if view == "stems":
        words = [word[:STEM_LETTERS] if word[:STEM_LETTERS].isalpha() else word for word in words]
    return words, spans


def _twins(source: list[str], target: list[str]) -> dict[int, int]:
    """The links that need no aligner: all of a pair with equal sides, and else those of the spans
    and numbers that stand equally often on both. Rules then have clean gaps in their places.
    """
    if source == target:
        return {at: at for at in range(len(source))}
    twins: dict[int, int] = {}
    for token in {each for each in source if len(each) > 1 and _FIXED.match(each)}:
        places = [
            [at for at, each in enumerate(side) if each == token] for side in (source, target)
        ]
        if len(places[0]) == len(places[1]):
            twins.update(zip(*places, strict=True))
    return dict(sorted(twins.items()))


def _between_units(line: str, pair: tuple[_Viewed, _Viewed]) -> str:
    (source_tokens, source), (target_tokens, target) = pair
    links = [(int(i), int(j)) for i, j in (link.split("-") for link in line.split())]
    if twins := _twins(source_tokens, target_tokens):
        taken = set(twins.values())
        links = [*((i, j) for i, j in links if i not in twins and j not in taken), *twins.items()]
    return " ".join([f"{f}-{e}" for i, j in links for f in source[i] for e in target[j]])
