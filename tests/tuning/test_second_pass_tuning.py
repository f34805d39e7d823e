"""The tuner for sparse vectors, and features that are Python functions."""

import numpy as np
import pytest
from sacrebleu import corpus_bleu

import jointdec
from jointdec import _tuning
from jointdec.store.weights import read_weights, write_weights
from jointdec.tuning.ascent import maximise
from jointdec.tuning.chance import gain
from jointdec.tuning.loop import Iteration
from jointdec.tuning.objective import Objective
from jointdec.tuning.separate import gains_clearly


@pytest.fixture(autouse=True)
def beside_the_system(toy, monkeypatch):
    monkeypatch.chdir(toy.parent)


def lines(toy, name):
    return (toy.parent / name).read_text().splitlines()


def bleu(toy, **options):
    found = jointdec.load(toy).translate_batch(trees=lines(toy, "dev.tree"), **options)
    return corpus_bleu(list(map(str, found)), [lines(toy, "dev.ref")]).score


def random_text(random, length=8):
    return " ".join(random.choice(list("abcd"), length))


def test_the_expectation_and_its_gradient():
    random, segments = np.random.default_rng(0), [0, 2, 3]
    weights, gains = random.normal(size=6), random.normal(size=10)
    lists, expected = _tuning.SparseLists(_tuning.Metric.bleu, 6, 2), []
    for _ in range(4):
        reference, *texts = (random_text(random) for _ in range(6))
        rows = random.integers(-1, 2, (5, 6))
        offsets, (_, ids) = random.normal(size=5), rows.nonzero()
        lists.add([reference], texts, offsets, (rows != 0).sum(axis=1), ids, rows[rows != 0])
        odds = np.exp(0.7 * (offsets + rows @ weights))
        statistics = [
            _tuning.segment_statistics(_tuning.Metric.bleu, [reference], t) for t in texts
        ]
        expected.append(odds / odds.sum() @ statistics)

    def value(at):
        return lists.expect(at, 0.7, segments).sum(axis=0) @ gains

    differences = [
        (value(weights + step) - value(weights - step)) / 2e-5 for step in 1e-5 * np.eye(6)
    ]
    assert lists.expect(weights, 0.7, segments) == pytest.approx(np.array(expected)[segments])
    assert lists.gradient(gains) == pytest.approx(differences, abs=1e-5)


def test_the_climb_finds_the_top_of_a_narrow_ridge():
    matrix, top = np.array([[50.0, 49], [49, 50]]), np.array([3.0, -2])

    def evaluate(at):
        return -(at - top) @ matrix @ (at - top) / 2, matrix @ (top - at)

    found = maximise(evaluate, 2, first_step=1, settled=1e-12, rounds=30)
    assert found == pytest.approx(top, abs=1e-4)


def test_the_error_of_a_gain_is_the_bootstraps():
    random = np.random.default_rng(1)
    references = [[random_text(random)] for _ in range(300)]
    objective = Objective(references, tokenize="none")
    before, after = (
        np.array(
            [
                _tuning.segment_statistics(objective.metric, r, random_text(random, 9))
                for r in references
            ],
            float,
        )
        for _ in range(2)
    )
    draws = random.integers(300, size=(500, 300))
    gains = [objective.score(after[d].sum(0)) - objective.score(before[d].sum(0)) for d in draws]
    assert gain(objective, before, after).error == pytest.approx(np.std(gains), rel=0.15)


