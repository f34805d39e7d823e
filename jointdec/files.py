"""Writing files and folders so that a half-written one is never taken for a whole one."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from jointdec.errors import file_error
from jointdec.formats.lines import STDIN, StrPath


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
    partial = final.with_name(f".{final.name}.{os.getpid()}.partial")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        _sync(partial)
        partial.replace(final)
    except OSError as error:
        raise file_error("write", path, error) from None
    finally:
        if partial.is_dir():
            shutil.rmtree(partial, ignore_errors=True)
        elif partial.exists():
            partial.unlink()


def write_lines(lines: Iterable[str], path: StrPath | None) -> None:
    """To a file, or without one to standard output, where each line appears at once."""
    if path is None or path == STDIN:
        for line in lines:
            sys.stdout.buffer.write(f"{line}\n".encode(errors="replace"))
            sys.stdout.buffer.flush()
    else:
        with replacing(path) as partial, partial.open("wb") as stream:
            stream.writelines(f"{line}\n".encode(errors="replace") for line in lines)


def _sync(path: Path) -> None:
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as stream:
                os.fsync(stream.fileno())
