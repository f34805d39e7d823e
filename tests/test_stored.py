"""Files as each format's first release wrote them. They are never written again.

The neural model's are opened in neural/test_imagine.py, and the pictures' JSON, which is only
written, is compared in view/test_pictures.py.
"""

import math
import re
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import jointdec
from jointdec.combination.weights import feature_names
from jointdec.combination.weights import read_weights as read_combination_weights
from jointdec.formats.arpa import load_lm
from jointdec.store.weights import read_weights
from jointdec.training.exporting import export
from jointdec.tuning.checkpoint import Checkpoint

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests" / "stored"

# What each table of the two systems was packed from.
TABLES = {
    "system-1/hiero.rules": [
        "[X] ||| fabiao ||| give ||| pef=0.05 pfe=0.1 lef=0.05 lfe=0.2 ||| 0-0",
        "[X] ||| yanjiang ||| talk ||| pef=0.05 pfe=0.1 lef=0.05 lfe=0.1 ||| 0-0",
        "[X] ||| [X,1] [X,2] ||| [X,1] a [X,2] |||",
    ],
    "system-1/t2s.rules": [
        'VV ( "fabiao" ) ||| "give" ||| pef=0 pfe=0 lef=0 lfe=0 |||  ||| 0-0',
        'NN ( "yanjiang" ) ||| "talk" ||| |||  ||| 0-0',
        'VP ( x0:VV x1:NN ) ||| x0 "a" x1 ||| pef=0.2 pfe=0.1 lef=0.3 lfe=0.2',
        "IP ( x0:VP ) ||| x0 |||",
    ],
    "kinds-1/phrase.rules": [
        "[X] ||| 红 ||| rouge ||| p=-1 ||| 0-0",
        "[X] ||| 红 ||| rosé ||| p=-3",
        "[X] ||| 酒 ||| le vin ||| p=-2 ||| 0-1",
    ],
    "kinds-1/phrase.reordering": [
        "[X] ||| 红 |||  ||| left_first=1.5 widths=0",
        "[X] ||| 1 1 |||  ||| widths=0.25",
    ],
    "kinds-1/s2t.rules": [
        "[A] ||| 红 ||| rouge ||| p=-0.5",
        "[N] ||| 红 ||| rougeur ||| p=-0.25",
        "[NP] ||| [A,1] 酒 ||| vin [A,1] ||| p=-1 ||| 1-0",
    ],
    "kinds-1/t2t.rules": [
        'JJ ( "红" ) ||| "rouge" @ A ||| p=-2',
        'NP ( x0:JJ NN ( "酒" ) ) ||| "vin" x0:A @ NP ||| p=-4',
    ],
    "kinds-1/flat.rules": ["红 酒 [NP] ||| bordeaux [X] ||| 1 ||| 0-0 1-0"],
}
SPEECH = "(VP (VV fabiao) (NN yanjiang))"
WINE = "(NP (JJ 红) (NN 酒))"
CORPUS = {"source": "das haus\ndas buch\nein buch\n", "target": "the house\nthe book\na book\n"}


@pytest.mark.filterwarnings("ignore:.*is a KenLM binary")
@pytest.mark.parametrize("system", ["system-1", "kinds-1"])
def test_packed_tables_hold_their_rules(system, tmp_path):
    export(STORED / system, tmp_path / system, models=None, inputs=None, compress=False)
    written = [*tmp_path.glob("*/*.rules"), *tmp_path.glob("*/*.reordering")]
    tables = {str(path.relative_to(tmp_path)): path.read_text("utf-8") for path in written}
    assert {name: text.splitlines() for name, text in tables.items()} == {
        name: lines for name, lines in TABLES.items() if name.startswith(system)
    }


@pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
@pytest.mark.parametrize("model", ["phrase", "hiero", "monotone", "t2s", "s2t", "t2t"])
def test_an_index_gives_the_rules_of_its_corpus(model, tmp_path):
    """It has "the red wine", "the white wine" and "the red book", in French."""
    shutil.copytree(STORED / "index-2", tmp_path / "s", ignore=shutil.ignore_patterns("learnt*"))
    system, tree = jointdec.load(tmp_path / "s"), "(NP (DT the) (JJ white) (NN wine))"
    best = system.translate(tree=tree, models=model, table_limit=0)
    assert (best.translation, best.alignment) == ("le vin blanc", [(0, 0), (1, 2), (2, 1)])
    rules = [edge for edge in system.forest(tree=tree, models=model).edges if edge.kind == "table"]
    counts = {e.target: round(1 / e.features[f"{model}.rare"]) for e in rules if not e.tails}
    assert counts == {
        ("le",): 3,
        ("vin",): 2,
        ("blanc",): 1,
        ("le", "vin", "blanc"): 1,
        ("vin", "blanc"): 1,
    }


@pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
def test_learnt_pairs():
    system = jointdec.load(STORED / "index-2")
    assert system.learnt == [("cheese", "fromage"), ("the red wine", "du vin rouge")]
    assert system.translate("the red wine", models="hiero").translation == "du vin rouge"
    assert "fromage" in system.translate("the white cheese", models="hiero").words


def test_a_system_gives_the_slides_score():
    best = jointdec.load(STORED / "system-1").translate(tree=SPEECH)
    assert (best.translation, best.score) == ("give a talk", pytest.approx(8.2))
    assert {step.model for step in best.derivation} >= {"hiero", "t2s"}


@pytest.mark.parametrize(
    ("text", "score"),
    [("give a talk", 1.2 - 0.2 - 0.3), ("talk a", 1.2 - 2 - 2 - 2), ("what", 1.2 - 4 - 2)],
)
def test_a_binary_language_model(text, score):
    lm = load_lm(STORED / "system-1" / "lm.kenlm")
    assert lm.score(text.split())[0] == pytest.approx(score)


@pytest.mark.parametrize(
    ("model", "text", "score", "tree"),
    [
        ("phrase", "le vin rouge", -1 - 2 + 1.5 + 0.25, None),
        ("s2t", "vin rouge", 2 * -1.5, "(NP vin (A rouge))"),  # under its tuned weights
        ("t2t", "vin rouge", -6, "(NP vin (A rouge))"),
        ("flat", "bordeaux", 0, None),
    ],
)
def test_a_system_of_the_other_kinds(model, text, score, tree):
    best = jointdec.load(STORED / "kinds-1").translate(tree=WINE, models=model)
    assert (best.translation, best.score, best.target_tree) == (text, score, tree)


def test_a_system_with_word_classes_and_its_forest():
    """system-1, with the classes V (give) and N (a once, talk 3 times), and the bigram `V N`."""
    class_lm = -1 - 0.25 - 2 - 0.5 + math.log10(1 / 4 * 3 / 4)
    searched = jointdec.load(STORED / "classes-1").translate(tree=SPEECH)
    for best in searched, jointdec.Forest.load(STORED / "classes-1.forest").best():
        assert best.translation == "give a talk"
        assert best.features["class_lm"] == pytest.approx(class_lm)
        assert best.score == pytest.approx(8.2 + 0.1 * class_lm)


