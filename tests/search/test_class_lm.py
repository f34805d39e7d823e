"""The language model over word classes: in the search, in files, and in training."""

import math
import random
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import pytest
from enumeration import lm_features
from random_systems import Case, arpa_text, random_case, random_ngrams
from search.test_exact_search import check_against_enumeration
from support import EXACT, TOLERANCE
from training.corpora import write_corpus

import jointdec
from jointdec.training.class_model import estimate_class_model
from jointdec.training.exporting import export

# The classes are named like the words of the random n-grams. `lm` lacks "rare" and this, "talk".
MEMBERS = {"a": ("give", 3), "give": ("a", 2), "ka": ("a", 1), "rare": ("a", 4), "<unk>": ("ka", 1)}


@dataclass
class CaseWithClasses(Case):
    class_ngrams: dict

    def class_lm(self, translation):
        totals = Counter()
        for name, count in MEMBERS.values():
            totals[name] += count
        known = MEMBERS.keys() - {"rare"}
        members = [MEMBERS[word if word in known else "<unk>"] for word in translation.split()]
        shares = sum(math.log10(count / totals[name]) for name, count in members)
        return shares + lm_features(self.class_ngrams, [name for name, _ in members])["lm"]

    def derivations(self, models, sharing, lm=True):
        found = super().derivations(models, sharing, lm)
        return [(text, {**f, "class_lm": self.class_lm(text)} if lm else f) for text, f in found]

    def write(self, folder):
        super().write(folder)
        (folder / "c.arpa").write_text(arpa_text(self.class_ngrams))
        (folder / "c.txt").write_text("".join(f"{c} {w} {n}\n" for w, (c, n) in MEMBERS.items()))
        with (folder / "jointdec.toml").open("a") as config:
            config.write('\n[class_lm]\nclasses = "c.txt"\nngrams = "c.arpa"\n')
        return folder


def case_with_classes(seed):
    rng, case = random.Random(-seed), random_case(seed)
    case.weights["class_lm"] = round(rng.uniform(-0.5, 1), 3)
    return CaseWithClasses(**vars(case), class_ngrams=random_ngrams(rng, rng.randint(2, 5)))


@pytest.mark.parametrize("seed", range(25))
def test_the_search_equals_enumeration(seed, tmp_path):
    case = case_with_classes(seed)
    system = jointdec.load(case.write(tmp_path))
    for sharing in ("edge", "node"):
        check_against_enumeration(case, system, ["hiero", "t2s"], sharing)


@pytest.mark.parametrize("seed", range(6))
def test_each_way_to_a_translation_gives_the_feature(seed, tmp_path):
    case = case_with_classes(seed)
    system = jointdec.load(case.write(tmp_path / "text"))
    jointdec.pack(tmp_path / "text", tmp_path / "packed")
    system.forest(tree=case.tree_text, lm=True, **EXACT).save(tmp_path / "saved.forest")
    best = system.translate(tree=case.tree_text, **EXACT)
    for found in (
        *system.translate(tree=case.tree_text, pop_limit=2, table_limit=1, nbest=3).nbest,
        system.translate(tree=case.tree_text, mode="mbr"),
        system.force(translation=best.translation, tree=case.tree_text),
        jointdec.load(tmp_path / "packed").translate(tree=case.tree_text),
        jointdec.Forest.load(tmp_path / "saved.forest").best(),
    ):
        expected = case.class_lm(found.translation)
        assert found.features["class_lm"] == pytest.approx(expected, abs=TOLERANCE)


def test_a_file_as_windows_saves_it(tmp_path):
    case = case_with_classes(0)
    clean = jointdec.load(case.write(tmp_path)).translate(tree=case.tree_text)
    text = (tmp_path / "c.txt").read_text().replace(" ", "\t").replace("\n", " \r\n")
    (tmp_path / "c.txt").write_text(text + "\r\n", encoding="utf-8-sig")
    assert jointdec.load(tmp_path).translate(tree=case.tree_text).features == clean.features


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a give\n", "c.txt, line 1: write a class, a word and a count"),
        ("a give 1\n\na talk 0.5\n", "c.txt, line 3: write a class"),
        ("a give 99999999999999999999999\n", "c.txt, line 1: write a class"),
        ("a give 1\ntalk give 2\n", "c.txt, line 2: give is listed twice"),
        ("17 give 1\n", "c.txt, line 1: the n-grams lack the class 17"),
        ("\n", "c.txt lists no word"),
    ],
)
def test_a_faulty_file_of_classes(text, message, tmp_path):
    case_with_classes(0).write(tmp_path)
    (tmp_path / "c.txt").write_text(text)
    with pytest.raises(jointdec.Error, match=message):
        jointdec.load(tmp_path).translate("ka", models=["hiero"])


