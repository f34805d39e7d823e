"""The search with its default limits, on forests large enough to be pruned."""

from pathlib import Path

import pytest
from support import TOLERANCE, write_system

import jointdec
from jointdec.store.weights import read_weights

DEMO = Path(__file__).parents[2] / "grammars/demo"
TREES = (DEMO / "test.tree").read_text("utf-8").splitlines()
WEIGHTS = read_weights(DEMO / "weights/hiero+t2s.edge.mdd.toml")
SHORT = ["法国 总统 发表 了 演讲", "会见 了 非洲 的 学生", "中国 支持 联合国 的 计划"]
UNIGRAMS = "\\data\\\nngram 1=3\n\n\\1-grams:\n-1\t<unk>\n-1\t<s>\n-1\t</s>\n\n\\end\\\n"


@pytest.fixture(scope="module")
def demo():
    return jointdec.load(DEMO)


@pytest.mark.parametrize("sentence", SHORT)
def test_it_finds_the_exact_best_of_short_sentences(demo, sentence):
    options = {"models": "hiero", "table_limit": 4}
    assert len(demo.forest(sentence, **options).edges) > 100
    exact = demo.translate(sentence, pop_limit=0, **options)
    assert demo.translate(sentence, **options).score == pytest.approx(exact.score, abs=TOLERANCE)


@pytest.mark.parametrize("scale", [2.0**-20, 2.0**20])
def test_the_scale_of_the_weights_changes_no_choice(demo, scale):
    def translations(scale):
        weights = {name: scale * value for name, value in WEIGHTS.items()}
        results = demo.translate_batch(trees=TREES, weights=weights, pop_limit=10)
        return [(result.translation, result.score / scale) for result in results]

    assert translations(scale) == translations(1)


@pytest.mark.parametrize("pop_limit", [1, 2, 100_000])
@pytest.mark.parametrize("sharing", ["edge", "node"])
def test_any_pop_limit_gives_a_derivation_with_its_score(demo, pop_limit, sharing):
    tree = min(TREES, key=len)
    best = demo.translate(
        tree=tree, weights=WEIGHTS, pop_limit=pop_limit, table_limit=2, sharing=sharing
    )
    product = sum(WEIGHTS.get(name, 0) * value for name, value in best.features.items())
    assert best.translation and best.score == pytest.approx(product, abs=TOLERANCE)


def far_apart_system(folder, step, weight):
    rules = [f"[X] ||| {a} ||| {a}{n} ||| p={-n * step}" for a in "abcdef" for n in range(25)]
    weights = f"lm = 1\nlm_oov = 0\nwords = 0\nglue = 0\nhiero.p = {weight}\n"
    weights += f"hiero.rules = 0\nhiero.unknown = {-weight}"
    return jointdec.load(write_system(folder, hiero=rules, lm=UNIGRAMS, weights=weights))


def test_a_list_is_filled_from_beyond_the_widths(tmp_path):
    best = far_apart_system(tmp_path, step=100, weight=1000).translate("a b c d e f", nbest=7)
    losses = [best.score - entry.score for entry in best.nbest]
    assert losses == pytest.approx([0, *6 * [1000]])  # each word's copy in turn


@pytest.mark.parametrize(("weight", "expected"), [(1e20, "0"), (-1e20, "24")])
def test_scores_beyond_the_range_of_a_float(tmp_path, weight, expected):
    best = far_apart_system(tmp_path, step=1e36, weight=weight).translate("a b c d e f")
    assert best.translation.split() == [word + expected for word in "abcdef"]
