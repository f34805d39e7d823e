"""What `train` learns for the features, and what tuning makes of it."""

import logging
import random

import pytest
from training.corpora import contents, write_corpus

import jointdec
from jointdec.store.weights import read_weights
from jointdec.training import features

pytestmark = pytest.mark.filterwarnings("ignore:the language model's text is too small")

FILLERS = [f"w{number}" for number in range(30)]
CUES = {"river": "shore", "money": "vault"}


def corpus(size, seed):
    """`bank` depends on a word that stands too far away for short rules and a bigram LM."""
    draw, rows = random.Random(seed), []
    for cue in draw.choices(list(CUES), k=size):
        before, between = draw.sample(FILLERS, draw.randint(0, 2)), draw.sample(FILLERS, 2)
        source = [*before, cue, *between, "bank"]
        target = [*(f"{word}x" for word in source[:-1]), CUES[cue]]
        rows.append([" ".join(source), " ".join(target), diagonal(len(source))])
    return dict(zip(["source", "target", "alignments"], zip(*rows, strict=True), strict=True))


def diagonal(length):
    return " ".join(f"{at}-{at}" for at in range(length))


def train(folder, threads):
    (folder / "dev").mkdir(parents=True)
    development = write_corpus(folder / "dev", corpus(80, 2))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(features, "_FEWEST_UNITS", 0)
        patch.setattr("jointdec.tuning.plot.find_spec", lambda _: None)
        return jointdec.train(
            **write_corpus(folder, corpus(600, 1)),
            out=folder / "out",
            dev_source=development["source"],
            dev_refs=development["target"],
            max_span=2,
            lm_order=2,
            threads=threads,
        )


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(tmp_path_factory.mktemp("features"), 1)


def test_the_features_see_what_rules_and_language_model_cannot(trained):
    test = corpus(60, 3)

    def errors(**options):
        found = trained.translate_batch(test["source"], **options)
        return sum(str(each) != wanted for each, wanted in zip(found, test["target"], strict=True))

    tuned = read_weights(trained.folder / "weights/hiero.mdd.toml")
    plain = {name: w for name, w in tuned.items() if name.split(".")[0] in ("hiero", name)}
    assert errors() <= 2 and errors(weights=plain) > 15


@pytest.mark.filterwarnings("ignore:features without a weight")
def test_the_networks_give_probabilities(trained):
    weights = trained.forest("bank").weights | {"network.source": 0.0}
    found = trained.translate("w1 river w2 w3 bank", weights=weights, nbest=2).nbest
    right, wrong = sorted(found, key=lambda entry: entry.words[-1])
    assert (right.words[-1], wrong.words[-1]) == ("shore", "vault")
    # The corpus leaves no doubt about any word or jump of the right translation.
    for name in "target_backward", "source", "target_backward_jumps", "source_jumps":
        assert right.features[f"network.{name}"] == pytest.approx(0, abs=1.5)
    assert wrong.features["network.target_backward"] < -2


def test_threads_do_not_matter_and_a_needless_feature_stays_off(trained, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "jointdec"):
        assert contents(train(tmp_path, 3).folder) == contents(trained.folder)
    assert "feature sparse" in caplog.text
    assert not any(" " in name for name in read_weights(tmp_path / "out/weights/hiero.mdd.toml"))
