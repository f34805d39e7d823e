"""Lines and words: the one way in which any text file is read."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TextIO

from jointdec.base.errors import Error, LimitError, file_error
from jointdec.base.paths import STDIN, StrPath, name_of, place
from jointdec.formats.encodings import encoding_of, undecodable

MAX_LINE_BYTES = 1 << 20
_MAX_SKIPPED_CHARACTERS = 1 << 26
_BOM = "\ufeff"
_GZIP_MAGIC = b"\x1f\x8b"
_DAMAGED_GZIP = "the gzip file is damaged or cut off; copy or download it again"


def split_words(line: str) -> list[str]:
    """Split at ASCII spaces and tabs alone, as cpp/base/tokens.h does."""
    return [word for word in line.replace("\t", " ").split(" ") if word]


def checked_text(text: str) -> str:
    """Refuse a string from a program if it holds lone surrogates, which UTF-8 cannot spell."""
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
    """The line without its end and its BOM.

    Joined files have BOMs on later lines, and a file that was converted twice has two CRs.
    """
    return line.removesuffix("\n").rstrip("\r").removeprefix(_BOM)


def check_stdin_once(*paths: object) -> None:
    if paths.count(STDIN) > 1:
        raise Error("standard input can stand for only one file")


def read_lines(path: StrPath, limit: int = MAX_LINE_BYTES) -> Iterator[str]:
    """The lines of a file, plain or gzipped, without their ends. `-` is standard input.

    The file is UTF-8, unless `encodings.encoded` has given its path another encoding.
    """
    for line in read_lines_or_faults(path, limit):
        if isinstance(line, Error):
            raise line
        yield line


def read_lines_or_faults(path: StrPath, limit: int = MAX_LINE_BYTES) -> Iterator[str | Error]:
    """Like `read_lines`, but a line past the size limit is yielded as its error."""
    number, encoding = 0, ""
    try:
        with ExitStack() as stack:
            data = _open(path, stack)
            opening = data.peek()
            encoding = encoding_of(path, opening)
            # Excel for Mac ends lines with CR alone. In a file that has LF, a lone CR is only a
            # character, so that parallel lines stay paired.
            newline = None if b"\r" in opening and b"\n" not in opening else "\n"
            # A bad byte becomes a lone surrogate, so that it is reported with its own line.
            stream = io.TextIOWrapper(data, encoding, errors="surrogateescape", newline=newline)
            most = limit + len(f"{_BOM}\r\n")
            while (raw := stream.readline(most)) and raw != _BOM:
                number += 1
                line = without_marks(raw)
                size = len(line) if line.isascii() else len(line.encode())
                if number == 1 and "\r" in line and not raw.endswith("\n"):
                    cause = "ends its lines with CR alone; save it with LF or CRLF"
                    raise Error(f"{name_of(path)} {cause}")
                if size <= limit:
                    yield line
                    continue
                cause = f"the line is longer than the limit of {limit:,} bytes"
                yield Error(f"{place(path, number)}: {cause}")
                if not raw.endswith("\n"):
                    _skip_line(stream, place(path, number))
    except UnicodeEncodeError as error:
        byte = ord(error.object[error.start]) & 0xFF
        raise undecodable(path, number, encoding, f"byte {byte:#04x}") from None
    except UnicodeError as error:  # UTF-16 and UTF-32 have faults that no surrogate stands for
        raise undecodable(path, number + 1, encoding, str(error)) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Error(f"{place(path, number + 1)}: {_DAMAGED_GZIP}") from None
    except OSError as error:
        raise file_error("read", name_of(path), error) from None


def read_bytes(path: StrPath, limit: int) -> bytes:
    """A whole file, plain or gzipped, for a format whose records are not lines."""
    try:
        with ExitStack() as stack:
            data = _open(path, stack).read(limit + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise Error(f"{name_of(path)}: {_DAMAGED_GZIP}") from None
    except OSError as error:
        raise file_error("read", name_of(path), error) from None
    if len(data) > limit:
        raise LimitError(f"{name_of(path)} is larger than the limit of {limit:,} bytes", "split it")
    return data


class _GzipFile(gzip.GzipFile):
    # BufferedReader reads `closed` for each line. In GzipFile it is a Python property, and a
    # Ctrl-C that arrives inside it would surface as a SystemError.
    closed = False


def bytes_to_compare(path: StrPath) -> bytes | None:
    """A file's bytes as they are, by which a cache can tell that it has read the same before.

    A pipe or an unreadable file gives None, and is left for the real reader to read or report.
    """
    if path != STDIN and Path(path).is_file():
        with suppress(OSError):
            return Path(path).read_bytes()
    return None


def _skip_line(stream: TextIO, where: str) -> None:
    """Pass the rest of a line, up to a limit: a small gzip file can hold a line of gigabytes."""
    if len(stream.readline(_MAX_SKIPPED_CHARACTERS)) == _MAX_SKIPPED_CHARACTERS:
        cause = f"the line has no end within the limit of {_MAX_SKIPPED_CHARACTERS:,} characters"
        raise Error(f"{where}: {cause}; check that this is a text file")


def _open(path: StrPath, stack: ExitStack) -> io.BufferedReader:
    # Standard input gets a reader of its own: a thread that still waits on sys.stdin's would
    # hold its lock when the interpreter exits.
    source = sys.stdin.fileno() if path == STDIN else Path(path)
    stream: io.BufferedReader = io.BufferedReader(io.FileIO(source, closefd=path != STDIN))
    stack.enter_context(stream)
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
