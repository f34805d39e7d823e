"""From the two texts of a correction to units and the links between them."""

from typing import NamedTuple

from jointdec import _core
from jointdec.base.errors import Error, LimitError
from jointdec.formats.lines import checked_line, split_words
from jointdec.store.learnt_file import LearntPair
from jointdec.text import TextPipeline
from jointdec.text.character_side import CharacterSide
from jointdec.text.lengths import is_too_long, length_limit
from jointdec.text.sides import Side

_MAX_CHARACTERS = 20_000  # A longer side is refused before it is cut into units.


class NewPair(NamedTuple):
    source: str
    target: str
    where: str = ""  # for messages
    # See `LearntPair`.
    context: str = ""
    number: int | None = None
    laid_out: str = ""


def units_of(source: str, target: str, text: TextPipeline) -> list[tuple[str, list[str]]]:
    """Each side's text and units. A side that is empty or too long is an Error."""
    sides = []
    for name, given, side in ("source", source, text.source), ("target", target, text.target):
        if not (line := checked_line(given).strip()):
            raise Error(f"the {name} is empty; a pair to learn needs text on both sides")
        if len(line) > _MAX_CHARACTERS:
            cause = f"the {name} has {len(line):,} characters, and the limit is {_MAX_CHARACTERS:,}"
            raise LimitError(cause, "give one sentence at a time")
        if is_too_long(units := side.tokenize(line), side):
            cause = f"the {name} is over the limit of {length_limit(side)}"
            raise LimitError(cause, "give one sentence at a time")
        sides.append((line, units))
    return sides


def links_of(pair: LearntPair, text: TextPipeline, corpus: _core.LearntCorpus) -> str:
    """Words are aligned whole, so that a new term's subwords stay together in its rules."""
    source, source_spans = _words(split_words(pair.source_units), text.source)
    target, target_spans = _words(split_words(pair.target_units), text.target)
    if pair.source_units == pair.target_units:
        return " ".join(f"{at}-{at}" for span in source_spans for at in span)
    links = corpus.align(source, target)
    return " ".join(f"{f}-{e}" for i, j in links for f in source_spans[i] for e in target_spans[j])


def _words(units: list[str], side: Side) -> tuple[list[tuple[str, list[str]]], list[range]]:
    if isinstance(side, CharacterSide):
        spans = [range(at, at + 1) for at in range(len(units))]
    else:
        spans = side.word_spans(units)
    words = [units[span.start : span.stop] for span in spans]
    return [(side.spelling(word).casefold(), word) for word in words], spans
