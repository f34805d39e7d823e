"""The kind `imagination` in a system. Its grammar has the toy task's words, but not their order."""

import itertools
import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from support import EXACT, run_command, write_system

import jointdec
from jointdec.neural.model import load_model
from jointdec.neural.search import Ensemble, Hypothesis
from jointdec.store.config import read_config
from jointdec.store.features import write_feature
from jointdec.store.networks import own_pairs
from jointdec.store.resources import Resources

WORDS = {"red": "rot", "blue": "blau", "green": "grün", "dog": "hund", "cat": "katze"}
RULES = [
    *(f"[X] ||| {source} ||| {target} ||| p=-1" for source, target in WORDS.items()),
    "[X] ||| red [X,1] ||| [X,1] rot ||| p=-3",
    "[X] ||| red dog ||| hund rot ||| p=-5",
]
UNIGRAMS = {"<unk>": -3, "<s>": 0, "</s>": -0.5, "rot": -1, "blau": -1.25, "hund": -1.5}
ARPA = "\\data\\\nngram 1=6\nngram 2=1\n\n\\1-grams:\n{}\n\\2-grams:\n-1.5\t<s> hund\n\n\\end\\\n"
WEIGHTS = "lm = 0.1\nlm_oov = 0\nwords = 0.2\nglue = 0\nhiero = {p = 1, rules = 0, unknown = -9}"
OWN_WEIGHTS = (
    "imagination = {log_probability=2, distance=-1, "
    "words=0, proposed=0, unreachable=0, agreement=0}"
)


def command(*arguments):
    return run_command(arguments)


@pytest.fixture
def folder(tmp_path, toy_model):
    lm = ARPA.format("".join(f"{score}\t{word}\t0\n" for word, score in UNIGRAMS.items()))
    folder = write_system(tmp_path / "system", hiero=RULES, lm=lm, weights=WEIGHTS)
    with (folder / "jointdec.toml").open("a") as config:
        config.write(OWN_WEIGHTS)
    assert command("imagine", "add", toy_model, "--system", folder) == 0
    return folder


@pytest.mark.parametrize(
    "weights", ["", "[weights]\nhiero.p = 1 # mine\nwords = 2\nhiero.rules = 0"]
)
def test_adding_a_model_keeps_the_users_comments(tmp_path, toy_model, weights):
    path = write_system(tmp_path, hiero=RULES, hiero_keys="# from May") / "jointdec.toml"
    written = path.read_text().replace("[weights]", weights)
    path.write_text(written)
    before = read_config(tmp_path)
    assert command("imagine", "add", toy_model, "--system", tmp_path) == 0
    after = read_config(tmp_path)
    assert (after.models, after.names) == (before.models, ("hiero", "imagination"))
    assert after.weights.items() > {*before.weights.items(), ("imagination.words", 1)}
    assert set(written.splitlines()) <= set(path.read_text().splitlines())


def listed(folder, text, **options):
    found = jointdec.load(folder).translate(text, nbest=1000, **EXACT, **options)
    return {entry.translation: entry for entry in found.nbest}


@pytest.mark.parametrize(
    ("mode", "rules_score"), [("mdd", -4), ("mtd", math.log(math.exp(-4) + math.exp(-5)))]
)
def test_a_reached_translation_adds_its_log_probability(folder, toy_model, mode, rules_score):
    (beam,) = Ensemble.load([toy_model], torch.device("cpu")).translate([["red", "dog"]])
    joint = listed(folder, "red dog", mode=mode)
    alone = listed(folder, "red dog", mode=mode, models="hiero")
    assert set(joint) == set(alone) | {" ".join(each.words) for each in beam}
    assert (next(iter(alone)), next(iter(joint))) == ("rot hund", "hund rot")
    best = joint["hund rot"]
    expected = rules_score + 0.1 * -3 + 0.2 * 2 + 2 * beam[0].log_probability
    assert best.score == pytest.approx(expected, abs=1e-4)
    assert best.alignment == [(0, 1), (1, 0)]
    for text, entry in alone.items():
        neural = 2 * joint[text].features["imagination.log_probability"]
        assert joint[text].score == pytest.approx(entry.score + neural, abs=1e-4)
    for entry in joint.values():
        assert entry.explain().score == pytest.approx(entry.score, abs=1e-4)


