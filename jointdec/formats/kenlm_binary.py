"""The header of a KenLM binary, and the checksum that we keep in its unused bytes.

KenLM's format has no checksum, and a changed byte would only change the translations. Its header
(lm/binary_format.cc) has ten bytes of padding, which KenLM never reads. A file that we wrote has
a mark with a version in two places there, so that one damaged mark does not hide the checksum,
and the CRC-32 of all its other bytes in a third. Any program that uses KenLM still opens it.
"""

import zlib
from io import BufferedIOBase
from pathlib import Path

from jointdec.base.checks import check_format
from jointdec.base.errors import Error

MAGIC = b"mmap lm "
_ORDER_AT = 88
_MARKS_AT = (89, 101)
_COUNTS_AT = 108  # eight bytes for each order, and then the checksum
_MARK, _FORMAT = b"jd", 1
_SUM_BYTES = 4
_CHUNK_BYTES = 1 << 18


def checked_order(path: Path) -> int:
    """The model's order, or 0 if the header is cut off. A checksum, if there is one, must match."""
    with path.open("rb") as stream:
        header = stream.read(_COUNTS_AT)
        if len(header) < _COUNTS_AT:
            return 0
        versions = [header[at + len(_MARK)] for at in _MARKS_AT if header.startswith(_MARK, at)]
        if versions:
            check_format(str(path), max(1, min(versions)), _FORMAT)
            _, stored, computed = _checksums(stream)
            if stored != computed:
                raise Error(f"{path}: the file is damaged or cut off; copy or make it again")
        return header[_ORDER_AT]


def add_checksum(path: Path) -> None:
    with path.open("r+b") as stream:
        for at in _MARKS_AT:
            stream.seek(at)
            stream.write(_MARK + bytes([_FORMAT]))
        at, _, computed = _checksums(stream)
        stream.seek(at)
        stream.write(computed)


def _checksums(stream: BufferedIOBase) -> tuple[int, bytes, bytes]:
    """Where the checksum stands, what is stored there, and what should be."""
    stream.seek(0)
    header = stream.read(_COUNTS_AT)
    header += stream.read(8 * header[_ORDER_AT])
    stored, crc = stream.read(_SUM_BYTES), zlib.crc32(header)
    while chunk := stream.read(_CHUNK_BYTES):
        crc = zlib.crc32(chunk, crc)
    return len(header), stored, crc.to_bytes(_SUM_BYTES, "little")
