"""Commands in processes of their own, which meet a mishap just before a chosen change on disk."""

import errno
import multiprocessing
import os
import signal
import sys

from jointdec.cli import main

# Forked from a server that has done the slow imports, a run costs little more than its work.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["jointdec.training.pipeline", "jointdec.tuning.api", "sacrebleu"])

NEED_ROOM = {"open", "os.mkdir", "os.link"}
CHANGES = {*NEED_ROOM, "os.rename", "os.remove", "os.rmdir"}


def kill(event):
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk(event):
    if event in NEED_ROOM:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def run_until(arguments, mishap=None, moment=sys.maxsize):
    """The exit status, and the changes begun. From change `moment` on, each meets `mishap`."""
    changes = PROCESSES.RawValue("i")
    process = PROCESSES.Process(target=_run, args=(arguments, mishap, moment, changes))
    process.start()
    process.join()
    return process.exitcode, changes.value


def _run(arguments, mishap, moment, changes):
    def watch(event, details):
        if event in CHANGES and (event != "open" or details[2] & os.O_CREAT):
            changes.value += 1
            if changes.value > moment:
                mishap(event)

    sys.dont_write_bytecode = True
    sys.modules["matplotlib"] = None  # so tuning draws no plot, which would take most of its time
    sys.addaudithook(watch)
    sys.exit(main(list(map(str, arguments))))
