"""Commands and programs run here with 2 GiB of address space, and a cap on their CPU time."""

import os
import resource
import subprocess
import sys

import pytest

QUICK_SECONDS = 10


@pytest.fixture
def capped(tmp_path):
    """Give a command line, or with `python`, a program. It returns standard output and error."""
    if sys.platform != "linux":
        pytest.skip("only Linux caps the address space")

    def run(line, *, status, seconds=QUICK_SECONDS, python=False):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

        arguments = (
            ["-c", f"import jointdec\n{line}"] if python else ["-m", "jointdec", *line.split()]
        )
        done = subprocess.run(
            [sys.executable, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},  # each thread reserves memory
            preexec_fn=cap,
        )
        assert done.returncode == status, done.stderr[-2000:]
        assert "out of memory" not in done.stderr and "MemoryError" not in done.stderr
        assert python or "Traceback" not in done.stderr
        return done

    return run
