"""Character systems, on a made-up pronunciation whose rules a test can state."""

import logging
import math
import random
import re
import shutil
from pathlib import Path

import pytest
from support import EXACT, TOLERANCE
from training.corpora import write_corpus

import jointdec
from jointdec.training.exporting import export

pytestmark = pytest.mark.filterwarnings("ignore:the language model's text is too small")

STORED = Path(__file__).parents[1] / "stored" / "context-1"


def pronounce(word):
    """A vowel is long two letters before an e, which is silent. Only the source shows that."""
    sounds = re.sub("[aio](?=.e)", lambda vowel: vowel[0].upper(), word)
    return " ".join(sounds.replace("x", "ks").replace("e", ""))


def words(count, seed):
    draw = random.Random(seed)

    def syllable():
        return draw.choice("bdklmnprstx") + draw.choice("aio") + draw.choice("bdklmnprst")

    return [
        "".join(syllable() + draw.choice(["", "e"]) for _ in range(draw.randint(1, 2)))
        for _ in range(count)
    ]


@pytest.fixture(scope="module")
def phones(tmp_path_factory):
    folder, train = tmp_path_factory.mktemp("phones"), words(150, 1)
    files = write_corpus(folder, {"source": train, "target": list(map(pronounce, train))})
    return jointdec.train(**files, out=folder / "out", source_units="char", max_span=1)


def test_the_context_network_sees_what_rules_and_language_model_cannot(phones):
    def correct(**options):
        found = phones.translate_batch(new, **options)
        return sum(a.translation == pronounce(b) for a, b in zip(found, new, strict=True))

    new = words(100, 2)
    blind = phones.forest("a").weights | {"hiero.context": 0.0}
    assert correct() >= 97
    assert correct(weights=blind) < 60


def test_the_feature_is_a_distribution_over_what_a_letter_may_become(phones):
    forest = phones.forest("bakex", table_limit=0)
    for position in 1, 4:
        edges = [e for e in forest.edges if forest.nodes[e.head].span == (position, position + 1)]
        values = [edge.features.get("hiero.context", 0) for edge in edges if edge.kind == "table"]
        assert 0.98 < sum(map(math.exp, values)) <= 1 + TOLERANCE


def test_search_forcing_and_features_agree(phones):
    weights = phones.forest("a").weights
    for entry in phones.translate("bakemit", nbest=4, **EXACT).nbest:
        forced = phones.force("bakemit", translation=entry.translation, **EXACT)
        assert forced.score == pytest.approx(entry.score, abs=TOLERANCE)
        product = sum(weights[name] * value for name, value in entry.features.items())
        assert product == pytest.approx(entry.score, abs=TOLERANCE)


def test_pack_and_export_keep_the_network(phones, tmp_path):
    export(phones.folder, tmp_path / "text", models=None, inputs=None, compress=False)
    jointdec.pack(tmp_path / "text", tmp_path / "packed")
    again = jointdec.load(tmp_path / "packed").translate("xotelib")
    assert again.features == pytest.approx(phones.translate("xotelib").features, abs=TOLERANCE)
    assert again.translation == "k s O t l i b"


def test_sentences_are_respelled_and_a_word_list_helps(tmp_path):
    draw, stock = random.Random(1), words(60, 3)
    new = [" ".join(draw.sample(stock, 3)).capitalize() + "." for _ in range(80)]
    old = [re.sub("s(?=[a-z])", "ſ", line).replace("k", "ck") for line in new]
    files = write_corpus(tmp_path, {"source": old, "target": new, "lm_text": ["quiz"]})
    system = jointdec.train(**files, out=tmp_path / "out", units="char")
    assert system.translate("Baſe ckoſt, ſicke bas.").translation == "Base kost, sike bas."
    long = "baſe ckoſt, " * 50 + "ſicke bas " * 150 + "ckoſt"
    assert system.translate(long).translation == long.replace("ſ", "s").replace("ck", "k")
    assert system.translate("quiz").features["lm_oov"] == 0


def test_pairs_that_are_no_spellings_are_counted_and_teach_nothing(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("jointdec"), "propagate", True)
    caplog.set_level("INFO", "jointdec")
    stock = words(20, 1)
    sources, targets = ["tv 24", *stock], ["television on all of the 24 hours", *stock]
    files = write_corpus(tmp_path, {"source": sources, "target": targets})
    with pytest.warns(jointdec.JointdecWarning, match="1 of 21 pairs gave no rules: the target is"):
        system = jointdec.train(
            **files, out=tmp_path / "out", units="char", source_lang="en", target_lang="en"
        )
    assert "  pairs that gave no rules, since the target is too long: 1" in caplog.messages
    assert system.translate("v").translation == "v"


def test_a_corpus_without_a_spelling_is_refused_with_the_cause(tmp_path):
    files = write_corpus(tmp_path, {"source": ["w", "x"], "target": ["double-you", "multiplied"]})
    with pytest.raises(jointdec.Error, match=r"too long to be a spelling.*--aligner hmm"):
        jointdec.train(**files, out=tmp_path / "out", units="char")


def test_a_network_stops_growing_before_its_file_is_too_large_to_open(tmp_path, monkeypatch):
    stock, sizes = words(30, 1), []
    files = write_corpus(tmp_path, {"source": stock, "target": list(map(pronounce, stock))})
    for limit in 0, 100:
        monkeypatch.setattr("jointdec.training.stages.MAX_INPUTS", limit)
        system = jointdec.train(**files, out=tmp_path / str(limit), source_units="char")
        sizes.append((system.folder / "hiero.context").stat().st_size)
    assert sizes[1] - sizes[0] == 100 * 76


def test_a_stored_network_of_version_1():
    assert jointdec.load(STORED).translate("bate").translation == "b A t"
    assert jointdec.load(STORED).translate("bat").translation == "b a t"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-9], "damaged or cut off"),
        (lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:], "damaged or cut off"),
        (lambda data: data.replace(b"format 1", b"format 2"), "newer format 2"),
        (lambda data: b"weights", "not a context network"),
    ],
)
def test_a_damaged_network_is_refused(tmp_path, damage, message):
    network = shutil.copytree(STORED, tmp_path / "system") / "hiero.context"
    network.write_bytes(damage(network.read_bytes()))
    with pytest.raises(jointdec.Error, match=f"hiero.context.*{message}"):
        jointdec.load(network.parent).translate("bat")
