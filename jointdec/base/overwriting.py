"""The rule that no output may replace an input, however the two paths are spelled or linked."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from jointdec.base.errors import Error
from jointdec.base.paths import STDIN, StrPath, name_of

STDOUT = "-"

_Identity = tuple[int, int]  # the device and the inode, which all names of one file share


def check_outputs(outputs: Iterable[object], inputs: Iterable[object]) -> None:
    """Refuse an output that is also an input or another output. Call it before any work.

    Both lists may hold paths and lists of paths. Anything else in them, such as None or a mapping,
    is skipped. A folder stands for all the files in it, and `-` for the standard stream.
    """
    written: dict[_Identity, str] = {}
    places = set[str]()
    for output in _paths(outputs):
        name = "standard output" if output == STDOUT else name_of(output)
        files = dict(_files(output, sys.stdout))
        # An output that is yet to be made has no inode, so its resolved path stands for it.
        place = None if output == STDOUT or os.path.lexists(output) else os.path.realpath(output)
        if place in places or written.keys() & files:
            raise Error(f"{name} is given for two outputs; name another file for one of them")
        places.update(filter(None, [place]))
        written.update(dict.fromkeys(files, name))
    for given in _paths(inputs) if written else ():
        for identity, path in _files(given, sys.stdin):
            if identity in written:
                cause = f"writing {written[identity]} would replace the input {name_of(path)}"
                raise Error(f"{cause}; name another output")


def is_standard_output(path: StrPath) -> bool:
    """Whether `path` is `-`, or another name for the file to which standard output goes."""
    identity = _identity(path, sys.stdout)
    return path == STDOUT or (identity is not None and identity == _identity(STDOUT, sys.stdout))


def _paths(given: Iterable[object]) -> Iterator[StrPath]:
    for item in given:
        if isinstance(item, str | os.PathLike):
            yield item
        elif isinstance(item, list | tuple):
            yield from (each for each in item if isinstance(each, str | os.PathLike))


def _files(path: StrPath, stream: TextIO) -> Iterator[tuple[_Identity, StrPath]]:
    # Unlike `Path.is_dir`, this raises nothing for a name that is too long.
    is_folder = path != STDIN and os.path.isdir(path)  # noqa: PTH112
    for file in Path(path).rglob("*") if is_folder else [path]:
        if identity := _identity(file, stream):
            yield identity, file


def _identity(path: StrPath, stream: TextIO) -> _Identity | None:
    """None for anything but a regular file: a terminal or a pipe may be both read and written."""
    try:
        # Resolving turns `missing/../file` into `file`, as it does when the output is written.
        status = os.fstat(stream.fileno()) if path == STDIN else Path(path).resolve().stat()
    except (OSError, ValueError, RuntimeError):  # the last is a loop of links
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
