import random
from collections import Counter
from functools import cache
from math import log10

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jointdec import Error, JointdecWarning
from jointdec.formats.lines import read_lines, split_words
from jointdec.training.language_model import MAX_ORDER, estimate_lm

small_text = pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
THREE_LINES = [["das", "haus"], ["das", "buch"], ["ein", "buch", "ist", "klein"]]


def read_arpa(path):
    """Each n-gram's log probability and back-off."""
    model = {}
    for line in read_lines(path):
        if "\t" in line:
            probability, ngram, *backoff = line.split("\t")
            assert ngram not in model
            model[ngram] = float(probability), float(backoff[0]) if backoff else 0.0
    return model


def log_probability(model, words):
    if " ".join(words) in model:
        return model[" ".join(words)][0]
    return model.get(" ".join(words[:-1]), (0, 0))[1] + log_probability(model, words[1:])


def by_definition(sentences, order):
    """Chen and Goodman's formulas, written out over dictionaries."""
    padded = [("<s>", *words, "</s>") for words in sentences]
    lengths = range(1, order + 1)
    plain = Counter(s[i : i + n] for s in padded for n in lengths for i in range(len(s) - n + 1))
    preceded = Counter(ngram[1:] for ngram in plain)
    counts = {g: plain[g] if len(g) == order or g[0] == "<s>" else preceded[g] for g in plain}
    counts["<unk>",] = 0
    del counts["<s>",]

    @cache
    def discounts(length):
        n = Counter(count for ngram, count in counts.items() if len(ngram) == length)
        if all(n[k] for k in (1, 2, 3, 4)):
            y = n[1] / (n[1] + 2 * n[2])
            estimated = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
            if min(estimated) > 0:
                return [0, *estimated]
        return [0, 0.5, 1, 1.5]

    def discount(ngram):
        return discounts(len(ngram))[min(counts[ngram], 3)]

    total, freed = Counter(), Counter()
    for ngram, count in counts.items():
        total[ngram[:-1]] += count
        freed[ngram[:-1]] += discount(ngram)

    def backoff(context):
        return freed[context] / total[context] if total[context] else 1

    def probability(ngram):
        if not ngram:
            return 1 / sum(len(other) == 1 for other in counts)
        own = (counts[ngram] - discount(ngram)) / total[ngram[:-1]]
        return own + backoff(ngram[:-1]) * probability(ngram[1:])

    model = {" ".join(g): (log10(probability(g)), log10(backoff(g))) for g in counts}
    return model | {"<s>": (0, log10(backoff(("<s>",))))}


def largest_difference(ours, theirs):
    assert ours.keys() == theirs.keys()
    return max(abs(ours[ngram][i] - theirs[ngram][i]) for ngram in ours for i in (0, 1))


def test_equals_lmplz_on_multi30k(data, tmp_path):
    sentences = map(split_words, read_lines(data / "data/multi30k/train.de.gz"))
    assert estimate_lm(sentences, 4, tmp_path / "lm") == [18725, 95945, 189550, 249575]
    lmplz = read_arpa(data / "peers/de.4gram.arpa.gz")
    assert largest_difference(read_arpa(tmp_path / "lm"), lmplz) < 1e-3


@small_text
@settings(max_examples=60)
@given(
    st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=12), min_size=1, max_size=12),
    st.integers(2, MAX_ORDER),
)
def test_equals_the_definition(tmp_path_factory, sentences, order):
    arpa = tmp_path_factory.getbasetemp() / "defined.arpa"
    estimate_lm(sentences, order, arpa)
    assert largest_difference(read_arpa(arpa), by_definition(sentences, order)) < 1e-5


@pytest.mark.filterwarnings("error")
def test_enough_text_gives_estimated_discounts_and_no_warning(tmp_path):
    generator = random.Random(1)
    sentences = [[f"w{int(generator.paretovariate(0.6))}" for _ in range(8)] for _ in range(300)]
    estimate_lm(sentences, 3, tmp_path / "lm")
    assert largest_difference(read_arpa(tmp_path / "lm"), by_definition(sentences, 3)) < 1e-5


def test_three_short_lines_give_a_warning_and_a_model_that_sums_to_one(tmp_path):
    with pytest.warns(JointdecWarning, match="fixed discounts"):
        estimate_lm(THREE_LINES, 4, tmp_path / "lm")
    model = read_arpa(tmp_path / "lm")
    vocabulary = [ngram for ngram in model if " " not in ngram and ngram != "<s>"]
    for context in [[], ["haus", "das"], *(ngram.split()[-3:] for ngram in model)]:
        total = sum(10 ** log_probability(model, [*context, word]) for word in vocabulary)
        assert total == pytest.approx(1, abs=1e-5)


@small_text
@pytest.mark.parametrize("word", ["<s>", "</s>", "<UNK>", "a\rb", "a\0b"])
def test_words_that_arpa_cannot_hold_count_as_unknown(tmp_path, word):
    estimate_lm([["a", word, "b"], [], [word]], 3, tmp_path / "odd")
    estimate_lm([["a", "<unk>", "b"], ["<unk>"]], 3, tmp_path / "plain")
    assert (tmp_path / "odd").read_bytes() == (tmp_path / "plain").read_bytes()


@small_text
def test_kenlm_reads_odd_words(tmp_path):
    kenlm = pytest.importorskip("kenlm")
    words = ["|||", "\\end\\", "-1.5", "no\xa0break", "a\u2028b", "\x85", "<s>", "中"]
    estimate_lm([words, *THREE_LINES], 4, tmp_path / "lm")
    model = read_arpa(tmp_path / "lm")
    padded = ["<s>", *(word.replace("<s>", "<unk>") for word in words), "</s>"]
    expected = sum(log_probability(model, padded[:end]) for end in range(2, len(padded) + 1))
    score = kenlm.Model(str(tmp_path / "lm")).score(" ".join(padded[1:-1]))
    assert score == pytest.approx(expected, abs=1e-4)


@small_text
def test_orders_longer_than_any_sentence_are_left_out(tmp_path):
    assert estimate_lm([["a"], ["b"]], 5, tmp_path / "lm") == [5, 4, 2]


@pytest.mark.parametrize(
    ("sentences", "order", "message"),
    [
        ([[], []], 3, "no words"),
        (THREE_LINES, 1, "at least 2"),
        (THREE_LINES, MAX_ORDER + 1, f"order is above {MAX_ORDER}.*KENLM_MAX_ORDER"),
    ],
)
def test_refusals_leave_no_file(tmp_path, sentences, order, message):
    with pytest.raises(Error, match=message):
        estimate_lm(sentences, order, tmp_path / "lm")
    assert not list(tmp_path.iterdir())


def test_a_full_disk_is_reported(tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(Error, match=r"cannot write .*lm: File too large"):
            estimate_lm(THREE_LINES, 3, tmp_path / "lm")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())
