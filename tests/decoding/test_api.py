"""`load`, `translate` and `translate_batch`."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nltk
import numpy as np
import pytest
from support import write_system

import jointdec

TREE = "(NP (DT das) (NN haus))"
ROOT = Path(__file__).parents[2]


def test_a_result(house):
    best = jointdec.load(house).translate("das haus", tree=nltk.Tree.fromstring(TREE), nbest=2)
    assert (best.translation, best.score, best.features["t2s.p"]) == ("this home", -4.5, -1)
    assert [entry.translation for entry in best.nbest] == ["this home", "the home"]
    assert best.alignment == [(0, 0), (1, 1)]
    rules = [(step.model, step.span) for step in best.nbest[1].derivation if step.target[0] != 0]
    assert rules == [("hiero", (0, 1)), ("t2s", (1, 2))]


def test_a_batch_takes_any_iterable_and_keeps_its_order(house):
    path = house / "in.txt"
    path.write_text("".join(f"haus {number}\n" for number in range(300)))
    with path.open() as lines:
        found = jointdec.load(house).translate_batch(lines, models="hiero", threads=np.int64(2))
    assert list(map(str, found)) == [f"house {number}" for number in range(300)]
    assert jointdec.load(house).translate_batch([], models="hiero") == []


@pytest.mark.parametrize(
    ("text", "tree", "cause"),
    [
        ("das haus", "(((", "item 1: "),
        ("das boot", TREE, "item 1: leaf 2 of the tree is 'haus'"),
        ("das\nhaus", TREE, "item 1: the sentence has several lines"),
        (float("nan"), None, "item 1: a sentence must be a string, not float"),
        ("das haus", 5, "item 1: a tree must be a string"),
    ],
)
def test_a_fault_in_a_batch_costs_its_sentence_alone(house, text, tree, cause):
    system = jointdec.load(house)
    batch = {"sentences": ["das haus", text, "das haus"], "trees": [TREE, tree, TREE]}
    with pytest.warns(jointdec.JointdecWarning, match="1 of 3 sentences .* item 1") as caught:
        found = system.translate_batch(**batch)
        forced = system.force_batch(**batch, translations=["this home", "a", "a"])
    assert [each.filename for each in caught] == [__file__] * 2
    assert [(each.translation, each.score) for each in found] == [
        ("this home", -4.5),
        ("", -np.inf),
        ("this home", -4.5),
    ]
    assert (found[0].error, found[1].error[: len(cause)]) == (None, cause)
    assert (forced[0].score, forced[1].error, forced[2]) == (-4.5, found[1].error, None)


def test_a_derivation_has_its_own_rules_score_and_the_whole(house):
    best = jointdec.load(house).translate(tree=TREE)
    assert (best.derivation.score, best.derivation.features["t2s.p"]) == (-4.5, -1)
    assert [step.rule_features.get("t2s.p") for step in best.derivation if not step.tails] == [
        -0.5,
        -0.5,
    ]
    assert sum(step.rule_score for step in best.derivation) == -4.5


def test_a_system_stands_for_its_folder(house):
    jointdec.pack(jointdec.load(house), house / "packed")
    assert jointdec.load(house / "packed").translate(tree=TREE).score == -4.5


def test_threads_may_share_a_system_under_different_options():
    trees = (ROOT / "grammars/demo/test.tree").read_text("utf-8").splitlines()
    jobs = [
        {"tree": tree, "models": models, "table_limit": limit}
        for tree in trees[:6]
        for models in ("hiero", "t2s", "hiero,t2s")
        for limit in (1, 30)
    ]
    shared, own = jointdec.load(), jointdec.load()
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda job: shared.translate(**job), jobs))
    assert found == [own.translate(**job) for job in jobs]


def test_systems_and_results_can_be_sent_to_other_processes(house, monkeypatch):
    monkeypatch.chdir(house)
    system = jointdec.load(".")
    best = system.translate(tree=TREE, nbest=3)
    monkeypatch.chdir(ROOT)
    system_copy, best_copy = pickle.loads(pickle.dumps((system, best)))
    assert system_copy.translate(tree=TREE, nbest=3) == best_copy == best
    assert str(best_copy.derivation) == str(best.derivation)


def test_a_derivation_is_one_object_and_can_be_pickled_however_deep(house):
    best = jointdec.load(house).translate("boot " * 1000, models="hiero")
    assert best.explain().parts[0].step in list(best.derivation)
    assert str(pickle.loads(pickle.dumps(best.derivation))) == str(best.derivation)


def test_a_given_translation_may_be_any_iterable_of_words(house):
    assert jointdec.load(house).force(tree=TREE, translation=iter(["this", "home"])).score == -4.5


@pytest.mark.parametrize("batch", [False, True])
def test_ctrl_c_stops_a_long_search_and_the_system_goes_on(tmp_path, batch):
    rules = [f"[X] ||| a ||| {word} ||| p=-1" for word in "wxyz"]
    rules += ["[X] ||| [X,1] [X,2] ||| [X,2] [X,1] ||| p=-1"]
    weights = "words = 0\nglue = 0\nhiero = {p = 1, rules = 0, unknown = -9}"
    write_system(tmp_path, hiero=rules, hiero_keys="max_span = 200", weights=weights)
    system, sentence = jointdec.load(tmp_path), "a " * 200
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        if batch:
            system.translate_batch([sentence] * 10_000, threads=1)
        for _ in range(10_000):
            system.translate(sentence)
    assert system.translate("a").score == -1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.translate(), "give a sentence, a tree or both"),
        (lambda s: s.translate(["das", "haus"]), "a sentence must be a string, not list"),
        (lambda s: s.translate(b"haus"), "a sentence must be a string, not bytes"),
        (lambda s: s.translate("das\nhaus"), "the sentence has several lines"),
        (lambda s: s.translate("\udce4"), "the input is not Unicode text"),
        (lambda s: s.translate(tree=5), "a tree must be a string or an nltk.Tree, not int"),
        (lambda s: s.translate(tree=nltk.Tree("N", ["\udce4"])), "the input is not Unicode text"),
        (lambda s: s.translate(tree=nltk.Tree("N", ["a b"])), "the leaf 'a b' is not one word"),
        (lambda s: s.translate(tree=TREE, mode="best"), "mode must be one of mdd, mtd"),
        (lambda s: s.translate(tree=TREE, models=[]), "the system has no model ''"),
        (lambda s: s.translate(tree=TREE, nbest=2.0), "nbest must be a whole number"),
        (lambda s: s.translate(tree=TREE, weights={"lm": "1"}), "the weight lm must be a number"),
        (lambda s: s.translate(tree=TREE, weights=[1.0]), "weights must be a mapping or a file"),
        (lambda s: s.translate("haus", models="t2s"), "there are no source trees for t2s"),
        (lambda s: s.translate_batch("haus"), "translate_batch takes lists"),
    ],
)
def test_a_bad_call(house, call, message):
    with pytest.raises(jointdec.Error) as caught:
        call(jointdec.load(house))
    assert message in str(caught.value)


def test_decoding_imports_no_slow_library():
    program = "import sys, jointdec.cli.decode; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    slow = {"numpy", "nltk", "sacrebleu", "rich", "torch", "distributed", "matplotlib"}
    assert not slow & set(done.stdout.decode().split())
