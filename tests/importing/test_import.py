"""`jointdec import`. Scores are worked out by hand, from each toolkit's own definitions."""

import gzip
import math
import warnings
from pathlib import Path

import pytest

import jointdec
from jointdec.importing.importer import NOTES, import_system
from jointdec.store.config import read_config

pytestmark = pytest.mark.filterwarnings("error::jointdec.JointdecWarning")

LN10 = math.log(10)
UNIGRAMS = {"<s>": -99, "</s>": -0.5, "<unk>": -3, "x": -1, "y": -2, "&apos;s": -0.25}
LM = "\n".join(
    [
        f"\\data\\\nngram 1={len(UNIGRAMS)}\nngram 2=1\n\n\\1-grams:",
        *(f"{value}\t{word}\t0" for word, value in UNIGRAMS.items()),
        "\n\\2-grams:\n-0.1\ty x\n\n\\end\\\n",
    ]
)
# Every system below swaps "a b" into "y x", and then copies "new".
LOG10_LM = -2 - 0.1 - 3 - 0.5

MOSES = {
    "moses.ini": """\
# a comment
[input-factors]
0
[mapping]
0 T 0
1 T 1
[search-algorithm]
3
[max-chart-span]
12
1000
[cube-pruning-pop-limit]
1000
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TM0 num-features=2 path=/gone/rules input-factor=0 table-limit=25
PhraseDictionaryMemory name=TM1 num-features=1 path=${UNSET_FOLDER}/glue
KENLM name=LM0 factor=0 path=lm order=2 oov-feature=1
OpSequenceModel name=OSM0 path=osm
[weight]
WordPenalty0= -1
PhrasePenalty0= 0.2
TM0= 0.3 0.4
TM1= 0.7
LM0= 0.5 -2
OSM0= 0.1
TM0_rare= 3
""",
    "rules": "a [X][X] [X] ||| [X][X] x [X] ||| 0.5 0.25 ||| 0-1 1-0 ||| 1 1 1 ||| rare 1 |||\n"
    "b [X] ||| y [X] ||| 0.1 1 ||| 0-0\n"
    "&quot; [X] ||| &apos;s [X] ||| 1 1 ||| 0-0\n",
    "glue": "<s> [X] ||| <s> [S] ||| 1 ||| 0-0\n"
    "[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 ||| 0-0 1-1\n"
    "[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| 2.718 ||| 0-0 1-1\n",
}
CDEC = {
    "cdec.ini": """\
formalism=scfg
grammar=rules
add_pass_through_rules=true
scfg_max_span_limit=12
feature_function=KLanguageModel lm
feature_function=WordPenalty
feature_function=ArityPenalty
density_prune=150
weights=weights
""",
    "rules": "[X] ||| a [X,1] ||| [1] x ||| -1 words=2\n[X] ||| b ||| y ||| -3 Rare=1\n",
    "weights": "# tuned\nPhraseModel_0 0.5\nwords 4\nLanguageModel 0.3\nLanguageModel_OOV -2\n"
    "WordPenalty -1.5\nGlue 0.1\nPassThrough -7\nArity_1 0.2\n",
}
JOSHUA = {
    "joshua.config": """\
tm = thrax -owner pt -maxspan 12 -path rules
tm = thrax glue -1 glue
feature-function = StateMinimizingLanguageModel -lm_type kenlm -lm_order 2 -lm_file lm
feature_function = OOVPenalty
feature-function = WordPenalty
feature-function = PhrasePenalty -owner pt
feature-function = SourcePathFF
default_non_terminal = X
mark_oovs = true
top-n = 300
lm_0 1.2
tm_pt_0 0.5
tm_glue_0 0.25
rare -0.75
WordPenalty -3
OOVPenalty 1
PhrasePenalty 0.1
SourcePath 1
""",
    "rules": "[NP] ||| a [NN,1] ||| [NN,1] x ||| 1 rare=2\n[NN] ||| b ||| y ||| 3\n",
    "glue": "[GOAL] ||| <s> ||| <s> ||| 0\n[GOAL] ||| [GOAL,1] [NP,2] ||| [GOAL,1] [NP,2] ||| -1\n",
}
TRAVATAR = {
    "travatar.ini": """\
[tm_file]
rules

[lm_file]
lm|lm_feat=main

[binarize]
left

[in_format]
egret

[weight_vals]
egfp=0.5
main=0.3 lmunk=-2
w=0.2
unk=-4
parse=1
""",
    "rules": 'S\' ( A ( "a" ) x0:B ) ||| x0 "x" ||| egfp=-1 w=1\n'
    'B ( "b" ) ||| "y" ||| egfp=-3 w=1\n',
}


