"""Run a command and take its time and memory."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Measurement:
    cpu_seconds: float  # user and system, over all threads and children
    wall_seconds: float
    first_line_seconds: float  # wall time until the first line of standard output
    # Linux starts a child's peak at its parent's size, so measure from a small process.
    peak_mb: float
    output: bytes


def measure(command: Command, stdin: Path | None = None) -> Measurement:
    """Run `command` to its end. If it fails, exit with the end of its standard error."""
    with (stdin or Path(os.devnull)).open("rb") as source, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        with subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE, stderr=errors) as run:
            assert run.stdout is not None
            first_line = run.stdout.readline()
            first_line_seconds = time.perf_counter() - start
            output = first_line + run.stdout.read()
            _, status, usage = os.wait4(run.pid, 0)
            run.returncode = os.waitstatus_to_exitcode(status)
        wall_seconds = time.perf_counter() - start
        if run.returncode != 0:
            errors.seek(0)
            raise SystemExit(
                f"{' '.join(map(str, command))} ended with status {run.returncode}:\n"
                + errors.read()[-2000:].decode(errors="replace")
            )
    return Measurement(
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        wall_seconds=wall_seconds,
        first_line_seconds=first_line_seconds,
        peak_mb=usage.ru_maxrss / 1024,
        output=output,
    )
