"""`jointdec.toml` and weights."""

import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jointdec
from jointdec.store.weights import read_weights, write_weights

TREE = "(NP (DT das) (NN haus))"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("format = 1", "", "it must start with the line: format = 1"),
        ("format = 1", "format = true", "which should be a whole number such as 1"),
        ("format = 1", "format = 3", "it has the newer format 3, and this jointdec reads up to"),
        ('"lm.arpa"', "lm.arpa", "not valid TOML: Invalid value (at line 2"),
        ('"lm.arpa"', "[" * 5000, "not valid TOML"),
        ('"lm.arpa"', "9" * 5000, "not valid TOML"),
        ('"lm.arpa"', "4", "lm must be the name of a file, in quotes"),
        ("[weights]", "[weight]", "unknown key 'weight'; its keys are"),
        ('kind = "hiero"', 'kind = "heiro"', "kind in [models.hiero] must be one of"),
        ('kind = "hiero"', "", "kind in [models.hiero] must be one of"),
        ('rules = "t2s.rules"', "", "rules in [models.t2s] must be the name of a file"),
        ("[models.t2s]", "[models.t2s]\nmax_span = 5", "unknown key 'max_span'"),
        ("[models.t2s]", '[models.t2s]\nbinarize = "up"', "one of none, left, right, not 'up'"),
        ("[models.t2s]", '[models.t2s]\ndialect = "x"', "dialect in [models.t2s] must be one of"),
        ("[models.hiero]", "[models.hiero]\nmax_span = 0", "must be a whole number from 1"),
        ("[models.hiero]", "[models.hiero]\nmax_span = 2.5", "must be a whole number from 1"),
        ("[models.hiero]", "[models.lm]", "none of lm, lm_oov, "),
        ("[models.hiero]", '[models."a,b"]', "a model's name is a letter and then"),
        ("lm = 1.0", 'lm = "1"', "the weight lm must be a number"),
        ("lm = 1.0", "lm = nan", "the weight lm must be a number"),
        ("lm = 1.0", "lm = 1e300", "the weight lm must be a number"),
        ("lm = 1.0", '"t2s.p" = 1.0', "the weight t2s.p is given twice"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_system_file(house, old, new, cause):
    path = house / "jointdec.toml"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(jointdec.Error) as caught:
        jointdec.load(house)
    assert str(caught.value).startswith(f"{path}: ")
    assert cause in str(caught.value)


@pytest.mark.parametrize("name", ["hiero.rules", "lm.arpa"])
def test_a_missing_file(house, name):
    (house / name).unlink()
    with pytest.raises(jointdec.Error, match=f"cannot read .*{name}: No such file"):
        jointdec.load(house).translate(tree=TREE)


def test_only_the_runs_tables_are_read(house):
    (house / "hiero.rules").unlink()
    assert str(jointdec.load(house).translate(tree=TREE, models="t2s")) == "this home"


def test_tree_models_must_agree_on_binarize(house):
    with (house / "jointdec.toml").open("a") as config:
        config.write('[models.left]\nkind = "t2s"\nrules = "t2s.rules"\nbinarize = "left"\n')
    with pytest.raises(jointdec.Error, match="left, t2s differ in `binarize`"):
        jointdec.load(house).translate(tree=TREE)


@pytest.mark.filterwarnings("ignore:features without a weight")
def test_which_weights_a_setting_takes(house):
    """Each file has a weight for `words` alone, and every translation has two words."""
    files = {"hiero.mdd": 1, "hiero+t2s.edge.mdd": 2, "hiero+t2s.edge.mtd": 3}
    for name, weight in files.items():
        write_weights(house / "weights" / f"{name}.toml", {"words": weight})
    (house / "own.toml").write_text("[weights]\nwords = 4\n")

    def weight_taken(**options):
        forest = jointdec.load(house).forest(tree=TREE, **options)
        return forest.best().score / 2

    assert weight_taken(models="hiero") == 1
    assert weight_taken(models="hiero", sharing="node", mode="mtd") == 1
    assert weight_taken(models=["t2s", "hiero"]) == 2
    assert weight_taken(mode="mtd") == 3
    assert weight_taken(sharing="node") == weight_taken(models="t2s") == -0.5  # from [weights]
    assert weight_taken(mode="mtd", weights=house / "own.toml") == 4
    assert weight_taken(weights={"words": 5}) == 5


def test_a_misspelt_weight_gets_one_warning_with_both_names(cli, house):
    path = house / "jointdec.toml"
    path.write_text(path.read_text().replace("t2s.p =", "t2s.q ="))
    done = cli("decode", stdin=f"{TREE}\n{TREE}\n")
    assert [line for line in done.stderr.splitlines() if "warning" in line] == [
        "jointdec: warning: features without a weight count 0: t2s.p;"
        " weights without a feature are ignored: t2s.q"
    ]
    with pytest.warns(jointdec.JointdecWarning, match=r"t2s\.p.*t2s\.q"):
        assert jointdec.load(house).translate(tree=TREE).score == -3.5


@pytest.mark.parametrize("options", [{"models": "hiero"}, {"models": "t2s"}, {"sharing": "node"}])
def test_biases_and_idle_models_get_no_warning(house, options):
    with warnings.catch_warnings(action="error"):
        jointdec.load(house).translate(tree=TREE, **options)


names = st.sampled_from(["lm", "words"]) | st.text('a. "\\=#\n\0\x7f名😀', min_size=1).map(
    "m.{}".format
)


@given(st.dictionaries(names, st.floats(-1e20, 1e20)))
def test_any_weights_come_back_exactly(tmp_path_factory, weights):
    path = tmp_path_factory.getbasetemp() / "weights.toml"
    write_weights(path, weights)
    assert read_weights(path) == weights


@pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
def test_a_changed_weights_file_counts_at_the_next_call(tmp_path):
    system, path = jointdec.load(), tmp_path / "weights.toml"
    for weight in 1, 2, 1:
        path.write_text(f"words = {weight}\n")
        found = system.translate("总统", models="hiero", weights=path)
        assert found.score == pytest.approx(weight * found.features["words"])
