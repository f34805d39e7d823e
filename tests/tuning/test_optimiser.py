"""The pool, the line search, the optimiser and the loop, on random n-best lists."""

import numpy as np
import pytest
from sacrebleu import corpus_bleu

from jointdec import Error
from jointdec.tuning.checkpoint import Checkpoint
from jointdec.tuning.geometry import Geometry
from jointdec.tuning.loop import best_iteration, run_mert
from jointdec.tuning.objective import Objective
from jointdec.tuning.optimiser import optimise
from jointdec.tuning.pool import Candidates, Pool
from jointdec.tuning.smoothing import smooth_optimum

HIDDEN = np.array([1.0, -2.0, 0.5, 0.0, 3.0])
START = np.array([1.0, 1.0, 1.0, 1.0, 1.0])


class Task:
    """Each segment's reference is the translation that wins under the hidden weights."""

    def __init__(self, segments, size, terms=1):
        random = np.random.default_rng(0)
        self.features = random.normal(size=(segments, size, terms, len(HIDDEN))).astype("float32")
        self.offsets = random.normal(size=(segments, size, terms)) * (terms > 1)
        words = random.choice(list("abcd"), size=(segments, size, 8))
        self.texts = [[" ".join(text) for text in texts] for texts in words]
        self.references = self.translate(HIDDEN)
        self.objective = Objective([[text] for text in self.references], tokenize="none")
        self.decodes = 0

    def scores(self, weights):
        return np.logaddexp.reduce(self.features @ weights + self.offsets, axis=2)

    def translate(self, weights):
        return [t[best] for t, best in zip(self.texts, self.scores(weights).argmax(1), strict=True)]

    def bleu(self, weights):
        return corpus_bleu(self.translate(weights), [self.references], tokenize="none").score

    def decode(self, weights, nbest=5):
        self.decodes += 1
        for segment, order in enumerate(np.argsort(-self.scores(weights))[:, :nbest]):
            yield Candidates(
                [self.texts[segment][i] for i in order],
                self.features[segment, order],
                [self.features.shape[2]] * len(order),
                self.offsets[segment, order].ravel(),
            )

    def pool(self):
        pool = Pool(self.objective, len(HIDDEN))
        for item in enumerate(self.decode(START, None)):
            pool.add(*item)
        return pool


@pytest.mark.parametrize("terms", [1, 3])
@pytest.mark.parametrize("direction", [[0, 1, 0, 0, 0], [1, -1, 0.5, 2, 0], START])
def test_a_profile_gives_the_score_of_every_step(terms, direction):
    task = Task(12, 20, terms)
    steps, scores = task.pool().at(START).profile(direction, -0.9, 3)
    assert (steps[0], steps[-1], len(scores)) == (-0.9, 3, len(steps) - 1)
    for step in np.linspace(-0.89, 2.99, 60):
        expected = task.bleu(START + step * np.array(direction))
        assert scores[np.searchsorted(steps, step) - 1] == pytest.approx(expected)


@pytest.mark.parametrize("terms", [1, 3])
def test_the_gradient_matches_differences(terms):
    pool, gains = Task(12, 20, terms).pool(), np.arange(10.0)

    def value(at):
        return pool.at(at[:-1]).expect(at[-1]) @ gains

    point, at = pool.at(START), np.append(START, 0.3)
    point.expect(0.3)
    expected = [(value(at + step) - value(at - step)) / 2e-2 for step in np.eye(6) * 1e-2]
    np.testing.assert_allclose(point.gradient(gains, 0.3), expected, rtol=0.02, atol=0.02)


@pytest.mark.parametrize("terms", [1, 3])
def test_the_loop_finds_hidden_weights(terms):
    task = Task(100, 40, terms)
    options = {"iterations": 20, "seed": 1, "scale_matters": terms > 1}
    history = run_mert(task.decode, task.objective, [START], **options)
    best = best_iteration(history)
    assert len(history) < 21
    assert history[0].score < 50 and best.score > 95
    assert best.score == pytest.approx(task.bleu(best.weights))


@pytest.mark.parametrize("terms", [1, 3])
def test_the_seed_decides_and_threads_do_not(terms):
    pool = Task(50, 20, terms).pool()
    one, eight, other = (
        optimise(pool, START, seed=seed, threads=threads, scale_matters=terms > 1)
        for seed, threads in [(1, 1), (1, 8), (2, 1)]
    )
    assert one.tobytes() == eight.tobytes() != other.tobytes()