def test_agreement_is_the_expected_number_of_ngrams_shared_with_the_beam(folder, monkeypatch):
    chances = {"hund rot katze katze": 0.3, "rot hund": 0.1}
    beam = [Hypothesis(text.split(), math.log(chance), 0) for text, chance in chances.items()]
    monkeypatch.setattr(Ensemble, "translate", lambda *_: [beam])
    found = listed(folder, "red dog")
    shared = {"hund rot": (3, 2), "rot hund": (2, 3), "hund rot katze katze": (9, 2)}
    for text, (first, second) in shared.items():
        expected = 0.75 * first + 0.25 * second
        assert found[text].features["imagination.agreement"] == pytest.approx(expected)


def test_a_proposal_outside_the_list_is_forced(folder):
    config = folder / "jointdec.toml"
    config.write_text(config.read_text().replace("candidates = 50", "candidates = 1"))
    features = jointdec.load(folder).translate("red dog").features
    assert (features["hiero.p"], features["imagination.unreachable"]) == (-4, 0)


def test_an_unreachable_proposal_borrows_from_the_nearest_derivation(folder):
    best = jointdec.load(folder).translate("red dog blue cat")
    assert best.translation == "hund rot katze blau"  # two edits from "hund rot blau katze"
    own = [best.features[f"imagination.{name}"] for name in ("proposed", "unreachable", "distance")]
    assert own == [1, 1, 2]
    shared = [best.features[name] for name in ("hiero.p", "lm", "lm_oov", "words")]
    assert shared == [-6, -1.5 - 1 - 3 - 1.25 - 0.5, 1, 4]
    assert best.alignment == []
    with pytest.raises(jointdec.Error, match="no derivation"):
        _ = best.derivation


def test_under_mbr_the_consensus_and_the_network_add_up(folder):
    joint = listed(folder, "red dog blue cat", mode="mbr")
    for text, entry in listed(folder, "red dog blue cat", mode="mbr", models="hiero").items():
        neural = 2 * joint[text].features["imagination.log_probability"]
        assert joint[text].score == pytest.approx(entry.score + neural, abs=1e-4)
    for entry in joint.values():
        assert entry.explain().score == pytest.approx(entry.score, abs=1e-4)
        assert entry.features["mbr_words"] == len(entry.words)


def test_under_mbr_a_forced_proposal_borrows_the_nearest_posteriors(folder):
    config = folder / "jointdec.toml"
    config.write_text(config.read_text().replace("candidates = 50", "candidates = 1"))
    found = listed(folder, "red dog", mode="mbr")
    forced, nearest = found["hund rot"], found["rot hund"]
    own = [forced.features[f"imagination.{name}"] for name in ("unreachable", "distance")]
    assert (forced.features["hiero.p"], own) == (-4, [0, 2])
    assert forced.features["mbr_2"] == nearest.features["mbr_2"] > 0
    assert forced.explain().score == pytest.approx(forced.score, abs=1e-4)


def test_an_added_model_joins_the_default_models_and_mode(tmp_path, toy_model):
    with (write_system(tmp_path, hiero=RULES) / "jointdec.toml").open("a") as config:
        config.write('[defaults]\nmodels = ["hiero"]\nmode = "mbr"\n')
    assert command("imagine", "add", toy_model, "--system", tmp_path) == 0
    features = jointdec.load(tmp_path).translate("red dog").features
    assert {"mbr_1", "imagination.proposed"} < set(features)


def test_until_it_is_tuned_the_grammars_keep_their_tuned_weights(folder):
    (folder / "weights").mkdir()
    (folder / "weights" / "hiero.mdd.toml").write_text(WEIGHTS.replace("p = 1,", "p = 3,"))
    joint = listed(folder, "red dog")
    for text, entry in listed(folder, "red dog", models="hiero").items():
        neural = 2 * joint[text].features["imagination.log_probability"]
        assert joint[text].score == pytest.approx(entry.score + neural, abs=1e-4)


