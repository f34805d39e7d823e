"""How one side of a corpus becomes units, and back. Raw text is in raw_side.py."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from itertools import groupby, pairwise
from typing import Any

from jointdec import _core
from jointdec.formats.lines import split_words
from jointdec.formats.trees import parse_tree, tree_over
from jointdec.text import refitting
from jointdec.text.marks import CONTINUATION, JOINER, SPACE, escape, unmark
from jointdec.text.stored import restore
from jointdec.text.subwords import Subwords


class Side:
    """Text that is already tokenised. Each of its words is one unit, as it stands."""

    language: str | None = None
    learns = False  # Whether it has something to keep in the system's folder.

    def learn(self, lines: Iterable[str]) -> None:
        pass

    def record(self, units: Collection[str] | None = None) -> dict[str, Any]:
        """What it has learnt, as JSON. With `units`, words that they cannot spell are left out."""
        return {}

    def restore(self, record: dict[str, Any]) -> None:
        pass

    def tokenize(self, raw: str) -> list[str]:
        return split_words(raw)

    def detokenize(self, units: Sequence[str]) -> str:
        return " ".join(units)

    def word_spans(self, units: Sequence[str]) -> list[range]:
        """Which units make each word. Every unit is in exactly one."""
        return [range(at, at + 1) for at in range(len(units))]

    def spelling(self, units: Sequence[str]) -> str:
        """The letters of one word, without marks."""
        return "".join(units)

    def words(self, units: Sequence[str]) -> list[str]:
        return [self.spelling(units[span.start : span.stop]) for span in self.word_spans(units)]

    def tokenize_leaves(self, leaves: Sequence[str]) -> list[str]:
        """The units of a tree that came without its sentence."""
        return list(leaves)

    def tree_over(self, tree: _core.Tree, units: list[str]) -> _core.Tree:
        """A user's tree, with `units` as its leaves. An Error says where they differ."""
        if not tree or tree.words() == units:
            return tree
        words = self.words(units)
        over_words = tree_over(parse_tree(self.fit_tree(str(tree), words)), words)
        if words == units:
            return over_words
        pieces = [units[span.start : span.stop] for span in self.word_spans(units)]
        return tree_over(parse_tree(refitting.split_leaves(str(over_words), pieces)), units)

    def fit_tree(self, tree: str, words: Sequence[str]) -> str:
        """A user's one-line tree over `words`, if its leaves spell them; else the tree as it is."""
        return tree

    def positions(self, raw: str, units: Sequence[str]) -> list[list[int]]:
        """For each position that a user's alignment may name, the positions in `units`."""
        return list(map(list, self.word_spans(units)))


class MarkedSide(Side):
    """Tokenised text whose units may carry marks.

    Either its own words are cut into subwords, or it is a target into which the source's marked
    units may be copied.
    """

    def __init__(self, pieces: int | None = None) -> None:
        self.pieces = pieces  # It is None if words stay whole.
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

    def tokenize(self, raw: str) -> list[str]:
        return self.tokenize_leaves(split_words(raw))

    def detokenize(self, units: Sequence[str]) -> str:
        return unmark(" ".join(unit for unit in units if unit != SPACE).replace(JOINER, ""))

    def word_spans(self, units: Sequence[str]) -> list[range]:
        starts = [at for at, unit in enumerate(units) if not (at and unit[:1] == CONTINUATION)]
        return [range(*bounds) for bounds in pairwise([*starts, len(units)])]

    def spelling(self, units: Sequence[str]) -> str:
        return unmark("".join(units))

    def tokenize_leaves(self, leaves: Sequence[str]) -> list[str]:
        return [unit for word in leaves for unit in self.cut(word)]

    def cut(self, word: str) -> list[str]:
        """The units of one word. One with a mark's character in it stays whole."""
        if (escaped := escape(word)) != word or not self.pieces:
            return [escaped]
        first, *rest = self.subwords.cut(word)
        return [first, *(CONTINUATION + piece for piece in rest)]


class CharacterSide(Side):
    """Each character is a unit, with its case."""

    def __init__(self, language: str | None = None) -> None:
        self.language = language

    def tokenize(self, raw: str) -> list[str]:
        text = " ".join(split_words(unicodedata.normalize("NFC", raw)))
        return [SPACE if character == " " else character for character in text]

    def detokenize(self, units: Sequence[str]) -> str:
        # A longer unit was copied from a source of words.
        characters = (u if len(u) == 1 else " " if u == SPACE else unmark(u) for u in units)
        return re.sub("  +", " ", "".join(characters)).strip(" ")

    def word_spans(self, units: Sequence[str]) -> list[range]:
        """A run of letters and digits is a word, and so is each other unit, `<space>` included."""
        spans: list[range] = []
        for is_word, run in groupby(range(len(units)), lambda at: _is_letter(units[at])):
            places = list(run)
            starts = places[:1] if is_word else places
            spans += [range(*bounds) for bounds in pairwise([*starts, places[-1] + 1])]
        return spans

    def positions(self, raw: str, units: Sequence[str]) -> list[list[int]]:
        return [[at] for at in range(len(units))]


def _is_letter(unit: str) -> bool:
    return len(unit) == 1 and unicodedata.category(unit)[0] in "LMN"
