"""The phrase, s2t and t2t extractors against their definitions, stated by brute force."""

import math
import random
import re
from collections import Counter
from functools import cache
from itertools import pairwise, product

import pytest
from training import extraction_oracle as oracle
from training.extraction_oracle import is_phrase_pair, leaves, near, spans, subtrees
from training.test_extraction import (
    CORPORA,
    assert_same,
    bracketed,
    lines_of,
    random_corpus,
    random_tree,
    read_table,
    train,
    words_of,
    write_table,
)

from jointdec import _core, _training


def phrase_pairs(pair):
    source, target, links = pair
    for f in spans(len(source)):
        found = [e for e in spans(len(target)) if len(f) <= 7 and is_phrase_pair(f, e, links)]
        for e in found:
            if near(e, min(found, key=len)) and len(e) <= 12:
                yield oracle.occurrence(pair, [source[i] for i in f], f, e, ())


@pytest.mark.parametrize("corpus", CORPORA)
def test_phrase_equals_its_definition(tmp_path, corpus):
    pairs, trees = random_corpus(*corpus)
    occurrences = [rule for pair in pairs for rule in phrase_pairs(pair)]
    table = read_table(train(tmp_path, _training.Extractor("phrase", 10), pairs, trees))
    assert_same(table, oracle.score(occurrences, pairs, words_of))


def spell(words, span, gaps):
    """`gaps` maps the positions of each gap to its spelling."""
    outside = [(at, words[at]) for at in span if not any(at in gap for gap in gaps)]
    return [text for _, text in sorted(outside + [(gap[0], gaps[gap]) for gap in gaps])]


def s2t_rules(pair, tree):
    source, target, links = pair

    def sources(e):
        return [f for f in spans(len(source)) if is_phrase_pair(f, e, links)]

    def image(*nodes):
        return min(sources([j for node in nodes for j in leaves(node)]), key=len, default=None)

    def split(label, children):
        if len(children) > 2:
            halves = [(children[:at], children[at:]) for at in range(1, len(children))]
            best = max(halves, key=lambda two: sum(bool(image(*half)) for half in two))
            primed = label.rstrip("'") + "'"
            return (label, *(binary(h[0]) if len(h) == 1 else split(primed, h) for h in best))
        return (label, *map(binary, children))

    def binary(node):
        return node if isinstance(node, int) else split(node[0], node[1:])

    @cache
    def fragments(node):
        """Each as its variables, and how many minimal rules it is made of."""
        if isinstance(node, int):
            return [((), 0)]
        cuts = [[((c,), 0)] if not isinstance(c, int) and image(c) else [] for c in node[1:]]
        found = (
            (sum((p[0] for p in parts), ()), bool(image(node)) + sum(p[1] for p in parts))
            for parts in product(*map(list.__add__, map(fragments, node[1:]), cuts))
        )
        return [(variables, size) for variables, size in found if size <= 5 or not variables]

    tree = binary(tree)
    for node in filter(image, subtrees(tree)):
        e, core = leaves(node), range(len(source)) if node is tree else image(node)
        for variables, size in fragments(node):
            if len(e) - sum(len(leaves(v)) - 1 for v in variables) > 12:
                continue
            if size > 1 and len(variables) > 3:
                continue
            ordered = sorted(variables, key=lambda variable: image(variable).start)
            names = [f"[{variable[0]},{n}]" for n, variable in enumerate(ordered, 1)]
            right = spell(
                target, e, dict(zip(map(tuple, map(leaves, ordered)), names, strict=True))
            )
            for f in [core] if variables else [f for f in sources(e) if near(f, core)]:
                left = spell(source, f, dict(zip(map(image, ordered), names, strict=True)))
                loose = [True, *(symbol in names for symbol in left), True]
                scope = sum(a and b for a, b in pairwise(loose))
                if len(left) <= 7 and scope <= 3 and left != names[:1]:
                    yield " ".join([f"[{node[0]}] |||", *left, "|||", *right])


