"""Files with a line that says what they are and their version, and then a zlib stream.

The stream has a checksum, so damage shows before the contents are read.
"""

import re
import zlib
from pathlib import Path

from jointdec.base.checks import check_format
from jointdec.base.errors import Error, file_error
from jointdec.base.paths import name_of

MAX_BYTES = 1 << 28  # before compression


def write_stream(path: Path, what: str, version: int, contents: bytes, level: int) -> None:
    head = f"jointdec {what}, format {version}\n".encode()
    path.write_bytes(head + zlib.compress(contents, level))


def read_stream(path: Path, what: str, newest_version: int) -> bytes:
    try:
        head, _, packed = path.read_bytes().partition(b"\n")
    except OSError as error:
        raise file_error("read", path, error) from None
    if not (version := re.fullmatch(f"jointdec {what}, format ([0-9]{{1,9}})".encode(), head)):
        raise Error(f"{name_of(path)} is not a {what}; `jointdec train` writes one")
    check_format(name_of(path), int(version[1]), newest_version)
    stream = zlib.decompressobj()
    try:
        contents = stream.decompress(packed, MAX_BYTES)
    except zlib.error:
        contents = b""
    if not stream.eof or stream.unused_data:
        raise Error(f"{name_of(path)}: the file is damaged or cut off; copy or make it again")
    return contents
