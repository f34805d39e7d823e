"""What a forest says of itself, against enumeration."""

import gc
import math
from collections import Counter, defaultdict
from itertools import islice, product

import numpy as np
import pytest
from enumeration import dot, leaves, log_sum, translation_scores
from support import EXACT, TOLERANCE, assert_best_list, write_system

import jointdec

TREE = "(VP (VV fabiao) (NN yanjiang))"


def close(value):
    return pytest.approx(value, abs=TOLERANCE)


def edge_lists(forest):
    """For each node, its derivations as (score, edge ids, words), from nodes and edges alone."""
    edges, found = list(forest.edges), []
    for node in forest.nodes:
        found.append([])
        for edge in (edges[id] for id in node.incoming):
            for tails in product(*(found[tail] for tail in edge.tails)):
                ids = [edge.id, *(id for tail in tails for id in tail[1])]
                words = sum(((p,) if isinstance(p, str) else tails[p][2] for p in edge.target), ())
                found[-1].append((edge.score + sum(tail[0] for tail in tails), ids, words))
    return found


@pytest.mark.parametrize("lm", [False, True])
def test_totals_and_expectations(tiny, lm):
    case, system, options = tiny
    forest = system.forest(lm=lm, **options)
    found = case.derivations(case.models, options["sharing"], lm=lm)
    for scale in (0, 1, 2.5):
        scores = [scale * dot(case.weights, features) for _, features in found]
        total = log_sum(scores)
        chances = [math.exp(score - total) for score in scores]
        assert forest.log_inside(scale=scale) == close(total)
        assert forest.entropy(scale=scale) == close(-sum(p * math.log(p) for p in chances))
        for name, value in forest.expected_features(scale=scale).items():
            values = [features.get(name, 0) for _, features in found]
            assert value == close(np.dot(chances, values))


@pytest.mark.parametrize("lm", [False, True])
def test_inside_outside_and_posteriors(tiny, lm):
    case, system, options = tiny
    forest = system.forest(lm=lm, **options)
    below = edge_lists(forest)
    found = case.derivations(case.models, options["sharing"], lm=lm)
    assert sorted(d[0] for d in below[-1]) == close(sorted(dot(case.weights, f) for _, f in found))

    heads, through, edges = forest.arrays.heads, defaultdict(list), np.zeros(len(forest.edges))
    total = log_sum([score for score, _, _ in below[-1]])
    for score, ids, _ in below[-1]:
        edges[ids] += math.exp(score - total)
        for head in heads[ids]:
            through[head].append(score)
    for best, add in ((False, log_sum), (True, max)):
        inside = forest.inside(best=best)
        assert inside == close([add([d[0] for d in each]) for each in below])
        expected = [add(through[node]) for node in range(len(below))]
        assert inside + forest.outside(best=best) == close(expected)
    assert forest.posteriors().edges == close(edges)
    assert forest.posteriors().nodes == close(np.bincount(heads, edges))


def test_lazy_lists(tiny):
    case, system, options = tiny
    forest = system.forest(lm=True, **options)
    found = case.derivations(case.models, options["sharing"])
    scores = sorted((dot(case.weights, features) for _, features in found), reverse=True)
    assert [entry.score for entry in islice(forest.derivations(), 200)] == close(scores[:200])
    answers = translation_scores(found, case.weights, "mdd")
    assert_best_list(list(islice(forest.translations(), 100)), answers, 100)
    for node, below in list(zip(forest.nodes, edge_lists(forest), strict=True))[:10]:
        listed = Counter(tuple(entry.words) for entry in forest.derivations(node))
        assert listed == Counter(words for _, _, words in below)


