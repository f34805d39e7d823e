"""Writing files and folders so that a half-written one is never taken for a whole one."""

import gzip
import io
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from jointdec.base.errors import Error, file_error
from jointdec.base.overwriting import is_standard_output
from jointdec.base.paths import StrPath

_LINES_PER_WRITE = 10_000


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Give a path to write a file or folder to, which becomes `path` if the block ends well.

    A file replaces an earlier one. A folder takes the place of an empty folder only.
    """
    given = Path(path)
    if given.exists() and not given.is_file() and not given.is_dir():
        yield given  # a device or a pipe, such as /dev/stdout
        return
    final = given.resolve()
    partial = _partial_path(final)
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        remove_leftovers(final)
        yield partial
        _sync(partial)
        if final.exists():
            with suppress(OSError):  # some file systems have no permissions
                shutil.copymode(final, partial)
        partial.replace(final)
    except OSError as error:
        raise file_error("write", path, error) from None
    finally:
        _remove(partial)


def write_lines(lines: Iterable[str], path: StrPath | None) -> None:
    """Write to a file, or without one to standard output, where each line appears at once."""
    if path is None or is_standard_output(path):
        for line in lines:
            sys.stdout.buffer.write(f"{line}\n".encode(errors="replace"))
            sys.stdout.buffer.flush()
    else:
        with replacing(path) as partial, partial.open("wb") as stream:
            stream.writelines(f"{line}\n".encode(errors="replace") for line in lines)


def write_bytes(data: bytes, path: StrPath | None) -> None:
    """Write to a file, or without one to standard output."""
    if path is None or is_standard_output(path):
        sys.stdout.buffer.write(data)
    else:
        with replacing(path) as partial:
            partial.write_bytes(data)


def write_text(path: Path, lines: Iterable[str], gzip_level: int = 1) -> None:
    """Write a file in place, which is safe only inside a folder that `replacing` is making."""
    remaining = iter(lines)
    with create(path, gzip_level) as stream:
        while batch := list(islice(remaining, _LINES_PER_WRITE)):
            stream.write("\n".join([*batch, ""]).encode())


def create(path: Path, level: int = 1) -> io.BufferedIOBase:
    """Open a new file for writing, through gzip if its name ends in .gz."""
    # Without a time in its header, a gzip file is the same in every run.
    return gzip.GzipFile(path, "wb", level, mtime=0) if path.suffix == ".gz" else path.open("wb")


def check_new_folder(path: StrPath) -> None:
    """Check, before any work, that `replacing` could put a folder at `path`."""
    folder = Path(path)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Error(f"{path} exists already; remove it, or choose another folder")


def discard(folder: Path) -> None:
    """Remove a folder. A kill leaves it whole or absent, and never half emptied."""
    _remove(folder.rename(_partial_path(folder)))


def remove_leftovers(path: Path) -> None:
    """Remove what killed processes of this machine left while writing or discarding `path`."""
    name = re.compile(rf"{re.escape(_partial_prefix(path))}([0-9]{{1,9}})\.partial")
    with suppress(OSError):
        for other in path.parent.iterdir():
            if (match := name.fullmatch(other.name)) and not _is_another_process(int(match[1])):
                _remove(other)


def _partial_prefix(path: Path) -> str:
    # On a shared disk, the process numbers of another machine tell us nothing.
    return f".{path.name}.{zlib.crc32(os.fsencode(os.uname().nodename)):08x}-"


def _partial_path(path: Path) -> Path:
    return path.with_name(f"{_partial_prefix(path)}{os.getpid()}.partial")


def _is_another_process(number: int) -> bool:
    try:
        os.kill(number, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return number != os.getpid()  # in a container, each run may get the same number


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def _sync(path: Path) -> None:
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as stream:
                os.fsync(stream.fileno())
