"""Truecasing: a word gets the case that it has inside an ordinary sentence, and gets it back."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

from jointdec.text.marks import CONTINUATION, JOINER, LITERAL, NO_CAPITAL
from jointdec.text.tokens import Kind, Token

# How a sentence is written. One whose script or first word has no case has the style "".
LOWER, CAPITAL, TITLE, UPPER = STYLES = "lower", "capital", "title", "upper"

STOPS = {".", "?", "!"}
_SIGNS = rf"(?:[^\w {LITERAL}{NO_CAPITAL}]+ )*"
_WORD = rf"([^ ]*(?: {CONTINUATION}[^ ]*)*)"
_FIRST_WORD = re.compile(f"({_SIGNS}){_WORD}")
_WORD_AFTER_STOP = re.compile(f"([.?!](?<![^ {JOINER}].){JOINER}? {_SIGNS}){_WORD}")
_LONGEST_MINOR_WORD = 4  # Title Case leaves words such as "with" in lower case.
_LONGEST_ACRONYM = 4
_LONGEST_ABBREVIATION = 5
_LONGEST_STEM = 20


@dataclass(frozen=True)
class Casing:
    forms: list[str] = field(default_factory=list)  # seen inside sentences, commonest first
    abbreviations: list[str] = field(default_factory=list)  # in lower case, without their stops
    cased: bool = False  # Most letters are in lower case. Unicode counts Cherokee as capitals.
    capitalizes: bool = False  # Most sentences start with a capital.
    dotless: bool = False  # The capital of i is İ, and that of ı is I.

    @classmethod
    def learn(
        cls, lines: Iterable[Sequence[Token]], *, dotless: bool
    ) -> tuple[Self, Counter[str], Counter[str]]:
        """Also gives the counts of words inside sentences, and those of the other words."""
        inside, others = Counter[str](), Counter[str]()
        followers = defaultdict[str, list[str]](list)  # the words after a word and a full stop
        capital_lead, openers = 0, set[str]()
        for tokens in lines:
            words = [token.form for token in tokens if token.kind is Kind.WORD]
            is_heading = len(words) > 2 and not any(map(str.islower, words))
            is_due = True
            for at, token in enumerate(tokens):
                text = token.form
                if token.kind is Kind.WORD:
                    is_plain = text.islower() or not (is_due or is_heading)
                    (inside if is_plain else others)[text] += 1
                if token.kind is not Kind.PUNCTUATION:
                    is_due = False
                elif text in STOPS:
                    is_due = True
                    if text == "." and 0 < at < len(tokens) - 2:
                        followers[tokens[at - 1].form.lower()].append(tokens[at + 1].form)
            if words:
                openers.add(words[0])
                capital_lead += words[0][0].isupper() - words[0][0].islower()
        totals, letters, small = Counter[str](), 0, 0
        for word, count in (inside + others).items():
            totals[word.lower()] += count
            letters += count * len(word)
            small += count * sum(map(str.islower, word))
        cased = 2 * small > letters
        openers |= {word.title() for word in inside if word.islower()}
        abbreviations = [
            word
            for word, following in followers.items()
            if len(word) <= (_LONGEST_ABBREVIATION if cased else 2)
            and len(following) > 0.7 * totals[word] > 0
            and (len(following) > 2 or following[0][0].islower())
            # An ordinary word with a capital shows that a sentence has begun.
            and 3 * sum(each in openers for each in following) < len(following)
        ]
        # A tie goes to the lower-case form.
        forms = sorted(inside, key=lambda form: (-inside[form], form.swapcase())) if cased else []
        casing = cls(forms, sorted(abbreviations), cased, cased and capital_lead > 0, dotless)
        return casing, inside, others

    def lower(self, text: str) -> str:
        return (text.replace("I", "ı").replace("İ", "i") if self.dotless else text).lower()

    def upper(self, text: str) -> str:
        return (text.replace("i", "İ") if self.dotless else text).upper()

    def capitalize(self, word: str) -> str:
        """A word such as "iPhone" stays as it is."""
        if not word.partition("-")[0].islower():
            return word
        first = "İ" if self.dotless and word[0] == "i" else word[0].title()
        return first + word[1:] if len(first) == 1 else word

    def has_form(self, word: str) -> bool:
        """Whether the corpus has the word in this very case, inside a sentence."""
        return word in self._forms

    def knows(self, word: str) -> bool:
        """Whether the corpus has the word in any case."""
        return self.lower(word) in self._usual

    def usual(self, word: str) -> str:
        """The word as it is written inside sentences.

        An unseen word is put in lower case, unless it begins with a known name.
        """
        lowered = self.lower(word)
        if form := self._usual.get(lowered):
            return form
        stems = (lowered[:end] for end in range(min(len(word), _LONGEST_STEM), 2, -1))
        stem = next(filter(None, map(self._usual.get, stems)), lowered)
        return self.capitalize(lowered) if stem[0].isupper() else lowered

    def by_ending(self, word: str) -> str:
        """An unseen word in the case of most words that end like it, as a compound's head does."""
        lowered, alike = self.lower(word), list(self._usual)
        for length in range(1, len(lowered) + 1):
            ending = lowered[-length:]
            if not (closer := [each for each in alike if each.endswith(ending)]):
                break
            alike = closer
        capitals = sum(self._usual[each][0].isupper() for each in alike)
        return self.capitalize(lowered) if 2 * capitals > len(alike) else lowered

    def is_abbreviation(self, token: Token) -> bool:
        """Whether a full stop after the token probably ends no sentence."""
        text = token.form
        if token.kind is not Kind.WORD:
            return token.kind is Kind.NUMBER and len(text) <= 2  # It is an ordinal or an item.
        if text.lower() in self._abbreviations:
            return True
        if not self.cased or len(text) > 3:
            return False
        if len(text) == 1:
            return text.isupper() or (text.islower() and not self.knows(text))
        return text.istitle() and not self.knows(text)

    def style(self, tokens: Sequence[Token]) -> str:
        if not self.cased:
            return ""
        words = [t.form for t in tokens if t.kind is Kind.WORD and t.form.lower() != t.form.upper()]
        if not words:
            return ""
        if all(word == word.upper() for word in words):
            is_acronym = len(words[0]) <= _LONGEST_ACRONYM or words[0] in self._forms
            if len(words) > 1 or not is_acronym:
                return UPPER
        elif len(words) > 1 and self._is_title(words):
            return TITLE
        first = next(token for token in tokens if token.kind is not Kind.PUNCTUATION)
        letter = first.form[0] if first.kind is Kind.WORD else ""
        return CAPITAL if letter.istitle() else LOWER if letter.islower() else ""

    def truecase(self, tokens: Sequence[Token]) -> str:
        """Set the tokens' `form` and `ends_sentence`, and give the style that they had."""
        style = self.style(tokens)
        for token in tokens if style in (UPPER, TITLE) else ():
            is_acronym = style == TITLE and token.form[1:].isupper()
            if token.kind is Kind.WORD and not (token.form.islower() or is_acronym):
                token.form = self.usual(token.form)
        for stop, token in self._starts(tokens):
            if token.kind is not Kind.WORD or not self.cased or style in (UPPER, TITLE):
                continue
            if stop and self.capitalize(token.form) != token.form:
                stop.ends_sentence = False
            elif not stop or self.capitalizes:
                form = self.usual(token.form)
                if self.capitalize(form) == token.form:
                    token.form = form
        return style

    def lower_shouting(self, tokens: Sequence[Token]) -> list[int]:
        """Give known words in capitals their usual form, and tell which tokens those were.

        A short one on its own is more likely an acronym, as in "the US".
        """
        loud = {
            at
            for at, token in enumerate(tokens)
            if token.form.isupper() and token.kind is Kind.WORD and len(token.form) > 1
            if token.form not in self._forms and self.knows(token.form)
        }
        shouted = [
            at for at in loud if len(tokens[at].form) > _LONGEST_ACRONYM or loud & {at - 1, at + 1}
        ]
        for at in shouted:
            tokens[at].form = self.usual(tokens[at].form)
        return shouted

    def recase(self, marked: str, *, capital: bool) -> str:
        """Capitalise sentences in units joined by spaces; the first one only with `capital`."""
        if capital and self.cased:
            marked = _FIRST_WORD.sub(self._capitalized, marked, count=1)
        return _WORD_AFTER_STOP.sub(self._capitalized, marked) if self.capitalizes else marked

    def for_words(self, words: Iterable[str]) -> Self:
        """A smaller one that treats these words as this one does."""
        lowered = set(map(self.lower, words))
        return replace(self, forms=[form for form in self.forms if self.lower(form) in lowered])

    def _capitalized(self, found: re.Match[str]) -> str:
        return found[1] + self.capitalize(found[2])

    def _is_title(self, words: Sequence[str]) -> bool:
        small = [word for word in words if word[0].islower()]
        if words[0][0].islower() or any(len(word) > _LONGEST_MINOR_WORD for word in small):
            return False
        raised = [
            word
            for word in words[1:]
            if word[0].isupper() and self._usual.get(self.lower(word), word).islower()
        ]
        return len(raised) > len(small) and 3 * len(raised) >= len(words)

    def _starts(self, tokens: Sequence[Token]) -> Iterator[tuple[Token | None, Token]]:
        """The first word of each sentence, with the stop before it. It sets `ends_sentence`."""
        stop, is_due = None, True
        for at, token in enumerate(tokens):
            if token.kind is not Kind.PUNCTUATION or token.form[0].isalnum() or "_" in token.form:
                if is_due:
                    yield stop, token
                is_due = False
            elif token.form in STOPS and is_due:
                token.ends_sentence = True
                stop = token
            elif token.form in STOPS:
                ahead = _signs_and_next_word(tokens, at)
                is_inner = ahead[-1].kind is not Kind.PUNCTUATION
                is_spaced = any(left.end < right.begin for left, right in pairwise(ahead))
                is_short = token.form == "." and self.is_abbreviation(tokens[at - 1])
                if not is_inner or (is_spaced and not is_short):
                    token.ends_sentence = is_due = True
                    stop = token

    @cached_property
    def _forms(self) -> set[str]:
        return set(self.forms)

    @cached_property
    def _usual(self) -> dict[str, str]:
        return {self.lower(form): form for form in reversed(self.forms)}

    @cached_property
    def _abbreviations(self) -> set[str]:
        return set(self.abbreviations)


def _signs_and_next_word(tokens: Sequence[Token], begin: int) -> Sequence[Token]:
    ahead = tokens[begin : begin + 12]
    words = (at for at, token in enumerate(ahead) if token.kind is not Kind.PUNCTUATION)
    return ahead[: next(words, len(ahead)) + 1]
