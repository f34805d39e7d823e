"""Lines and words: the one way in which any text file is read."""

import gzip
import io
import re
import sys
import warnings
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from jointdec.base.errors import Error, JointdecWarning, file_error
from jointdec.base.paths import STDIN, StrPath, name_of, place
from jointdec.formats.spreadsheets import LINES_TO_JUDGE, sign_of_one_column

MAX_LINE_BYTES = 1 << 20
_MAX_SKIPPED_BYTES = 1 << 26
_BOM_AND_END_BYTES = 5
_GZIP_MAGIC = b"\x1f\x8b"
# How files begin that are taken for plain text and are none. Some would pass for UTF-8.
_OTHER_FILES = {
    rb"\xff\xfe|\xfe\xff|(?:[^\0]\0){3}|(?:\0[^\0]){3}": "UTF-16; save the file as UTF-8",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "a workbook, document or zip file; save it as plain text",
    rb"\xfd7zXZ|BZh[1-9]1AY|\x28\xb5\x2f\xfd": "xz, bzip2 or zstd; unpack it, or use gzip",
}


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
    line = without_marks(checked_text(text))
    if len(line.encode()) > MAX_LINE_BYTES:
        raise Error(f"the sentence is longer than the limit of {MAX_LINE_BYTES:,} bytes; split it")
    if "\n" in line:
        raise Error("the sentence has several lines; give each one apart")
    return line


def without_marks(line: str) -> str:
    """Without its end and BOM. Joined files have BOMs inside, and twice converted ones two CRs."""
    return line.removesuffix("\n").rstrip("\r").removeprefix("\ufeff")


def check_stdin_once(*paths: object) -> None:
    if paths.count(STDIN) > 1:
        raise Error("standard input can stand for only one file")


def read_lines(path: StrPath, limit: int = MAX_LINE_BYTES) -> Iterator[str]:
    """The lines of a UTF-8 file, plain or gzipped, without their ends. `-` is standard input."""
    for line in read_lines_or_faults(path, limit):
        if isinstance(line, Error):
            raise line
        yield line


def read_lines_or_faults(path: StrPath, limit: int = MAX_LINE_BYTES) -> Iterator[str | Error]:
    """Like `read_lines`, but a line past the size limit is yielded as its error."""
    number, head = 0, list[str]()
    try:
        with ExitStack() as stack:
            stream = _open(path, stack)
            while raw := stream.readline(limit + _BOM_AND_END_BYTES):
                number += 1
                if number == 1:
                    _check_first_line(raw, path)
                if len(raw) > limit and _is_longer(raw, limit):
                    cause = f"the line is longer than the limit of {limit:,} bytes"
                    yield Error(f"{place(path, number)}: {cause}")
                    _skip_line(stream, raw, place(path, number))
                    continue
                if raw == BOM_UTF8:  # an empty file, as Notepad saves it
                    break
                line = without_marks(raw.decode())
                if number <= LINES_TO_JUDGE:
                    head.append(line)
                elif head:
                    _warn_of_spreadsheet(head, path)
                    head = []
                yield line
        _warn_of_spreadsheet(head, path)
    except UnicodeDecodeError as error:
        cause = f"not UTF-8 (byte {error.object[error.start]:#04x}); save the file as UTF-8"
        raise Error(f"{place(path, number)}: {cause}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        cause = "the gzip file is damaged or cut off; copy or download it again"
        raise Error(f"{place(path, number + 1)}: {cause}") from None
    except OSError as error:
        raise file_error("read", name_of(path), error) from None


def _check_first_line(raw: bytes, path: StrPath) -> None:
    for opening, what in _OTHER_FILES.items():
        if re.match(opening, raw):
            raise Error(f"{place(path, 1)}: not UTF-8 but {what}")
    # Further on, a lone CR is only a character, so that parallel lines stay paired.
    if not raw.endswith(b"\n") and b"\r" in raw.rstrip(b"\r"):
        raise Error(f"{name_of(path)} ends its lines with CR alone; save it with LF or CRLF")


def _warn_of_spreadsheet(head: list[str], path: StrPath) -> None:
    if sign := sign_of_one_column(head):
        message = (
            f"{name_of(path)} looks as a spreadsheet saves it ({sign}), but these marks are read"
            " as text; if they are none, paste the column into a text editor and save that"
        )
        warnings.warn(message, JointdecWarning, stacklevel=2)


class _GzipFile(gzip.GzipFile):
    # BufferedReader asks for each line. Ctrl-C inside GzipFile's property becomes a SystemError.
    closed = False


def _is_longer(raw: bytes, limit: int) -> bool:
    return len(raw.removeprefix(BOM_UTF8).removesuffix(b"\n").removesuffix(b"\r")) > limit


def _skip_line(stream: BinaryIO, start: bytes, where: str) -> None:
    """A small gzip file can hold a line that would take minutes to pass."""
    if start.endswith(b"\n"):
        return
    rest = stream.readline(_MAX_SKIPPED_BYTES)
    if len(rest) == _MAX_SKIPPED_BYTES:
        cause = f"the line has no end within the limit of {_MAX_SKIPPED_BYTES:,} bytes"
        raise Error(f"{where}: {cause}; check that this is a text file")


def _open(path: StrPath, stack: ExitStack) -> BinaryIO:
    # Standard input gets a reader of its own: a thread that still waits on sys.stdin's would
    # hold its lock when the interpreter exits.
    source = sys.stdin.fileno() if path == STDIN else Path(path)
    stream = stack.enter_context(io.BufferedReader(io.FileIO(source, closefd=path != STDIN)))
    opening = stream.peek(len(_GZIP_MAGIC))
    if len(opening) < len(_GZIP_MAGIC) and name_of(path).endswith(".gz"):
        raise EOFError
    if opening.startswith(_GZIP_MAGIC):
        return stack.enter_context(io.BufferedReader(_GzipFile(fileobj=stream)))
    return stream


def refuse_pipe(path: StrPath) -> None:
    if path == STDIN or Path(path).is_fifo():
        raise Error(f"{name_of(path)} is a pipe, but it is read twice; name a file")


def starts_with(path: Path, magic: bytes) -> bool:
    """Whether a file is in the binary format that `magic` marks."""
    try:
        refuse_pipe(path)
        with path.open("rb") as stream:
            return stream.read(len(magic)) == magic
    except OSError as error:
        raise file_error("read", path, error) from None
