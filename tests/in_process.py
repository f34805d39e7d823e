"""The fixture `cli` without a process of its own, which saves the interpreter's start."""

import os
import sys
from contextlib import suppress
from subprocess import CompletedProcess
from threading import Thread

import pytest

from jointdec.cli import main


def _feed(descriptor, text):
    with suppress(BrokenPipeError), os.fdopen(descriptor, "wb") as pipe:
        pipe.write(text.encode() if isinstance(text, str) else text)


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Run the command in a scratch folder, and check its exit status."""

    def run(*arguments, stdin=b"", status=0):
        reader, writer = os.pipe()
        Thread(target=_feed, args=[writer, stdin], daemon=True).start()
        capfd.readouterr()
        with monkeypatch.context() as patch, os.fdopen(reader, encoding="utf-8") as stream:
            patch.chdir(tmp_path)
            patch.setattr(sys, "stdin", stream)
            try:
                returned = main(list(map(str, arguments)))
            except SystemExit as stop:  # which is how argparse ends
                returned = stop.code
        printed = capfd.readouterr()
        assert returned == status, printed.err
        return CompletedProcess(arguments, returned, printed.out, printed.err)

    return run
