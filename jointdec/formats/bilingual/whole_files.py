"""Reading a file's text exactly, with its line ends and BOM, so that it can be written back."""

from collections.abc import Iterable
from typing import NamedTuple

from jointdec.base.paths import StrPath
from jointdec.formats.encodings import undecodable

MAX_FILE_BYTES = 256 << 20
BOM = "\ufeff"


class Edit(NamedTuple):
    """New text for a stretch of a file's text."""

    begin: int
    end: int
    text: str


def decoded(data: bytes, encoding: str, path: StrPath) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise undecodable(path, line, encoding, f"byte {data[error.start]:#04x}") from None
    except UnicodeError as error:
        raise undecodable(path, 1, encoding, str(error)) from None


def line_end_of(text: str) -> str:
    return next((end for end in ("\r\n", "\n", "\r") if end in text), "\n")


def edited(text: str, edits: Iterable[Edit], begin: int = 0, end: int | None = None) -> str:
    """`text[begin:end]` with the edits, which must not overlap."""
    parts = []
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[begin : edit.begin], edit.text]
        begin = edit.end
    return "".join([*parts, text[begin:end]])
