"""N-gram posteriors, consensus decoding and the confidence in words."""

import json
import math
from collections import Counter

import pytest
from enumeration import dot, log_sum, translation_scores
from support import TOLERANCE, assert_best_list, write_system

import jointdec

EDGES = ("rules", "unknown", "straight", "inverted")  # the features that count them
CONSENSUS = {"mbr_words": -0.7, "mbr_1": 0.9, "mbr_2": 0.5, "mbr_3": -0.3, "mbr_4": 1.1}


def ngrams(text):
    words = text.split()
    return [tuple(words[i : i + n]) for n in range(1, 5) for i in range(len(words) - n + 1)]


def enumerated_posteriors(found, weights, scale):
    sums = translation_scores(found, {name: scale * w for name, w in weights.items()}, "mtd")
    total, posteriors = log_sum(sums.values()), Counter()
    for text, log_mass in sums.items():
        posteriors.update(dict.fromkeys(ngrams(text), math.exp(log_mass - total)))
    return dict(posteriors)


@pytest.mark.parametrize("lm", [False, True])
def test_ngram_posteriors_equal_enumeration(mixed, lm):
    case, system, options = mixed
    found = case.derivations(case.models, options["sharing"], lm=lm)
    posteriors = system.forest(lm=lm, **options).ngram_posteriors(scale=0.7, limit=0)
    expected = enumerated_posteriors(found, case.weights, 0.7)
    assert posteriors == pytest.approx(expected, abs=TOLERANCE)


def mean_of_views(case, sharing, scale):
    """Each model's view has its group's derivations, and charges 4 for each rule of another."""
    found = case.derivations(case.models, sharing)
    weights, views = {name: scale * w for name, w in case.weights.items()}, []
    for model in case.models:
        if not any(f"{model}.{key}" in features for _, features in found for key in EDGES):
            continue
        others = [f"{other}.{key}" for other in case.models if other != model for key in EDGES]
        own = [each for each in found if f"{model}.bias" in each[1]] or found
        leaning = weights | {name: weights.get(name, 0) - 4 for name in others}
        views.append(enumerated_posteriors(own, leaning, 1))
    return {g: sum(view.get(g, 0) for view in views) / len(views) for g in set().union(*views)}


def test_consensus_decoding_equals_enumeration(mixed):
    case, system, options = mixed
    found = case.derivations(case.models, options["sharing"])
    posteriors = mean_of_views(case, options["sharing"], 1.5)
    answers = translation_scores(found, case.weights, "mdd")
    for text in answers:
        answers[text] += CONSENSUS["mbr_words"] * len(text.split())
        answers[text] += sum(CONSENSUS[f"mbr_{len(g)}"] * posteriors[g] for g in ngrams(text))
    weights = {**case.weights, **CONSENSUS, "mbr_scale": 1.5}
    listed = system.translate(mode="mbr", weights=weights, nbest=10, **options).nbest
    assert_best_list(listed, answers, 10)
    for entry in listed:
        assert dot(weights, entry.features) == pytest.approx(entry.score, abs=TOLERANCE)
        assert entry.explain().score == pytest.approx(entry.score, abs=TOLERANCE)


@pytest.fixture
def split_vote(tmp_path):
    """The likeliest translation of "a" shares no word with the three others."""
    chances = {"cat": 0.4, "big dog": 0.2, "old dog": 0.25, "red dog": 0.15}
    rules = [f"[X] ||| a ||| {text} ||| p={math.log(p)}" for text, p in chances.items()]
    weights = "words = 0\nglue = 0\nhiero = {p = 1, rules = 0, unknown = -100}"
    return write_system(tmp_path / "system", hiero=rules, weights=weights)


def test_consensus_prefers_what_the_others_agree_with(split_vote):
    system = jointdec.load(split_vote)
    assert system.translate("a", mode="mtd").translation == "cat"
    weights = {"hiero.p": 1, "hiero.unknown": -100, "hiero.rules": 0, "words": 0, "glue": 0}
    weights |= dict.fromkeys(CONSENSUS, 0) | {"mbr_1": 10, "mbr_scale": 1}
    best = system.translate("a", mode="mbr", weights=weights)
    assert best.translation == "old dog"
    assert best.score == pytest.approx(math.log(0.25) + 10 * (0.25 + 0.6))
    assert system.translate("", mode="mbr", weights=weights).translation == ""


