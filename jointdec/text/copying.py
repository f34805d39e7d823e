"""Which rare words are better copied whole than translated by their subwords.

Words that the corpus has once stand in for unseen ones. They fall into classes by their script,
their case and how finely they are cut, and the corpus shows how often each class is copied.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from jointdec.text.casing import TITLE, UPPER
from jointdec.text.sides import Side
from jointdec.text.tokens import Kind, Token

# A pair's normalised source tokens, their style of case, and its target tokens.
ReadPair = tuple[Sequence[Token], str, Sequence[Token]]

_LEAST_EXAMPLES = 20  # A class with fewer goes by the wider class that it is in.
# Subwords seldom get a name right, so copying need not be right most of the time to be better.
_LEAST_SHARE_OF_NAMES = 0.25
# Between close languages subwords both copy and respell ordinary words.
_LEAST_SHARE_OF_OTHERS = 0.5
_MOST_RARE = 3
_UNKNOWN_RATE, _LEAST_RATE = 0.1, 1e-6
_FINE_PIECE = 2.5  # Names fall into shorter pieces than compounds and inflected words do.
_LEAST_SCRIPT_SHARE = 0.05


@dataclass(frozen=True)
class Copying:
    rates: dict[str, float] = field(default_factory=dict)  # how often each class is copied
    counts: dict[str, int] = field(default_factory=dict)  # of the words, in lower case
    copy_counts: dict[str, int] = field(default_factory=dict)  # of those that were ever copied
    source_scripts: list[str] = field(default_factory=list)
    target_scripts: list[str] = field(default_factory=list)

    @classmethod
    def learn(cls, pairs: Iterable[ReadPair], side: Side) -> Self:
        counts, copies = Counter[str](), Counter[str]()
        classes: dict[str, list[str]] = {}
        source_scripts, target_scripts = Counter[str](), Counter[str]()
        for tokens, style, target in pairs:
            written = {token.text.lower() for token in target}
            target_scripts.update(script_of(t.text) for t in target[:3] if t.kind is Kind.WORD)
            source_scripts.update(script_of(t.text) for t in tokens[:3] if t.kind is Kind.WORD)
            for token in tokens:
                if token.kind is Kind.WORD:
                    counts[word := token.form.lower()] += 1
                    copies[word] += token.text.lower() in written
                    if word not in classes:
                        classes[word] = _classes(token, style, side)
        examples, copied = Counter[str](), Counter[str]()
        for word, count in counts.items():
            if count == 1:
                examples.update(classes[word])
                copied.update(classes[word] * copies[word])
        return cls(
            {
                name: round(copied[name] / count, 4)
                for name, count in sorted(examples.items())
                if count >= _LEAST_EXAMPLES
            },
            dict(sorted(counts.items())),
            dict(sorted((+copies).items())),
            *(
                sorted(s for s, n in scripts.items() if n >= _LEAST_SCRIPT_SHARE * scripts.total())
                for scripts in (source_scripts, target_scripts)
            ),
        )

    def is_unseen(self, token: Token, side: Side) -> bool:
        return token.form.lower() not in self.counts and not side.casing.knows(token.form)

    def copies(self, token: Token, style: str, side: Side) -> bool:
        """Whether a normalised word must be copied."""
        word = token.form.lower()
        is_name = 0 < self.copy_counts.get(word, 0) == self.counts.get(word, 0) <= _MOST_RARE
        is_unseen = self.is_unseen(token, side)
        if not (is_name or is_unseen or is_new_capital(token, side)):
            return False
        if not (token.text[0].isalnum() and token.text[-1] not in "'’"):
            return False
        if is_name:
            return len(side.units_of([token])[0]) > 1
        if any(map(str.isdecimal, token.text)):
            return True  # Its subwords could change its value.
        for name in _classes(token, style, side):
            if name in self.rates:
                return self.rates[name] >= _least_share(name)
        script = script_of(token.text)
        is_capital = side.casing.cased and not token.text.islower()
        return script not in self.source_scripts or (is_capital and script in self.target_scripts)

    def log_rate(self, token: Token, style: str, side: Side) -> float:
        """ln of how often this word is copied. Its class counts as one more occurrence of it."""
        word = token.form.lower()
        known = (self.rates[name] for name in _classes(token, style, side) if name in self.rates)
        copies = self.copy_counts.get(word, 0) + max(next(known, _UNKNOWN_RATE), _LEAST_RATE)
        return math.log(copies / (self.counts.get(word, 0) + 1))

    def suits_target(self, token: Token) -> bool:
        """Whether the target language is written in the word's script."""
        return script_of(token.text) in self.target_scripts

    def is_rare(self, token: Token) -> bool:
        return self.counts.get(token.form.lower(), 0) <= _MOST_RARE


def is_new_capital(token: Token, side: Side) -> bool:
    """Whether a word has capitals that the corpus never gave it, as "Baker" or "WHO" may."""
    form, casing = token.form, side.casing
    return not form.islower() and not casing.has_form(form) and casing.knows(form)


def _classes(token: Token, style: str, side: Side) -> list[str]:
    """The word's class, and then the wider one that it is in."""
    wider = wider_class(token, style, side)
    is_fine = len(token.text) < _FINE_PIECE * len(side.units_of([token])[0])
    return [f"{wider} {'fine' if is_fine else 'coarse'}", wider]


def wider_class(token: Token, style: str, side: Side) -> str:
    """The word's script and case."""
    text = token.text
    if text.islower() or text.lower() == text.upper():
        shape = "plain"
    elif style in (UPPER, TITLE) or token.form != side.plain(text):
        shape = "first"  # Its capital says nothing about it.
    else:
        shape = "name" if text.istitle() else "capitals"
        shape += "-of-a-word" * side.casing.has_form(side.casing.lower(text))
    return f"{script_of(text)} {shape}"


def _least_share(name: str) -> float:
    return _LEAST_SHARE_OF_OTHERS if " plain" in name else _LEAST_SHARE_OF_NAMES


def script_of(word: str) -> str:
    """The first word of its first letter's Unicode name, such as LATIN."""
    return unicodedata.name(next(filter(str.isalpha, word), word[0]), "").partition(" ")[0]
