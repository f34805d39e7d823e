"""Tiny systems whose answers someone else enumerated."""

import json

import pytest
from support import EXACT, TOLERANCE, assert_best_list

import jointdec


@pytest.mark.parametrize("number", range(1, 25))
def test_case(data, number):
    folder = data / "cases" / "joint" / f"{number:02}"
    system, tree = jointdec.load(folder), (folder / "input.tree").read_text()
    for expected in json.loads((folder / "expected.json").read_text()):
        setting = {"models": expected["models"], "sharing": expected["sharing"], **EXACT}
        for lm in (False, True):
            forest = system.forest(tree=tree, lm=lm, **setting)
            assert forest.count_derivations() == expected["derivations"]
        for mode in ("mdd", "mtd"):
            found = system.translate(tree=tree, mode=mode, nbest=5, **setting)
            answers = {entry["translation"]: entry["score"] for entry in expected[mode]}
            assert_best_list(found.nbest, answers, 5, answers_are_complete=False)
            for text, score in answers.items():
                forced = system.force(tree=tree, translation=text, mode=mode, **setting)
                assert forced.score == pytest.approx(score, abs=TOLERANCE)
        count = expected["translations"]
        assert len(system.translate(tree=tree, nbest=count + 1, **setting).nbest) == count
