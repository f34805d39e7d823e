"""The rules that docs/training.md describes, stated exactly and by brute force.

An occurrence is (source side, target side, links). In a side, a gap or variable is a tuple.
A tree is (label, child, ...), and its leaves are word positions.
"""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations, product


def spans(length):
    return [range(i, j) for i in range(length) for j in range(i + 1, length + 1)]


def is_phrase_pair(f, e, links):
    return any(i in f for i, _ in links) and all((i in f) == (j in e) for i, j in links)


def near(wide, tight):
    return tight.start - wide.start in (0, 1) and wide.stop - tight.stop in (0, 1)


def occurrence(pair, source_side, f, e, gaps):
    _, target, links = pair
    f_words = [i for i in f if not any(i in gap for gap, _ in gaps)]
    e_words = [j for j in e if not any(j in gap for _, gap in gaps)]
    placed = [(j, target[j]) for j in e_words] + [(gap[0], (k,)) for k, (_, gap) in enumerate(gaps)]
    kept = sorted((f_words.index(i), e_words.index(j)) for i, j in links if i in f_words)
    return tuple(source_side), tuple(symbol for _, symbol in sorted(placed)), tuple(kept)


def hiero_rules(pair, max_span):
    source, target, links = pair
    phrases = [
        (f, e)
        for f, e in product(spans(len(source)), spans(len(target)))
        if len(f) <= max_span and is_phrase_pair(f, e, links)
    ]
    aligned_f, aligned_e = {i for i, _ in links}, {j for _, j in links}
    initial = [
        (f, e) for f, e in phrases if {f[0], f[-1]} <= aligned_f and {e[0], e[-1]} <= aligned_e
    ]
    choices = []
    for f, e in phrases:
        cores = [(g, h) for g, h in initial if near(f, g) and near(e, h)]
        if any(set(g) >= set(f) & aligned_f for g, _ in cores):
            choices.append((f, e, ()))
    for f, e in initial:
        inner = [(g, h) for g, h in initial if set(g) <= set(f)]
        choices += [(f, e, (gap,)) for gap in inner]
        choices += [
            (f, e, two) for two in combinations(inner, 2) if two[0][0].stop < two[1][0].start
        ]
    for f, e, gaps in choices:
        placed = [(i, source[i]) for i in f if not any(i in gap for gap, _ in gaps)]
        placed += [(gap[0], (k,)) for k, (gap, _) in enumerate(gaps)]
        rule = occurrence(pair, [symbol for _, symbol in sorted(placed)], f, e, gaps)
        if len(rule[0]) <= 5 and len(rule[1]) <= 12 and rule[2]:
            yield rule


def binarized(node):
    if isinstance(node, int):
        return node
    label, *children = node
    if len(children) > 2:
        children = [children[0], (label.rstrip("'") + "'", *children[1:])]
    return (label, *map(binarized, children))


def leaves(node):
    return [node] if isinstance(node, int) else [i for child in node[1:] for i in leaves(child)]


def subtrees(node):
    if not isinstance(node, int):
        yield node
        for child in node[1:]:
            yield from subtrees(child)


def t2s_rules(pair, tree):
    source, target, links = pair
    if not links:
        return
    tree = binarized(tree)
    whole = range(len(target))

    @cache
    def image(node):
        found = [e for e in spans(len(target)) if is_phrase_pair(leaves(node), e, links)]
        return min(found, key=len, default=None)

    @cache
    def fragments(node):
        """Each as (symbols, variables, how many minimal rules it is made of)."""
        if isinstance(node, int):
            return [([source[node]], [], 0)]
        options = []
        for child in node[1:]:
            is_frontier = not isinstance(child, int) and image(child)
            cut = [([(child[0],)], [child], 0)] if is_frontier else []
            options.append(fragments(child) + cut)
        return [
            (
                [node[0], "(", *(symbol for part in parts for symbol in part[0]), ")"],
                [variable for part in parts for variable in part[1]],
                bool(image(node)) + sum(part[2] for part in parts),
            )
            for parts in product(*options)
            # Larger ones with variables fail the limits below, and there are too many to list.
            if sum(part[2] for part in parts) <= 5 or not any(part[1] for part in parts)
        ]

    for node in subtrees(tree):
        f = leaves(node)
        if node[1:] == (f[0],) and not any(i == f[0] for i, _ in links):
            yield (node[0], "(", source[f[0]], ")"), (), ()
        if not image(node):
            continue
        core = whole if node is tree else image(node)
        for symbols, variables, size in fragments(node):
            words = len(f) - sum(len(leaves(variable)) for variable in variables)
            composed = size <= 5 and len(variables) <= 3
            if words + len(variables) > 10:
                continue
            if not (size == 1 or composed or (not variables and words <= 7)):
                continue
            wider = [e for e in spans(len(target)) if near(e, core) and is_phrase_pair(f, e, links)]
            for e in [core] if variables else wider:
                gaps = [(leaves(variable), image(variable)) for variable in variables]
                rule = occurrence(pair, symbols, f, e, gaps)
                if len(rule[1]) <= 15:
                    yield rule


def score(occurrences, pairs, words_of_source):
    """Each distinct (source side, target side) with its links and features."""
    joint = Counter()
    for source, target, links in pairs:
        joint.update((source[i], target[j]) for i, j in links)
        joint.update((w, None) for i, w in enumerate(source) if all(i != k for k, _ in links))
        joint.update((None, w) for j, w in enumerate(target) if all(j != k for _, k in links))
    f_total, e_total = Counter(), Counter()
    for (f, e), count in joint.items():
        f_total[f] += count
        e_total[e] += count

    def anonymous(side):
        return tuple(symbol if isinstance(symbol, str) else () for symbol in side)

    alignments, f_count, e_count = defaultdict(Counter), Counter(), Counter()
    for f, e, links in occurrences:
        alignments[f, e][links] += 1
        f_count[f] += 1
        e_count[anonymous(e)] += 1
    n = Counter(seen.total() for seen in alignments.values())

    def discount(c):
        if not all(n[k] for k in (1, 2, 3, 4)):
            return 0.5
        estimate = c - (c + 1) * n[1] / (n[1] + 2 * n[2]) * n[c + 1] / n[c]
        return min(max(estimate, 0), 0.95 * c)

    def log_mean(values):
        return math.log(sum(values) / len(values))

    table = {}
    for (f, e), seen in alignments.items():
        count = seen.total()
        links = max(sorted(seen), key=seen.get)
        fs, es = words_of_source(f), [w for w in e if isinstance(w, str)]
        e_given = [[fs[i] for i, j in links if j == at] or [None] for at in range(len(es))]
        f_given = [[es[j] for i, j in links if i == at] or [None] for at in range(len(fs))]
        order = [symbol for symbol in e if not isinstance(symbol, str)]
        table[f, e] = (
            links,
            {
                "pef": math.log((count - discount(min(count, 3))) / f_count[f]),
                "pfe": math.log((count - discount(min(count, 3))) / e_count[anonymous(e)]),
                "lexef": sum(
                    log_mean([joint[g, w] / f_total[g] for g in given])
                    for w, given in zip(es, e_given, strict=True)
                ),
                "lexfe": sum(
                    log_mean([joint[w, g] / e_total[g] for g in given])
                    for w, given in zip(fs, f_given, strict=True)
                ),
                "rare": 1 / count,
                "rare_source": 1 / f_count[f],
                "deleted": f_given.count([None]),
                "inserted": e_given.count([None]),
                "swapped": float(order != sorted(order)),
            },
        )
    return table
