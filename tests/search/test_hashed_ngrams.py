"""Our own queries on a binary LM, against KenLM's, which answer for an ARPA file."""

import random
from dataclasses import replace

import pytest
from random_systems import TARGET_WORDS, arpa_text, random_case, random_ngrams
from support import EXACT

import jointdec
from jointdec.formats.arpa import load_lm


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("order", [2, 3, 4, 6])
def test_sentences_score_the_same_to_the_bit(tmp_path, order, compact):
    rng = random.Random(order)
    (tmp_path / "arpa").write_text(arpa_text(ngrams := random_ngrams(rng, order)))
    kenlm = load_lm(tmp_path / "arpa", tmp_path / "binary", compact=compact)
    ours = load_lm(tmp_path / "binary")
    for _ in range(300):
        words = [word for gram in rng.choices(list(ngrams), k=3) for word in gram]
        words.insert(rng.randrange(len(words)), rng.choice(TARGET_WORDS))
        assert ours.score(words) == kenlm.score(words)


@pytest.mark.parametrize("seed", range(15))
def test_the_search_joins_and_merges_the_same_states(tmp_path, seed):
    case = replace(random_case(seed), ngrams=random_ngrams(random.Random(seed), 2 + seed % 5))
    jointdec.pack(case.write(tmp_path / "text"), tmp_path / "packed")

    def found(name):
        system, options = jointdec.load(tmp_path / name), {"tree": case.tree_text, **EXACT}
        nodes = system.forest(lm=True, **options).nodes
        return len(nodes), system.translate(nbest=30, **options).nbest

    assert found("packed") == found("text")
