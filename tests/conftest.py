import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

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


@pytest.fixture
def cli(tmp_path):
    """Run the command in a scratch folder, and check its exit status and for tracebacks."""

    def run(*arguments, stdin=b"", status=0):
        done = subprocess.run(
            [sys.executable, "-m", "jointdec", *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=tmp_path,
            timeout=600,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(autouse=True)
def without_plots(monkeypatch):
    """Drawing tuning's progress is slow, so only the test of that picture does it."""
    monkeypatch.setattr("jointdec.tuning.plot.find_spec", lambda _: None)