@pytest.mark.parametrize("mode", ["mdd", "mtd", "mbr"])
def test_sparse_features_learn_what_no_dense_weight_can(toy, mode):
    config = toy / "jointdec.toml"
    config.write_text(config.read_text() + '[features.own]\nkind = "sparse"\n')
    trees = lines(toy, "dev.tree") * 2
    hidden = jointdec.load(toy).forest(tree=trees[0]).weights
    hidden |= dict.fromkeys(["rerank.words", "rerank.lm", "rerank.class_lm"], 0)
    hidden |= {"rerank.sparse": 1} | {f"own.word {w}": (-1) ** ord(w) for w in "ABCDEFGH"}
    found = jointdec.load(toy).translate_batch(trees=trees, weights=hidden)
    (toy.parent / "dev.tree").write_text("\n".join(trees))
    (toy.parent / "dev.ref").write_text("\n".join(map(str, found)))

    result = jointdec.tune(toy, "dev.tree", "dev.ref", mode=mode, iterations=0)
    assert result.score == pytest.approx(bleu(toy, mode=mode), abs=1)
    assert result.score > max(result.scores[:-1]) + 10
    assert read_weights(result.path) == result.weights
    assert result.weights["own.word B"] > 0 > result.weights["own.word A"]


def test_a_python_feature_is_tuned_and_used(toy):
    known = dict(zip(lines(toy, "dev.src"), lines(toy, "dev.ref"), strict=True))
    features = {
        "known": lambda found: [str(each) == known[" ".join(each.source)] for each in found],
        "constant": lambda found: np.ones(len(found)),
    }
    near = jointdec.load(toy).forest(tree=lines(toy, "dev.tree")[0]).weights
    near |= {"lm": 1, "words": 1, "hiero.q": 0, "t2s.q": 0}
    result = jointdec.tune(
        toy, "dev.tree", "dev.ref", features=features, iterations=0, weights=near
    )
    assert result.weights["python.known"] > 0 == result.weights["python.constant"]
    assert result.score == pytest.approx(bleu(toy, features=features))
    with pytest.warns(jointdec.JointdecWarning, match="without a feature.*python.known"):
        assert bleu(toy) < result.score - 5

    best = jointdec.load(toy).translate(tree=lines(toy, "dev.tree")[0], features=features, nbest=3)
    assert [entry.score for entry in best.nbest] == pytest.approx(
        [sum(result.weights[k] * v for k, v in entry.features.items()) for entry in best.nbest],
        abs=1e-4,
    )
    assert len(best.nbest) == 3 and best.score == max(entry.score for entry in best.nbest)


@pytest.mark.filterwarnings("ignore:features without a weight")
@pytest.mark.parametrize(
    ("features", "message"),
    [
        ([len], "a mapping from names to functions"),
        ({"two words": len}, "a feature's name"),
        ({"own": len}, "own must give a finite number for each"),
        ({"own": lambda _: [1]}, "own must give"),
        ({"own": lambda found: [float("nan")] * len(found)}, "own must give"),
    ],
)
def test_a_faulty_python_feature(toy, features, message):
    with pytest.raises(jointdec.Error, match=message):
        jointdec.load(toy).translate(tree=lines(toy, "dev.tree")[0], features=features)


def test_joint_tuning_starts_from_the_models_own_weights(toy):
    (toy / "weights").mkdir()
    write_weights(toy / "weights/hiero.mdd.toml", {"lm": 1, "words": 3, "hiero.p": 2})
    write_weights(toy / "weights/t2s.mdd.toml", {"lm": 4, "words": 4, "t2s.p": 2})
    start = jointdec.tune(toy, "dev.tree", "dev.ref", iterations=0).weights
    assert start.items() >= {"lm": 1, "words": 2, "hiero.p": 2, "t2s.p": 0.5, "t2s.q": 1}.items()


@pytest.mark.parametrize(("better", "worse", "is_clear"), [(30, 20, False), (45, 5, True)])
def test_joint_weights_must_gain_more_than_chance(better, worse, is_clear):
    """A sign test gives p = 0.2 for 30 against 20, and p < 0.001 for 45 against 5."""
    objective, weights = Objective([["a"]] * 100, "accuracy"), np.zeros(1)
    outputs = [0] * better + [1] * (100 - better), [1] * (100 - worse) + [0] * worse
    history = [Iteration.of(objective, weights, np.c_[each, np.ones(100)], 0) for each in outputs]
    assert gains_clearly(objective, history) is is_clear
