"""What tuning takes from a search, against a list of all derivations."""

from itertools import product

import numpy as np
import pytest
from support import EXACT

import jointdec
from jointdec import _core, _tuning
from jointdec.decoding.options import Options
from jointdec.tuning.decoding import Sentence, find_candidates

SENTENCE = Sentence(0, ["a", "b", "c"], "(S (N a) (S (N b) (N c)))")


def all_features(run):
    """A row for each derivation."""
    graph = run.searcher.decoder.forest(SENTENCE.source(), True)
    rows = [[] for _ in range(graph.node_count)]
    for edge in range(graph.edge_count):
        head, tails, *_, features, _ = graph.edge(edge)
        own = np.zeros(len(run.names.features))
        for feature, value in features:
            own[feature] += value
        rows[head] += [sum(parts, own) for parts in product(*(rows[tail] for tail in tails))]
    assert len(rows[-1]) == graph.count_derivations() > 50
    return np.array(rows[-1])


def weights_of(run):
    return np.array([run.plan.weights.get(name, 0) for name in run.names.features])


@pytest.mark.parametrize("sharing", ["edge", "node"])
def test_a_forests_envelope_agrees_with_enumeration(toy, sharing):
    system = jointdec.load(toy)
    run = system._run(Options(sharing=sharing, **EXACT), has_trees=True)
    everything = all_features(run)
    forest = _tuning.Forest(run.searcher.decoder, SENTENCE.source(), _core.Stop())
    random, steps = np.random.default_rng(0), np.linspace(-5, 5, 2001)
    width, winners = everything.shape[1], 0
    for direction in [*np.eye(width), *random.normal(size=(20, width))]:
        weights = weights_of(run) + random.normal(size=width) / 3
        texts, features, _, _ = forest.envelope(weights, direction, -5, 5, _core.Stop())
        points = weights[:, None] + direction[:, None] * steps
        scores = features.reshape(-1, width) @ points
        np.testing.assert_allclose(scores.max(0), (everything @ points).max(0), atol=1e-4)
        assert (np.diff(features.reshape(-1, width) @ direction) > -1e-4).all()
        winners += len(texts)
    assert winners > 100

    for at in (0, 700, 2000):
        named = dict(zip(run.names.features, points[:, at], strict=True))
        best = system.translate(tree=SENTENCE.tree, weights=named, sharing=sharing, **EXACT)
        assert texts[scores[:, at].argmax()] == best.translation


@pytest.mark.parametrize("sharing", ["edge", "node"])
@pytest.mark.parametrize("limits", [EXACT, {}])
def test_curves_are_right_in_value_and_slope_and_else_lower_bounds(toy, sharing, limits):
    system = jointdec.load(toy)
    options = {"sharing": sharing, "mode": "mtd", **EXACT}
    run = system._run(Options(sharing=sharing, mode="mtd", **limits), has_trees=True)
    texts, counts, features, offsets = find_candidates(run, 10, SENTENCE, _core.Stop()).arrays(
        len(run.names.features)
    )
    assert counts.max() == 2 and (sharing == "node" or offsets.max() > 0.5)

    def shortfalls(weights):
        named = dict(zip(run.names.features, weights, strict=True))
        found = system.translate(tree=SENTENCE.tree, weights=named, nbest=2000, **options)
        sums = {each.translation: each.score for each in found.nbest}
        curves = np.logaddexp.reduceat(
            features @ weights + offsets, (counts.cumsum() - counts).astype(int)
        )
        return np.array([sums[text] for text in texts]) - curves

    direction = np.random.default_rng(0).normal(size=features.shape[1])
    for step in (-1e-3, 0, 1e-3):
        np.testing.assert_allclose(shortfalls(weights_of(run) + step * direction), 0, atol=3e-5)
    assert shortfalls(weights_of(run) + direction).min() > -1e-4
    np.testing.assert_allclose(shortfalls(weights_of(run) * 500), 0, atol=0.8)
