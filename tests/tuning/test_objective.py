import gzip
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF

from jointdec import Error
from jointdec.tuning.objective import Objective
from jointdec.tuning.options import METRIC_NAMES
from jointdec.tuning.pool import Candidates, Pool

PIECES = ["a", "a ", "b ", "A ", " ", "ß", "中", "😀", ".", ",", "1", "-", "&amp;", "<skipped>"]
PIECES += ["\xa0", "\u2028", "\t", "İ", "("]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
segments = st.lists(st.tuples(texts, texts, texts), min_size=1, max_size=4)


def assert_equals_sacrebleu(hypotheses, references, metric, lowercase, tokenize):
    objective = Objective(references, metric, lowercase=lowercase, tokenize=tokenize)
    pool = Pool(objective, 1)
    ours = [pool.add(i, Candidates([text], [[0]])) for i, text in enumerate(hypotheses)]
    if metric == "bleu":
        peer = BLEU(lowercase=lowercase, tokenize=tokenize, force=True)
    else:
        peer = CHRF(lowercase=lowercase)
    streams = list(zip(*references, strict=True))
    theirs = np.array(peer._extract_corpus_statistics(hypotheses, streams))
    np.testing.assert_array_equal(np.array(ours)[:, : theirs.shape[1]], theirs)
    expected = peer.corpus_score(hypotheses, streams).score
    assert objective.report(np.sum(ours, axis=0)) == pytest.approx(expected)
    if metric == "bleu":
        assert pool.at([1]).score() == pytest.approx(expected)


def statistics_of(objective, hypotheses):
    pool = Pool(objective, 1)
    return np.sum([pool.add(i, Candidates([t], [[0]])) for i, t in enumerate(hypotheses)], axis=0)


@pytest.mark.parametrize(
    ("metric", "tokenize"),
    [("chrf", "13a"), *(("bleu", name) for name in ["13a", "none", "intl", "zh", "char"])],
)
@settings(max_examples=40)
@given(segments=segments, lowercase=st.booleans())
def test_statistics_equal_sacrebleus(metric, tokenize, segments, lowercase):
    hypotheses, references = [s[0] for s in segments], [s[1:] for s in segments]
    assert_equals_sacrebleu(hypotheses, references, metric, lowercase, tokenize)


@pytest.mark.parametrize("metric", ["bleu", "chrf"])
def test_statistics_equal_sacrebleus_on_real_text(data, metric):
    paths = [data / f"data/bible/raw/dev.en.{number}.gz" for number in range(4)]
    first, *others = (gzip.decompress(p.read_bytes()).decode().split("\n")[:150] for p in paths)
    assert_equals_sacrebleu(first, list(zip(*others, strict=True)), metric, False, "13a")


@settings(max_examples=40)
@given(segments=segments)
def test_the_mean_of_bleu_and_chrf_is_that_of_sacrebleus(segments):
    hypotheses, *streams = zip(*segments, strict=True)
    objective = Objective([s[1:] for s in segments], "bleu+chrf", tokenize="13a")
    scores = [peer.corpus_score(hypotheses, streams).score for peer in (BLEU(force=True), CHRF())]
    assert objective.report(statistics_of(objective, hypotheses)) == pytest.approx(sum(scores) / 2)


def levenshtein(first, second):
    row = list(range(len(second) + 1))
    for i, a in enumerate(first, 1):
        above, row = row, [i]
        for j, b in enumerate(second):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
    return row[-1]


@pytest.mark.parametrize("length", [0, 1, 7, 63, 64, 65, 128, 150])
def test_edits_are_levenshteins(length):
    draw = random.Random(length)
    reference = "".join(draw.choices("aß中😀", k=length))
    near = "".join(draw.choice([c, c, c, "", c + "x"]) for c in reference)
    for hypothesis in ("", reference, near, "".join(draw.choices("aß中x", k=70))):
        found = statistics_of(Objective([[reference]], "cer"), [hypothesis])
        assert found.tolist() == [levenshtein(reference, hypothesis), length]


def test_a_lower_error_rate_is_a_higher_objective_even_past_100():
    objective = Objective([["abcd", "zzzzzzzzzzzzzzzzzzzz"]], "cer")
    found = [statistics_of(objective, [text]) for text in ("abcd", "ab d", "abcd" * 3, "abcd" * 4)]
    assert list(map(objective.report, found)) == [0, 25, 200, 300]
    scores = list(map(objective.score, found))
    assert scores[0] > scores[1] > scores[2] > scores[3] > 0


@pytest.mark.parametrize(("lowercase", "expected"), [(False, 50), (True, 75)])
def test_accuracy_counts_lines_that_equal_any_reference(lowercase, expected):
    objective = Objective([["a b"], ["x", "y"], ["Ab"], ["ab"]], "accuracy", lowercase=lowercase)
    assert objective.report(statistics_of(objective, [" a  b", "y", "ab", "a b"])) == expected


@pytest.mark.parametrize("wordy", ["the cat sat on the mat on a rug", "th e c at sat on th e m at"])
def test_chrf_is_reported_plain_but_too_long_an_output_is_not_preferred(wordy):
    objective = Objective([["the cat sat on the mat"]], "chrf")
    long, short = (statistics_of(objective, [text]) for text in (wordy, "the cat sat on a rug"))
    assert objective.report(long) > objective.report(short) == objective.score(short)
    assert objective.score(long) < objective.score(short)


@pytest.mark.parametrize("metric", METRIC_NAMES)
def test_a_segment_without_references_does_not_count(metric):
    whole, part = (Objective(texts, metric) for texts in ([["a b c d e"], []], [["a b c d e"]]))
    found = statistics_of(whole, ["a b c d", "x y"])
    assert found.tolist() == statistics_of(part, ["a b c d"]).tolist()


def test_translations_are_detokenised_and_references_are_not():
    objective = Objective([["a b"]], tokenize="none", detokenize=str.upper)
    assert (objective.prepare("a b"), objective.references) == ("A B", [["a b"]])


@pytest.mark.parametrize("options", [{"metric": "meteor"}, {"tokenize": "13b"}])
def test_unknown_names_are_refused(options):
    with pytest.raises(Error, match="choose from"):
        Objective([["a"]], **options)
