"""Under the default pruning, the scores of mtd are the sums over all derivations."""

import math
import random
from statistics import median

import pytest
from enumeration import translation_scores
from random_systems import random_case
from support import TOLERANCE, write_system

import jointdec
from jointdec.store.resources import DEMO_FOLDER
from jointdec.store.weights import read_weights

pytestmark = pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")

TREES = (DEMO_FOLDER / "test.tree").read_text("utf-8").splitlines()
WEIGHTS = read_weights(DEMO_FOLDER / "weights/hiero+t2s.edge.mdd.toml")


def forced_shares(system, entries, **options):
    """How much of its exact sum each entry's score holds."""
    forced = [system.force(translation=entry.words, mode="mtd", **options) for entry in entries]
    return [math.exp(one.score - exact.score) for one, exact in zip(entries, forced, strict=True)]


@pytest.mark.parametrize(
    "kinds", [("hiero", "t2s"), ("hiero", "hiero", "phrase"), ("s2t", "t2t", "hiero")]
)
@pytest.mark.parametrize("seed", range(12))
def test_sums_equal_enumeration(seed, kinds, tmp_path):
    case = random_case(seed, kinds)
    system = jointdec.load(case.write(tmp_path))
    for sharing in ("edge", "node"):
        answers = translation_scores(case.derivations(case.models, sharing), case.weights, "mtd")
        best = system.translate(tree=case.tree_text, sharing=sharing, mode="mtd", nbest=100)
        assert len(best.nbest) == min(len(answers), 100)
        for entry in best.nbest:
            assert -0.02 < entry.score - answers[entry.translation] < TOLERANCE
        assert best.score == pytest.approx(max(answers.values()), abs=0.02)


@pytest.mark.parametrize("sharing", ["edge", "node"])
@pytest.mark.parametrize("scale", [0.3, 1, 5])
def test_the_mass_of_real_sentences(sharing, scale):
    system = jointdec.load()
    options = {"sharing": sharing, "weights": {name: scale * w for name, w in WEIGHTS.items()}}
    shares = []
    for tree in TREES:
        best = system.translate(tree=tree, mode="mtd", **options)
        shares += forced_shares(system, [best], tree=tree, **options)
    assert median(shares) > 0.98 and min(shares) > 0.9 and max(shares) < 1.001


def test_the_mass_far_down_a_list():
    system, options = jointdec.load(), {"tree": max(TREES, key=len), "weights": WEIGHTS}
    entries = system.translate(mode="mtd", nbest=150, **options).nbest
    assert [entry.score for entry in entries] == sorted((e.score for e in entries), reverse=True)
    shares = forced_shares(system, entries[::5], **options)
    assert len(shares) == 30 and min(shares) > 0.9 and max(shares) < 1.001


def test_the_mass_of_a_long_sentence_of_letters(tmp_path):
    """Its substrings repeat all over, and each rule comes twice, as it does in similar models."""
    rules = ["[X] ||| [X,1] [X,2] ||| [X,1] [X,2] ||| p=-2"]
    for a in "abc":
        rules += [f"[X] ||| {a} ||| {a} ||| p=-0.1", f"[X] ||| {a} ||| {a} {a} ||| p=-3"]
        rules += [f"[X] ||| {a} [X,1] ||| {a} [X,1] ||| p=-1", f"[X] ||| {a} |||  ||| p=-4"]
        rules += [f"[X] ||| {a} {b} ||| {b} {a} ||| p=-3" for b in "abc"]
    weights = "hiero.p = 1\nhiero.unknown = -10"
    folder = write_system(tmp_path, hiero=rules * 2, hiero_keys="max_span = 4", weights=weights)
    system, text = jointdec.load(folder), " ".join(random.Random(0).choices("abc", k=120))
    best = system.translate(text, mode="mtd")
    exact = system.force(text, translation=best.words, mode="mtd")
    assert best.score > best.derivation.score + 100
    assert 0.9 < math.exp(best.score - exact.score) < 1.001
