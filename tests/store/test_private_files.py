"""A stranger's system may name or link to a private file, which must never be copied."""

import shutil
from pathlib import Path

import pytest
from support import write_system

NETWORK = Path(__file__).parents[1] / "stored/imagination-1/model.safetensors"
SECRET = "password = 'swordfish'\n"
ARPA = "\\data\\\nngram 1=4\n\\1-grams:\n-1 <unk>\n-9 <s>\n-1 </s>\n-1 {}\n\\end\\\n"


@pytest.fixture
def system(tmp_path):
    folder = write_system(tmp_path / "system", hiero=["[X] ||| a ||| b ||| 1"], lm=ARPA.format("b"))
    (folder / "classes.txt").write_text("7 b 1\n")
    (folder / "classes.arpa").write_text(ARPA.format(7))
    (folder / "weights").mkdir()
    (folder / "weights/hiero.mtd.toml").write_text("lm = 1\n")
    shutil.copyfile(NETWORK, folder / "network")
    with (folder / "jointdec.toml").open("a") as config:
        config.write('[class_lm]\nclasses = "classes.txt"\nngrams = "classes.arpa"\n')
        config.write('[models.neural]\nkind = "imagination"\nnetworks = ["network"]\n')
    return folder


def assert_refused(cli, system, command, name):
    private = system.with_name("private")
    private.write_text(SECRET)
    (system / name).unlink(missing_ok=True)
    (system / name).symlink_to(private)
    assert name in cli(command, system, "--out", "leak", status=2).stderr
    assert not list(system.parent.glob("*leak*"))


@pytest.mark.parametrize("command", ["pack", "export"])
@pytest.mark.parametrize(
    "name", ["hiero.rules", "lm.arpa", "classes.txt", "classes.arpa", "weights/hiero.mtd.toml"]
)
def test_each_file_is_parsed_before_it_is_copied(cli, system, command, name):
    cli(command, system, "--out", "sound")
    assert_refused(cli, system, command, name)


def test_a_network_must_be_one_of_ours_and_whole(cli, system):
    whole = NETWORK.read_bytes()
    for damaged in whole[:-1], whole + SECRET.encode(), whole.replace(b"jointdec", b"somebody"):
        (system / "network").write_bytes(damaged)
        assert "network is cut off" in cli("pack", system, "--out", "leak", status=2).stderr
    assert_refused(cli, system, "pack", "network")


@pytest.mark.parametrize("name", ["lm.kenlm", "lm.arpa.gz", "classes.arpa.gz"])
def test_export_checks_a_binary_language_model_and_the_text_beside_it(cli, system, name):
    cli("pack", system, "--out", "packed")
    assert_refused(cli, system.with_name("packed"), "export", name)
