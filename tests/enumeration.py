"""The search space of docs/search.md, spelt out. It shares no code with the decoder.

A tree is (label, child, ...) with words as strings. A hiero source side is a tuple of words and
GAP. A fragment is a tree that may have Variable leaves. A target side is a tuple of words and
tail numbers. A rule of a tree-targeted model also has its labels: the head's, then each tail's.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import product

GAP = None
READS_TREE = ("t2s", "t2t")
TREE_TARGETED = ("s2t", "t2t")
JOINS = {"straight": (0, 1), "inverted": (1, 0)}


@dataclass(frozen=True)
class Variable:
    label: str


@dataclass
class Model:
    kind: str
    rules: list  # (source, target, features), or (source, target, features, labels)
    max_span: int = 10
    reordering: dict | None = None  # by (feature, word), and by ("widths", "2 1")


@dataclass(eq=False)
class Node:
    label: str
    begin: int
    end: int
    children: list = field(default_factory=list)  # nodes and words


class TooManyError(Exception):
    pass


def binarize(tree, direction):
    if isinstance(tree, str) or direction == "none":
        return tree
    label, *children = tree
    children = [binarize(child, direction) for child in children]
    while len(children) > 2:
        if direction == "right":
            children[-2:] = [(label + "'", *children[-2:])]
        else:
            children[:2] = [(label + "'", *children[:2])]
    return (label, *children)


def leaves(tree):
    return [tree] if isinstance(tree, str) else [w for child in tree[1:] for w in leaves(child)]


def _locate(tree, begin, nodes):
    node = Node(tree[0], begin, begin)
    for child in tree[1:]:
        node.children.append(child if isinstance(child, str) else _locate(child, node.end, nodes))
        node.end += len(leaves(child))
    nodes.append(node)
    return node


def _match_fragment(fragment, node):
    """The tree nodes under the fragment's variables, or None."""
    if isinstance(fragment, str) or isinstance(node, str):
        return [] if fragment == node else None
    if isinstance(fragment, Variable):
        return [node] if fragment.label == node.label else None
    if fragment[0] != node.label or len(fragment) - 1 != len(node.children):
        return None
    parts = [_match_fragment(*pair) for pair in zip(fragment[1:], node.children, strict=True)]
    return None if None in parts else [variable for part in parts for variable in part]


def _match_string(source, words, begin, end):
    """Each way to lay the source side on the span, as the spans of its gaps."""
    if not source or begin == end:
        return [[]] if not source and begin == end else []
    if source[0] is not GAP:
        return _match_string(source[1:], words, begin + 1, end) if source[0] == words[begin] else []
    return [
        [(begin, split), *rest]
        for split in range(begin + 1, end + 1)
        for rest in _match_string(source[1:], words, split, end)
    ]


def _apply(target, features, tails, limit, top=None):
    """A derivation is (words, features, top): `top` is its label, a join's direction or None."""
    if math.prod(map(len, tails)) > limit:
        raise TooManyError
    for chosen in product(*tails):
        total = dict(features)
        for _, tail_features, _ in chosen:
            for name, value in tail_features.items():
                total[name] = total.get(name, 0) + value
        pieces = [(part,) if isinstance(part, str) else chosen[part][0] for part in target]
        yield sum(pieces, ()), total, top


def _fitting(found, label):
    return [each for each in found if label is None or each[2] in (label, None)]


def _without(found, join):
    return [each for each in found if each[2] != join]


def _log_odds(reordering, left, right):
    keys = {"left_first": left[0], "left_last": left[-1], "widths": f"{len(left)} {len(right)}"}
    keys |= {"right_first": right[0], "right_last": right[-1]}
    return sum(reordering.get(key, 0) for key in keys.items())


