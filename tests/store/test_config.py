"""The keys of jointdec.toml that came with its format 2."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import jointdec
from jointdec.store.config import Defaults, read_config, write_config
from jointdec.store.conventions import Conventions

STORED = Path(__file__).parents[1] / "stored"
SAMPLE = STORED / "defaults-2"


def test_the_stored_sample_opens_whole():
    config = read_config(SAMPLE)
    assert config.defaults == Defaults(("single", "idioms"), "mtd", "edge", 50, 0)
    assert config.tuning_metric == "chrf"
    assert config.models["single"].description == "One word at a time"
    assert jointdec.load(SAMPLE).translate("guten tag").translation == "hello"


def test_the_stored_conventions_open_whole():
    system = jointdec.load(STORED / "conventions-2")
    assert system.translate("es &apos;s gut", models="labelled").translation == "it is gut"
    assert system.translate("es gut", models="pairs").translation == "it gut"
    models = read_config(system.folder).models
    assert models["labelled"].conventions == Conventions(
        copy_matched=False, match_entities=True, max_gap=2, copy_label="X", glue_labels=("S", "X")
    )


def test_pack_keeps_the_new_keys(cli, tmp_path):
    cli("pack", SAMPLE, "--out", "packed")
    packed, original = read_config(tmp_path / "packed"), read_config(SAMPLE)
    assert (packed.defaults, packed.tuning_metric) == (original.defaults, "chrf")
    assert packed.models["single"].description == "One word at a time"


@pytest.mark.parametrize(("exported", "defaults"), [("single,spare", ("single",)), ("spare", None)])
def test_export_names_no_default_model_that_it_left_out(cli, tmp_path, exported, defaults):
    cli("export", SAMPLE, "--models", exported, "--out", "text")
    assert read_config(tmp_path / "text").defaults == Defaults(defaults, None, None, 50, 0)


def test_export_of_all_default_models_keeps_their_mode(cli, tmp_path):
    cli("export", SAMPLE, "--models", "single,idioms", "--out", "text")
    assert read_config(tmp_path / "text").defaults == read_config(SAMPLE).defaults


@pytest.mark.parametrize(
    ("change", "version"),
    [({}, 1), ({"defaults": Defaults(table_limit=0)}, 2), ({"tuning_metric": "chrf"}, 2)],
)
def test_the_lowest_format_that_holds_the_system_is_written(tmp_path, change, version):
    config = replace(read_config(STORED / "system-1"), **change)
    write_config(tmp_path, config)
    assert (tmp_path / "jointdec.toml").read_text().startswith(f"format = {version}\n")
    assert read_config(tmp_path) == config


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('["single", "idioms"]', '"single"', "models in [defaults] must be a list of names"),
        ('["single", "idioms"]', "[]", "models in [defaults] must be a list of names"),
        ('"idioms"]', '"idiom"]', "must be one of single, idioms, spare, not 'idiom'"),
        ('"mtd"', '"best"', "mode in [defaults] must be one of mdd,"),
        ('"edge"', "1", "sharing in [defaults] must be one of"),
        ("= 50", "= -1", "pop_limit in [defaults] must be a whole number from 0"),
        ("table_limit = 0", "nbest = 2", "[defaults] has an unknown key 'nbest'"),
        ("description =", "copy_matched =", "copy_matched in [models.single] must be true or"),
        ("description =", "max_gap =", "max_gap in [models.single] must be a whole number"),
        ("description =", "glue_labels =", "[models.single] has an unknown key 'glue_labels'"),
        ('"chrf"', "3", "metric in [tuning] must be text"),
        ('"One word at a time"', "[]", "description in [models.single] must be text"),
    ],
)
def test_a_bad_value_is_named(tmp_path, old, new, cause):
    path = Path(shutil.copy(SAMPLE / "jointdec.toml", tmp_path))
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(jointdec.Error, match=re.escape(cause)):
        read_config(tmp_path)