def labelled_table(folder, extractor, corpus):
    """The features of each rule, and the corpus with trees on both sides."""
    pairs, trees = random_corpus(*corpus)
    rng, both = random.Random(0), _training.Corpus(_core.Binarize.right)
    target_trees = [("T", random_tree(rng, 0, len(target))) for _, target, _ in pairs]
    for (source, target, links), left, right in zip(pairs, trees, target_trees, strict=True):
        text = " ".join(f"{i}-{j}" for i, j in links)
        both.add(
            " ".join(source),
            " ".join(target),
            text,
            *map(bracketed, (left, right), (source, target)),
        )
    path = write_table(both, extractor, folder)
    table = {}
    for line in lines_of(path):
        sides, values = re.fullmatch(r"(.*?) +\|\|\| (\w+=[^|]*).*", line).groups()
        table[sides] = {name: float(value) for name, value in re.findall(r"(\w+)=(\S+)", values)}
    return table, pairs, trees, target_trees


@pytest.mark.parametrize("corpus", CORPORA[:3])
def test_s2t_equals_its_definition(tmp_path, corpus):
    table, pairs, _, trees = labelled_table(tmp_path, _training.Extractor("s2t", 10), corpus)
    counts = Counter(rule for both in zip(pairs, trees, strict=True) for rule in s2t_rules(*both))
    assert {rule: round(1 / values["rare"]) for rule, values in table.items()} == counts

    def source_of(rule):
        return re.sub(r"\[\S+\]", "[]", rule.split("|||")[1])

    def target_of(rule):
        return re.sub(r",\d", "", " ".join(rule.split("|||")[::2]))

    of_source, of_target = (Counter(map(f, counts.elements())) for f in (source_of, target_of))
    for rule, values in table.items():
        ratio = of_target[target_of(rule)] / of_source[source_of(rule)]
        assert values.get("pef", 0) - values.get("pfe", 0) == pytest.approx(
            math.log(ratio), abs=1e-4
        )


@pytest.mark.parametrize("corpus", CORPORA[:3])
def test_t2t_is_t2s_with_labels(tmp_path, corpus):
    def counts(extractor):
        found = Counter()
        for rule, values in labelled_table(tmp_path, extractor, corpus)[0].items():
            source, target = rule.split("|||")
            found[source, re.sub(r":\S+| @ \S+", "", target).strip()] += round(1 / values["rare"])
        return found

    assert counts(_training.Extractor("t2t", 10)) == counts(_training.Extractor("t2s", 10))


def test_t2t_takes_the_highest_label_of_a_span_or_else_x(tmp_path):
    corpus = _training.Corpus(_core.Binarize.right)
    trees = "(S (A a) (B b))", "(TOP (S (NP (N x)) (V y) (P z)))"
    corpus.add("a b", "x y z", "0-0 1-1 1-2", *trees)
    path = write_table(corpus, _training.Extractor("t2t", 10), tmp_path)
    assert {" |||".join(line.split(" |||")[:2]) for line in lines_of(path)} == {
        'A ( "a" ) ||| "x" @ NP',
        'B ( "b" ) ||| "y" "z" @ X',
        "S ( x0:A x1:B ) ||| x0:NP x1:X @ TOP",
        'S ( A ( "a" ) x0:B ) ||| "x" x0:X @ TOP',
        'S ( x0:A B ( "b" ) ) ||| x0:NP "y" "z" @ TOP',
        'S ( A ( "a" ) B ( "b" ) ) ||| "x" "y" "z" @ TOP',
    }


def test_the_reordering_model_finds_the_odds_of_a_swap(tmp_path):
    corpus, path = _training.Corpus(_core.Binarize.right), tmp_path / "table"
    swaps_in_ten = {"often": 8, "seldom": 1}
    for word, swaps in swaps_in_ten.items():
        for at in range(3000):
            corpus.add(f"{word} noun", "x y", "0-1 1-0" if at % 10 < swaps else "0-0 1-1", "", "")
    corpus.add("a b c", "x y", "0-0 1-1 2-0", "", "")  # no join
    assert _training.train_reordering(corpus, 3, bytes(path)) == 6000
    lines = {source: values for (source, _), (_, values) in read_table(path).items()}
    shared = lines["1", "1"]["widths"] + sum(lines["noun",].values())
    for word, swaps in swaps_in_ten.items():
        log_odds = shared + lines[word,]["left_first"] + lines[word,]["left_last"]
        assert 1 / (1 + math.exp(-log_odds)) == pytest.approx(swaps / 10, abs=0.04)
