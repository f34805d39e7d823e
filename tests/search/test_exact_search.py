"""The decoder against enumeration, on seeded random systems."""

import math
from pathlib import Path

import pytest
from enumeration import GAP, dot, log_sum, translation_scores
from random_systems import random_case
from support import EXACT, TOLERANCE, assert_best_list

import jointdec

SEEDS = range(80)
SETTINGS = [
    (["hiero"], "edge"),
    (["t2s"], "edge"),
    (["hiero", "t2s"], "edge"),
    (["hiero", "t2s"], "node"),
]
SLIDES = Path(__file__).parents[2] / "grammars" / "slides"


def check_against_enumeration(case, system, models, sharing):
    setting = {"tree": case.tree_text, "models": models, "sharing": sharing, **EXACT}
    found = case.derivations(models, sharing)
    for lm, each in ((True, found), (False, case.derivations(models, sharing, lm=False))):
        forest = system.forest(lm=lm, **setting)
        scores = [dot(case.weights, features) for _, features in each]
        assert forest.count_derivations() == len(scores)
        assert forest.log_inside() == pytest.approx(log_sum(scores), abs=TOLERANCE)
        assert forest.best().score == pytest.approx(max(scores), abs=TOLERANCE)

    best_scores = translation_scores(found, case.weights, "mdd")
    for mode in ("mdd", "mtd"):
        answers = translation_scores(found, case.weights, mode)
        for count in (1, 30):
            entries = system.translate(mode=mode, nbest=count, **setting).nbest
            assert_best_list(entries, answers, count)
        for entry in entries:
            best = pytest.approx(best_scores[entry.translation], abs=TOLERANCE)
            assert dot(case.weights, entry.features) == best
            assert entry.derivation.score == best
        features = {name: value for name, value in entries[0].features.items() if value}
        assert any(
            features == pytest.approx({k: v for k, v in known.items() if abs(v) > 1e-9}, abs=1e-4)
            for text, known in found
            if text == entries[0].translation
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_the_search_equals_enumeration(seed, tmp_path):
    case = random_case(seed)
    system = jointdec.load(case.write(tmp_path))
    for models, sharing in SETTINGS:
        check_against_enumeration(case, system, models, sharing)


@pytest.mark.parametrize("seed", range(8))
def test_two_models_of_each_kind(seed, tmp_path):
    case = random_case(seed, kinds=["hiero", "t2s", "hiero", "t2s"])
    system = jointdec.load(case.write(tmp_path))
    for sharing in ("edge", "node"):
        check_against_enumeration(case, system, list(case.models), sharing)


def test_the_random_systems_hold_the_hard_cases():
    def has_stacked_unary(tree):
        if isinstance(tree, str):
            return False
        stacked = len(tree) == 2 and len(tree[1]) == 2 and isinstance(tree[1][1], tuple)
        return stacked or any(map(has_stacked_unary, tree[1:]))

    cases = [random_case(seed) for seed in SEEDS]
    tables = [model.rules for case in cases for model in case.models.values()]
    rules = [rule for table in tables for rule in table]
    assert sum(has_stacked_unary(case.tree) for case in cases) >= 5
    assert sum((GAP, GAP) in (source[:2], source[1:]) for source, _, _ in rules) >= 5
    assert sum(table[-1] in table[:-1] for table in tables) >= 5
    assert sum(not target for _, target, _ in rules) >= 5
    for direction in ("left", "right"):
        assert sum(case.binarize == direction and len(case.tree) > 3 for case in cases) >= 2


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("pop_limit", [1, 3, 200])
def test_pruned_scores_are_lower_bounds(seed, pop_limit, tmp_path):
    case = random_case(seed)
    system = jointdec.load(case.write(tmp_path))
    for sharing in ("edge", "node"):
        found, best = case.derivations(case.models, sharing), {}
        for mode in ("mdd", "mtd"):
            answers = translation_scores(found, case.weights, mode)
            best[mode] = system.translate(
                tree=case.tree_text, sharing=sharing, mode=mode, pop_limit=pop_limit, nbest=10
            )
            for entry in best[mode].nbest:
                assert dot(case.weights, entry.features) <= entry.score + TOLERANCE
                assert entry.score <= answers[entry.translation] + TOLERANCE
        assert best["mtd"].score >= best["mdd"].score - TOLERANCE


def test_the_slides_max_derivation():
    best = jointdec.load(SLIDES).translate(tree="(VP (VV fabiao) (NN yanjiang))")
    assert (best.translation, best.score) == ("give a talk", pytest.approx(8.2))
    assert {name: value for name, value in best.features.items() if value} == pytest.approx(
        {"hiero.pef": 0.1, "hiero.pfe": 0.2, "hiero.lef": 0.1, "hiero.lfe": 0.3, "hiero.rules": 2}
        | {"t2s.pef": 0.2, "t2s.pfe": 0.1, "t2s.lef": 0.3, "t2s.lfe": 0.2, "t2s.rules": 1}
        | {"lm": 0.7, "words": 3}
    )


def test_the_slides_max_translation():
    tree = "(IP (VP (VV fabiao) (NN yanjiang)))"
    best = jointdec.load(SLIDES).translate(tree=tree, sharing="node", mode="mtd")
    expected = math.log((math.exp(3.7) + math.exp(4.8)) * math.exp(3.7))
    assert (best.translation, best.score) == ("give a talk", pytest.approx(expected))