def test_samples_follow_the_posterior(tiny):
    case, system, options = tiny
    forest, draws = system.forest(lm=True, **options), 1000
    found = case.derivations(case.models, options["sharing"])
    doubled = {name: 2 * weight for name, weight in case.weights.items()}
    sums = translation_scores(found, doubled, "mtd")
    total = log_sum(sums.values())
    samples = forest.sample(draws, seed=7, scale=2)
    counts = Counter(sample.translation for sample in samples)
    assert counts.keys() <= sums.keys()
    for text, log_mass in sums.items():
        chance = math.exp(log_mass - total)
        assert abs(counts[text] - draws * chance) < 3 + 4 * math.sqrt(draws * chance * (1 - chance))
    assert samples[0].score == close(dot(case.weights, samples[0].features))
    assert forest.sample(5, seed=7, scale=2) == samples[:5]


def test_pruning_keeps_likely_edges_and_the_best(tiny):
    _, system, options = tiny
    forest = system.forest(**options)
    posteriors = forest.posteriors().edges

    def names(of, ids):
        edges = [of.edges[id] for id in ids]
        return Counter((of.nodes[edge.head].span, edge.rule, edge.score) for edge in edges)

    for pruned, wanted in (
        (forest.prune(posterior=0.2), np.flatnonzero(posteriors >= 0.2)),
        (forest.prune(edges=6), np.flatnonzero(posteriors > np.sort(posteriors)[-6:][0])),
    ):
        assert names(forest, wanted) <= names(pruned, range(len(pruned.edges)))
        assert pruned.best().score == close(forest.best().score)
        assert pruned.log_inside() <= forest.log_inside() + 1e-9
    assert forest.prune(edges=0).count_derivations() == 1
    assert forest.prune().count_derivations() == forest.count_derivations()


def test_arrays_agree_with_the_objects(tiny):
    _, system, options = tiny
    forest = system.forest(lm=True, **options)
    arrays = forest.arrays
    assert forest.feature_matrix() @ list(forest.weights.values()) == close(arrays.scores)
    for node in forest.nodes:
        assert tuple(arrays.spans[node.id]) == node.span
        assert arrays.first_edges[node.id] == node.incoming[0]
        assert (*forest.groups, None)[arrays.groups[node.id]] == node.group
    for edge in forest.edges:
        first = arrays.first_tails[edge.id]
        assert tuple(arrays.tails[first : first + arrays.arities[edge.id]]) == edge.tails
        assert (*forest.models, None)[arrays.models[edge.id]] == edge.model
    with pytest.raises(ValueError, match="read-only"):
        arrays.heads[0] = 1


def test_the_packed_hypergraph(tiny):
    case, system, options = tiny
    forest = system.forest(**options)
    below, edges, nodes = edge_lists(forest), list(forest.edges), list(forest.nodes)
    masses = defaultdict(lambda: defaultdict(list))
    for node in nodes[:-1]:
        for score, ids, words in below[node.id]:
            edge = edges[ids[0]]
            if edge.model or len(edge.tails) == 2:
                model = edge.model or (node.group[0] if len(node.group) == 1 else "glue")
                masses[node.span, " ".join(words)][model].append(score)

    packed = forest.packed(limit=0)
    assert len(packed.nodes) == len(masses)
    for node in packed.nodes:
        expected = masses[node.span, node.translation]
        assert node.masses == close({model: log_sum(each) for model, each in expected.items()})
        assert node.is_consensus == ({"hiero", "t2s"} <= expected.keys())

    found = case.derivations(case.models, options["sharing"], lm=False)
    sums, width = translation_scores(found, case.weights, "mtd"), len(leaves(case.tree))
    whole = {node.translation: node.posterior for node in packed.nodes if node.span == (0, width)}
    for text, log_mass in sums.items():  # a unary rule may add words to a whole translation
        assert whole[text] >= math.exp(log_mass - forest.log_inside()) - TOLERANCE
    for node in forest.packed(limit=2).nodes:
        for model, log_mass in node.masses.items():
            assert log_mass <= log_sum(masses[node.span, node.translation][model]) + TOLERANCE


