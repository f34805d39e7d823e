"""The features of `[features]`, against enumeration and against their definitions."""

import random
import re

import pytest
from enumeration import dot, leaves, translation_scores
from features.reference import Network, neighbour_values, sparse_counts
from random_systems import SOURCE_WORDS, TARGET_WORDS, random_case
from support import EXACT, TOLERANCE, assert_best_list

import jointdec
from jointdec.store.features import write_feature
from jointdec.training.exporting import export

GROUPS = {"verbs": ["give", "talk"], "foreign": ["ka", "rare"]}
NETWORKS = [
    Network(seed, seed // 2, seed % 2, SOURCE_WORDS[:2], TARGET_WORDS[:3]) for seed in range(4)
]
FEATURES = """
[features]
counts = { kind = "counts", file = "c" }
neighbours = { kind = "neighbours", file = "m" }
network = { kind = "network", file = "n" }
sparse = { kind = "sparse" }
"""


class Featured:
    """A random system with all kinds of feature."""

    def __init__(self, seed, folder):
        draw, self.case = random.Random(seed), random_case(seed, ("hiero", "t2s", "phrase"))
        self.source = leaves(self.case.tree)
        self.pairs = [
            (draw.choices(SOURCE_WORDS, k=draw.randint(1, 3)), draw.choices(TARGET_WORDS, k=6))
            for _ in range(8)
        ]
        names = [f"counts.{group}" for group in GROUPS]
        self.first_pass = self.case.weights | {name: draw.uniform(-1, 1) for name in names}
        names = [f"neighbours.whole_{order}" for order in (1, 2, 3, 4)]
        names += [name for each in NETWORKS for name in each.values([], [], [])]
        names += ["rerank.words", "rerank.lm", "rerank.class_lm", "rerank.sparse"]
        names += [f"sparse.pair {f} {e}" for f in SOURCE_WORDS for e in TARGET_WORDS]
        names += ["sparse.deleted ka", "sparse.inserted a", "sparse.bigram give a", "sparse.word a"]
        names += ["sparse.shape hiero w w", "sparse.shape hiero w1 1w", "sparse.shape t2s w "]
        self.weights = self.first_pass | {name: draw.uniform(-1, 1) for name in names}

        self.case.write(folder)
        with (folder / "jointdec.toml").open("a") as config:
            config.write(FEATURES)
        lines = [" ".join([group, *words]) for group, words in GROUPS.items()]
        write_feature(folder / "c", "counts", "\n".join(lines).encode())
        lines = [" ".join(side) for pair in self.pairs for side in pair]
        write_feature(folder / "m", "neighbours", "\n".join(lines).encode())
        write_feature(folder / "n", "network", b"\4" + b"".join(n.stored for n in NETWORKS))
        self.system = jointdec.load(folder)
        self.options = {"tree": self.case.tree_text, "weights": self.weights, **EXACT}

    def derivations(self):
        return [
            (text, own | {f"counts.{g}": sum(map(text.split().count, GROUPS[g])) for g in GROUPS})
            for text, own in self.case.derivations(self.case.models, "edge")
        ]

    def second_pass(self, entry):
        counts = {f"sparse.{name}": count for name, count in sparse_counts(entry).items()}
        values = {"rerank.sparse": dot(self.weights, counts), "rerank.class_lm": 0}
        values |= {"rerank.words": len(entry.words), "rerank.lm": entry.features["lm"]}
        worths = neighbour_values(self.pairs, self.source, [entry.words])
        values |= {f"neighbours.whole_{order}": worth for order, worth in enumerate(worths, 1)}
        for network in NETWORKS:
            values |= network.values(self.source, entry.words, entry.alignment)
        return values


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("mode", ["mdd", "mtd"])
def test_the_search_equals_enumeration(seed, mode, tmp_path):
    case = Featured(seed, tmp_path)
    answers = translation_scores(case.derivations(), case.weights, mode)
    if len(answers) > 200:  # which keeps the test short
        least = sorted(answers.values())[-201]
        answers = {text: score for text, score in answers.items() if score > least + TOLERANCE}
    everything = case.system.translate(mode=mode, nbest=len(answers), **case.options).nbest
    for entry in everything:
        values = case.second_pass(entry)
        assert {name: entry.features[name] for name in values} == pytest.approx(values, abs=1e-4)
        answers[entry.translation] += dot(case.weights, values)
        assert entry.explain().score == pytest.approx(entry.score, abs=TOLERANCE)
    assert_best_list(everything, answers, len(answers))
    if len(answers) <= 50:  # so that the second pass sees all
        assert_best_list(case.system.translate(mode=mode, **case.options).nbest, answers, 1)


@pytest.mark.parametrize("seed", range(10))
def test_neighbours_score_the_ngrams_inside_each_rule(seed, tmp_path):
    case = Featured(seed, tmp_path)
    names = [f"neighbours.rules_{order}" for order in (1, 2, 3, 4)]
    weights = case.first_pass | dict(zip(names, [0.7, -0.4, 0.9, 0.3], strict=True))
    forest = case.system.forest(**case.options | {"weights": weights})
    assert forest.count_derivations() == len(case.derivations())
    for edge in forest.edges:
        spelled = " ".join(part if isinstance(part, str) else "|" for part in edge.target)
        runs = [run.split() for run in spelled.split("|") if edge.kind == "table"]
        worths = neighbour_values(case.pairs, case.source, runs)
        assert [edge.features.get(name, 0) for name in names] == pytest.approx(worths, abs=1e-5)
        assert edge.score == pytest.approx(dot(weights, edge.features), abs=TOLERANCE)


@pytest.mark.parametrize("seed", range(3))
def test_each_way_to_a_translation_has_the_second_pass(seed, tmp_path):
    case = Featured(seed, tmp_path / "text")
    jointdec.pack(tmp_path / "text", tmp_path / "packed")
    export(tmp_path / "text", tmp_path / "exported", models=None, inputs=None, compress=False)
    best = case.system.translate(**case.options)
    for found in (
        case.system.force(translation=best.translation, **case.options),
        jointdec.load(tmp_path / "packed").translate(**case.options),
        jointdec.load(tmp_path / "exported").translate(**case.options),
    ):
        assert (found.translation, found.score) == (best.translation, pytest.approx(best.score))
    summed, rescored = (
        case.system.translate(mode="mtd", rescore=n, **case.options) for n in (0, 3)
    )
    assert rescored.score == pytest.approx(summed.score, abs=TOLERANCE)
    agreed = case.system.translate(mode="mbr", **case.options | {"pop_limit": 5})
    assert case.second_pass(agreed).keys() < agreed.features.keys()
    assert agreed.explain().by_feature().keys() >= {"mbr_1", "network.source"}


def test_a_copy_without_text_has_no_neighbours(tmp_path):
    case = Featured(1, tmp_path / "text")
    with pytest.warns(jointdec.JointdecWarning, match="neighbours is empty"):
        jointdec.pack(tmp_path / "text", tmp_path / "packed", with_text=False)
    assert case.system.translate(**case.options).features["neighbours.whole_1"] > 0
    copy = jointdec.load(tmp_path / "packed")
    assert copy.translate(**case.options).features["neighbours.whole_1"] == 0


def test_a_feature_without_weights_is_not_even_read(tmp_path):
    case = Featured(0, tmp_path)
    (tmp_path / "n").unlink()
    found = case.system.translate(**case.options | {"weights": case.first_pass})
    assert not any(name.startswith(("rerank", "neighbours", "network")) for name in found.features)


@pytest.mark.parametrize(
    ("kind", "contents", "message"),
    [
        ("network", b"\1" + NETWORKS[0].stored[:-1], "damaged"),
        ("network", b"\2" + NETWORKS[0].stored * 2, "damaged"),
        ("network", b"\0", "damaged"),
        ("neighbours", b"a\nb", "is not a network feature"),
    ],
    ids=["cut off", "one direction twice", "empty", "another kind"],
)
def test_a_faulty_file_is_named(kind, contents, message, tmp_path):
    case = Featured(0, tmp_path)
    write_feature(tmp_path / "n", kind, contents)
    with pytest.raises(jointdec.Error, match=f"/n.*{message}"):
        jointdec.load(tmp_path).translate(**case.options)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('own = { kind = "other" }', "kind in [features.own]"),
        ('own = { kind = "neighbours" }', "file in [features.own] must be"),
        ('own = { kind = "sparse", file = "m" }', "[features.own]"),
        ('hiero = { kind = "sparse" }', "need different names"),
        ("own = 1", "must be a table"),
    ],
)
def test_a_faulty_table(line, message, tmp_path):
    Featured(0, tmp_path)
    with (tmp_path / "jointdec.toml").open("a") as config:
        config.write(line)
    with pytest.raises(jointdec.Error, match=re.escape(message)):
        jointdec.load(tmp_path)
