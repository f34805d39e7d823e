"""A word whose subwords have no rules is copied, however little it costs to drop them."""

import pytest

pytestmark = pytest.mark.filterwarnings("ignore:.*weight")


@pytest.fixture(scope="module")
def system(train, german_pairs):
    return train(german_pairs, "en", "de", units="subword")


@pytest.fixture(scope="module")
def dropping():
    """Tuning for BLEU leads to such weights, since a copy seldom matches the reference."""
    return {"lm": 1.0, "lm_oov": -5.0, "hiero.unknown": -1.0, "hiero.pef": 1.0, "copies": -20.0}


@pytest.mark.parametrize("mode", ["mdd", "mtd", "mbr"])
@pytest.mark.parametrize("nbest", [1, 3])
def test_an_unseen_word_does_not_vanish(system, dropping, mode, nbest):
    best = system.translate("The quux sees a fjord now.", weights=dropping, mode=mode, nbest=nbest)
    assert all({"quux", "fjord"} <= set(entry.words) for entry in best.nbest)
    assert best._unknown_words == 2


def test_a_forest_keeps_it_too(system, dropping):
    assert "quux" in system.forest("The quux sees a dog.", weights=dropping, lm=True).best().words