def test_the_slides_consensus_node(slides):
    forest = jointdec.load(slides).forest(tree=f"(IP {TREE})", sharing="node", **EXACT)
    packed = forest.packed(limit=0)
    nodes = {node.translation: node for node in packed.nodes}
    # The slides' 3.7 and 4.8, with the three words. The VP also reaches it, with one rule less.
    assert nodes["give a talk"].masses == close({"hiero": 6.7, "t2s": log_sum([7.8, 6.8])})
    share = math.exp(log_sum([6.7, 7.8]) - forest.log_inside())
    assert nodes["give a talk"].posterior == close(share)
    assert {edge.model for edge in packed.edges if edge.head == nodes["give"].id} == {
        "hiero",
        "t2s",
    }
    # Only hiero copies the two words, and only "give a talk" is common to both on the whole span.
    assert packed.consensus_by_width() == {1: 2 / 4, 2: 1 / 8}


def test_explanations_add_up(tiny):
    case, system, options = tiny
    for mode in ("mdd", "mtd"):
        for entry in system.translate(mode=mode, nbest=3, **options).nbest:
            explanation = entry.explain()
            assert explanation.score == close(entry.score)
            assert sum(explanation.by_model().values()) == close(entry.score)
            for name, score in entry.derivation.explain().by_feature().items():
                assert score == close(case.weights[name] * entry.features[name])
            assert str(explanation).endswith(f"{explanation.score:.3f}  in all")
            assert entry.derivation.tree().leaves() == entry.derivation.words == entry.words
            assert entry.derivation.tree("source").leaves() == leaves(case.tree)


def test_alignments_follow_rules_through_reordering(tmp_path):
    folder = write_system(
        tmp_path,
        hiero=[
            "[X] ||| [X,1] de [X,2] ||| the [X,2] of [X,1] ||| p=1 ||| 1-2",
            "[X] ||| hong qi ||| flag red ||| p=1 ||| 0-1 1-0",
        ],
        t2s=['NP ( A ( "bei" ) B ( "jing" ) ) ||| "north" "capital" ||| p=1'],
        weights="words = 0\nglue = 0\n"
        + "".join(f"{m}.p = 1\n{m}.rules = 0\n{m}.unknown = -1\n" for m in ("hiero", "t2s")),
    )
    tree = "(S (NP (A bei) (B jing)) (D de) (J hong) (N qi) (P !))"
    best = jointdec.load(folder).translate(tree=tree)
    assert best.words == ["the", "flag", "red", "of", "north", "capital", "!"]
    assert best.alignment == [(0, 4), (0, 5), (1, 4), (1, 5), (2, 3), (3, 2), (4, 1), (5, 6)]


def test_objects_outlive_their_system(slides):
    system = jointdec.load(slides)
    forest = system.forest(tree=TREE, lm=True)
    scores, listing = forest.arrays.scores, forest.translations()
    before = scores.copy()
    del system, forest
    gc.collect()
    assert (scores == before).all()
    assert str(next(listing).derivation.tree()[0, 0]) == "(t2s:VP (hiero:X give) a (hiero:X talk))"


def test_an_empty_sentence(slides):
    forest = jointdec.load(slides).forest("", models="hiero")
    assert forest.best().alignment == []
    assert (forest.entropy(), len(forest.arrays.tails), forest.packed().nodes) == (0, 0, [])
    assert forest.force("").count_derivations() == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda forest: forest.entropy(scale=math.nan), "scale"),
        (lambda forest: forest.inside(scale=-1, best=True), "scale"),
        (lambda forest: forest.prune(posterior=2), "from 0 to 1"),
        (lambda forest: forest.prune(edges=-1), "number of edges"),
        (lambda forest: forest.sample(10**9), "number of samples"),
        (lambda forest: forest.force([1, 2]), "text or a list of words"),
        (lambda forest: forest.force("give " * 5000), "limit is 4000"),
    ],
)
def test_bad_arguments(slides, call, message):
    with pytest.raises(jointdec.Error, match=message):
        call(jointdec.load(slides).forest(tree=TREE))