def imported(folder, files, changes=(), **options):
    """The system and its notes. The first of the files is the configuration."""
    config = folder / next(iter(files))
    for name, text in {**files, "lm": LM}.items():
        for old, new in dict(changes).items():
            text = text.replace(old, new)
        (folder / name).write_text(text)
    import_system(config, folder / "out", **{"weights": None, "look_in": [], **options})
    return jointdec.load(folder / "out"), (folder / "out" / NOTES).read_text()


def assert_best(system, score, text="a b new", tree=None):
    best = system.translate(text, tree=tree)
    assert (best.translation, best.score) == ("y x new", pytest.approx(score, abs=1e-4))


def test_moses_chart(tmp_path):
    system, notes = imported(tmp_path, MOSES)
    rules = 0.3 * math.log(0.5 * 0.1) + 0.4 * math.log(0.25) + 3
    glue = 0.7 * math.log(2.718) + 0.2
    assert_best(system, rules + glue + 3 * 0.2 + 3 - 100 + 0.5 * LN10 * LOG10_LM - 2)
    assert system.models == ("hiero",)
    config = read_config(system.folder)
    assert (config.models["hiero"].max_span, config.defaults.table_limit) == (12, 25)
    for name in (
        "OpSequenceModel",
        "OSM0 = 0.1",
        "pop-limit = 1000",
        "/gone/rules",
    ):
        assert name in notes


def test_moses_entities_leave_the_table_and_the_lm_alike(tmp_path):
    best = imported(tmp_path, MOSES)[0].translate('"')
    assert (best.translation, best.features["lm"]) == ("'s", pytest.approx(-0.75))


def test_a_binary_lm_keeps_the_entities(tmp_path):
    (tmp_path / "first").mkdir()
    packed = imported(tmp_path / "first", CDEC)[0].folder / "lm.kenlm"
    system, notes = imported(tmp_path, MOSES, {"path=lm": f"path={packed}"})
    best = system.translate("&quot;")
    assert (best.translation, best.features["lm"]) == ("&apos;s", pytest.approx(-0.75))
    assert "keeps Moses's entities" in notes


@pytest.mark.parametrize(("limit", "translation"), [(6, "y x"), (0, "x y")])
def test_moses_phrases(tmp_path, limit, translation):
    files = {
        "moses.ini": f"[distortion-limit]\n{limit}\n[feature]\nKENLM path=lm\nDistortion\n"
        "UnknownWordPenalty\nPhraseDictionaryMemory path=pairs\n"
        "[weight]\nKENLM0= 1\nDistortion0= 0.1\nPhraseDictionaryMemory0= 1",
        "pairs": "a ||| x ||| 0.5\nb ||| y ||| 1",
    }
    system, notes = imported(tmp_path, files)
    best = system.translate("a b")
    score = math.log(0.5) + (-2.6 * LN10 - 0.4 if limit else -3.5 * LN10)
    assert (best.translation, best.score) == (translation, pytest.approx(score))
    assert ("Distortion has no equal" in notes) == ("will not always" in notes) == (limit > 0)


@pytest.mark.parametrize(
    ("tree_input", "label", "kind"),
    [(False, "X", "hiero"), (False, "NN", "s2t"), (True, "X", "t2s"), (True, "NN", "t2t")],
)
def test_the_kind_of_a_moses_table(tmp_path, tree_input, label, kind):
    changes = {"y [X]": f"y [{label}]", "[input-factors]\n0": f"[inputtype]\n{3 * tree_input}"}
    assert imported(tmp_path, MOSES, changes)[0].models == (kind,)


def test_cdec(tmp_path):
    system, notes = imported(tmp_path, CDEC)
    assert_best(system, 0.5 * -4 + 4 * 2 + 0.3 * LOG10_LM - 2 + 1.5 * 3 / LN10 + 0.1 - 7)
    for name in ("ArityPenalty", "Arity_1 = 0.2", "density_prune = 150", "get 0: Rare"):
        assert name in notes


def test_cdec_tree_rules_with_weights_apart(tmp_path):
    files = {
        "cdec.ini": "formalism=t2s\ngrammar=rules\ngrammar=more",
        "rules": "(S (A a) [B] [C]) ||| [1] x [2] ||| p=1\n(C new) ||| new ||| p=2",
        "more": "(B b) ||| y ||| p=4",
        "tuned": "p 0.5",
    }
    system, _ = imported(tmp_path, files, weights=tmp_path / "tuned")
    assert system.models == ("t2s", "t2s-2")
    assert_best(system, 3.5, tree="(S (A a) (B b) (C new))")


