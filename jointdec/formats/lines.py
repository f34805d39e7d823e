"""Lines and words: the one way in which any text file is read."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from jointdec.errors import Error, file_error

StrPath = str | os.PathLike[str]

STDIN = "-"
MAX_LINE_BYTES = 1 << 20
_GZIP_MAGIC = b"\x1f\x8b"


def split_words(line: str) -> list[str]:
    """Split at ASCII spaces and tabs alone, as cpp/base/tokens.h does."""
    return [word for word in line.replace("\t", " ").split(" ") if word]


def checked_text(text: str) -> str:
    """A program's string, which unlike a decoded file may hold lone surrogates."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise Error(f"the input is not Unicode text: {error.reason}") from None
    return text


def checked_line(text: object) -> str:
    """A sentence from a program, without its line end."""
    if not isinstance(text, str):
        raise Error(f"a sentence must be a string, not {type(text).__name__}")
    line = checked_text(text).removesuffix("\n").removesuffix("\r")
    if "\n" in line:
        raise Error("the sentence has several lines; give each one apart")
    return line


def name_of(path: StrPath) -> str:
    """How a message names a file, whose name need not be UTF-8."""
    return "standard input" if path == STDIN else os.fsencode(path).decode(errors="replace")


def check_stdin_once(*paths: object) -> None:
    if paths.count(STDIN) > 1:
        raise Error("standard input can stand for only one file")


def place(path: StrPath, line_number: int) -> str:
    """How a message names a line."""
    return f"{name_of(path)}, line {line_number}"


def read_lines(path: StrPath) -> Iterator[str]:
    """The lines of a UTF-8 file, plain or gzipped, without their ends. `-` is standard input."""
    for line in read_lines_or_faults(path):
        if isinstance(line, Error):
            raise line
        yield line


def read_lines_or_faults(path: StrPath) -> Iterator[str | Error]:
    """Like `read_lines`, but a line past the size limit is yielded as its error."""
    number = 0
    try:
        with ExitStack() as stack:
            stream = _open(path, stack)
            while raw := stream.readline(MAX_LINE_BYTES + 1):
                number += 1
                # Further on, a lone CR is only a character, so that parallel lines stay paired.
                if number == 1 and not raw.endswith(b"\n") and b"\r" in raw[:-1]:
                    advice = "save it with LF or CRLF"
                    raise Error(f"{name_of(path)} ends its lines with CR alone; {advice}")
                if len(raw) > MAX_LINE_BYTES and not raw.endswith(b"\n"):
                    limit = f"the line is longer than the limit of {MAX_LINE_BYTES:,} bytes"
                    yield Error(f"{place(path, number)}: {limit}")
                    while raw and not raw.endswith(b"\n"):
                        raw = stream.readline(MAX_LINE_BYTES)
                    continue
                line = raw.decode("utf-8-sig" if number == 1 else "utf-8")
                yield line.removesuffix("\n").removesuffix("\r")
    except UnicodeDecodeError as error:
        cause = f"not UTF-8 (byte {error.object[error.start]:#04x}); save the file as UTF-8"
        raise Error(f"{place(path, number)}: {cause}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        cause = "the gzip file is damaged or cut off; copy or download it again"
        raise Error(f"{place(path, number + 1)}: {cause}") from None
    except OSError as error:
        raise file_error("read", name_of(path), error) from None


class _GzipFile(gzip.GzipFile):
    # BufferedReader asks for each line. Ctrl-C inside GzipFile's property becomes a SystemError.
    closed = False


def _open(path: StrPath, stack: ExitStack) -> BinaryIO:
    # Standard input gets a reader of its own: a thread that still waits on sys.stdin's would
    # hold its lock when the interpreter exits.
    source = sys.stdin.fileno() if path == STDIN else Path(path)
    stream = stack.enter_context(io.BufferedReader(io.FileIO(source, closefd=path != STDIN)))
    if stream.peek(len(_GZIP_MAGIC)).startswith(_GZIP_MAGIC):
        return stack.enter_context(io.BufferedReader(_GzipFile(fileobj=stream)))
    return stream


def starts_with(path: Path, magic: bytes) -> bool:
    """Whether a file is in the binary format that `magic` marks."""
    try:
        with path.open("rb") as stream:
            return stream.read(len(magic)) == magic
    except OSError as error:
        raise file_error("read", path, error) from None