def test_a_consensus_list_is_short_only_if_the_forest_has_no_more(tmp_path):
    rules = [f"[X] ||| a ||| w{n} ||| p={-n}" for n in range(25)]
    weights = "words = 0\nglue = 0\nhiero = {p = 1, rules = 0, unknown = -100}"
    system = jointdec.load(write_system(tmp_path, hiero=rules, weights=weights))
    assert len(system.translate("a", mode="mbr", nbest=100).nbest) == 26


def test_tuning_finds_the_consensus_and_keeps_the_models_weights(split_vote, tmp_path):
    (tmp_path / "source").write_text("a b c d\n" * 3)
    (tmp_path / "refs").write_text("old dog b c d\n" * 3)
    start = {"hiero.p": 1, "hiero.unknown": -100, "hiero.rules": 0, "words": 0, "glue": 0}
    tuned = jointdec.tune(
        split_vote, tmp_path / "source", tmp_path / "refs", mode="mbr", weights=start
    )
    assert tuned.scores[0] < tuned.score == pytest.approx(100)
    assert start.items() <= tuned.weights.items()
    assert tuned.path.name == "hiero.mbr.toml"
    system = jointdec.load(split_vote)
    assert system.translate("a b c d", mode="mbr").translation == "old dog b c d"
    assert system.translate("a b c d", weights=tuned.path).translation == "cat b c d"


def test_tuned_weights_decode_to_the_score_that_tuning_reports(demo, tmp_path):
    system, corpus = jointdec.load(), demo / "corpus"
    source, refs = corpus / "dev.zh.tree", corpus / "dev.en"
    options = {"mode": "mbr", "out": tmp_path / "w", "tokenize": "none", "nbest": 20}
    tuned = jointdec.tune(system, source, refs, iterations=2, **options)
    trees = source.read_text("utf-8").splitlines()
    found = system.translate_batch(trees=trees, mode="mbr", weights=tuned.path)
    scored = jointdec.score([list(map(str, found))], [refs], tokenize="none", metrics=["bleu"])
    assert scored[0]["bleu"].score == pytest.approx(tuned.score)


def test_confidence_is_the_chance_that_a_source_word_gives_the_word(split_vote):
    system = jointdec.load(split_vote)
    # The word b is unknown, and a copy earns no confidence.
    listed = system.translate("a b a", confidence=True, nbest=2).nbest
    assert listed[0].confidence == pytest.approx([0.4, 0, 0.4], abs=TOLERANCE)
    assert sorted(listed[1].confidence) == pytest.approx([0, 0.25, 0.4, 0.6], abs=TOLERANCE)
    assert system.translate("a").confidence is None


def test_an_unaligned_word_has_its_expected_count(tmp_path):
    rules = [f"[X] ||| a ||| the cat ||| p={math.log(3)} ||| 0-1", "[X] ||| a ||| cat ||| p=0"]
    weights = "words = 0\nglue = 0\nhiero = {p = 1, rules = 0, unknown = -100}"
    system = jointdec.load(write_system(tmp_path, hiero=rules, weights=weights))
    assert system.translate("a a", confidence=True).confidence == pytest.approx([0.75, 1] * 2)


def test_the_command_writes_alignments_and_confidence(cli, split_vote):
    command = ["decode", "--system", split_vote, "--alignments"]
    done = cli(*command, "--confidence", "--format", "jsonl", stdin="b a\n\n")
    first, blank = map(json.loads, done.stdout.splitlines())
    assert (first["source"], first["words"]) == (["b", "a"], ["b", "cat"])
    assert (first["alignment"], first["confidence"]) == ([[0, 0], [1, 1]], [0, 0.4])
    assert blank["alignment"] == blank["confidence"] == []
    done = cli(*command, "--confidence", "--format", "moses", stdin="b a\n")
    assert done.stdout.endswith(" ||| 0-0 1-1\n")
    assert "only --format jsonl shows --confidence" in done.stderr