# Without a glue grammar Joshua makes one, which takes the default label.
@pytest.mark.parametrize(
    "changes", [{}, {"tm = thrax glue -1 glue": "", "non_terminal = X": "non_terminal = NP"}]
)
def test_joshua(tmp_path, changes):
    system, notes = imported(tmp_path, JOSHUA, changes)
    rules = 0.5 * -4 - 0.75 * 2 + 2 * 0.1
    assert_best(system, rules + 0.25 + 1.2 * LOG10_LM + 3 * 3 / LN10 - 100)
    assert system.models == ("s2t",)
    for name in ("SourcePathFF", "SourcePath = 1", "mark-oovs = true", "--nbest"):
        assert name in notes


def test_travatar(tmp_path):
    system, notes = imported(tmp_path, TRAVATAR)
    tree = "(S (A a) (B b) (C new))"
    assert_best(system, 0.5 * -4 + 0.2 * 2 + 0.3 * LOG10_LM - 2 - 4 * 2, tree=tree)
    assert "in_format = egret has no equal" in notes
    assert "parse = 1" in notes


def test_a_language_model_without_a_weight_is_noted(tmp_path):
    assert "language model has no weight" in imported(tmp_path, TRAVATAR, {"main=": "Main="})[1]


def test_travatar_hiero(tmp_path):
    files = {
        "travatar.ini": "[tm_file]\nrules\nglue\n[tm_storage]\nfsm\n[hiero_span_limit]\n5\n1000\n"
        "[weight_vals]\np=1\nglue=-0.5\nunk=-4",
        "rules": '"a" x0:X @ X ||| x0:X "x" @ X ||| p=1\n"b" @ X ||| "y" @ X ||| p=2',
        "glue": "x0:X @ S ||| x0:X @ S ||| \nx0:S x1:X @ S ||| x0:S x1:X @ S ||| glue=1",
    }
    assert_best(imported(tmp_path, files)[0], 3 - 0.5 - 4)


@pytest.mark.parametrize(
    ("files", "old", "new", "message"),
    [
        (MOSES, "path=lm", "path=/far/away", "line 20: cannot find '/far/away'.*--look-in"),
        (MOSES, "Memory name=TM0", "Compact name=TM0", "line 18: cannot read a Phrase"),
        (MOSES, "[mapping]", "[ttable-file]", "line 5: this is the layout before Moses 2.0"),
        (MOSES, "0.3 0.4", "0,3 0.4", "line 25: '0,3' is not a finite number"),
        (MOSES, "0.1 1 |||", "0.1 one |||", "rules, line 2: 'one' is not a probability"),
        (CDEC, "weights=weights", "", "names no weights; give their file with --weights"),
        (CDEC, "=scfg", "=fst", "only scfg and t2s"),
        (CDEC, "limit=12", "limit=many", "line 4: 'many' is not a whole number"),
        (CDEC, "Glue 0.1", "Glue", "weights, line 7: expected a feature's name and its weight"),
        (JOSHUA, "top-n = 300", "search = stack", "only Joshua's search = cky"),
        (TRAVATAR, "[tm_file]", "[table]", "is no moses.ini"),
        (TRAVATAR, "w=0.2", "w=1e99", "must be a number within"),
    ],
)
def test_a_fault_is_named_and_leaves_nothing(tmp_path, files, old, new, message):
    with pytest.raises(jointdec.Error, match=message):
        imported(tmp_path, files, {old: new})
    assert not any(path.is_dir() for path in tmp_path.iterdir())


def test_windows_files_give_the_same_system(tmp_path):
    clean = imported(tmp_path, MOSES)[0].folder
    (tmp_path / "rules").rename(tmp_path / "plain")
    (tmp_path / "rules.gz").write_bytes(gzip.compress((tmp_path / "plain").read_bytes()))
    text = MOSES["moses.ini"].replace("/gone/", "C:\\gone\\").replace("\n", " \r\n")
    (tmp_path / "moses.ini").write_text(text, encoding="utf-8-sig")
    import_system(tmp_path / "moses.ini", tmp_path / "again", weights=None, look_in=[])
    for name in ("jointdec.toml", "hiero.pack"):
        assert Path(tmp_path, "again", name).read_bytes() == (clean / name).read_bytes()


def test_a_real_moses_ini(data, cli):
    folder = data / "formats/moses/phrase"
    with warnings.catch_warnings(action="default"):
        look_in = data / "formats/arpa/irstlm"
        done = cli("import", folder / "moses.ini", "--out", "s", "--look-in", look_in)
    assert "early-distortion-cost" in done.stderr and "lacks </s>" in done.stderr
    done = cli("decode", folder / "to-translate.txt", "--system", "s")
    assert "warning" not in done.stderr
    assert done.stdout.splitlines()[2].startswith("democracy and leadership , both XXXX")
