"""Deciding which parts of a sentence the models may place but not translate."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from jointdec.text.character_side import CharacterSide
from jointdec.text.copying import is_new_capital
from jointdec.text.marks import JOINER, LITERAL
from jointdec.text.numbers import compound_numbers, keeps_numbers, spellings
from jointdec.text.pipeline import TextPipeline
from jointdec.text.reading import Copy, Sentence, Term
from jointdec.text.sides import MarkedSide, Side
from jointdec.text.tokens import Kind, Token

# From a source word's units to those of its translation in a learnt pair, if one has it.
LearntWords = Callable[[Sequence[str]], list[str] | None]

_MOST_UNITS_IN_A_RULE = 10
_LONGEST_UNIT = 3  # of measurement, in letters


def protect(
    sentence: Sentence,
    text: TextPipeline,
    glossary_terms: Sequence[Term],
    *,
    respells: bool,
    trusts_rules: bool,
    learnt: LearntWords | None = None,
) -> None:
    """Give the sentence its terms: the glossary's, and then spans, numbers and copied words.

    With `trusts_rules`, the caller checks the translation, and so known numbers are left to rules,
    which translate the words around them better. With `respells`, a rare word's copy has rivals.
    """
    if not text.source.protects and not text.source.pieces:
        sentence.terms = list(glossary_terms)
        return
    source, copying, tokens = text.source, text.habits.copying, sentence.tokens
    taken = {at for term in glossary_terms for at in range(term.begin, term.end)}
    terms, unseen, taught, recased = list(glossary_terms), [], set(), False
    if source.casing.cased and (shouted := source.casing.lower_shouting(tokens)):
        sentence.shouted, recased = shouted, True
    for run in compound_numbers(tokens):
        if taken.isdisjoint(run):
            terms.append(_compound_term(run, sentence, text))
            taken.update(run)
    for at, token in enumerate(tokens):
        if token.kind is Kind.PUNCTUATION or at in taken:
            continue
        if token.kind is Kind.SPAN:
            units = [text.target.literal(token.text)]
            terms.append(Term(at, at + 1, _joined(units, sentence, at, at + 1, text), "span"))
        elif token.kind is Kind.NUMBER:
            units = list(map(text.target.units_for, spellings(token.text, text.habits.separators)))
            is_known = trusts_rules and token.text in text.habits.number_words
            term = Term(at, at + 1, _joined(units, sentence, at, at + 1, text), "number")
            (sentence.reserves if is_known else terms).append(term)
        elif learnt and (found := _learnt_word(token, source, learnt)):
            recased |= token.form != found.form
            token.form = found.form
            taught.add(at)
            if found.width > _MOST_UNITS_IN_A_RULE:
                terms.append(Term(at, at + 1, [found.translation], "learnt"))
        else:
            if source.pieces and copying.is_unseen(token, source):
                unseen.append(at)
            if source.pieces and copying.copies(token, sentence.style, source):
                terms += copies_of([at], sentence, text)
            else:
                recased |= _takes_usual_case(token, text)
    sentence.terms, sentence.unseen = sorted(terms), unseen
    if recased:
        sentence.spell(source)
    if source.pieces:
        # A copy often costs less than a learnt translation in many subwords.
        sentence.copies = [
            c for c in _optional_copies(sentence, text, respells) if c.token not in taught
        ]


def has_its_numbers(sentence: Sentence, units: Sequence[str], text: TextPipeline) -> bool:
    terms = (term for term in (*sentence.terms, *sentence.reserves) if term.origin == "number")
    if not (numbers := [sentence.tokens[term.begin].text for term in terms]):
        return True
    written = text.detokenize([unit for unit in units if LITERAL not in unit])
    return keeps_numbers(numbers, written, text.habits.number_words)


def copies_of(words: Sequence[int], sentence: Sentence, text: TextPipeline) -> list[Term]:
    """Terms that copy these tokens as written, or respelt if the target lacks their script."""
    respelt = {
        each.token: each.respellings[0][0]
        for each in sentence.copies
        if each.respellings and not text.habits.copying.suits_target(sentence.tokens[each.token])
    }
    spellings = (respelt.get(at) or text.target.units_for(sentence.tokens[at].text) for at in words)
    return [Term(at, at + 1, [units], "copy") for at, units in zip(words, spellings, strict=True)]


class _LearntWord(NamedTuple):
    form: str
    width: int  # in units
    translation: list[str]


def _learnt_word(token: Token, side: Side, learnt: LearntWords) -> _LearntWord | None:
    """A new word may have been learnt at the start of a sentence, and so in another case."""
    is_new = side.casing.cased and not side.casing.knows(token.form)
    others = [side.casing.lower(token.form), token.form.capitalize()] if is_new else []
    for form in token.form, *others:
        units = side.units_of([replace(token, form=form)])[0]
        if translation := learnt(units):
            return _LearntWord(form, len(units), translation)
    return None


def _compound_term(run: range, sentence: Sentence, text: TextPipeline) -> Term:
    """Only a number with a sign takes the target's separators, since the others are like names."""
    parts = [sentence.tokens[at].text for at in run]
    endings = parts[-1:]
    if len(parts) == 2 and parts[0] != ".":
        endings = spellings(parts[-1], text.habits.separators)
    units = [text.target.units_for("".join(parts[:-1]) + ending) for ending in endings]
    return Term(run.start, run.stop, _joined(units, sentence, run.start, run.stop, text), "copy")