def group_derivations(models, tree, limit):
    """(words, features) for each derivation that the named models make together."""
    words, nodes = leaves(tree), []
    root = _locate(tree, 0, nodes)

    def use(name, rule, tails):
        _, target, features, *labels = rule
        head, *asked = labels[0] if labels else [None] * (len(tails) + 1)
        own = {f"{name}.rules": 1} | {f"{name}.{key}": value for key, value in features.items()}
        return _apply(target, own, list(map(_fitting, tails, asked)), limit, head)

    @cache
    def on_span(begin, end):
        found = []
        for name, model in models.items():
            if model.kind in READS_TREE or end - begin > model.max_span:
                continue
            if end - begin == 1:
                found.append(((words[begin],), {f"{name}.unknown": 1}, None))
            for rule in model.rules:
                for gaps in _match_string(rule[0], words, begin, end):
                    found += use(name, rule, [in_gap(*gap) for gap in gaps])
            if model.kind == "phrase":
                for split, (join, order) in product(range(begin + 1, end), JOINS.items()):
                    tails = [in_gap(begin, split), _without(in_gap(split, end), join)]
                    own = {f"{name}.{join}": 1}
                    if model.reordering and join == "inverted":
                        halves = words[begin:split], words[split:end]
                        own[f"{name}.reordering"] = _log_odds(model.reordering, *halves)
                    found += _apply(order, own, tails, limit, join)
        return found

    @cache
    def at_node(node):
        found = []
        for name, model in models.items():
            if model.kind not in READS_TREE:
                continue
            own = []
            for rule in model.rules:
                if (variables := _match_fragment(rule[0], node)) is not None:
                    own += use(name, rule, list(map(in_variable, variables)))
            if not own:
                below = [child for child in node.children if isinstance(child, Node)]
                target = [c if isinstance(c, str) else below.index(c) for c in node.children]
                own += _apply(target, {f"{name}.unknown": 1}, list(map(in_variable, below)), limit)
            found += own
        return found

    def in_variable(node):
        return at_node(node) + on_span(node.begin, node.end)

    def in_gap(begin, end):
        here = [node for node in nodes if (node.begin, node.end) == (begin, end)]
        return on_span(begin, end) + [found for node in here for found in at_node(node)]

    @cache
    def glued(end):
        found = _without(in_gap(0, end), "straight")
        for split in range(1, end):
            piece = _without(in_gap(split, end), "straight")
            found += _apply((0, 1), {"glue": 1}, [glued(split), piece], limit)
        return found

    has_glue = any(model.kind not in READS_TREE for model in models.values())
    return [found[:2] for found in (glued(len(words)) if has_glue else at_node(root))]


def derivations(models, tree, sharing, ngrams=None, limit=3000):
    """(translation, features) for each derivation of the run. Past `limit`, TooManyError."""
    by_key = defaultdict(dict)
    for name, model in models.items():
        by_key[model.kind in TREE_TARGETED if sharing == "edge" else name][name] = model
    groups = by_key.values()
    lm_of = cache(lambda words: lm_features(ngrams, words) if ngrams else {})
    found = []
    for group in groups:
        bias = {f"{name}.bias": 1 for name in group if len(groups) > 1}
        for words, features in group_derivations(group, tree, limit):
            found.append(
                (" ".join(words), {**features, **bias, **lm_of(words), "words": len(words)})
            )
    return found


def lm_features(ngrams, words):
    """`ngrams` maps tuples of words to (log probability, back-off)."""

    def log_probability(gram):
        if gram in ngrams:
            return ngrams[gram][0]
        return ngrams.get(gram[:-1], (0, 0))[1] + log_probability(gram[1:])

    known = [w if (w,) in ngrams and w not in ("<s>", "</s>") else "<unk>" for w in words]
    padded = ("<s>", *known, "</s>")
    total = sum(log_probability(padded[: end + 1]) for end in range(1, len(padded)))
    return {"lm": total, "lm_oov": known.count("<unk>")}


def dot(weights, features):
    return sum(weights.get(name, 0) * value for name, value in features.items())


def log_sum(scores):
    top = max(scores)
    return top + math.log(sum(math.exp(score - top) for score in scores))


def translation_scores(found, weights, mode):
    scores = defaultdict(list)
    for translation, features in found:
        scores[translation].append(dot(weights, features))
    return {text: (max if mode == "mdd" else log_sum)(each) for text, each in scores.items()}
