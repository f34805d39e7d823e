"""What jointdec raises and warns of."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

_ADVICE = {
    errno.ENOENT: "check the path",
    errno.ENOTDIR: "check the path, in which a file stands for a folder",
    errno.EEXIST: "check the path, in which a file stands for a folder",
    errno.EISDIR: "name a file, not a folder",
    errno.EACCES: "check its permissions, and its folder's",
    errno.EROFS: "choose a place that can be written to",
    errno.ENOSPC: "make room on that disk, and run again",
    errno.EDQUOT: "make room on that disk, and run again",
}


class Error(Exception):
    """A fault in the input, the options or a file. The message names the cause."""


class JointdecWarning(UserWarning):
    """Something that is probably a mistake, but does not stop the work."""


def placed(error: Error, where: str) -> Error:
    """The error, opening with where in the input it lies."""
    return Error(f"{where}: {error}") if where else error


@contextmanager
def placing(where: str) -> Iterator[None]:
    """An Error from the block is `placed`."""
    try:
        yield
    except Error as error:
        raise placed(error, where) from None


def explained(error: OSError) -> str:
    """The operating system's words for a fault, and what to do about it."""
    cause = error.strerror or str(error)
    return f"{cause}; {_ADVICE[error.errno]}" if error.errno in _ADVICE else cause


def file_error(verb: str, name: object, error: OSError) -> Error:
    return Error(f"cannot {verb} {name}: {explained(error)}")