def _optional_copies(sentence: Sentence, text: TextPipeline, respells: bool) -> Iterator[Copy]:
    """For the words that are rare or in pieces, and that no term has."""
    copying = text.habits.copying
    taken = {at for term in sentence.terms for at in range(term.begin, term.end)}
    for at, token in enumerate(sentence.tokens):
        if token.kind is not Kind.WORD or at in taken:
            continue
        if sentence.bounds[at + 1] - sentence.first_unit(at) > 1 or copying.is_rare(token):
            log_rate = copying.log_rate(token, sentence.style, text.source)
            units = text.target.units_for(token.form)
            respellings = _respellings(sentence, at, text) if respells else []
            yield Copy(at, units, log_rate, not copying.suits_target(token), respellings)


def _respellings(sentence: Sentence, at: int, text: TextPipeline) -> list[tuple[list[str], float]]:
    """The more often the corpus has a word, the more its rules are trusted instead."""
    habits, token = text.habits, sentence.tokens[at]
    if not habits.copying.is_rare(token) or (at and _is_bound(sentence.tokens[at - 1], token)):
        return []
    doubt = math.log1p(habits.copying.counts.get(token.form.lower(), 0))
    offers = habits.respelling.offers(token, sentence.style, text.source, text.target)
    return [(text.target.units_for(spelling), log_rate - doubt) for spelling, log_rate in offers]


def _is_bound(before: Token, word: Token) -> bool:
    """Whether the word is a number's unit, as in "20 GB", or the rest of a name like O'Connor."""
    if before.kind is Kind.NUMBER:
        return len(word.text) <= _LONGEST_UNIT
    return before.end == word.begin and before.form[0].isupper()


def _takes_usual_case(token: Token, text: TextPipeline) -> bool:
    """A capital that the corpus never gave a word is dropped, unless the word is an acronym."""
    if not is_new_capital(token, text.source) or (len(token.form) > 1 and token.form.isupper()):
        return False
    token.form = text.source.casing.usual(token.form)
    return True


def _joined(
    translations: list[list[str]], sentence: Sentence, begin: int, end: int, text: TextPipeline
) -> list[list[str]]:
    """A span or number that touches a word, as in "%dpx", goes on touching one."""
    tokens = sentence.tokens
    if isinstance(text.target, CharacterSide) or type(text.target) is Side:
        return translations
    if isinstance(text.source, MarkedSide):
        own = sentence.units[sentence.first_unit(begin) : sentence.bounds[end]]
        touches = [own[0][0] == JOINER, own[-1][-1] == JOINER]
    else:
        touches = [
            0 <= other < len(tokens)
            and tokens[other].kind is Kind.WORD
            and tokens[min(at, other)].end == tokens[max(at, other)].begin
            and not text.source.unspaced
            for at, other in ((begin, begin - 1), (end - 1, end))
        ]
    for units in translations:
        units[0] = JOINER * touches[0] + units[0]
        units[-1] += JOINER * touches[1]
    return translations