def test_features():
    """The slides' system. One neighbour is the sentence itself, as `give a speech`."""
    best = jointdec.load(STORED / "features-1").translate(tree=SPEECH)
    expected = {
        "counts.articles": 1,
        "neighbours.whole_1": 2,
        "neighbours.whole_2": 1,
        "rerank.sparse": 2,
    }
    expected |= {"network.target": -8.58771, "network.target_jumps": -14.3875}  # from NumPy
    assert {name: best.features[name] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert (best.translation, best.score) == ("give a talk", pytest.approx(8.2 + 0.5 + 0.75 + 2))


def test_a_systems_text_settings_and_truecasers():
    system = jointdec.load(STORED / "text-1")
    best = system.translate("The DOG sees paris.")
    assert best.source == ["the", "dog", "sees", "Paris", "."]
    assert best.translation == "Der Hund sieht Paris."


def test_weights():
    expected = {"lm": 0.5, "words": -1e-3, "hiero.pef": 0.25, "t2s.p(e|f)": 2}
    assert read_weights(STORED / "weights-1.toml") == expected


def test_the_weights_of_combine():
    weights = read_combination_weights(STORED / "combination-1.toml")
    assert (weights.lists, weights.nbest, weights.has_lm) == (["dev.hiero", "dev.t2s"], 10, False)
    values = dict(zip(feature_names(2), weights.values, strict=True))
    own = {"votes": 0.5, "best": 0.25, "bigrams": 0.15, "trigrams": 0.15}
    assert {name: value for name, value in values.items() if value} == {
        **{"words": -0.25, "kept": 0.05, "edits": -0.5, "novel_bigrams": -0.5},
        **{f"system{n}.{name}": value for n in (1, 2) for name, value in own.items()},
        "system2.best": 0.125,
    }


def test_a_forest():
    """It is of `grammars/slides`, which system-1 keeps."""
    stored = jointdec.Forest.load(STORED / "slides-1.forest")
    best = stored.best()
    assert (best.translation, best.score) == ("give a talk", pytest.approx(8.2))
    assert best.alignment == [(0, 0), (1, 2)]
    made = jointdec.load(STORED / "system-1").forest(tree=stored.tree, lm=True, pop_limit=0)
    assert (stored.source, stored.groups, stored.weights) == (
        made.source,
        made.groups,
        made.weights,
    )
    assert stored.count_derivations() == made.count_derivations()
    assert stored.expected_features() == pytest.approx(made.expected_features())


def test_a_forest_of_target_trees():
    forest = jointdec.Forest.load(STORED / "kinds-1.forest").force("vin rouge")
    assert forest.best().target_tree == "(NP vin (A rouge))"
    assert forest.log_inside() == pytest.approx(math.log(math.exp(-1.5) + math.exp(-6)))


def test_a_stopped_tuning():
    weights, (sums, blank) = Checkpoint(STORED / "tuning-1", "a run", "mtd").load(0)
    assert weights.tolist() == [0.5, -2]
    assert (sums.translations, blank.translations) == (["a b", "ü"], [""])
    assert sums.features.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert (sums.term_counts.tolist(), sums.offsets.tolist()) == ([2, 1], [0, 0.25, 0])


@pytest.fixture
def resume_training(tmp_path, cli):
    """A run on CORPUS was stopped after the alignment."""
    shutil.copytree(STORED / "training-1", tmp_path / ".training")
    for side, text in CORPUS.items():
        (tmp_path / side).write_text(text)
    return partial(cli, "train", "--source", "source", "--target", "target", "--out", ".")


def test_a_stopped_training_is_done_again(tmp_path, resume_training):
    assert "from an earlier run" not in resume_training().stderr
    assert not (tmp_path / ".training").exists()
    assert jointdec.load(tmp_path).translate("ein haus").translation == "a house"


def decode(folder):
    return jointdec.load(folder).translate(tree=WINE)


def read_checkpoint(folder):
    return Checkpoint(folder, "a run", "mtd").load(0)


@pytest.mark.parametrize(
    ("name", "file", "old", "new", "read"),
    [
        ("system-1", "jointdec.toml", b"format = 1", b"format = 9", decode),
        ("system-1", "hiero.pack", b"rules\n\1", b"rules\n\x09", decode),
        ("kinds-1", "phrase.reordering.pack", b"rules\n\1", b"rules\n\x09", decode),
        ("text-1", "jointdec.toml", b"[text]\nformat = 1", b"[text]\nformat = 9", decode),
        ("text-1", "target.truecase.json", b'"format": 1', b'"format": 9', decode),
        ("weights-1.toml", "", b"format 1", b"format 9\nno longer TOML", read_weights),
        ("combination-1.toml", "", b"format = 1", b"format = 9", read_combination_weights),
        ("slides-1.forest", "", b"format 1", b"format 9", jointdec.Forest.load),
    ],
)
def test_a_newer_version_is_refused(tmp_path, name, file, old, new, read):
    copy = tmp_path / name
    (shutil.copytree if file else shutil.copyfile)(STORED / name, copy)
    (copy / file).write_bytes((copy / file).read_bytes().replace(old, new, 1))
    with pytest.raises(jointdec.Error, match=rf"{file or name}.* format 9,.*; upgrade jointdec"):
        read(copy)


def test_a_newer_kenlm_binary_is_refused(tmp_path):
    whole = (STORED / "system-1" / "lm.kenlm").read_bytes()
    (tmp_path / "lm").write_bytes(whole.replace(b"version 5", b"version 6"))
    with pytest.raises(jointdec.Error, match=r"version 6.*version 5"):
        load_lm(tmp_path / "lm")


def test_a_newer_releases_stopped_runs_are_refused_and_kept(tmp_path, resume_training):
    np.savez(tmp_path / "mtd.iteration-0.npz", format=2)
    with pytest.raises(jointdec.Error, match=r"iteration-0.npz has the newer format 2"):
        read_checkpoint(tmp_path)

    workspace = tmp_path / ".training"
    (workspace / "format").write_text("9\n")
    before = set(workspace.rglob("*"))
    assert ".training has the newer format 9" in resume_training(status=2).stderr
    assert before <= set(workspace.rglob("*"))


def test_the_docs_list_every_sample():
    page = (ROOT / "docs" / "stability.md").read_text("utf-8")
    listed = set(re.findall(r"`([a-z]+-[0-9]+[.a-z]*)/?`", page))
    assert listed == {path.name for path in STORED.glob("*-*")}
