"""A real Dask scheduler and workers, each a process of its own that listens on 127.0.0.1 alone."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from distributed import Client

import jointdec

# Even without a dashboard, each process has an HTTP port.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class LoopbackCluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def __enter__(self):
        file = self.folder / "scheduler.json"
        try:
            self.scheduler = self._start("dask_scheduler", "--port", "0", "--scheduler-file", file)
            wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
            self.address = json.loads(file.read_text())["address"]
            self.client = Client(self.address, set_as_default=False)
        except BaseException:
            self._kill_all()
            raise
        return self

    def __exit__(self, *_):
        try:
            self.client.close()
        finally:
            self._kill_all()

    def add_workers(self, count):
        wanted = len(self.client.nthreads()) + count
        for _ in range(count):
            self._start("dask_worker", self.address, "--nthreads", "1", "--no-nanny")
        wait_until(lambda: len(self.client.nthreads()) == wanted)

    def _start(self, program, *options):
        command = [sys.executable, "-m", f"distributed.cli.{program}", *LOOPBACK, *options]
        paths = [Path(jointdec.__file__).parents[1], Path(__file__).parent]
        env = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(map(str, paths)),
            "DASK_TEMPORARY_DIRECTORY": str(self.folder),
        }
        with (self.folder / f"{len(self.processes)}.log").open("wb") as log:
            process = subprocess.Popen(command, cwd=self.folder, env=env, stderr=log)
        self.processes.append(process)
        return process

    def _kill_all(self):
        for process in self.processes:
            process.kill()
            process.wait()


def report_process(run):
    """Work for `Cluster.map` that says where it ran, and on which copy of the system."""
    run.resources.uses = getattr(run.resources, "uses", 0) + 1

    def work(item, stop):
        time.sleep(0.001)  # or one worker might take all the batches
        return os.getpid(), run.resources.uses, run.plan.weights["words"]

    return work


def die(run):
    """Work that ends its worker, as the kernel does when memory runs out."""
    return lambda item, stop: os._exit(1)
