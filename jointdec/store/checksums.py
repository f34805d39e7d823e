"""Checksums of a system's text files, which show no damage if they are cut at a line end."""

import zlib
from collections.abc import Iterable

from jointdec.formats.lines import split_words


def text_checksum(lines: Iterable[str]) -> str:
    """A checksum of the words, so that an editor's line ends and spacing do not change it."""
    return f"{zlib.crc32(' '.join(split_words(' '.join(lines))).encode()):08x}"
