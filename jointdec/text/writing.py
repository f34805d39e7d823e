"""From the units that the search chose for a sentence to its words, in the source's case."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from jointdec.text.casing import CAPITAL, LOWER, TITLE, UPPER
from jointdec.text.marks import CONTINUATION, LITERAL, SPACE
from jointdec.text.pipeline import TextPipeline
from jointdec.text.reading import Sentence
from jointdec.text.sides import Side
from jointdec.text.tokens import Kind

Links = Iterable[tuple[int, int]]  # from a source unit to a target unit

# Arguments that are filled in by their order, and tags that were left in the sentence.
_ORDERED = re.compile(r"%(?![%({]|[0-9]+\$|[1-9]\b|[A-Z_0-9]{3,}%)|\{[:!}]|</?\w")
_NEVER_INVENTED = re.compile(r"[%{$<\[\\]|.*(://|@)")
_LONGEST_MINOR_WORD = 3


@dataclass(slots=True)
class Word:
    text: str
    spaced: bool  # A space stands before it.
    units: range
    is_literal: bool = False
    is_space: bool = False  # Among characters, a space is a word.
    sources: set[int] = field(default_factory=set)  # the line's tokens that it is linked to
    # Markup and marks that were put back around it. They are no words of the translation.
    opening: str = ""
    closing: str = ""


def words_of(units: Sequence[str], side: Side, style: str) -> list[Word]:
    """The words that the units spell. Their case is the style's, as far as the units tell."""
    text = side.detokenize(units, capital=capital_for(style))
    words, at = [], 0
    for span in side.shown_spans(units):
        own = units[span.start : span.stop]
        if own[0] == SPACE and not side.unspaced and side.protects:
            words.append(Word(SPACE, False, span, is_space=True))
        elif own[0] != SPACE or type(side) is Side:  # Only tokenised text spells it out.
            spaced = text.startswith(" ", at)
            begin, at = at + spaced, at + spaced + len(side.spelling(own))
            is_literal = len(own[0]) > 1 and LITERAL in own[0][:2]
            words.append(Word(text[begin:at], spaced, span, is_literal))
    for word in words if style == UPPER and side.casing.cased else ():
        word.text = word.text if word.is_literal else side.casing.upper(word.text)
    return words


def capital_for(style: str) -> bool | None:
    return None if not style else style != LOWER


def apart_from_terms(sentence: Sentence, units: list[str]) -> list[str]:
    """The units, where no subword adds to a word of the glossary or to one that is copied."""
    fixed = (term for term in sentence.terms if term.origin in ("glossary", "copy", "learnt"))
    for own, count in Counter(tuple(each) for term in fixed for each in term.translations).items():
        ends = range(len(own), len(units) + 1)
        found = [at for at in ends if tuple(units[at - len(own) : at]) == own]
        glued = [at for at in found if at < len(units) and units[at][0] == CONTINUATION]
        # Another word of the sentence may merely begin like the term.
        for at in glued if len(found) - len(glued) < count else ():
            units = [*units[:at], units[at][1:] or CONTINUATION, *units[at + 1 :]]
    return units


def needs_links(sentence: Sentence) -> bool:
    return bool(sentence.shouted) or any(term.origin == "span" for term in sentence.terms)


def needs_words(sentence: Sentence, units: Sequence[str], text: TextPipeline) -> bool:
    """Whether `write_sentence` would give anything but the detokenised units."""
    return (
        sentence.style in (UPPER, TITLE)
        or needs_links(sentence)
        or any(LITERAL in unit for unit in units)
        or bool(_changed_words(sentence, text))
    )


def write_sentence(
    sentence: Sentence, units: Sequence[str], links: Links, text: TextPipeline
) -> list[Word]:
    words = words_of(units, text.target, text.habits.style_for(sentence.style))
    word_of_unit = {at: word for word in words for at in word.units}
    token_of_unit = sentence.token_of_unit()
    for source, target in links:
        if target in word_of_unit:
            word_of_unit[target].sources.add(sentence.first + token_of_unit[source])
    if text.source.protects:
        words = _with_spans_in_order(sentence, words, text.target)
    _follow_case(sentence, words, text)
    return words


def is_in_order(sentence: Sentence, links: Links) -> bool:
    """Whether the arguments that go by their order have kept it."""
    starts = {sentence.bounds[at + 1] - 1 for at in _ordered_tokens(sentence)}
    places = [target for source, target in sorted(links) if source in starts]
    return places == sorted(places)


def has_order(sentence: Sentence) -> bool:
    return len(_ordered_tokens(sentence)) > 1


def without(words: Sequence[Word], dropped: Iterable[Word]) -> list[Word]:
    """The other words, with a space where one is needed in place of those that were dropped."""
    gone, kept = set(map(id, dropped)), list[Word]()
    space = after_gap = False
    for word in words:
        if id(word) in gone:
            space, after_gap = space or word.spaced, True
            continue
        if after_gap and kept and word.text[:1].isalnum():
            word.spaced |= space or kept[-1].text[-1:].isalnum()
        elif after_gap and word.is_literal:
            word.spaced |= space
        space = after_gap = False
        kept.append(word)
    return kept


