"""An index against the whole table, which test_extraction.py compares with the definitions."""

import random
from collections import Counter

import pytest
from training.corpora import DEMO, contents
from training.test_extraction import bracketed, random_corpus, random_tree, write_index

import jointdec
from jointdec import _core, _training

pytestmark = pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")

EXTRACTORS = ["phrase", "hiero", "monotone", "t2s", "s2t", "t2t"]
# From an index that stores every rule to one that extracts every rule.
LIMITS = [
    {"listed_pairs": 0, "rare_count": 0},
    {"listed_pairs": 3, "rare_count": 1, "kept_rules": 2},
    {"listed_pairs": 12, "rare_count": 4, "kept_rules": 2},
    {"listed_pairs": 1000, "rare_count": 100_000},
]


def corpus_with_trees(pairs, trees):
    rng, corpus = random.Random(0), _training.Corpus(_core.Binarize.right)
    for (source, target, links), tree in zip(pairs, trees, strict=True):
        texts = " ".join(source), " ".join(target), " ".join(f"{i}-{j}" for i, j in links)
        target_tree = bracketed(("T", random_tree(rng, 0, len(target))), target)
        corpus.add(*texts, bracketed(tree, source), target_tree)
    return corpus


def indexed_system(folder, name, corpus, max_span=6, **limits):
    folder.mkdir()
    write_index(corpus, _training.Extractor(name, max_span), folder / "m.pack", **limits)
    kind = "hiero" if name == "monotone" else name
    own = 'binarize = "right"' if kind in ("t2s", "t2t") else f"max_span = {max_span}"
    model = f'[models.m]\nkind = "{kind}"\nrules = "m.pack"\n{own}\n'
    (folder / "jointdec.toml").write_text(f"format = 1\n{model}[weights]\nm.pef = 1\n")
    return jointdec.load(folder)


def whole(system):
    jointdec.pack(system, out := system.folder.with_name("whole"), with_text=False)
    return jointdec.load(out)


def edges(system, tree):
    """The forest as it is saved, with each rule's text, links and features."""
    return system.forest(tree=tree, table_limit=0)._graph.store()


@pytest.mark.parametrize("name", EXTRACTORS)
def test_every_way_to_store_gives_the_whole_tables_forests(tmp_path, name):
    pairs, trees = random_corpus(11, 70, 7, 4)
    corpus = corpus_with_trees(pairs, trees)
    systems = [
        indexed_system(tmp_path / str(at), name, corpus, **limits)
        for at, limits in enumerate(LIMITS)
    ]
    table = whole(systems[0])
    new_pairs, new_trees = random_corpus(12, 5, 6, 5)
    for (source, _, _), tree in zip(pairs[:8] + new_pairs, trees[:8] + new_trees, strict=True):
        expected = edges(table, bracketed(tree, source))
        for system in systems:
            assert edges(system, bracketed(tree, source)) == expected


def test_gaps_of_any_width_are_found(tmp_path):
    words = [f"w{at}" for at in range(45)]
    links = " ".join(f"{at}-{at}" for at in range(47))
    corpus = _training.Corpus(_core.Binarize.right)
    inner = " ".join(f"(W {word})" for word in words)
    sentence = f"a {' '.join(words)} b"
    corpus.add(sentence, sentence, links, "", f"(S (A a) (M {inner}) (B b))")
    system = indexed_system(tmp_path / "index", "s2t", corpus)
    table = whole(system)
    tree = "(S a w43 w44 b)"
    assert edges(system, tree) == edges(table, tree)


def test_a_frequent_side_keeps_its_likeliest_rules_within_the_table_limit(tmp_path):
    corpus, counts = _training.Corpus(_core.Binarize.right), Counter(e0=2, e1=9, e2=1, e3=5)
    for word in counts.elements():
        corpus.add("f", word, "0-0", "", "")
    system = indexed_system(tmp_path / "index", "hiero", corpus, rare_count=3, kept_rules=2)

    def translations(table_limit):
        weights = {"m.pef": -1, "m.unknown": -100}  # These prefer the rarest.
        found = system.translate("f", nbest=table_limit, table_limit=table_limit, weights=weights)
        return [entry.translation for entry in found.nbest]

    assert translations(2) == ["e3", "e1"]
    assert translations(3) == ["e2", "e0", "e3"]


def test_target_sides_with_equal_fingerprints_keep_their_own_counts(tmp_path):
    """With this many sides, some dozens share the bucket and fingerprint of another."""
    corpus, words = _training.Corpus(_core.Binarize.right), range(1000)
    for word in words:
        for other in range(100):
            for source in range(1 + other % 2):
                corpus.add(f"f{word + 1000 * source}", f"e{word} g{other}", "0-0 0-1", "", "")
    system = indexed_system(tmp_path / "index", "phrase", corpus, listed_pairs=200, rare_count=200)
    table = whole(system)
    assert all(edges(system, f"(S f{word})") == edges(table, f"(S f{word})") for word in words)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    files = DEMO / "train.zh", DEMO / "train.en", tmp_path_factory.mktemp("index") / "system"
    trees = {"source_trees": DEMO / "train.zh.tree", "alignments": DEMO / "train.align"}
    return jointdec.train(*files, models="hiero,t2s", **trees)


def test_pack_copies_the_index_or_leaves_out_all_text(trained, tmp_path, cli):
    cli("pack", trained.folder, "--out", "same")
    cli("pack", trained.folder, "--out", "without", "--without-text")
    same, without = contents(tmp_path / "same"), contents(tmp_path / "without")
    assert same["hiero.pack"] == (trained.folder / "hiero.pack").read_bytes()
    assert "index of 396 aligned pairs" in cli("info", "same").stdout
    assert "index" not in cli("info", "without").stdout.split("\n", 1)[1]
    assert set(without) == {"jointdec.toml", "hiero.pack", "t2s.pack", "lm.kenlm"}
    trees = (DEMO / "dev.zh.tree").read_text("utf-8").splitlines()
    found = jointdec.load(tmp_path / "without").translate_batch(trees=trees, nbest=5)
    assert found == trained.translate_batch(trees=trees, nbest=5)


def test_a_damaged_index_is_an_error_or_changes_nothing(trained, tmp_path):
    jointdec.pack(trained, copy := tmp_path / "copy")
    sentences = (DEMO / "dev.zh").read_text("utf-8").splitlines()[:10]
    expected = [trained.translate(each, models="hiero") for each in sentences]
    sound, refused = (copy / "hiero.pack").read_bytes(), 0
    for at in range(30, len(sound), len(sound) // 25):
        (copy / "hiero.pack").write_bytes(sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1 :])
        try:
            system = jointdec.load(copy)
            assert [system.translate(each, models="hiero") for each in sentences] == expected
        except jointdec.Error as error:
            assert "hiero.pack" in str(error)
            refused += 1
    assert refused > 10
