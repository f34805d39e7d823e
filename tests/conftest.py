import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread

import pytest
from hypothesis import settings
from support import run_command

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A run in the background or under nohup inherits these as ignored, and tests send them.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora and peers' outputs, which the repository does not hold."""
    folder = os.environ.get("JOINTDEC_DATA")
    if not folder:
        pytest.skip("JOINTDEC_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if not program:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Run the command in this process, in a scratch folder, and check its exit status."""

    def run(*arguments, stdin=b"", status=0):
        reader, writer = os.pipe()
        Thread(target=_feed, args=[writer, stdin], daemon=True).start()
        capfd.readouterr()
        with monkeypatch.context() as patch, os.fdopen(reader, encoding="utf-8") as stream:
            patch.chdir(tmp_path)
            patch.setattr(sys, "stdin", stream)
            returned = run_command(arguments)
        printed = capfd.readouterr()
        assert returned == status, printed.err
        return subprocess.CompletedProcess(arguments, returned, printed.out, printed.err)

    return run


def _feed(descriptor, text):
    with suppress(BrokenPipeError), os.fdopen(descriptor, "wb") as pipe:
        pipe.write(text.encode() if isinstance(text, str) else text)


@pytest.fixture
def start(tmp_path):
    """Start the command in a process of its own, with pipes, for tests of signals and streams.

    Whatever still runs at the end is killed.
    """
    processes = []

    def start(*arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "jointdec", *map(str, arguments)]
        processes.append(subprocess.Popen(command, cwd=tmp_path, bufsize=0, **pipes | options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture(autouse=True)
def without_plots(monkeypatch):
    """Drawing tuning's progress is slow, so only the test of that picture does it."""
    monkeypatch.setattr("jointdec.tuning.plot.find_spec", lambda _: None)


@pytest.fixture(autouse=True)
def without_waiting_for_the_disk(monkeypatch):
    """Only a loss of power would show the difference, and tests write thousands of files."""
    monkeypatch.setattr(os, "fsync", lambda _: None)
