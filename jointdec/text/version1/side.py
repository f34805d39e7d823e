"""A side that is split by Moses's rules for its language, or by jieba."""

from collections.abc import Sequence
from functools import cached_property

from jointdec.formats.lines import split_words
from jointdec.text import refitting
from jointdec.text.sides import Side
from jointdec.text.version1.detokenizer import detokenize
from jointdec.text.version1.tokenizers import Tokenizer, make_tokenizer
from jointdec.text.version1.truecaser import Truecaser


class MosesSide(Side):
    language: str

    def __init__(self, language: str, truecaser: Truecaser | None = None) -> None:
        self.language, self.truecaser = language, truecaser

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return make_tokenizer(self.language)

    def tokenize(self, raw: str) -> list[str]:
        words = self.tokenizer(raw)
        return self.truecaser.truecase(words) if self.truecaser else words

    def detokenize(self, units: Sequence[str]) -> str:
        return detokenize(self.truecaser.recase(units) if self.truecaser else units, self.language)

    def tokenize_leaves(self, leaves: Sequence[str]) -> list[str]:
        return self.tokenize(refitting.text_of_leaves(leaves, self.language))

    def fit_tree(self, tree: str, words: Sequence[str]) -> str:
        return refitting.fit_tree(tree, words)

    def positions(self, raw: str, units: Sequence[str]) -> list[list[int]]:
        return refitting.overlaps(split_words(raw), units)
