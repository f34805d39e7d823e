import json
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

import jointdec
from jointdec.formats.lines import read_lines

DEMO = Path(__file__).parents[1] / "grammars" / "demo"
NUMBER = re.compile(r"(?<![^\s=])-?\d+(?:\.\d+)?(?:e[-+]\d+)?(?!\S)")


def lines(name):
    return list(read_lines(DEMO / name))


def readme_command(name):
    text = (DEMO / "README.md").read_text("utf-8").replace("\\\n", "")
    return shlex.split(re.search(f"^jointdec ({name} .*)", text, re.MULTILINE)[1])


def test_the_readmes_commands_reproduce_it(cli, tmp_path):
    shutil.copytree(DEMO / "corpus", tmp_path / "corpus")
    cli(*readme_command("train"))
    cli(*readme_command("export"))
    made = tmp_path / "text"
    config, shipped = (tomllib.loads((f / "jointdec.toml").read_text()) for f in (made, DEMO))
    assert config == shipped
    for name in config["lm"], *(model["rules"] for model in config["models"].values()):
        new, old = ("\n".join(read_lines(folder / name)) for folder in (made, DEMO))
        if new != old:  # a logarithm's last digit may depend on the platform
            same_text = NUMBER.sub("", new) == NUMBER.sub("", old)
            assert same_text, f"{name} has changed: make the demo again, as its README says"
            pairs = zip(NUMBER.findall(new), NUMBER.findall(old), strict=True)
            assert max(abs(float(a) - float(b)) for a, b in pairs) < 1e-4, name


def test_the_first_command_translates_well_with_both_models(cli):
    options = "--models", "hiero,t2s", "--mode", "mtd", "--format", "jsonl"
    output = cli("decode", DEMO / "test.tree", *options).stdout
    results = [json.loads(line) for line in output.splitlines()]
    pairs = zip(results, lines("corpus/test.en"), strict=True)
    assert sum(result["translation"] == reference for result, reference in pairs) >= 19
    features = [result["features"] for result in results]
    assert sum(bool(f.get("hiero.rules") and f.get("t2s.rules")) for f in features) >= 3


@pytest.mark.parametrize(
    ("models", "mode"),
    [("hiero", "mdd"), ("t2s", "mdd"), ("hiero,t2s", "mdd"), ("hiero,t2s", "mtd")],
)
def test_tuned_weights_beat_the_starting_ones_on_the_development_set(tmp_path, models, mode):
    shutil.copytree(DEMO, tmp_path / "untuned", ignore=shutil.ignore_patterns("weights", "corpus"))

    def correct(folder):
        results = jointdec.load(folder).translate_batch(
            lines("corpus/dev.zh"), trees=lines("corpus/dev.zh.tree"), models=models, mode=mode
        )
        pairs = zip(results, lines("corpus/dev.en"), strict=True)
        return sum(result.translation == reference for result, reference in pairs)

    assert correct(DEMO) > correct(tmp_path / "untuned")


def test_held_out_sentences_are_unseen():
    sentences = [line for part in ("train", "dev", "test") for line in lines(f"corpus/{part}.zh")]
    assert len(set(sentences)) == len(sentences) == 396 + 50 + 20
