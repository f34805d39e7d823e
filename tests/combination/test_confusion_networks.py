"""The alignment against sacrebleu's TER, and the search against enumeration."""

import itertools
import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics.lib_ter import translation_edit_rate

from jointdec._combination import Batch
from jointdec.combination.weights import feature_names, weights_that_copy
from jointdec.formats.arpa import load_lm
from jointdec.training.language_model import estimate_lm

sentences = st.lists(st.sampled_from("abcdef"), min_size=1, max_size=4).map(" ".join)
systems = st.lists(st.lists(sentences, max_size=2, unique=True), min_size=2, max_size=3).filter(any)


def networks(*lists):
    return Batch([lists], 1, 1).networks(0)


def words_of(slots):
    return [set(slot) for slot in slots]


def test_a_shift_and_an_insertion():
    (slots, _), (other, _) = networks(["a b c d e"], ["d e a b x c"])
    assert words_of(slots) == [{"a"}, {"b"}, {"", "x"}, {"c"}, {"d"}, {"e"}]
    assert words_of(other) == [{"d"}, {"e"}, {"a"}, {"b"}, {"", "x"}, {"c"}]


def test_words_that_the_skeleton_lacks_meet_in_one_slot():
    (slots, _), *_ = networks(["a b"], ["a x y b"], ["a y b"])
    assert slots[1:3] == [{"": [1, 0, 1], "x": [0, 1, 0]}, {"": [1, 0, 0], "y": [0, 1, 1]}]


def test_words_that_begin_alike_share_a_slot():
    (slots, _), _ = networks(["x Häuser z"], ["x alte häusern dort z"])
    assert {"Häuser", "häusern"} in words_of(slots)


def test_confidence_falls_with_rank():
    (slots, _), _ = networks(["a", "b"], ["b"])
    assert slots == [{"a": pytest.approx([2 / 3, 0]), "b": pytest.approx([1 / 3, 1])}]


def test_edits_are_ters():
    rng = random.Random(0)
    ours, theirs = [], []
    for _ in range(200):
        skeleton = rng.choices("abcdefghijklmnop", k=rng.randint(6, 16))
        a, b, c = sorted(rng.sample(range(len(skeleton) + 1), 3))
        moved = skeleton[:a] + skeleton[b:c] + skeleton[a:b] + skeleton[c:]
        other = [w for old in moved for w in rng.choice([[old]] * 9 + [[], ["x"], [old, "y"]])]
        (_, mean_edits), _ = networks([" ".join(skeleton)], [" ".join(other)])
        ours.append(2 * mean_edits)
        theirs.append(translation_edit_rate(other, skeleton)[0])
    # Both search greedily, and break ties between shifts in their own ways.
    assert sum(a == b for a, b in zip(ours, theirs, strict=True)) >= 180
    assert sum(ours) == pytest.approx(sum(theirs), rel=0.02)


@given(systems)
def test_every_word_votes_once(lists):
    for slots, _ in networks(*lists):
        for system, texts in enumerate(lists):
            for slot in slots:
                assert sum(votes[system] for votes in slot.values()) == pytest.approx(
                    min(len(texts), 1)
                )
            for word in "abcdef":
                expected = sum(c * text.split().count(word) for text, c in confidences(texts))
                found = sum(slot[word][system] for slot in slots if word in slot)
                assert found == pytest.approx(expected)


@given(systems, st.integers(0, 2))
def test_some_weights_copy_each_system(lists, system):
    system %= len(lists)
    [(found, _)] = Batch([lists], 1, 1).decode(weights_that_copy(system, len(lists)), None, 1, 1, 1)
    assert not lists[system] or found == lists[system][:1]


def confidences(texts):
    total = sum(1 / rank for rank in range(1, len(texts) + 1))
    return [(text, 1 / rank / total) for rank, text in enumerate(texts, 1)]


def ngrams(words, order):
    padded = ["#"] * (order - 1) + words + ["#"]
    return [tuple(padded[i : i + order]) for i in range(len(words) + 1)]


def enumerate_paths(lists, lm_features):
    """Each path's text and features, as docs/combination.md defines them."""
    present = [system for system, texts in enumerate(lists) if texts]
    for skeleton, (slots, edits) in zip(present, networks(*lists), strict=True):
        for path in itertools.product(*(slot.items() for slot in slots)):
            words = [word for word, _ in path if word]
            seen = {g for texts in lists for text in texts for g in ngrams(text.split(), 2)}
            features = lm_features(words) | {
                "words": len(words),
                "nulls": len(path) - len(words),
                "posterior": sum(math.log(sum(votes) / len(present)) for _, votes in path),
                "edits": edits,
                "novel_bigrams": sum(gram not in seen for gram in ngrams(words, 2)),
                f"system{skeleton + 1}.skeleton": 1,
            }
            for system, texts in enumerate(lists):
                own = f"system{system + 1}"
                features[f"{own}.votes"] = sum(votes[system] for _, votes in path)
                # Of two translations, the first has 2/3 of the votes.
                features[f"{own}.best"] = sum(votes[system] > 0.5 for _, votes in path)
                for order, name in ((2, "bigrams"), (3, "trigrams")):
                    features[f"{own}.{name}"] = sum(
                        confidence
                        for gram in ngrams(words, order)
                        for text, confidence in confidences(texts)
                        if gram in ngrams(text.split(), order)
                    )
            features["kept"] = features[f"system{skeleton + 1}.best"]
            yield " ".join(words), [features.get(name, 0) for name in feature_names(len(lists))]


def check_against_enumeration(lists, seed, lm, lm_features):
    rng = random.Random(seed)
    weights = [rng.uniform(-1, 1) for _ in feature_names(len(lists))]
    best = {}
    for text, features in enumerate_paths(lists, lm_features):
        score = sum(w * value for w, value in zip(weights, features, strict=True))
        best[text] = max(score, best.get(text, -math.inf))
    [(texts, rows)] = Batch([lists], 1, 1).decode(weights, lm, 0, 10_000, 1)
    scores = (rows @ weights).tolist()
    assert len(texts) == len(best)
    assert scores == pytest.approx([best[text] for text in texts], abs=1e-4)
    assert scores == pytest.approx(sorted(best.values(), reverse=True), abs=1e-4)


@settings(max_examples=60)
@given(systems, st.integers())
def test_the_search_equals_enumeration(lists, seed):
    check_against_enumeration(lists, seed, None, lambda words: {})


@pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
def test_the_search_with_a_language_model_equals_enumeration(tmp_path):
    rng, arpa = random.Random(0), tmp_path / "lm.arpa"
    estimate_lm((rng.choices("abcde", k=6) for _ in range(200)), 4, arpa)
    lm = load_lm(arpa)
    rows = [line.split("\t") for line in arpa.read_text().splitlines() if "\t" in line]
    probabilities = {tuple(row[1].split()): float(row[0]) for row in rows}
    backoffs = {tuple(row[1].split()): float(row[2]) for row in rows if len(row) > 2}

    def log_probability(gram):
        if gram in probabilities:
            return probabilities[gram]
        return backoffs.get(gram[:-1], 0) + log_probability(gram[1:])

    def lm_features(words):
        text = ("<s>", *("<unk>" if word == "f" else word for word in words), "</s>")
        total = sum(log_probability(text[: end + 1]) for end in range(1, len(text)))
        return {"lm": total, "lm_oov": words.count("f")}

    for seed in range(15):
        lists = [
            list(dict.fromkeys(" ".join(rng.choices("abcdef", k=k)) for k in (5, 4))) for _ in "12"
        ]
        check_against_enumeration(lists, seed, lm, lm_features)
