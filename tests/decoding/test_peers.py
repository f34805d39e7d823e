"""A real English-German system, against the numbers of cdec, Travatar and the kenlm module.

Set JOINTDEC_PEER_STEP=1 to check all 1,000 sentences.
"""

import csv
import os
import tomllib

import pytest

import jointdec
from jointdec.store.weights import flatten_weights

STEP = int(os.environ.get("JOINTDEC_PEER_STEP", 20))


@pytest.fixture(scope="module")
def peers(data):
    return jointdec.load(data / "peers")


@pytest.fixture(scope="module")
def trees(data):
    return (data / "data/multi30k/test.en.tree").read_text("utf-8").splitlines()[::STEP]


@pytest.fixture(scope="module")
def oracle(data):
    kenlm = pytest.importorskip("kenlm")
    return kenlm.Model(str(data / "peers/de.4gram.arpa.gz"))


@pytest.mark.parametrize(("model", "peer"), [("hiero", "cdec"), ("t2s", "travatar")])
def test_forests_equal_the_peers(peers, trees, model, peer):
    with (peers.folder / f"{model}-forests.tsv").open() as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    rows = [row for row in rows if int(row["id"]) % STEP == 0]
    assert len(rows) >= 5
    for row in rows:
        tree, weights = trees[int(row["id"]) // STEP], peers.folder / f"{peer}.toml"
        forest = peers.forest(tree=tree, models=model, weights=weights, table_limit=0)
        assert forest.count_derivations() == int(row["derivations"]), row
        assert forest.best().score == pytest.approx(float(row["best"]), abs=1e-4), row
        assert forest.log_inside() == pytest.approx(float(row["log_inside"]), abs=1e-4), row


@pytest.mark.parametrize("mode", ["mdd", "mtd"])
@pytest.mark.parametrize(
    ("models", "sharing"),
    [("hiero", "edge"), ("t2s", "edge"), ("hiero,t2s", "edge"), ("hiero,t2s", "node")],
)
def test_scores_follow_from_the_outputs(peers, trees, oracle, models, sharing, mode):
    weights = flatten_weights(
        tomllib.loads((peers.folder / "jointdec.toml").read_text())["weights"]
    )
    options = {"models": models, "sharing": sharing, "mode": mode, "nbest": 3, "threads": 1}
    results = peers.translate_batch(trees=trees, **options)
    for entry in (entry for result in results for entry in result.nbest):
        words = entry.translation.split(" ")
        assert entry.features["lm"] == pytest.approx(oracle.score(entry.translation), abs=1e-3)
        assert entry.features["lm_oov"] == sum(word not in oracle for word in words)
        assert entry.features["words"] == len(words)
        product = sum(weights.get(name, 0) * value for name, value in entry.features.items())
        assert entry.score > product - 1e-4
        assert mode == "mtd" or entry.score < product + 1e-4

    used = [{step.model for step in r.derivation if step.kind == "table"} for r in results]
    mixed = sum(each == {"hiero", "t2s"} for each in used)
    assert mixed > len(results) / 4 if (models, sharing) == ("hiero,t2s", "edge") else mixed == 0


@pytest.mark.parametrize(("model", "peer"), [("hiero", "cdec"), ("t2s", "travatar")])
def test_the_search_is_as_good_as_the_peers(peers, trees, model, peer):
    with (peers.folder / f"{peer}.tsv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))[::STEP]
    ours = peers.translate_batch(trees=trees, models=model, weights=peers.folder / f"{peer}.toml")
    theirs = sum(float(row["score_pop200"]) for row in rows)
    assert sum(result.score for result in ours) > theirs - 0.001 * abs(theirs)
