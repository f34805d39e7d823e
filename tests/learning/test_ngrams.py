"""The language model with learnt n-grams, against its definition."""

import math
import random
import shutil
from collections import Counter

import pytest
from support import EXACT

import jointdec
from jointdec import _core
from jointdec.formats.arpa import load_lm
from jointdec.learning.learner import Learner
from jointdec.store.resources import DEMO_FOLDER

WORDS = ["the", "president", "gave", "a", "speech", "in", "new1", "new2"]
SHARE, PRIOR_WORDS, PRIOR_SUCCESSORS = 0.25, 500, 3


def ngrams_of(words):
    padded = ["<s>", *words, "</s>"]
    for end in range(1, len(padded) + 1):
        yield [tuple(padded[start:end]) for start in range(end - 1, max(end - 4, -1), -1)]


def test_scores_follow_the_definition():
    kenlm = pytest.importorskip("kenlm")
    path, rng = DEMO_FOLDER / "lm.arpa.gz", random.Random(1)
    peer, ngrams = kenlm.Model(str(path)), _core.LearntNgrams(load_lm(path))
    sentences = [rng.choices(WORDS, k=rng.randint(1, 6)) for _ in range(30)]
    for words in sentences:
        ngrams.add(" ".join(words), 1)
    for words in sentences[20:]:
        ngrams.add(" ".join(words), -1)
    counts = Counter(each for words in sentences[:20] for ends in ngrams_of(words) for each in ends)
    total = sum(len(words) + 1 for words in sentences[:20])

    def base(ngram):
        inner = " ".join(word for word in ngram if word not in ("<s>", "</s>"))
        scores = peer.full_scores(inner, bos=ngram[0] == "<s>", eos=ngram[-1] == "</s>")
        return 10 ** list(scores)[-1][0]

    def raised(unigram, *longer):
        ratio = (counts[unigram] / base(unigram) + PRIOR_WORDS) / (total + PRIOR_WORDS)
        for ngram in filter(counts.get, longer):
            seen = counts[ngram] / base(ngram) + PRIOR_SUCCESSORS * ratio
            ratio = seen / (counts[ngram[:-1]] + PRIOR_SUCCESSORS)
        return math.log10(1 - SHARE + SHARE * ratio)

    mixed = ngrams.mixed(SHARE)
    for words in sentences + [rng.choices([*WORDS, "beijing", "unseen"], k=5) for _ in range(30)]:
        expected = peer.score(" ".join(words)) + sum(raised(*e) for e in list(ngrams_of(words))[1:])
        assert mixed.score(words)[0] == pytest.approx(expected, abs=1e-3)


def test_the_search_scores_each_translation_as_a_whole(tmp_path):
    """However a derivation cuts a translation, its n-grams score the same."""
    system = jointdec.load(shutil.copytree(DEMO_FOLDER, tmp_path / "demo"))
    system.learn("酋长 发表 了 演讲 。", "the chieftain held a speech .")
    system.learn("总统 在 北京", "in beijing the president")
    sentence = "酋长 在 北京 演讲"
    found = system.translate(sentence, models="hiero", nbest=200, **EXACT).nbest
    assert len(found) > 50
    mixed = system._resources.shared(Learner).learnt().lm
    for entry in found:
        assert entry.features["lm"] == pytest.approx(mixed.score(entry.words)[0], abs=1e-3)
        forced = system.force(sentence, translation=entry.words, models="hiero", **EXACT)
        assert forced.score == pytest.approx(entry.score, abs=1e-3)
