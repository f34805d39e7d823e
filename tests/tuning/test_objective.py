import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF

from jointdec import Error
from jointdec.tuning.objective import Objective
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
    np.testing.assert_array_equal(ours, peer._extract_corpus_statistics(hypotheses, streams))
    assert pool.at([1]).score() == pytest.approx(peer.corpus_score(hypotheses, streams).score)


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


def test_translations_are_detokenised_and_references_are_not():
    objective = Objective([["a b"]], tokenize="none", detokenize=str.upper)
    assert (objective.prepare("a b"), objective.references) == ("A B", [["a b"]])


@pytest.mark.parametrize("options", [{"metric": "meteor"}, {"tokenize": "13b"}])
def test_unknown_names_are_refused(options):
    with pytest.raises(Error, match="choose from"):
        Objective([["a"]], **options)
