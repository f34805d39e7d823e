"""From the two texts of a correction to units and the links between them."""

from itertools import chain
from typing import NamedTuple

from jointdec import _core
from jointdec.base.errors import Error, LimitError
from jointdec.formats.lines import checked_line, split_words
from jointdec.learning.unspaced_terms import with_loanwords_joined, with_whole_terms
from jointdec.store.learnt_file import LearntPair
from jointdec.text import TextPipeline
from jointdec.text.casing import CAPITAL, LOWER
from jointdec.text.character_side import CharacterSide
from jointdec.text.lengths import is_too_long, length_limit
from jointdec.text.marks import LITERAL
from jointdec.text.sides import Side
from jointdec.text.tokens import Kind, Token

_MAX_CHARACTERS = 20_000  # A longer side is refused before it is cut into units.

_Word = tuple[str, list[str]]  # its spelling and its units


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
    if text.target.casing.cased:
        source, target = (line for line, _ in sides)
        sides[1] = target, _cased_units(source, target, text)
    return sides


def links_of(pair: LearntPair, text: TextPipeline, corpus: _core.LearntCorpus) -> str:
    """Words are aligned whole, so that a new term's subwords stay together in its rules."""
    source, source_spans = _words(split_words(pair.source_units), text.source)
    target, target_spans = _words(split_words(pair.target_units), text.target, is_target=True)
    if pair.source_units == pair.target_units:
        return " ".join(f"{at}-{at}" for span in source_spans for at in span)
    # A placeholder or URL is only ever copied. A word that was linked to one would vanish.
    source, source_spans = _without_own_spans(source, source_spans, target)
    target, target_spans = _without_own_spans(target, target_spans, source)
    links = corpus.align(source, target)
    links = [(i, j) for i, j in links if _is_span(source[i]) == _is_span(target[j])]
    if text.target.has_unspaced_pieces:
        links = with_whole_terms(links, _are_new(source, text.source), [w for w, _ in target])
    return " ".join(f"{f}-{e}" for i, j in links for f in source_spans[i] for e in target_spans[j])


def _cased_units(source: str, target: str, text: TextPipeline) -> list[str]:
    """The target's units, where a new word keeps a capital that seems to be its own.

    Training may put such a word in lower case, since it meets most words inside sentences too.
    """
    side, casing = text.target, text.target.casing
    tokens, style = _normalized(target, side)
    is_deliberate = (_normalized(source, text.source)[1], style) == (LOWER, CAPITAL)
    for at, token in enumerate(tokens):
        if token.kind is not Kind.WORD or not token.form.islower() or token.text.islower():
            continue
        if at == 0 and is_deliberate and (len(tokens) == 1 or not casing.knows(token.form)):
            token.form = casing.capitalize(token.form)
        elif not casing.knows(token.form):
            token.form = casing.by_ending(token.form)
    return list(chain.from_iterable(side.units_of(tokens)))


def _normalized(line: str, side: Side) -> tuple[list[Token], str]:
    clean = side.clean(line)
    tokens = side.split(clean.text, clean.spans)
    return tokens, side.normalize(tokens)


def _are_new(words: list[_Word], side: Side) -> list[bool]:
    """Only a script with capitals has a list of its words. Elsewhere, a new one is in pieces."""
    if side.casing.cased:
        return [word.isalpha() and not side.casing.knows(word) for word, _ in words]
    return [len(units) > 1 for _, units in words]


def _is_span(word: _Word) -> bool:
    return LITERAL in word[1][0]


def _without_own_spans(
    words: list[_Word], places: list[range], others: list[_Word]
) -> tuple[list[_Word], list[range]]:
    """Leave out the protected spans that the other side lacks."""
    shared = {spelling for spelling, _ in others}
    kept = [at for at, word in enumerate(words) if not _is_span(word) or word[0] in shared]
    return [words[at] for at in kept], [places[at] for at in kept]


def _words(
    units: list[str], side: Side, *, is_target: bool = False
) -> tuple[list[_Word], list[range]]:
    if isinstance(side, CharacterSide):
        spans = [range(at, at + 1) for at in range(len(units))]
    else:
        spans = side.word_spans(units)
    # On the source side this was measured to harm, since rules can match a part of a word there.
    if is_target and side.has_unspaced_pieces:
        spans = with_loanwords_joined(spans, side.words(units))
    words = [units[span.start : span.stop] for span in spans]
    return [(side.spelling(word).casefold(), word) for word in words], spans