def _ordered_tokens(sentence: Sentence) -> list[int]:
    spans = (term.begin for term in sentence.terms if term.origin == "span")
    return [at for at in spans if _ORDERED.search(sentence.tokens[at].text.replace("%%", ""))]


def _with_spans_in_order(sentence: Sentence, words: list[Word], target: Side) -> list[Word]:
    """Rules from a noisy corpus may write spans of their own, which are dropped."""
    fixed = {sentence.first + at for term in sentence.terms for at in range(term.begin, term.end)}
    spans = {sentence.first + t.begin: t.begin for t in sentence.terms if t.origin == "span"}
    texts = Counter(token.text for token in sentence.tokens)
    has_printf = any("%" in sentence.tokens[at].text for at in spans.values())
    has_given_text = any(term.origin in ("glossary", "recalled") for term in sentence.terms)

    def is_stray(word: Word) -> bool:
        if word.sources & fixed or (has_given_text and not word.sources):
            return False
        if word.is_literal:
            return word.text in texts or bool(_NEVER_INVENTED.match(word.text))
        return word.text == "%" and has_printf and "%" not in texts

    words = without(words, filter(is_stray, words))
    placed = [word for word in words if word.is_literal and word.sources & spans.keys()]
    ordered = [sentence.first + at for at in _ordered_tokens(sentence)]
    slots = [word for word in placed if not word.sources.isdisjoint(ordered)]
    for word, at in zip(slots, ordered, strict=False):
        word.text, word.sources = sentence.tokens[spans[at]].text, {at}
    _keep_apart(sentence, [w for w in words if not w.is_space], set(map(id, placed)), target)
    return words


def _keep_apart(sentence: Sentence, words: Sequence[Word], spans: set[int], target: Side) -> None:
    """A span that ran into a word would be another URL or variable."""
    tokens = sentence.tokens
    for at, word in enumerate(words):
        if id(word) not in spans:
            continue
        own = min(word.sources) - sentence.first
        for left, first in (at - 1, own - 1), (at, own):
            if not 0 <= left < len(words) - 1:
                continue
            letters = words[left].text[-1:] + words[left + 1].text[:1]
            touched = 0 <= first < len(tokens) - 1 and tokens[first].end == tokens[first + 1].begin
            touched = touched and Kind.PUNCTUATION not in (
                tokens[first].kind,
                tokens[first + 1].kind,
            )
            # In "%dth" the span touches that word's translation, and no other word.
            neighbour, other = (words[left], first) if left < at else (words[left + 1], first + 1)
            touched = touched and (
                not neighbour.sources or sentence.first + other in neighbour.sources
            )
            if letters.isalnum() and not touched and (letters.isascii() or not target.unspaced):
                words[left + 1].spaced = True


def _changed_words(sentence: Sentence, text: TextPipeline) -> set[str]:
    """In lower case, the forms that differ from what was written, other than an ordinary start."""
    casing, changed = text.source.casing, set()
    for at, token in enumerate(sentence.tokens if text.source.learns else ()):
        if token.form == token.text:
            continue
        if text.source.plain(token.text) != token.text:
            if text.habits.keeps_typography:
                changed.add(casing.lower(token.form))
        elif not casing.knows(token.form) or not _starts_a_sentence(sentence, at):
            changed.add(casing.lower(token.form))
    return changed


def _starts_a_sentence(sentence: Sentence, at: int) -> bool:
    for token in reversed(sentence.tokens[:at]):
        if token.ends_sentence or token.kind is not Kind.PUNCTUATION:
            return token.ends_sentence
    return True


def _follow_case(sentence: Sentence, words: Sequence[Word], text: TextPipeline) -> None:
    casing, style = text.target.casing, text.habits.style_for(sentence.style)
    prose = [word for word in words if not (word.is_literal or word.is_space)]
    source = [token for token in sentence.tokens if token.kind is Kind.WORD]
    shouted = {sentence.first + at for at in sentence.shouted}
    has_minor_words = any(token.text.islower() for token in source)
    changed = _changed_words(sentence, text)
    if sentence.style in (UPPER, TITLE):
        knows = text.source.casing.knows
        forms = (token.form for token in source if style == sentence.style or not knows(token.form))
        changed = set(map(casing.lower, forms))
    # A word that came through unchanged is written as the user wrote it.
    originals: dict[str, deque[str]] = defaultdict(deque)
    for token in source:
        if (key := casing.lower(token.form)) in changed:
            originals[key].append(token.text)
    first = next((word for word in words if word.text[:1].isalnum() or word.is_literal), None)
    for word in prose:
        if waiting := originals.get(casing.lower(text.source.plain(word.text))):
            word.text = waiting.popleft()
            if word is first and style in (CAPITAL, TITLE) and casing.cased:
                word.text = casing.capitalize(word.text)
        elif not casing.cased:
            continue
        elif word.sources and word.sources <= shouted:
            word.text = casing.upper(word.text)
        elif style == TITLE and not (has_minor_words and len(word.text) <= _LONGEST_MINOR_WORD):
            word.text = casing.capitalize(word.text)
