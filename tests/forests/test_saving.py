"""Saved forests."""

import pickle
import random
import zlib
from itertools import islice
from pathlib import Path

import pytest

import jointdec
from jointdec import Error, Forest, _core
from jointdec.results.forest_file import decode_forest

STORED = Path(__file__).parents[1] / "stored" / "slides-1.forest"


def contents(forest):
    return (
        (forest.source, forest.tree, forest.groups, forest.weights, forest.has_lm),
        (list(forest.nodes), list(forest.edges)),
        [(entry, entry.alignment) for entry in islice(forest.derivations(), 5)],
    )


@pytest.mark.parametrize("lm", [False, True])
def test_a_forest_comes_back_the_same(tiny, lm, tmp_path):
    _, system, options = tiny
    forest = system.forest(lm=lm, **options)
    forest.save(tmp_path / "f")
    assert contents(Forest.load(tmp_path / "f")) == contents(forest)
    assert contents(pickle.loads(pickle.dumps(forest))) == contents(forest)


def test_odd_words_survive(slides, tmp_path):
    text = '[X,1] ||| " ( <s> <script> a\u2028b 发'
    jointdec.load(slides).forest(text, models="hiero").save(tmp_path / "f")
    assert Forest.load(tmp_path / "f").force(text).best().translation == text


def test_any_cut_or_changed_byte_is_refused():
    whole = STORED.read_bytes()
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]):
            with pytest.raises(Error, match=r"damaged or cut off|not a saved forest"):
                decode_forest(damaged, "f")


def test_damage_under_a_good_checksum_never_crashes():
    head, _, packed = STORED.read_bytes().partition(b"\n")
    rng, refused = random.Random(1), 0
    for _ in range(300):
        body = bytearray(zlib.decompress(packed))
        body[rng.randrange(len(body))] = rng.choice([0, 1, 2, 3, 5, 127, 255])
        try:
            forest = Forest(*decode_forest(head + b"\n" + zlib.compress(body), "f"))
        except Error:
            refused += 1
        else:
            contents(forest), forest.packed(), forest.expected_features(), forest.force("give")
    assert 60 < refused < 300


def test_the_glue_must_start_the_translation(slides):
    """Its first words are forgotten, so n-grams that ran into it had words without a spelling."""
    stored = jointdec.load(slides).forest("new words", models="hiero")._graph.store()
    in_order, swapped = bytes([2, 1, 5]), bytes([2, 5, 1])  # a target side of two variables
    at = stored.index(in_order, stored.rindex(b"\4glue", 0, stored.index(b"[S,1] [X,2]")))
    with pytest.raises(Error, match="damaged"):
        _core.Hypergraph(stored[:at] + swapped + stored[at + len(swapped) :], "f")


def test_other_files_are_named(tmp_path):
    (tmp_path / "new").write_bytes(STORED.read_bytes().replace(b"format 1", b"format 3"))
    with pytest.raises(Error, match="newer format"):
        Forest.load(tmp_path / "new")
    with pytest.raises(Error, match=r"cannot read .*missing"):
        Forest.load(tmp_path / "missing")
