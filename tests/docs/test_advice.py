"""A newcomer's likely mistakes, and the advice that each gets."""

import shlex
import shutil

import pytest

import jointdec
from jointdec.store.resources import DEMO_FOLDER


@pytest.fixture(autouse=True)
def files(tmp_path):
    shutil.copytree(DEMO_FOLDER / "corpus", tmp_path, dirs_exist_ok=True)
    shutil.copytree(DEMO_FOLDER.with_name("slides"), tmp_path / "slides")


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("decode dev.zh --model hiero", "(did you mean --models?); see `jointdec decode --help`"),
        ("decode dev.zh --models hiero t2s", "t2s is one argument too many"),
        ("imagine add m --system s --nam=x", "mean --name?); see `jointdec imagine add --help`"),
        ("score dev.en", "required: --refs; see `jointdec score --help`"),
        ("decode dev.hz", "cannot read dev.hz: No such file or directory"),
        ("decode slides", "cannot read slides: Is a directory"),
        ("decode dev.zh --system .", "name a folder that `jointdec train`"),
        ("decode dev.zh.tree --weights slides/jointdec.toml", "the keys of its [weights] alone"),
        ("decode dev.zh.tree --force test.en", "dev.zh.tree has 50 lines; give two files"),
        ("forest dev.zh.tree -o why.png", "name an .svg or .html file"),
    ],
)
def test_a_mistake_gets_one_line_of_advice(cli, command, advice):
    [message] = cli(*shlex.split(command), status=2).stderr.splitlines()
    assert message.startswith("jointdec: error: ")
    assert advice in message


def test_without_a_command_it_lists_the_commands(cli):
    assert "translate sentences or trees" in cli(status=2).stderr


def test_input_in_another_language_gets_a_warning(cli):
    assert "the demo reads Chinese" in cli("decode", "test.en", "--models", "hiero").stderr
    assert "warning" not in cli("decode", "test.zh", "--models", "hiero").stderr


def test_training_on_trees_in_place_of_sentences_gets_a_warning(cli):
    files = "--source train.zh.tree --target train.en --alignments train.align --out system"
    assert "and their trees as --source-trees" in cli("train", *files.split()).stderr


def test_tuning_on_the_wrong_languages_gets_a_warning(cli):
    files = "--system slides --source test.en --refs test.zh --models hiero --iterations 1"
    assert "the score is 0; check that --source" in cli("tune", *files.split()).stderr


def test_a_tree_given_as_a_sentence_in_python_gets_a_warning(tmp_path):
    with pytest.warns(jointdec.JointdecWarning, match="give it as tree="):
        jointdec.load(tmp_path / "slides").translate("(NP (NN yanjiang))", models="hiero")


def test_sentences_given_as_files_in_python_get_advice():
    with pytest.raises(jointdec.Error, match="each output as a list within the list"):
        jointdec.score(["give a talk"], refs=[["give a talk"]])
