"""How one side of a corpus becomes units, and back. See also raw_side.py and character_side.py."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import asdict
from itertools import chain, pairwise
from typing import Any

from jointdec import _core
from jointdec.formats.lines import split_words
from jointdec.formats.trees import parse_tree, tree_over
from jointdec.text import refitting
from jointdec.text.casing import Casing
from jointdec.text.clean_text import CleanText
from jointdec.text.marks import CONTINUATION, JOINER, LITERAL, SPACE, escape, spelling_of, unmark
from jointdec.text.stored import restore
from jointdec.text.subwords import Subwords
from jointdec.text.tokens import Span, Token, kind_of

SAMPLE_LINES = 20_000  # So many show how a corpus is written.

_WORD = re.compile("[^ \t]+")


class Side:
    """Text that is already tokenised. Each of its words is one unit, as it stands.

    A line becomes units by `clean`, `split`, `normalize` and `units_of`, in that order.
    """

    language: str | None = None
    learns = False  # It has something to keep in the system's folder.
    protects = False  # It finds spans and markup.
    splits_sentences = False
    prose: Sequence[str] = ()  # These kinds of span are ordinary text in this corpus.
    casing = Casing()
    pieces: int | None = None  # It is None if words are not cut into subwords.

    @property
    def unspaced(self) -> bool:
        """Whether the language puts no spaces between words."""
        return False

    @property
    def has_unspaced_pieces(self) -> bool:
        """Whether its words are only subwords of a script without spaces."""
        return False

    def learn(self, lines: Iterable[str]) -> None:
        pass

    def record(self, units: Collection[str] | None = None) -> dict[str, Any]:
        """What it has learnt, as JSON. With `units`, words that they cannot spell are left out."""
        return {}

    def restore(self, record: dict[str, Any]) -> None:
        pass

    def tokenize(self, raw: str, *, keep_markup: bool = False) -> list[str]:
        """The units that the models see for a line."""
        return split_words(raw)

    def clean(self, raw: str, *, keep_markup: bool = False) -> CleanText:
        if not self.protects:
            return CleanText(raw)
        from jointdec.text.markup import clean  # Its library takes time to load.

        return clean(raw, self.prose, self.casing.knows, keep_markup=keep_markup)

    def split(
        self, text: str, spans: Sequence[Span] = (), cuts: Container[int] = ()
    ) -> list[Token]:
        """The words of a clean text. With `has_unspaced_pieces`, none crosses one of `cuts`."""
        return [
            Token(word := found[0], *found.span(), kind_of(word), word)
            for found in _WORD.finditer(text)
        ]

    def normalize(self, tokens: Sequence[Token]) -> str:
        """Give a sentence's tokens the forms that the models know, and tell its style of case."""
        return ""

    def plain(self, word: str) -> str:
        """The word without the variants of typography that `normalize` removes."""
        return word

    def units_of(self, tokens: Sequence[Token]) -> list[list[str]]:
        return [[token.form] for token in tokens]

    def units_for(self, text: str) -> list[str]:
        """The units of a term, in the case in which it is given."""
        clean = self.clean(text, keep_markup=True)
        return list(chain.from_iterable(self.units_of(self.split(clean.text, clean.spans))))

    def literal(self, text: str) -> list[str]:
        """The units of a protected span."""
        return [LITERAL + escape(text)] if self.protects else self.units_for(text)

    def detokenize(self, units: Sequence[str], *, capital: bool | None = None) -> str:
        """Raw text starts with a capital if `capital`, or by default if the corpus mostly does."""
        return " ".join(units)

    def shown_spans(self, units: Sequence[str]) -> list[range]:
        """Which units make each of the words that results speak of."""
        return self.word_spans(units)

    def word_spans(self, units: Sequence[str]) -> list[range]:
        """Which units make each word. Every unit is in exactly one."""
        return [range(at, at + 1) for at in range(len(units))]

    def spelling(self, units: Sequence[str]) -> str:
        """The letters of one word, without marks."""
        return "".join(units)

    def words(self, units: Sequence[str]) -> list[str]:
        return [self.spelling(units[span.start : span.stop]) for span in self.word_spans(units)]

    def text_of(self, words: Sequence[str]) -> str:
        """The text of words that came without their spacing, such as the leaves of a tree."""
        return " ".join(words)

    def tree_over(self, tree: _core.Tree, units: list[str]) -> _core.Tree:
        """A user's tree, with `units` as its leaves. An Error says where they differ."""
        if not tree or tree.words() == units:
            return tree
        pieces = [units[span.start : span.stop] for span in self.shown_spans(units)]
        words = list(map(self.spelling, pieces))
        over_words = tree_over(parse_tree(self.fit_tree(str(tree), words)), words)
        if words == units:
            return over_words
        return tree_over(parse_tree(refitting.split_leaves(str(over_words), pieces)), units)

    def fit_tree(self, tree: str, words: Sequence[str]) -> str:
        """A user's one-line tree over `words`, if its leaves spell them; else the tree as it is."""
        return tree

    def positions(self, raw: str, units: Sequence[str]) -> list[list[int]]:
        """For each position that a user's alignment may name, the positions in `units`."""
        return list(map(list, self.shown_spans(units)))

    def _tokenize_clean(self, clean: CleanText) -> list[str]:
        tokens = self.split(clean.text, clean.spans)
        self.normalize(tokens)
        return list(chain.from_iterable(self.units_of(tokens)))


class MarkedSide(Side):
    """Tokenised text whose units may carry marks.

    Either its own words are cut into subwords, or it is a target into which the source's marked
    units may be copied.
    """

    def __init__(self, pieces: int | None = None) -> None:
        self.pieces = pieces
        self.learns = pieces is not None
        self.subwords = Subwords([])

    def learn(self, lines: Iterable[str]) -> None:
        if self.pieces:
            counts = Counter(escape(word) for line in lines for word in split_words(line))
            self.subwords = Subwords.learn(counts, self.pieces)

    def record(self, units: Collection[str] | None = None) -> dict[str, Any]:
        return {"subwords": asdict(self.subwords)}

    def restore(self, record: dict[str, Any]) -> None:
        self.subwords = restore(Subwords, record["subwords"])

    def tokenize(self, raw: str, *, keep_markup: bool = False) -> list[str]:
        return [unit for word in split_words(raw) for unit in self.cut(word)]

    def units_of(self, tokens: Sequence[Token]) -> list[list[str]]:
        return [self.cut(token.form) for token in tokens]

    def detokenize(self, units: Sequence[str], *, capital: bool | None = None) -> str:
        return unmark(" ".join(unit for unit in units if unit != SPACE).replace(JOINER, ""))

    def word_spans(self, units: Sequence[str]) -> list[range]:
        starts = [at for at, unit in enumerate(units) if not (at and unit[:1] == CONTINUATION)]
        return [range(*bounds) for bounds in pairwise([*starts, len(units)])]

    def spelling(self, units: Sequence[str]) -> str:
        return spelling_of("".join(units))

    def cut(self, word: str) -> list[str]:
        """The units of one word. One with a mark's character in it stays whole."""
        if (escaped := escape(word)) != word or not self.pieces:
            return [escaped]
        first, *rest = self.subwords.cut(word)
        return [first, *(CONTINUATION + piece for piece in rest)]
