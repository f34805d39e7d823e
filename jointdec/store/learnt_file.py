"""The file of a system's learnt pairs, to which each correction is appended.

It is JSON lines: a header, and then a pair on each line. A kill can leave only the last line
unfinished. Readers pass over that, and the next writer removes it.
"""

import json
import os
import time
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from jointdec.base.checks import check_format
from jointdec.base.errors import Error, file_error
from jointdec.base.files import replacing
from jointdec.base.paths import name_of, place
from jointdec.formats.json_lines import json_line
from jointdec.formats.lines import checked_text
from jointdec.store.locking import locked

LEARNT_FILE = "learnt.jsonl"
_FORMAT = 1
_KIND = "jointdec learnt pairs"
_MAX_LINE_BYTES = 1 << 22


class LearntPair(NamedTuple):
    source: str
    target: str
    # The rest spares aligning the pair again. It holds while `units_of` is the system's.
    units_of: str = ""
    source_units: str = ""
    target_units: str = ""
    links: str = ""
    # These come from a catalog, where one source may have several translations.
    context: str = ""
    number: int | None = None  # of a plural form: the first number that takes it
    laid_out: str = ""  # the target with its line breaks, if it has any

    @property
    def key(self) -> "PairKey":
        """A pair replaces an earlier one with the same key."""
        return source_key(self.source), self.context, self.number


PairKey = tuple[str, str, int | None]


def source_key(text: str) -> str:
    """Equal for two spellings of a sentence that differ only in white space or composition."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def latest(pairs: Iterable[LearntPair]) -> dict[PairKey, LearntPair]:
    """By key, in the order in which they were last learnt."""
    found: dict[PairKey, LearntPair] = {}
    for pair in pairs:
        found.pop(key := pair.key, None)
        found[key] = pair
    return found


class LearntFile:
    """It remembers how far it has read. Writing needs `lock`, and a `read_on` inside it."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / LEARNT_FILE
        self.rewind()

    def rewind(self) -> None:
        self._stamp: tuple[int, ...] | None = ()  # None is a file that is not there
        self._header, self._end, self._lines = b"", 0, 0

    def lock(self) -> AbstractContextManager[None]:
        return locked(self.path.parent, name=".learnt.lock")

    def has_changed(self) -> bool:
        try:
            return _stamp_of(self.path.stat()) != self._stamp
        except FileNotFoundError:
            return self._stamp is not None

    def read_on(self) -> tuple[list[LearntPair], bool]:
        """The pairs that are new, and whether they take the place of all that were read before."""
        try:
            if self.path.exists() and not self.path.is_file():
                raise Error(f"{name_of(self.path)} is not a file; remove it")
            with self.path.open("rb") as stream:
                return self._read_on(stream)
        except FileNotFoundError:
            self.rewind()
            self._stamp = None
            return [], True
        except OSError as error:
            raise file_error("read", self.path, error) from None

    def append(self, pairs: Sequence[LearntPair]) -> None:
        """They are on the disk when this returns. After an error, none of them is."""
        if not self._header:
            self.replace(pairs)
            return
        try:
            with self.path.open("r+b", buffering=0) as stream:
                stream.truncate(self._end)
                stream.seek(self._end - 1)
                lines = b"\n" * (stream.read(1) != b"\n") + b"".join(map(_line, pairs))
                try:
                    rest = memoryview(lines)
                    while rest:
                        rest = rest[stream.write(rest) :]
                    os.fsync(stream.fileno())
                except BaseException:
                    stream.truncate(self._end)
                    raise
                self._note(self._end + len(lines), self._lines + len(pairs))
        except OSError as error:
            raise file_error("write", self.path, error) from None

    def replace(self, pairs: Sequence[LearntPair]) -> None:
        # The time tells a reader that this is another file than the one that it has begun.
        header = json_line({"kind": _KIND, "format": _FORMAT, "started": time.time_ns()})
        lines = b"".join([f"{header}\n".encode(), *map(_line, pairs)])
        with replacing(self.path) as partial:
            partial.write_bytes(lines)
        with suppress(OSError):  # Some file systems cannot do this for a folder.
            folder = os.open(self.path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        self._header = f"{header}\n".encode()
        self._note(len(lines), 1 + len(pairs))

    def _note(self, end: int, lines: int) -> None:
        self._end, self._lines, self._stamp = end, lines, _stamp_of(self.path.stat())

    def _read_on(self, stream: BinaryIO) -> tuple[list[LearntPair], bool]:
        status, header = os.fstat(stream.fileno()), stream.readline(_MAX_LINE_BYTES)
        # A file that has not grown, or has no line end where the last reading stopped, was edited.
        stream.seek(max(self._end - 1, 0))
        is_longer = status.st_size > self._end and stream.read(1) == b"\n"
        is_same = header == self._header and (is_longer or _stamp_of(status) == self._stamp)
        end, number = (self._end, self._lines) if is_same else (len(header), 1)
        if header and not is_same:
            self._check_header(header)
        stream.seek(end)
        pairs = []
        while line := stream.readline(_MAX_LINE_BYTES):
            try:
                pairs += [_pair(line)] if line.strip() else []
            except (Error, RecursionError, TypeError, ValueError):
                if not line.endswith(b"\n") and len(line) < _MAX_LINE_BYTES:
                    break
                where = place(self.path, number + 1)
                raise Error(f"{where}: this is no learnt pair; mend or remove the line") from None
            end, number = end + len(line), number + 1
        self._header, self._end, self._lines, self._stamp = header, end, number, _stamp_of(status)
        return pairs, not is_same

    def _check_header(self, line: bytes) -> None:
        header = None
        with suppress(RecursionError, ValueError):
            header = json.loads(line)
        if not isinstance(header, dict) or header.get("kind") != _KIND:
            raise Error(f"{name_of(self.path)} was not written by `jointdec learn`; move it away")
        check_format(name_of(self.path), header.get("format"), _FORMAT)


def read_learnt(folder: Path) -> list[LearntPair]:
    """The latest pair for each sentence, the oldest first."""
    return list(latest(LearntFile(folder).read_on()[0]).values())


def _stamp_of(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _line(pair: LearntPair) -> bytes:
    defaults = LearntPair._field_defaults
    fields = {k: v for k, v in pair._asdict().items() if k not in defaults or v != defaults[k]}
    return f"{json_line(fields, compact=True)}\n".encode()


def _pair(line: bytes) -> LearntPair:
    pair = LearntPair(**json.loads(line))
    checked_text(pair.context + pair.laid_out)
    if not isinstance(pair.number, int | None):
        raise TypeError
    lines = (
        pair.source,
        pair.target,
        pair.units_of,
        pair.source_units,
        pair.target_units,
        pair.links,
    )
    if "\n" in checked_text("".join(lines)) or not (pair.source.strip() and pair.target.strip()):
        raise ValueError
    return pair
