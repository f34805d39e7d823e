"""The three ways in which one side of a corpus becomes tokens."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

from jointdec import _core
from jointdec.formats.lines import split_words
from jointdec.formats.trees import parse_tree, tree_over
from jointdec.text import refitting
from jointdec.text.detokenizer import detokenize
from jointdec.text.tokenizers import Tokenizer, make_tokenizer
from jointdec.text.truecaser import Truecaser

SPACE = "<space>"  # longer than a character, so it is never mistaken for one


class Side:
    """Text that is already tokenised."""

    def tokenize(self, raw: str) -> list[str]:
        return split_words(raw)

    def detokenize(self, words: Sequence[str]) -> str:
        return " ".join(words)

    def tokenize_leaves(self, leaves: Sequence[str]) -> list[str]:
        """The words of a tree that came without its sentence."""
        return list(leaves)

    def tree_over(self, tree: _core.Tree, words: list[str]) -> _core.Tree:
        """A user's tree, with `words` as its leaves. An Error says where they differ."""
        if not tree or tree.words() == words:
            return tree
        return tree_over(parse_tree(self.fit_tree(str(tree), words)), words)

    def fit_tree(self, tree: str, words: Sequence[str]) -> str:
        """A user's one-line tree over `words`, if its leaves spell them; else the tree as it is."""
        return tree

    def positions(self, raw: str, words: Sequence[str]) -> list[list[int]]:
        """For each position that a user's alignment may name, the positions in `words`."""
        return [[index] for index in range(len(words))]


class CharacterSide(Side):
    def tokenize(self, raw: str) -> list[str]:
        text = " ".join(split_words(unicodedata.normalize("NFC", raw)))
        return [SPACE if character == " " else character for character in text]

    def detokenize(self, words: Sequence[str]) -> str:
        return " ".join(split_words("".join(" " if word == SPACE else word for word in words)))


class RawSide(Side):
    """Running text in a known language."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.truecaser: Truecaser | None = None

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return make_tokenizer(self.language)

    def tokenize(self, raw: str) -> list[str]:
        words = self.tokenizer(raw)
        return self.truecaser.truecase(words) if self.truecaser else words

    def detokenize(self, words: Sequence[str]) -> str:
        return detokenize(self.truecaser.recase(words) if self.truecaser else words, self.language)

    def tokenize_leaves(self, leaves: Sequence[str]) -> list[str]:
        text = detokenize([refitting.as_written(leaf) for leaf in leaves], self.language)
        return self.tokenize(text.replace(" n't", "n't"))

    def fit_tree(self, tree: str, words: Sequence[str]) -> str:
        return refitting.fit_tree(tree, words)

    def positions(self, raw: str, words: Sequence[str]) -> list[list[int]]:
        return refitting.overlaps(split_words(raw), words)
