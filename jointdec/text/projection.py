"""From a dependency parse to a phrase-structure tree.

A head and its dependents make a phrase (Xia and Palmer 2001). Flat phrases give rules that seldom
match again, so each is built in layers, as treebanks do: verb phrase inside clause, base noun
phrase inside its modifiers, noun phrase inside its adposition.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from jointdec._core import escape_brackets

_PHRASE_OF_POS = {
    **dict.fromkeys(["NOUN", "PROPN", "PRON"], "NP"),
    **dict.fromkeys(["VERB", "AUX"], "VP"),
    **{"ADP": "PP", "ADJ": "ADJP", "ADV": "ADVP", "NUM": "QP", "DET": "DP", "SCONJ": "SBAR"},
}
# Relations by their names in Universal Dependencies and in spaCy's English and German models.
_SUBJECTS = {"nsubj", "nsubjpass", "csubj", "csubjpass", "expl", "sb"}
_MARKED_PHRASES = {"case": "PP", "mark": "SBAR", "cp": "SBAR"}
# A lone word in one of these gets no phrase of its own.
_WORD_LEVEL = {"amod", "aux", "auxpass", "compound", "cop", "det", "flat", "name", "nk", "nummod"}
_WORD_LEVEL |= {"cc", "neg", "poss", "prt", "punct", *_MARKED_PHRASES}


class Token(NamedTuple):
    word: str
    head: int  # its own position, for a root
    relation: str
    pos: str  # the universal part of speech
    tag: str = ""  # the treebank's


def bracket(label: str, children: Sequence[str]) -> str:
    return f"({label} {' '.join(children)})"


def project(tokens: Sequence[Token]) -> str:
    """A bracketed tree whose leaves are the words, in order."""
    if not tokens:
        return "(())"
    tokens = [token._replace(relation=token.relation.partition(":")[0]) for token in tokens]
    heads, widths = _projective([token.head for token in tokens])
    dependents: list[list[int]] = [[] for _ in tokens]
    for index, head in enumerate(heads):
        if head != index:
            dependents[head].append(index)
    phrases: dict[int, str] = {}
    for head in sorted(range(len(tokens)), key=widths.__getitem__):
        parts = [(index, phrases.pop(index)) for index in dependents[head]]
        left = [_Part(tokens[index].relation, tree) for index, tree in parts if index < head]
        right = [_Part(tokens[index].relation, tree) for index, tree in parts if index > head]
        phrases[head] = _phrase(tokens[head], left, right)
    return bracket("ROOT", [phrases[root] for root in sorted(phrases)])


def _projective(heads: Sequence[int]) -> tuple[list[int], list[int]]:
    """Heads without crossing arcs, and the width of each word's phrase.

    A word's phrase is the unbroken run of its descendants around it. A word outside its head's
    phrase moves up to the nearest ancestor whose phrase holds it, or becomes a root.
    """
    descendants = [{index} for index in range(len(heads))]
    ancestors: list[list[int]] = [[] for _ in heads]
    for index, head in enumerate(heads):
        while index not in descendants[head]:
            descendants[head].add(index)
            ancestors[index].append(head)
            head = heads[head]
    spans = []
    for index, below in enumerate(descendants):
        begin = end = index
        while begin - 1 in below:
            begin -= 1
        while end in below:
            end += 1
        spans.append(range(begin, end))
    lifted = [
        next((ancestor for ancestor in above if index in spans[ancestor]), index)
        for index, above in enumerate(ancestors)
    ]
    return lifted, [len(span) for span in spans]


class _Part(NamedTuple):
    relation: str
    tree: str


def _phrase(head: Token, left: list[_Part], right: list[_Part]) -> str:
    # Tags such as ":" and "''" would clash with the syntax of rules and with binarised labels.
    tag = head.tag if re.fullmatch(r"\w[\w$-]*", head.tag) else head.pos or "X"
    word = bracket(tag, [escape_brackets(head.word)])
    label = _PHRASE_OF_POS.get(head.pos, "XP")
    if not left and not right:
        return word if head.relation in _WORD_LEVEL or label == "XP" else bracket(label, [word])

    punctuation: list[str] = []
    while right and right[-1].relation == "punct":
        punctuation.insert(0, right.pop().tree)
    layers: list[tuple[str, list[str], list[str]]] = []  # from the outside in
    while left and left[0].relation in _MARKED_PHRASES:
        layers.append((_MARKED_PHRASES[left[0].relation], [left.pop(0).tree], []))
    while right and right[-1].relation in _MARKED_PHRASES:
        # A measure word, a possessive or a relativiser: "three CL", "John 's", "went DE".
        layers.append(("CP" if label == "VP" else label, [], [right.pop().tree]))
    subjects = [index for index, part in enumerate(left) if part.relation in _SUBJECTS]
    if subjects:
        layers.append(("S", [part.tree for part in left[: subjects[-1] + 1]], []))
        left = left[subjects[-1] + 1 :]
    if label == "NP":
        layers += [(label, [], modifier) for modifier in reversed(_modifiers(right))]
        layers.append((label, [part.tree for part in left], []))
    else:
        layers += [(label, [part.tree], []) for part in left]
        layers.append((label, [], [part.tree for part in right]))
    if punctuation:
        layers.insert(0, (layers[0][0], [], punctuation))

    tree = word
    for layer_label, before, after in reversed(layers):
        tree = bracket(layer_label, [*before, tree, *after])
    return tree


def _modifiers(parts: Sequence[_Part]) -> list[list[str]]:
    """Each part, together with the commas and conjunctions that lead up to it."""
    groups: list[list[str]] = []
    leads_up = False
    for part in parts:
        if not leads_up:
            groups.append([])
        groups[-1].append(part.tree)
        leads_up = part.relation in ("cc", "punct")
    return groups
