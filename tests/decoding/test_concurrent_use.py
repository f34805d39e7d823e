"""A system whose files are written to, or whose process forks, while it is in use."""

import multiprocessing
import shutil
import threading

import pytest
from support import write_system

import jointdec
from jointdec.store import resources
from jointdec.store.locking import LOCK_FILE, locked

pytestmark = pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")

PATIENCE = 60  # seconds; only a hang takes that long


def packed_system(folder, words, prefix):
    """It translates `w7` as the prefix and 7, and its language model scores that at -1.5."""
    rules = [f"[X] ||| w{n} ||| {prefix}{n} ||| p=1" for n in range(words)]
    unigrams = ["<s>", "</s>", *(f"{prefix}{n}" for n in range(words))]
    lm = "".join(
        [
            f"\\data\\\nngram 1={len(unigrams)}\n\\1-grams:\n",
            *(f"-0.75 {word}\n" for word in unigrams),
            "\\end\\\n",
        ]
    )
    folder.mkdir()
    text = write_system(folder / "text", hiero=rules, lm=lm, weights="hiero.p = 1")
    jointdec.pack(text, folder / "packed")
    return folder / "packed"


@pytest.fixture
def folder(tmp_path):
    return packed_system(tmp_path / "own", 3000, "x")


@pytest.mark.parametrize("words", [3, 3000, 6000])
@pytest.mark.parametrize("name", ["hiero.pack", "lm.kenlm"])
def test_cp_over_a_file_in_use_gives_right_output_or_an_error(tmp_path, folder, name, words):
    system = jointdec.load(folder)
    assert str(system.translate("w0")) == "x0"
    shutil.copyfile(packed_system(tmp_path / "other", words, "y") / name, folder / name)
    numbers = range(0, 3000, 100)
    results = system.translate_batch([f"w{n}" for n in numbers])
    for number, result in zip(numbers, results, strict=True):
        if result.error:
            assert f"{name}: the file was written to while it was in use" in result.error
        else:
            assert (result.translation, result.features["lm"]) == (f"x{number}", -1.5)
    assert name == "hiero.pack" or not any(result.error for result in results)


def test_a_file_that_is_replaced_by_renaming_stays_in_use(tmp_path, folder):
    system = jointdec.load(folder)
    system.translate("w0")
    (packed_system(tmp_path / "other", 3, "y") / "hiero.pack").rename(folder / "hiero.pack")
    assert str(system.translate("w1500")) == "x1500"


def test_a_file_that_changed_between_opening_and_first_use_is_refused(tmp_path, folder):
    system = jointdec.load(folder)
    shutil.copyfile(packed_system(tmp_path / "other", 3, "y") / "lm.kenlm", folder / "lm.kenlm")
    with pytest.raises(jointdec.Error, match=r"lm\.kenlm: the file was written to"):
        system.translate("w0")


def test_a_write_protected_system_translates_even_while_it_is_locked(folder):
    with locked(folder):
        for path in folder.iterdir():
            path.chmod(0o444)
        assert str(jointdec.load(folder).translate("w1500")) == "x1500"


def test_a_child_that_is_forked_during_loading_translates(house, monkeypatch):
    has_begun, load_table = threading.Event(), resources.load_table

    def load_slowly(*arguments):
        has_begun.set()
        threading.Event().wait(0.1)
        return load_table(*arguments)

    def translate():
        assert str(system.translate("haus", models="hiero")) == "house"

    monkeypatch.setattr(resources, "load_table", load_slowly)
    system, thread = jointdec.load(house), threading.Thread(target=translate)
    thread.start()
    assert has_begun.wait(PATIENCE)
    child = multiprocessing.get_context("fork").Process(target=translate, daemon=True)
    child.start()
    child.join(PATIENCE)
    thread.join()
    assert child.exitcode == 0


def test_writers_take_turns(tmp_path):
    count = tmp_path / "count"
    count.write_text("0")

    def add():
        for _ in range(50):
            with locked(tmp_path), locked(tmp_path / "."):
                count.write_text(str(int(count.read_text()) + 1))

    writers = [multiprocessing.get_context("fork").Process(target=add) for _ in range(2)]
    writers += [threading.Thread(target=add) for _ in range(2)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join(PATIENCE)
    assert count.read_text() == "200"
    assert not (tmp_path / LOCK_FILE).exists()


def test_training_over_a_system_that_is_being_tuned_is_refused(start, house):
    before = (house / "jointdec.toml").read_bytes()
    (house / "text").write_text("haus\n")
    with locked(house):
        process = start("train", "--source=text", "--target=text", "--out=.", "--overwrite")
        assert process.wait(PATIENCE) == 2
    assert b"another run is training or changing" in process.stderr.read()
    assert (house / "jointdec.toml").read_bytes() == before
