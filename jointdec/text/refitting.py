"""Carrying trees and alignments from another tool's tokens over to ours, by their characters."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

from jointdec._core import escape_brackets
from jointdec.formats.treebank import LEAF, plain_spelling
from jointdec.text.marks import SPACE
from jointdec.text.projection import bracket
from jointdec.text.version1.detokenizer import detokenize
from jointdec.text.version1.tokenizers import normalize

_TREE_TOKEN = re.compile(r"\([^ ()]*|\)|[^ ()]+")
_PENN_BRACKET = re.compile("-[LR][RSC]B-")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def overlaps(pieces: Sequence[str], words: Sequence[str]) -> list[list[int]]:
    """For each of `pieces`, the `words` that share a character with it. They spell one text."""
    bounds = _bounds([_spelling(word) for word in words])
    return [
        list(range(bisect_right(bounds, begin) - 1, min(bisect_left(bounds, end), len(words))))
        if begin < end
        else []
        for begin, end in pairwise(_bounds([_spelling(piece) for piece in pieces]))
    ]


def fit_tree(tree: str, words: Sequence[str]) -> str:
    """Put each word where the leaf with its first character was. Emptied nodes are dropped."""
    tokens = _TREE_TOKEN.findall(tree)
    leaves = [_spelling(token) for token in tokens if token[0] not in "()"]
    spellings = ["" if word == SPACE else _spelling(word) for word in words]
    text = "".join(spellings)
    # A parser repeats the stop of an abbreviation that ends the sentence.
    if not words or "".join(leaves) not in (text, text + "." * text.endswith(".")):
        # Leaves that do fit take our spelling, so that an error names the first that does not.
        fitting = (w if a == b else None for w, a, b in zip(words, spellings, leaves, strict=False))
        return LEAF.sub(lambda leaf: escape_brackets(next(fitting, None) or "") or leaf[0], tree)
    starts = _bounds(spellings)[:-1]
    shares = pairwise([*(bisect_left(starts, at) for at in _bounds(leaves)[:-1]), len(words)])
    stack: list[tuple[str, list[str]]] = [("", [])]
    for index, token in enumerate(tokens):
        if token[0] == "(":
            stack.append((token[1:], []))
        elif token != ")":
            begin, end = next(shares)
            stack[-1][1].extend(map(escape_brackets, words[begin:end]))
        else:
            label, children = stack.pop()
            is_preterminal = tokens[index - 1] != ")" and tokens[index - 2][0] == "("
            if is_preterminal and len(stack) > 1:
                stack[-1][1].extend(bracket(label, [child]) for child in children)
            elif children:
                stack[-1][1].append(bracket(label, children))
    return stack[0][1][0]


def split_leaves(tree: str, pieces: Sequence[Sequence[str]]) -> str:
    """Each leaf becomes its pieces, each under the tag of its word. A failed parse stays."""
    remaining, labels = iter(pieces), [""]

    def replace(token: re.Match[str]) -> str:
        if token[0][0] == "(":
            labels.append(token[0][1:])
        elif token[0] == ")":
            labels.pop()
        else:
            leaves = list(map(escape_brackets, next(remaining)))
            tagged = (bracket(labels[-1], [leaf]) for leaf in leaves)
            return " ".join(tagged if len(leaves) > 1 else leaves)
        return token[0]

    return _TREE_TOKEN.sub(replace, tree)


def text_of_leaves(leaves: Sequence[str], language: str) -> str:
    """A tree does not record where the spaces were, so this goes by the usual conventions."""
    return detokenize([as_written(leaf) for leaf in leaves], language).replace(" n't", "n't")


def as_written(leaf: str) -> str:
    """Without the Penn Treebank's codes for brackets and quotation marks."""
    return '"' if leaf in ("``", "''") else _PENN_BRACKET.sub(lambda code: _BRACKETS[code[0]], leaf)


def _spelling(token: str) -> str:
    """What is left of a token whatever tokenisers and truecasers do to it."""
    text = unicodedata.normalize("NFD", normalize(plain_spelling(token)).casefold())
    return "".join(text.replace("i\u0307", "i").replace("ı", "i").split())


def _bounds(spellings: Sequence[str]) -> list[int]:
    return [0, *accumulate(map(len, spellings))]