def keep_pairs(system, pairs):
    write_feature(system / "pairs", "neighbours", b"\n".join(itertools.chain(*pairs)))
    with (system / "jointdec.toml").open("a") as config:
        config.write('[features.neighbours]\nkind = "neighbours"\nfile = "pairs"\n')


def test_join_trains_on_the_systems_own_pairs_and_goes_on_after_a_stop(
    tmp_path, toy, capfd, monkeypatch
):
    def stop(*arguments, **options):
        raise jointdec.Error("stopped")

    system = write_system(tmp_path, hiero=RULES, weights=WEIGHTS.partition("glue = 0")[2])
    arguments = [
        *("imagine", "join", "--system", system, "--epochs", 8, "--threads", 1),
        *("--embedding-size", 32, "--hidden-size", 32, "--batch-size", 16),
        *("--learning-rate", 0.01, "--dev-source", toy / "dev.en", "--dev-refs", toy / "dev.de"),
    ]
    assert command(*arguments) == 2
    assert "does not keep its training pairs" in capfd.readouterr().err
    sides = [(toy / f"train.{side}").read_bytes().splitlines() for side in ("en", "de")]
    keep_pairs(system, zip(*sides, strict=True))
    assert command(*arguments, "--dev-trees", tmp_path / "absent") == 2
    assert "epoch" not in capfd.readouterr().err
    with monkeypatch.context() as patch:
        patch.setattr("jointdec.cli.imagine_training.tune", stop)
        assert command(*arguments) == 2
    assert "on 268 sentence pairs" in capfd.readouterr().err
    assert command(*arguments) == 0
    log = capfd.readouterr().err
    assert "epoch" not in log and "only costs time" not in log
    assert "development score: 100.00 with imagination" in log
    assert not list(system.glob(".*training"))
    assert (system / "weights" / "hiero+imagination.edge.mdd.toml").exists()
    assert str(jointdec.load(system).translate("blue cat green dog")) == "katze blau hund grün"
    assert command(*arguments) == 2
    assert "has a model imagination already" in capfd.readouterr().err


def test_join_says_when_the_model_gains_nothing(folder, capfd):
    (folder / ".imagination.training").mkdir()  # as a run leaves it that has added its model
    (folder / "weights").mkdir()
    (folder / "weights" / "hiero.mdd.toml").write_text(WEIGHTS)
    (source := folder / "dev.en").write_text("blue dog green cat\n")
    (reference := folder / "dev.de").write_text("blau hund grün katze\n", encoding="utf-8")
    options = "--system", folder, "--dev-source", source, "--dev-refs", reference
    assert command("imagine", "join", *options) == 0
    assert "decode with --models hiero" in capfd.readouterr().err


@pytest.mark.parametrize("count", [4_000, 5_000])
def test_pairs_that_may_be_a_sample_bring_a_warning(tmp_path, recwarn, count):
    keep_pairs(write_system(tmp_path, hiero=RULES), [(b"a b", b"c " * 100)] * count)
    assert own_pairs(Resources(tmp_path)) == [(["a", "b"], ["c"] * 100)] * count
    assert any("only a sample" in str(each.message) for each in recwarn) == (count == 5_000)


def test_a_glossary_binds_the_network_too(folder):
    assert all("köter" in text for text in listed(folder, "red dog", glossary={"dog": "köter"}))
    assert "katze blau" in listed(folder, "blue cat", glossary={"dog": "köter"})


@pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
@pytest.mark.parametrize("models", ["imagination", "hiero,imagination"])
def test_decode_keeps_lines_paired(folder, tmp_path, capfd, models):
    (tmp_path / "in").write_text("blue cat\n\n" + "z" * 2000 + "\nred dog\n")
    outputs = []
    for threads in (1, 4):
        options = "--models", models, "--threads", threads, "--format", "jsonl", "--nbest", 5
        assert command("decode", tmp_path / "in", "--system", folder, *options) == 1
        outputs.append(capfd.readouterr())
    assert outputs[0].out == outputs[1].out and "line 3: the sentence has" in outputs[0].err
    texts = [json.loads(line)["translation"] for line in outputs[0].out.splitlines()]
    assert texts == ["katze blau", "", "", "hund rot"]


