"""A context network's file: a line with the version, then a zlib stream, which has a checksum.

The stream holds the bytes of cpp/features/context_network.cpp.
"""

import re
import zlib
from pathlib import Path

from jointdec import _core
from jointdec.base.checks import check_format
from jointdec.base.errors import Error, file_error
from jointdec.base.paths import name_of

_MAGIC = b"jointdec context network, format "
_FORMAT = 1
_MAX_BYTES = 1 << 28  # before compression
MAX_INPUTS = 3_000_000  # Each takes 76 bytes, so a file with this many is still within that limit.


def write_context_network(path: Path, network: bytes) -> None:
    # The weights hardly compress, so they are stored as they are, and the file opens faster.
    path.write_bytes(b"%b%d\n" % (_MAGIC, _FORMAT) + zlib.compress(network, 0))


def load_context_network(path: Path) -> _core.ContextNetwork:
    try:
        head, _, packed = path.read_bytes().partition(b"\n")
    except OSError as error:
        raise file_error("read", path, error) from None
    if not (version := re.fullmatch(_MAGIC + b"([0-9]{1,9})", head)):
        raise Error(f"{name_of(path)} is not a context network; `jointdec train` writes one")
    check_format(name_of(path), int(version[1]), _FORMAT)
    stream = zlib.decompressobj()
    try:
        network = stream.decompress(packed, _MAX_BYTES)
    except zlib.error:
        network = b""
    if not stream.eof or stream.unused_data:
        raise Error(f"{name_of(path)}: the file is damaged or cut off; copy or make it again")
    return _core.ContextNetwork(network, name_of(path))
