"""From a user's line to the sentences that are searched, with the way back to that line."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from jointdec.text.clean_text import BARRIERS, CleanText
from jointdec.text.marks import SPACE
from jointdec.text.sides import Side
from jointdec.text.tokens import Token


class Term(NamedTuple):
    """Tokens of a sentence whose translation is fixed. The search only places it."""

    begin: int
    end: int
    translations: Sequence[Sequence[str]]  # as target units
    origin: str  # "glossary", "span", "number", "copy", "learnt", or "recalled" for a sentence


class Copy(NamedTuple):
    """A word that the search may copy whole, if that is better than what the rules make of it."""

    token: int
    units: Sequence[str]  # of the target
    log_rate: float  # of how often the corpus copies such words
    may_vanish: bool  # A copy in a script that the target does not use is no better than nothing.
    respellings: Sequence[tuple[Sequence[str], float]] = ()  # each as units, with its log rate


@dataclass
class Sentence:
    tokens: Sequence[Token]
    first: int  # the position of its first token among those of the line
    style: str  # of its case
    before: str  # what stands between it and the sentence before: spaces, and perhaps barriers
    units: list[str] = field(default_factory=list)
    bounds: list[int] = field(default_factory=list)  # Token n has the units from n to n + 1.
    terms: list[Term] = field(default_factory=list)
    # Numbers that the rules know. They become terms only if the rules lose or change one.
    reserves: list[Term] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)
    shouted: Sequence[int] = ()  # the tokens that were in capitals, in an ordinary sentence
    unseen: Sequence[int] = ()  # the tokens that the corpus has only in pieces

    def spell(self, side: Side) -> None:
        """Make the units from the tokens' forms."""
        units = side.units_of(self.tokens)
        self.units, self.bounds = (
            list(chain.from_iterable(units)),
            [0, *accumulate(map(len, units))],
        )

    def add_terms(self, terms: Sequence[Term]) -> None:
        """For a second search. The terms take the place of what else their tokens had."""
        taken = {term.begin for term in terms}
        self.terms = sorted([*self.terms, *terms])
        self.reserves = [term for term in self.reserves if term.begin not in taken]
        self.copies = [copy for copy in self.copies if copy.token not in taken]

    def first_unit(self, token: int) -> int:
        """The token's first unit, after any that stands for a space before it."""
        begin, end = self.bounds[token : token + 2]
        return begin + (self.units[begin] == SPACE and end - begin > 1)

    def token_of_unit(self) -> list[int]:
        return [
            at for at, (begin, end) in enumerate(pairwise(self.bounds)) for _ in range(begin, end)
        ]


@dataclass
class Line:
    clean: CleanText
    sentences: list[Sentence]  # There is at least one, which may be empty.
    after: str = ""  # barriers

    @property
    def tokens(self) -> list[Token]:
        return [token for sentence in self.sentences for token in sentence.tokens]

    def offsets(self) -> list[tuple[int, int]]:
        """Where each token stands in the user's line."""
        return [self.clean.offsets(token.begin, token.end) for token in self.tokens]

    def token_of_unit(self) -> list[int]:
        return [each.first + at for each in self.sentences for at in each.token_of_unit()]


def read_line(clean: CleanText, side: Side, *, split: bool, cuts: Container[int] = ()) -> Line:
    """Split and normalise a line. Without `split`, it is one sentence whatever it holds."""
    tokens = side.split(clean.text, clean.spans, cuts)
    sentences, count, done = [], 0, 0
    for part in _parts(clean, tokens, side) if split else [tokens] * bool(tokens):
        before = clean.text[done : part[0].begin]
        sentences.append(Sentence(part, count, side.normalize(part), before))
        sentences[-1].spell(side)
        count, done = count + len(part), part[-1].end
    if not sentences:
        sentences.append(Sentence([], 0, "", "", bounds=[0]))
    sentences[0].before = sentences[0].before.lstrip(" \t") if clean.spans else ""
    return Line(clean, sentences, clean.text[done:].rstrip(" \t") if clean.spans else "")


def _parts(clean: CleanText, tokens: Sequence[Token], side: Side) -> Iterator[Sequence[Token]]:
    barriers = {span.begin for span in clean.spans if span.kind in BARRIERS}
    stops = [at for at, token in enumerate(tokens) if token.begin in barriers] if barriers else []
    for last, stop in pairwise([-1, *stops, len(tokens)]):
        stretch, starts = tokens[last + 1 : stop], []
        if side.splits_sentences:
            from jointdec.text.sentences import sentence_starts

            starts = sentence_starts(stretch, side.casing)
        for begin, end in pairwise([0, *starts, len(stretch)]):
            begin += begin < end and stretch[begin].is_space
            end -= begin < end and stretch[end - 1].is_space
            if begin < end:
                yield stretch[begin:end]
