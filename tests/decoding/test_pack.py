"""`pack`."""

import math
import shutil
import struct
from itertools import product
from pathlib import Path

import pytest
from support import write_system

import jointdec
from jointdec import _core
from jointdec.formats.arpa import load_lm

TREE = "(NP (DT das) (NN haus))"
DEMO = Path(__file__).parents[2] / "grammars" / "demo"


def nbest(folder, tree=TREE, **options):
    return jointdec.load(folder).translate(tree=tree, nbest=20, **options).nbest


@pytest.fixture
def packed(house):
    jointdec.pack(house, house / "packed")
    return house / "packed"


def test_the_packed_demo_gives_the_same_bytes_with_its_tuned_weights(cli, tmp_path):
    cli("pack", DEMO, "--out", "packed")
    (tmp_path / "packed").rename(tmp_path / "moved")
    options = DEMO / "test.tree", "--mode", "mtd", "--nbest", 5, "--format", "jsonl"
    done = cli("decode", "--system", "moved", *options)
    assert done.stdout == cli("decode", "--system", DEMO, *options).stdout
    assert "weights from weights/hiero+t2s.edge.mtd.toml" in done.stderr


def test_a_packed_system_packs_to_itself(packed):
    again = packed.with_name("again")
    jointdec.pack(packed, again)
    contents = [{p.name: p.read_bytes() for p in folder.iterdir()} for folder in (packed, again)]
    assert contents[0] == contents[1]


@pytest.mark.parametrize("names", [("a", "b"), ("b", "a")])
def test_tables_that_were_packed_apart(tmp_path, names):
    tables = {
        "one": "[X] ||| das ||| the ||| p=-1 q=-2\n[X] ||| haus ||| house ||| p=-3\n",
        "two": "[X] ||| haus ||| home ||| q=-1\n[X] ||| das [X,1] ||| [X,1] the ||| r=-1 p=-1\n",
    }
    weights = {f"{n}.{f}": at for n in names for at, f in enumerate(["p", "q", "r"], 1)}
    weights |= {f"{name}.unknown": -9 for name in names}

    def describe(folder, **rules):
        models = (f'[models.{n}]\nkind = "hiero"\nrules = "{r}"\n' for n, r in rules.items())
        (folder / "jointdec.toml").write_text("".join(["format = 1\n", *models]))
        return folder

    for table, text in tables.items():
        (tmp_path / table).write_text(text)
        jointdec.pack(describe(tmp_path, only=table), tmp_path / f"packed-{table}")
    results = []
    for form in "{}", "packed-{}/only.pack":
        describe(tmp_path, **dict(zip(names, map(form.format, tables), strict=True)))
        with pytest.warns(jointdec.JointdecWarning):
            results.append(nbest(tmp_path, weights=weights, mode="mtd"))
    assert results[0] == results[1]
    assert {"the home", "house the"} <= {entry.translation for entry in results[1]}


def test_pack_overwrites_nothing(cli, house, packed):
    before = nbest(packed)
    assert "exists already" in cli("pack", ".", "--out", "packed", status=2).stderr
    assert nbest(packed) == before == nbest(house)


def test_a_failed_pack_leaves_no_folder(house):
    (house / "lm.arpa").write_text("")
    with pytest.raises(jointdec.Error, match=r"lm\.arpa"):
        jointdec.pack(house, house / "new")
    assert not list(house.glob("*new*"))


@pytest.mark.parametrize("name", ["hiero.pack", "t2s.pack", "lm.kenlm"])
def test_a_packed_file_cut_anywhere_is_refused(packed, name):
    whole = (packed / name).read_bytes()
    for size in range(len(whole)):
        (packed / name).write_bytes(whole[:size])
        with pytest.raises(jointdec.Error, match=name) as caught:
            nbest(packed)
        assert "::" not in str(caught.value)


def damaged_copies(whole):
    for at, mask in product(range(len(whole)), (0x01, 0x80)):
        yield whole[:at] + bytes([whole[at] ^ mask]) + whole[at + 1 :]


def without_checksums(table):
    """For a table of one block."""
    footer = 3 * 8 + len(_core.TABLE_MAGIC)
    return table[: -footer - 2 * 8] + table[-footer:]


def unmarked(lm):
    """As KenLM, and the first release, write it: without our marks, and so with no checksum."""
    return lm.replace(b"jd\1", bytes(3), 2)


@pytest.mark.parametrize("name", ["hiero.pack", "t2s.pack", "lm.kenlm"])
def test_any_damage_to_a_packed_file_is_an_error(packed, name):
    for damaged in damaged_copies((packed / name).read_bytes()):
        (packed / name).write_bytes(damaged)
        with pytest.raises(jointdec.Error, match=name):
            nbest(packed)


@pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
def test_a_large_table_is_checked_where_it_is_used(tmp_path):
    rules = [f"[X] ||| w{n} ||| x ||| p={n}.25" for n in range(2000)]
    jointdec.pack(
        write_system(tmp_path / "text", hiero=rules, weights="hiero.p = 1"), tmp_path / "p"
    )
    table = tmp_path / "p/hiero.pack"
    table.write_bytes(table.read_bytes().replace(struct.pack("f", 900.25), struct.pack("f", 7)))
    system = jointdec.load(tmp_path / "p")
    assert system.translate("w1").score == 1.25
    for use in lambda: system.translate("w900"), lambda: jointdec.pack(system, tmp_path / "copy"):
        with pytest.raises(jointdec.Error, match=r"hiero\.pack: the file is damaged"):
            use()


@pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
@pytest.mark.parametrize("name", ["hiero.pack", "t2s.pack", "lm.kenlm"])
def test_damage_that_no_checksum_shows_never_crashes(packed, name):
    whole, refused = (packed / name).read_bytes(), 0
    whole = unmarked(whole) if name == "lm.kenlm" else without_checksums(whole)
    for damaged in damaged_copies(whole):
        (packed / name).write_bytes(damaged)
        try:
            assert nbest(packed)[0].derivation.span == (0, 2)
        except jointdec.Error as error:
            assert name in str(error) and "::" not in str(error)
            refused += 1
    assert len(whole) / 2 < refused < 2 * len(whole)


@pytest.mark.parametrize("value", [math.nan, -math.inf])
def test_a_language_model_s_score_must_be_finite(packed, value):
    whole = unmarked((packed / "lm.kenlm").read_bytes())
    assert struct.pack("f", -0.25) in whole
    (packed / "lm.kenlm").write_bytes(
        whole.replace(struct.pack("f", -0.25), struct.pack("f", value))
    )
    with pytest.raises(jointdec.Error, match=r"lm\.kenlm: .* no finite number"):
        nbest(packed)


@pytest.mark.parametrize("kind", ["trie", "quantised-array-trie-without-words", "rest-probing"])
def test_kenlm_s_other_binaries_load_only_whole(tmp_path, kind):
    """KenLM's build_binary made them of `grammars/slides/lm.arpa`."""
    path = Path(__file__).parent / "kenlm" / f"{kind}.kenlm"
    assert load_lm(path).score(["give", "a", "talk"]) == pytest.approx((0.7, 0))
    whole = path.read_bytes()
    for size in range(len(whole)):
        (tmp_path / "cut").write_bytes(whole[:size])
        with pytest.raises(jointdec.Error, match="cut"):
            load_lm(tmp_path / "cut")


def test_a_stored_language_model_with_a_checksum():
    """`pack` made it of `grammars/slides/lm.arpa`. KenLM's own module must still open it."""
    path = Path(__file__).parent / "kenlm" / "with-checksum-1.kenlm"
    assert load_lm(path).score(["give", "a", "talk"]) == pytest.approx((0.7, 0))
    assert pytest.importorskip("kenlm").Model(str(path)).score("give a talk") == pytest.approx(0.7)


def test_a_table_of_the_wrong_kind(packed):
    shutil.copy(packed / "t2s.pack", packed / "hiero.pack")
    with pytest.raises(jointdec.Error, match=r"hiero\.pack: .* kind hiero"):
        nbest(packed)


def test_a_table_of_a_later_format(packed):
    table = bytearray((packed / "hiero.pack").read_bytes())
    table[len(_core.TABLE_MAGIC)] = 99
    (packed / "hiero.pack").write_bytes(table)
    with pytest.raises(jointdec.Error, match=r"format 99.*upgrade jointdec"):
        nbest(packed)


def test_a_source_side_must_fit_the_table_s_shape(tmp_path):
    """Writing such a rule as text would look up a name that the table lacks."""
    rules = write_system(tmp_path / "text", hiero=["[X] ||| a [X,1] ||| [X,1] |||"])
    jointdec.pack(rules, tmp_path / "packed")
    path = tmp_path / "packed/hiero.pack"
    word_and_gap, word_and_flat_mark = bytes([2, 0, 7]), bytes([2, 0, 11])
    table = without_checksums(path.read_bytes())
    assert table.count(word_and_gap) == 1
    path.write_bytes(table.replace(word_and_gap, word_and_flat_mark))
    with pytest.raises(jointdec.Error, match="damaged"):
        _core.PackedRules.open(bytes(path))
