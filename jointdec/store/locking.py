"""The lock by which commands that write to one system exclude each other. Readers take none."""

import fcntl
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from jointdec.base.errors import Error, file_error

LOCK_FILE = ".jointdec.lock"

_log = logging.getLogger("jointdec")


class _HeldByThread(threading.local):
    def __init__(self) -> None:
        self.paths = set[Path]()


_held = _HeldByThread()


@contextmanager
def locked(folder: Path, *, wait: bool = True, name: str = LOCK_FILE) -> Iterator[None]:
    """Keep other processes and threads from writing to `folder` during the block.

    Read the system inside the block, since the last holder may have changed it. The block may
    lock the folder again, as `train` does when it tunes. Without `wait`, a busy folder is an Error.
    A lock with another `name` is for brief work on one file, and is waited for without a word.
    """
    path = folder.resolve() / name
    if path in _held.paths:
        yield
        return
    try:
        while (descriptor := _acquire(path, folder, wait)) is None:
            pass
    except OSError as error:
        raise file_error("write", folder, error) from None
    try:
        _held.paths.add(path)
        yield
    finally:
        _held.paths.discard(path)
        with suppress(OSError):
            path.unlink()
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough if a forked child lives on
        os.close(descriptor)


def _acquire(path: Path, folder: Path, wait: bool) -> int | None:
    """The locked file's descriptor, or None if its last holder removed the file meanwhile."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            busy = f"another run is training or changing {folder}"
            if not wait:
                raise Error(f"{busy}; wait for it, or choose another folder") from None
            if path.name == LOCK_FILE:
                _log.info("%s; waiting for it to end", busy)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                return os.dup(descriptor)
        return None
    finally:
        os.close(descriptor)
