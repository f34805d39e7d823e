"""The numbers that the pictures show, against a list of all derivations."""

import json
import math
from collections import defaultdict

import pytest
from enumeration import dot, log_sum
from random_systems import random_case
from support import EXACT, TOLERANCE

import jointdec

KINDS = [
    ("hiero", "t2s"),
    ("phrase", "t2s"),
    ("s2t", "t2t"),
    ("phrase", "hiero", "t2s", "s2t", "t2t"),
]


def close(value):
    return pytest.approx(value, abs=TOLERANCE)


def hands_on(step):
    return step.target == step.source == (0,)


@pytest.fixture(scope="module", params=range(24))
def surveyed(request, tmp_path_factory):
    """The record of a tiny forest, and each of its derivations with its steps."""
    case = random_case(request.param, KINDS[request.param // 6])
    system = jointdec.load(case.write(tmp_path_factory.mktemp("tiny")))
    sharing, lm = ("edge", "node")[request.param % 2], request.param % 3 > 0
    forest = system.forest(tree=case.tree_text, sharing=sharing, lm=lm, **EXACT)
    (record,) = json.loads(forest.draw("json", edges=8).text)["sentences"]
    assert forest.draw().text  # the pictures, too, cope with whatever the models made
    found = [(each, list(each.derivation)) for each in forest.derivations()]
    assert len(found) == len(case.derivations(case.models, sharing, lm=lm))
    return record, found


def test_an_alternative_has_the_best_whole_derivation_with_its_words(surveyed):
    record, found = surveyed
    best, models, wholes = {}, defaultdict(set), defaultdict(set)
    for whole, steps in found:
        for step in steps:
            if step.model and not hands_on(step):
                key = (step.span, tuple(step.words))
                best.setdefault(key, whole.score)
                models[key].add(step.model)
                if whole.score == close(best[key]):
                    wholes[key].add(tuple(whole.words))
    assert {tuple(cell["span"]) for cell in record["spans"]} == {span for span, _ in best}
    for cell in record["spans"]:
        span, scores = tuple(cell["span"]), [each["score"] for each in cell["alternatives"]]
        assert scores == sorted(scores, reverse=True)
        assert scores[0] == close(max(score for key, score in best.items() if key[0] == span))
        for each in cell["alternatives"]:
            key = (span, tuple(each["words"]))
            assert each["score"] == close(best[key])
            assert each["score"] == close(dot(record["weights"], each["features"]))
            assert tuple(each["sentence"]) in wholes[key]
            assert each["models"] == sorted(models[key])
    for step in (step for entry in record["nbest"] for step in entry["steps"]):
        reaching = sorted(models[tuple(step["span"]), tuple(step["words"])])
        below = [entry for entry in step["tails"] if len(step["tails"]) == 1]
        if step["model"] and not below:
            assert step["shared"] == (reaching if len(reaching) > 1 else [])


def test_posteriors_of_spans_and_translations(surveyed):
    record, found = surveyed
    total = log_sum([record["scale"] * whole.score for whole, _ in found])
    spans, translations = defaultdict(lambda: defaultdict(float)), defaultdict(list)
    for whole, steps in found:
        chance = math.exp(record["scale"] * whole.score - total)
        translations[whole.translation].append(chance)
        for span, model in {step.span: step.model for step in steps if step.model}.items():
            spans[span][model] += chance
    for cell in record["spans"]:
        for model in record["models"]:
            assert cell["posteriors"].get(model, 0) == close(spans[tuple(cell["span"])][model])
    for entry in record["nbest"]:
        assert entry["derivations"] == len(translations[entry["translation"]])
        assert sum(entry["posteriors"].values()) == close(sum(translations[entry["translation"]]))
        assert sum(entry["parts"].values()) == close(entry["score"])


def test_the_pruned_forest_keeps_whole_derivations_within_its_budget(surveyed):
    record, found = surveyed
    best = {}
    for whole, steps in found:
        for step in steps:
            best.setdefault((step.span, tuple(t.span for t in step.tails), step.model), whole.score)
    edges = record["edges"]
    assert sum(not edge["chosen"] for edge in edges) <= 8
    heads = {tuple(edge["head"]) for edge in edges}
    assert heads == {(0, len(record["source"])), *(tuple(t) for e in edges for t in e["tails"])}
    for edge in edges:
        if edge["model"] != "glue":
            key = (tuple(edge["head"]), tuple(map(tuple, edge["tails"])), edge["model"])
            assert edge["score"] == close(best[key])
