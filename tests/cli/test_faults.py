"""Kills and full disks at chosen moments: nothing is lost, and a second run finishes the work."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
from mishaps import fill_disk, kill, run_until
from support import write_system
from training.corpora import as_flags, cipher_corpus, contents, write_corpus

import jointdec
from jointdec.base.files import _partial_prefix, replacing
from jointdec.store.locking import LOCK_FILE

pytestmark = pytest.mark.filterwarnings("ignore:the language model's text is too small")

# Raise it to try more of the moments, of which a command has up to 150.
MOMENTS = int(os.environ.get("JOINTDEC_FAULT_MOMENTS", 3))


def visible(files):
    return {name: data for name, data in files.items() if "/." not in f"/{name}"}


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    """Each ends with the flag that takes the system's folder."""
    folder = tmp_path_factory.mktemp("faults")
    corpus = write_corpus(folder)
    source, refs = corpus["source_trees"], corpus["target"]
    train = ["train", *as_flags(corpus), "--threads", 1]
    old = jointdec.train(**corpus, out=folder / "old", lm_order=2, max_span=2).folder
    (old / "notes.txt").write_text("mine")
    (old / "weights").mkdir()
    (old / "weights" / "hiero+t2s.edge.mdd.toml").write_text("lm = 7")
    text = write_system(folder / "text", hiero=["[X] ||| a ||| b ||| 1"], lm=unigrams(5))
    return {
        "train": (None, [*train, "--out"]),
        "retrain": (old, [*train, "--overwrite", "--out"]),
        "retrain and tune": (
            old,
            [*train, "--overwrite", "--dev-source", source, "--dev-refs", refs, "--out"],
        ),
        "tune": (old, ["tune", "--source", source, "--refs", refs, "--threads", 1, "--system"]),
        "pack": (None, ["pack", text, "--out"]),
    }


def unigrams(count):
    words = "".join(f"-1 {word}\n" for word in ["<s>", "</s>", *range(count)])
    return f"\\data\\\nngram 1={count + 2}\n\\1-grams:\n{words}\\end\\\n"


@pytest.mark.parametrize("name", ["train", "retrain", "retrain and tune", "tune", "pack"])
def test_nothing_is_lost_and_a_second_run_finishes(tmp_path, commands, name):
    old, arguments = commands[name]
    out = tmp_path / "system"

    def run_afresh(*mishap):
        shutil.rmtree(out, ignore_errors=True)
        if old:
            shutil.copytree(old, out)
        return run_until([*arguments, out], *mishap)

    before = contents(old) if old else {}
    status, changes = run_afresh()
    assert status == 0
    expected = contents(out)
    # One from each stretch of the run.
    chance, count = random.Random(name), min(changes, MOMENTS)
    for part in range(count):
        moment = chance.randrange(changes * part // count, changes * (part + 1) // count)
        mishap = chance.choice([kill, kill, fill_disk])
        status, _ = run_afresh(mishap, moment)
        assert status in ([-signal.SIGKILL] if mishap is kill else [0, 2])
        left = {name: data for name, data in contents(out).items() if name != LOCK_FILE}
        if is_done := expected.items() <= left.items():
            assert mishap is kill or status == 0
        else:
            assert set(before.values()) <= set(left.values())
            if "jointdec.toml" in left:
                assert before and before.items() <= visible(left).items()
        assert run_until([*arguments, out])[0] == 0 or is_done
        if is_done:  # a kill at the very end leaves the empty file of the lock, which holds nobody
            (out / LOCK_FILE).unlink(missing_ok=True)
        assert contents(out) == expected
        assert not list(tmp_path.rglob(".*"))


def test_ctrl_c_while_the_files_move_puts_the_old_system_back(tmp_path, commands, monkeypatch):
    old, _ = commands["retrain"]
    out, moves, move = shutil.copytree(old, tmp_path / "out"), [], shutil.move

    def interrupted_move(origin, destination):
        moves.append(destination)
        if moves.count(out / "jointdec.toml") == 1 and destination == out / "jointdec.toml":
            raise KeyboardInterrupt
        move(origin, destination)

    monkeypatch.setattr(shutil, "move", interrupted_move)
    with pytest.raises(KeyboardInterrupt):
        jointdec.train(**write_corpus(tmp_path), out=out, overwrite=True)
    assert visible(contents(out)) == contents(old)


def test_only_the_partial_files_of_ended_processes_are_removed(tmp_path):
    with subprocess.Popen(["true"]) as ended:
        pass
    prefix = _partial_prefix(tmp_path / "out")
    gone = [f"{prefix}{ended.pid}.partial", f"{prefix}{os.getpid()}.partial"]
    kept = [f"{prefix}{os.getppid()}.partial", f".out.elsewhere-{ended.pid}.partial"]
    for name in gone + kept:
        (tmp_path / name).mkdir()
    with replacing(tmp_path / "out") as partial:
        partial.mkdir()
    assert {path.name for path in tmp_path.iterdir()} == {"out", *kept}


def test_a_replaced_file_stays_private(tmp_path):
    (tmp_path / "out").touch(0o600)
    with replacing(tmp_path / "out") as partial:
        partial.write_text("new")
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("arguments", "closed"),
    [("--help", "stdout"), ("info", "stdout"), ("decode", "stderr"), ("decode", "stdout")],
)
def test_a_pipe_that_nobody_reads(tmp_path, arguments, closed):
    write_system(tmp_path, hiero=["[X] ||| a ||| b ||| 1"])
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, closed: writer}
    command = [sys.executable, "-m", "jointdec", arguments]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run(command, input=b"a\n", cwd=tmp_path, env=buffered, **streams)
    os.close(writer)
    assert done.returncode == 128 + signal.SIGPIPE
    assert b"error" not in (done.stderr or b"").lower()


def test_without_standard_error_only_results_are_printed(tmp_path):
    write_system(tmp_path, hiero=["[X] ||| a ||| b ||| 1"], weights="hiero.f0 = 1")
    script = ["sh", "-c", 'echo a | "$0" -m jointdec decode 2>&-', sys.executable]
    assert subprocess.check_output(script, cwd=tmp_path) == b"b\n"


def test_ctrl_c_that_a_library_turns_into_another_error():
    program = (
        "import signal, jointdec.cli.info as info, jointdec.cli as cli\n"
        "def run(_):\n"
        "    try: signal.raise_signal(signal.SIGINT)\n"
        "    except KeyboardInterrupt: raise ImportError('initialization failed')\n"
        "info.run = run; cli.main(['info'])"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (done.returncode, done.stderr) == (-signal.SIGINT, b"")


def test_ctrl_c_leaves_no_aligner_running(tmp_path):
    files, out = write_corpus(tmp_path, cipher_corpus(3000), alignments=None), tmp_path / "out"
    command = [sys.executable, "-m", "jointdec", "train", *as_flags(files), "--out", out]
    command += ["--aligner", "eflomal"]  # which runs in processes of its own
    with subprocess.Popen([*command, "--threads", "2"], start_new_session=True) as process:
        while len(psutil.Process(process.pid).children()) < 2:
            assert process.poll() is None
            time.sleep(0.01)
        time.sleep(0.05)
        process.send_signal(signal.SIGINT)  # to it alone, where a terminal signals the group
    assert process.returncode == -signal.SIGINT
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