def classes_of(sentences, count, tmp_path):
    lines, _ = estimate_class_model(lambda: sentences, count, tmp_path / "classes.arpa")
    return {word: name for name, word, _ in map(str.split, lines)}


def test_words_that_stand_in_the_same_places_share_a_class(tmp_path):
    rng = random.Random(1)
    places = ["the a", "red blue old new", "dog cat house car tree", "runs sits falls"]
    sentences = [[rng.choice(place.split()) for place in places] for _ in range(300)]
    classes = classes_of(sentences, 4, tmp_path)
    found = [{classes[word] for word in place.split()} for place in places]
    assert sorted(found, key=min) == [{"0"}, {"1"}, {"2"}, {"3"}]


@pytest.mark.parametrize("seed", range(5))
def test_no_word_would_do_better_in_another_class(seed, tmp_path):
    rng = random.Random(seed)
    sentences = [rng.choices("abcdefghij", range(1, 11), k=rng.randint(1, 6)) for _ in range(40)]

    def log_likelihood(classes):
        padded = [["|", *map(classes.get, words), "|"] for words in sentences]
        pairs = Counter(pair for names in padded for pair in pairwise(names))
        sizes = Counter(name for names in padded for name in names[1:])
        return sum(n * math.log(n / sizes[a] / sizes[b]) for (a, b), n in pairs.items())

    classes = classes_of(sentences, 3, tmp_path)
    moves = [classes | {word: name} for word in classes for name in "012"]
    assert max(map(log_likelihood, moves)) == pytest.approx(log_likelihood(classes))


@pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
@pytest.mark.parametrize(
    ("words", "flags", "classes"),
    [(30, [], 0), (30, ["--word-classes", 3], 3), (1200, [], 34), (1200, ["--word-classes", 0], 0)],
)
def test_training_and_export(words, flags, classes, cli, tmp_path):
    pairs = [(at, at + 1, at * 7 % words) for at in range(0, words, 2)]
    for side in "fe":
        lines = (" ".join(f"{side}{word}" for word in pair) for pair in pairs)
        (tmp_path / side).write_text("\n".join(lines))
    (tmp_path / "links").write_text("0-0 1-1 2-2\n" * len(pairs))
    cli("train", "--source", "f", "--target", "e", "--alignments", "links", "--out", "s", *flags)
    best = jointdec.load(tmp_path / "s").translate("f2 f3 new")
    assert best.translation == "e2 e3 new"
    assert ("class_lm" in best.features) == (classes > 0)
    if classes:
        lines = (tmp_path / "s" / "classes.txt").read_text().splitlines()
        assert (len({line.split()[0] for line in lines}), len(lines)) == (classes, words + 1)
        cli("export", "s", "--out", "text")
        exported = jointdec.load(tmp_path / "text").translate("f2 f3 new")
        assert exported.features == pytest.approx(best.features)
        assert (tmp_path / "text" / "classes.arpa").read_text().startswith("\\data\\")


@pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
def test_classes_that_were_cut_at_a_line_end(tmp_path):
    folder = jointdec.train(**write_corpus(tmp_path), out=tmp_path / "s", word_classes=3).folder
    classes, config = folder / "classes.txt", folder / "jointdec.toml"
    classes.write_text("".join(classes.read_text().splitlines(keepends=True)[:-1]))
    for use in (
        lambda: jointdec.load(folder).translate("the house"),
        lambda: jointdec.pack(folder, tmp_path / "packed"),
        lambda: export(folder, tmp_path / "text", models=None, inputs=None, compress=False),
    ):
        with pytest.raises(jointdec.Error, match=r"classes\.txt: the file is damaged or cut off"):
            use()
    config.write_text(re.sub(r'\n"classes.txt" = .*', "", config.read_text()))  # as it advises
    assert str(jointdec.load(folder).translate("the house")) == "la maison"