def one_segment(*lists):
    pool = Pool(Objective([["a b c d"]]), len(lists[0].features[0]))
    for candidates in lists:
        pool.add(0, candidates)
    return pool


@pytest.mark.parametrize("start", [[1.0, 7.0], [0.0, 7.0], [-1e-3, 7.0]])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_weight_changes_its_sign_and_a_constant_feature_keeps_its_weight(start, sign):
    pool = one_segment(Candidates(["x", "a b c d"], [[sign, 3], [-sign, 3]]))
    weights = optimise(pool, np.array(start))
    assert weights[0] * sign < 0
    assert weights[1] == pytest.approx(7)


def test_the_scale_decides_between_one_good_derivation_and_many_fair_ones():
    features = [[-1], [-2], [-2], [-2]]
    many = one_segment(Candidates(["x", "a b c d"], features, [1, 3]))
    assert optimise(many, np.array([3.0]), scale_matters=True) < np.log(3)
    one = one_segment(Candidates(["a b c d", "x"], features, [1, 3]))
    assert optimise(one, np.array([0.3]), scale_matters=True) > np.log(3)


@pytest.mark.parametrize(("texts", "sign"), [(["x", "a b c d"], -1), (["a b c d", "x"], 1)])
def test_the_smooth_climb_moves_the_scale_only_if_it_matters(texts, sign):
    pool = one_segment(Candidates(texts, [[-1], [-2], [-2], [-2]], [1, 3]))
    start = np.log([3.0]) + 0.01 * sign  # the right translation has just taken the lead
    arguments = pool.at(start), pool.objective, Geometry(pool), start, 0.15
    assert smooth_optimum(*arguments) == pytest.approx(start)
    assert 0.1 < sign * np.log(smooth_optimum(*arguments, scale_matters=True) / start) < 2


def test_equal_derivations_both_count_but_one_seen_again_does_not():
    twice = Candidates(["x", "a b c d"], [[0.5], [0], [0]], [1, 2])
    assert one_segment(twice).at([1]).winners() == [1]
    once = Candidates(["x", "a b c d"], [[0.5], [0]])
    again = Candidates(["a b c d"], [[0.1]])
    pool = one_segment(once, once, again)
    assert (pool.size, pool.at([1]).winners()) == (3, [0])


def test_a_feature_that_is_no_number_is_refused():
    with pytest.raises(Error, match=r"segment 1: .* not a finite number"):
        one_segment(Candidates(["x"], [[float("nan")]]))


@pytest.mark.parametrize("damage", [None, "cut off", "another run"])
def test_a_stopped_run_goes_on_to_the_same_result(tmp_path, damage):
    task = Task(30, 40, 3)

    def run(iterations, checkpoint):
        task.decodes = 0
        options = {"iterations": iterations, "seed": 1, "checkpoint": checkpoint}
        history = run_mert(task.decode, task.objective, [START], scale_matters=True, **options)
        return [(item.weights.tolist(), item.score, item.predicted) for item in history]

    whole = run(3, None)
    run(1, Checkpoint(tmp_path, "other" if damage == "another run" else "this"))
    if damage == "cut off":
        last = tmp_path / "all.iteration-1.npz"
        last.write_bytes(last.read_bytes()[:2000])
    assert run(3, Checkpoint(tmp_path, "this")) == whole
    assert task.decodes == len(whole) - {None: 2, "cut off": 1, "another run": 0}[damage] > 0


def test_the_untried_weights_are_those_of_one_more_iteration():
    task, untried = Task(100, 40), []
    run_mert(task.decode, task.objective, [START], iterations=1, seed=1, on_next=untried.append)
    assert task.decodes == 2
    longer = run_mert(task.decode, task.objective, [START], iterations=2, seed=1)
    assert [each.tolist() for each in untried] == [longer[2].weights.tolist()]


def test_after_a_fall_the_loop_takes_a_shorter_step_from_the_best_weights():
    task = Task(100, 40)

    def decode(weights):
        lists = list(task.decode(weights))
        return [Candidates([], [])] * len(lists) if task.decodes == 2 else lists

    history = run_mert(decode, task.objective, [START], iterations=20, seed=1)
    first, second = (np.linalg.norm(item.weights - START) for item in history[1:3])
    assert history[1].score == 0
    assert second < first < np.linalg.norm(START)
    assert best_iteration(history).score > 95