@pytest.mark.parametrize(
    ("mode", "is_tuned"), [("mdd", True), ("mtd", True), ("mbr", True), ("mdd", False)]
)
def test_tuning_learns_to_trust_it_and_asks_it_once(folder, toy, monkeypatch, mode, is_tuned):
    asked, score = [], Ensemble.log_probabilities

    def recording(ensemble, sentences, translations):
        asked.extend(sentences)
        return score(ensemble, sentences, translations)

    monkeypatch.setattr(Ensemble, "log_probabilities", recording)
    # The check of the development set translates a sample of its own, before tuning begins.
    monkeypatch.setattr("jointdec.tuning.tuner.find_flaw", lambda *_: None)
    if is_tuned:
        (folder / "weights").mkdir()
        (folder / "weights" / "hiero.mdd.toml").write_text("hiero.p = 30")
    result = jointdec.tune(folder, toy / "dev.en", toy / "dev.de", mode=mode)
    assert result.scores[0] < 90 and result.score == pytest.approx(100)
    assert result.path.name == f"hiero+imagination.edge.{mode}.toml"
    assert len(asked) == 20
    if is_tuned:
        assert result.scores[1] < 90 and result.weights["hiero.p"] == 30
    found = jointdec.load(folder).translate_batch(
        (toy / "dev.en").read_text().splitlines(), mode=mode
    )
    assert list(map(str, found)) == (toy / "dev.de").read_text(encoding="utf-8").splitlines()


def test_tasks_that_need_rules_leave_it_out_or_refuse(folder):
    system = jointdec.load(folder)
    with pytest.warns(jointdec.JointdecWarning, match="a forest needs rules"):
        assert system.forest("red dog").best().translation == "rot hund"
    with pytest.raises(jointdec.Error, match="mbr needs rules"):
        system.translate("red dog", models="imagination", mode="mbr")
    with pytest.raises(jointdec.Error, match="forced decoding needs rules"):
        system.force("red dog", translation="hund rot", models="imagination")


def test_pack_and_info_need_no_torch(folder, tmp_path):
    def without_torch(*arguments):
        program = "import sys; sys.modules['torch'] = None; import jointdec.__main__"
        line = [sys.executable, "-c", program, *arguments]
        return subprocess.run(line, input="red dog\n", capture_output=True, text=True)

    packed, expected = tmp_path / "packed", listed(folder, "red dog")
    assert without_torch("pack", folder, "--out", packed).returncode == 0
    shutil.rmtree(folder)
    assert listed(packed, "red dog") == expected
    assert "imagination, beam 12, candidates 50" in without_torch("info", packed).stdout
    assert without_torch("decode", "--system", packed, "--models", "hiero").stdout == "rot hund\n"
    assert "pip install torch" in without_torch("decode", "--system", packed).stderr


def test_add_replaces_nothing(folder, toy_model, tmp_path, capfd):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for arguments, message in [
        ([toy_model], "has a model imagination already"),
        ([toy_model, "--name", "../x"], "a model's name is"),
        ([toy_model, tmp_path, "--name", "other"], "there is no file"),
    ]:
        assert command("imagine", "add", *arguments, "--system", folder) == 2
        assert message in capfd.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('networks = "a"', "must be a list of files"),
        ('networks = ["a"]\nbeam = 0', "beam in .* from 1 to 1,000"),
        ('networks = ["a"]\nrules = "a"', "unknown key 'rules'"),
        ('networks = ["a"]', "there is no file"),
    ],
)
def test_a_bad_table_is_named(tmp_path, keys, message):
    (tmp_path / "jointdec.toml").write_text(f'format = 1\n[models.n]\nkind = "imagination"\n{keys}')
    with pytest.raises(jointdec.Error, match=message):
        jointdec.load(tmp_path).translate("red")


def test_training_for_a_system_takes_its_tokens(train_toy, tmp_path):
    system = write_system(tmp_path / "system", hiero=RULES)
    with Path(system, "jointdec.toml").open("a") as config:
        config.write('[text]\nunits = "char"\n')
    assert train_toy(tmp_path / "out", "--epochs", 1, "--subwords", 0, "--system", system) == 0
    model = load_model(tmp_path / "out", torch.device("cpu"))
    assert {"d", "o", "g"} < set(model.source.words) and "ü" in model.target.words
