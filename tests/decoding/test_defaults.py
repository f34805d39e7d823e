"""The table `[defaults]` of a system."""

import pytest
from support import write_system

import jointdec

# The best derivation writes x, and the two of y weigh more together.
RULES = ["[X] ||| a ||| x ||| p=0", "[X] ||| a ||| y ||| p=-0.1", "[X] ||| a ||| y ||| p=-0.2"]
WEIGHTS = "words = 0\nglue = 0\nhiero.p = 1\nhiero.rules = 0\nhiero.unknown = -9\n"

pytestmark = pytest.mark.filterwarnings("ignore:features without a weight")


def load(folder, defaults, more=""):
    write_system(folder, hiero=RULES, weights=f"{WEIGHTS}[defaults]\n{defaults}\n{more}")
    return jointdec.load(folder)


def test_the_mode_is_taken_unless_the_caller_names_one(tmp_path):
    system = load(tmp_path, 'mode = "mtd"')
    assert system.translate("a").translation == "y"
    assert system.translate("a", mode="mdd").translation == "x"


def test_a_limit_is_taken_unless_the_caller_gives_one(tmp_path):
    system = load(tmp_path, 'mode = "mtd"\ntable_limit = 1')
    assert system.translate("a").translation == "x"
    assert system.translate("a", table_limit=0).translation == "y"


def test_the_mode_holds_only_for_the_default_models(tmp_path):
    other = '[models.other]\nkind = "hiero"\nrules = "hiero.rules"'
    assert load(tmp_path, 'mode = "mtd"', other).translate("a", models="hiero").translation == "x"
    assert (
        load(tmp_path, 'mode = "mtd"\nmodels = ["hiero"]', other).translate("a").translation == "y"
    )


def test_forcing_and_tuning_work_where_consensus_is_the_default(tmp_path):
    system = load(tmp_path, 'mode = "mbr"')
    assert system.force("a", translation="y").score == pytest.approx(-0.1)
    (tmp_path / "source").write_text("a a a a\n" * 30)
    (tmp_path / "refs").write_text("y y y y\n" * 30)
    assert (
        jointdec.tune(system, tmp_path / "source", tmp_path / "refs").path.name == "hiero.mbr.toml"
    )
    assert jointdec.load(tmp_path).translate("a a a a").translation == "y y y y"
