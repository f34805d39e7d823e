"""Writing an unknown name or loan word as the target language would (Durrani et al. 2014).

Each letter writes a run of letters, which may be empty. A model of these steps in sequence gives
the likeliest spellings (Bisani and Ney 2008), and one of the target's letters helps to rank them.
"""

import heapq
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from jointdec.text.copying import wider_class
from jointdec.text.sides import Side
from jointdec.text.tokens import Token
from jointdec.text.trigrams import EDGE, Trigrams, count_trigrams, trigrams_of

Guesses = Sequence[tuple[str, float]]  # spellings with their log probabilities, the best first

LONGEST_WORD = 30
_LONGEST_ACRONYM = 5
_ROMAN_NUMERAL = re.compile("M{0,3}(C[MD]|D?C{0,3})(X[CL]|L?X{0,3})(I[XV]|V?I{0,3})")
_BEAM, _RUNS_PER_LETTER, _GUESSES = 12, 8, 3
# The weight of the target's letters, and a reward for each that makes up for their cost. They were
# chosen on the names of the French-Bambara development set.
_LETTER_WEIGHT, _LETTER_REWARD = 0.3, 0.6
_HIGHEST_SCORE = 500  # so that no run in a damaged file overflows
_CACHED_WORDS = 1 << 14


@dataclass(frozen=True)
class Respelling:
    # The corpus's respelt words, each with its letters' runs, which have a space between them.
    examples: dict[str, str] = field(default_factory=dict)
    trigrams: dict[str, int] = field(default_factory=dict)  # of the letters of the target's words
    rates: dict[str, float] = field(default_factory=dict)  # how often a guess is right, by class
    writes_names: bool = False  # Whether to write a capital, if the source has no case to follow.

    def offers(self, token: Token, style: str, source: Side, target: Side) -> Guesses:
        """The word's respellings, each with ln of how often it is right for an unseen word."""
        rate = self.rates and self.rates.get(wider_class(token, style, source))
        if not (rate and (key := key_of(token.form, source))) or _is_symbolic(token.text):
            return []
        guesses = ((self._cased(text, token, source, target), p) for text, p in self.guess(key))
        return [(text, p + math.log(rate)) for text, p in guesses if text != token.text]

    @cached_property
    def guess(self) -> Callable[[str], Guesses]:
        return lru_cache(_CACHED_WORDS)(_Speller(self).guess)

    def _cased(self, spelling: str, token: Token, source: Side, target: Side) -> str:
        if not target.casing.cased:
            return spelling
        if source.casing.cased and token.form.isupper():
            return target.casing.upper(spelling)
        is_name = token.text[0].isupper() if source.casing.cased else self.writes_names
        return target.casing.capitalize(spelling) if is_name else spelling


def key_of(word: str, side: Side) -> str:
    """The word as the models read it, or "" if they cannot.

    Only an acronym keeps its capitals, since its letters may be written as their names.
    """
    if not (1 < len(word) <= LONGEST_WORD and _is_letters(word)):
        return ""
    is_acronym = word.isupper() and len(word) <= _LONGEST_ACRONYM
    return side.casing.lower(word) if side.casing.cased and not is_acronym else word


def _is_symbolic(word: str) -> bool:
    """Other letters would change what words such as XVIII, kWh or getName mean."""
    is_mixed = any(map(str.isupper, word[1:])) and any(map(str.islower, word))
    return is_mixed or bool(_ROMAN_NUMERAL.fullmatch(word))


def _is_letters(word: str) -> bool:
    return word.isalpha() or all(unicodedata.category(each)[0] in "LM" for each in word)


class _Speller:
    """A step is a string: a letter, and then the run that it writes."""

    def __init__(self, learnt: Respelling) -> None:
        words = [
            list(map(str.__add__, word, runs.split(" "))) for word, runs in learnt.examples.items()
        ]
        self._steps = Trigrams(count_trigrams(words))
        letters = learnt.trigrams.items()
        self._letters = Trigrams({(key[:1], key[1:2], key[2:]): count for key, count in letters})
        self._choices = defaultdict[str, list[str]](list)
        for step, _ in Counter(step for word in words for step in word).most_common():
            self._choices[step[0]].append(step)

    def guess(self, word: str) -> Guesses:
        # An entry has a log probability, the last two steps, and what they all have written.
        beam, step_score = [(0.0, EDGE, EDGE, "")], self._steps.log_probability
        for letter in word:
            # An unknown letter with an accent most likely sounds like the one without.
            plain = unicodedata.normalize("NFD", letter)[0]
            choices = self._choices.get(letter) or self._choices.get(plain, [])
            longer = [
                (score + step_score(first, second, step), second, step, text + step[1:])
                for score, first, second, text in beam
                for step in choices[:_RUNS_PER_LETTER]
            ]
            beam = heapq.nlargest(_BEAM, longer)
        masses = defaultdict[str, float](float)
        for score, first, second, text in beam:
            letters = sum(self._letters.log_probability(*each) for each in trigrams_of(text))
            score += step_score(first, second, EDGE) + _LETTER_WEIGHT * letters
            masses[text] += math.exp(min(score + _LETTER_REWARD * len(text), _HIGHEST_SCORE))
        total = sum(masses.values())
        best = heapq.nlargest(_GUESSES, masses, key=masses.__getitem__)
        # A single letter would pass for an initial.
        return [
            (text, math.log(masses[text] / total)) for text in best if text[1:] and masses[text]
        ]
