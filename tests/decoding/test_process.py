"""The command as a process: pipes, terminals, signals and full disks."""

import os
import pty
import resource
import select
import signal
import time
from pathlib import Path

import pytest
from support import write_system

PATIENCE = 60  # seconds; only a hang takes that long


def read_line(stream):
    assert select.select([stream], [], [], PATIENCE)[0], "no answer"
    return stream.readline().decode()


def ask(process, line):
    process.stdin.write(f"{line}\n".encode())
    return read_line(process.stdout)


def finish(process):
    status, messages = process.wait(PATIENCE), process.stderr.read().decode()
    assert "Traceback" not in messages
    return status, messages


def wait_for_partial_file(folder):
    deadline = time.monotonic() + PATIENCE
    while not any(folder.glob(".*.partial")):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def file_size_limit(size):
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        # Python would leave cut-off bytecode behind, and fail on it in every later run.
        "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    }


def test_sentences_are_answered_line_by_line(start, house):
    process = start("decode", "--models", "hiero")
    answers = [ask(process, line) for line in ("das haus", "", "(((", "haus")]
    assert answers == ["the house\n", "\n", "(((\n", "house\n"]
    process.stdin.close()
    assert finish(process)[0] == 0


def test_with_a_named_format_even_an_opening_blank_line_is_answered(start, house):
    assert ask(start("decode", "--input-format", "text"), "") == "\n"


def test_trees_are_answered_one_by_one(start, house):
    process = start("decode")
    trees = "(NP (DT das) (NN haus))", "(())", "(NP (DT das)\n    (NN haus))"
    assert [ask(process, tree) for tree in trees] == ["this home\n", "\n", "this home\n"]


def test_a_bad_option_is_refused_before_standard_input_has_a_line(start, house):
    status, messages = finish(start("decode", "--models", "heiro"))
    assert status == 2
    assert "no model 'heiro'" in messages


def test_a_user_at_a_terminal_is_told_what_is_awaited(start, house):
    keyboard, terminal = pty.openpty()
    process = start("decode", stdin=terminal)
    assert "Ctrl-D" in read_line(process.stderr)
    os.write(keyboard, b"das haus\n\x04")
    assert read_line(process.stdout) == "the house\n"
    assert finish(process)[0] == 0


def test_a_terminal_shows_a_progress_bar(start, house):
    (house / "in.txt").write_text("das haus\n" * 7)
    screen, terminal = pty.openpty()
    process = start("decode", "in.txt", stderr=terminal, env=os.environ | {"TERM": "xterm"})
    shown = b""
    while b"sentences a second" not in shown:
        assert select.select([screen], [], [], PATIENCE)[0]
        shown += os.read(screen, 1 << 16)
    assert b"7/7" in shown
    assert process.stdout.read() == b"the house\n" * 7


def test_ctrl_c_while_waiting_for_input(start, house):
    process = start("decode", "--models", "hiero")
    assert ask(process, "haus") == "house\n"
    process.send_signal(signal.SIGINT)
    assert finish(process)[0] == -signal.SIGINT


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_stopped_run_leaves_the_earlier_output(start, tmp_path, stop):
    rules = [f"[X] ||| a ||| {word} ||| p=-1" for word in "wxyz"]
    rules += ["[X] ||| [X,1] [X,2] ||| [X,2] [X,1] ||| p=-1"]
    write_system(tmp_path, hiero=rules, hiero_keys="max_span = 100")
    (tmp_path / "in.txt").write_text(f"{'a ' * 100}\n" * 20_000)  # hours of work
    (tmp_path / "out.txt").write_text("earlier\n")
    process = start("decode", "in.txt", "-o", "out.txt", "--threads", 1)
    wait_for_partial_file(tmp_path)
    process.send_signal(stop)
    assert finish(process)[0] == (-stop if stop in (signal.SIGINT, signal.SIGKILL) else 128 + stop)
    assert (tmp_path / "out.txt").read_text() == "earlier\n"
    assert stop == signal.SIGKILL or not any(tmp_path.glob(".*.partial"))


@pytest.mark.parametrize(
    ("arguments", "stream", "mode"),
    [
        ("decode -o in.txt", "stdin", "rb"),
        ("decode in.txt", "stdout", "ab"),
        ("decode in.txt -o /dev/stdout", "stdout", "ab"),
        ("combine in.txt in.txt", "stdout", "ab"),
    ],
)
def test_a_redirected_stream_is_not_both_input_and_output(start, house, arguments, stream, mode):
    (house / "in.txt").write_text("haus\n")
    with (house / "in.txt").open(mode) as file:
        status, messages = finish(start(*arguments.split(), **{stream: file}))
    assert status == 2 and "would replace the input" in messages
    assert (house / "in.txt").read_text() == "haus\n"


def test_dev_stdout_adds_to_a_file_that_standard_output_adds_to(start, house):
    (house / "in.txt").write_text("haus\n")
    (house / "log").write_text("earlier\n")
    with (house / "log").open("ab") as log:
        assert finish(start("decode", "in.txt", "-o", "/dev/stdout", stdout=log))[0] == 0
    assert (house / "log").read_text() == "earlier\nhouse\n"


def test_a_closed_pipe_ends_the_run_quietly(start, house):
    process = start("decode", "--models", "hiero")
    assert ask(process, "haus") == "house\n"
    process.stdout.close()
    process.stdin.write(b"haus\n")
    status, messages = finish(process)
    assert status == 141
    assert "error" not in messages.lower()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_standard_output(start, house):
    (house / "in.txt").write_text("haus\n")
    with Path("/dev/full").open("wb") as full:
        status, messages = finish(start("decode", "in.txt", stdout=full))
    assert status == 2
    assert messages.endswith("No space left on device\n")


def test_a_full_disk_leaves_no_half_output(start, house):
    (house / "in.txt").write_text("haus\n" * 2000)
    process = start("decode", "in.txt", "-o", "out.txt", **file_size_limit(4096))
    status, messages = finish(process)
    assert status == 2
    assert "cannot write out.txt" in messages
    assert not list(house.glob("*out.txt*"))


@pytest.mark.parametrize("size", [50, 400])
def test_a_full_disk_leaves_no_half_packed_system(start, house, size):
    status, messages = finish(start("pack", ".", "--out", "new", **file_size_limit(size)))
    assert status == 2
    assert "File too large" in messages
    assert not list(house.glob("*new*"))
