"""A context network's file, whose stream holds the bytes of cpp/features/context_network.cpp."""

from pathlib import Path

from jointdec import _core
from jointdec.base.paths import name_of
from jointdec.store.streams import read_stream, write_stream

_WHAT, _FORMAT = "context network", 1
MAX_INPUTS = 3_000_000  # Each takes 76 bytes, so a file with this many is within a stream's limit.


def write_context_network(path: Path, network: bytes) -> None:
    # The weights hardly compress, so they are stored as they are, and the file opens faster.
    write_stream(path, _WHAT, _FORMAT, network, level=0)


def load_context_network(path: Path) -> _core.ContextNetwork:
    return _core.ContextNetwork(read_stream(path, _WHAT, _FORMAT), name_of(path))
