"""The encoding of a user's text file, which travels with its path to the reader.

A path that never passed through `encoded`, such as that of a system's own file, is UTF-8.
"""

import io
import os
import re
from typing import TypeVar, cast

from jointdec.base.errors import Error, placing
from jointdec.base.paths import StrPath, place

Given = TypeVar("Given")

_DEFAULT = "UTF-8"
_XML_DECLARATION = re.compile(rb"""<\?xml\s[^>]*?encoding\s*=\s*["']([A-Za-z][\w.-]*)["']""")
# The XML standard requires a BOM of UTF-16 files, and that every parser reads them.
_XML_IN_UTF_16 = tuple("\ufeff<?xml".encode(order) for order in ("utf-16-le", "utf-16-be"))


class _EncodedPath(str):
    encoding: str | None = None  # None if the user could have named one, and did not


def encoded(given: Given, encoding: str | None) -> Given:
    """Mark a path, or each path in a list, so that `read_lines` decodes its file with `encoding`.

    Anything else, such as None, a mapping or an inner list of sentences, comes back as it is.
    With the encoding None, a path keeps the encoding that it has.
    """
    if encoding is not None:
        _check_encoding(encoding)
    if isinstance(given, list | tuple):
        return cast(Given, [_marked(each, encoding) for each in given])
    return cast(Given, _marked(given, encoding))


def encoding_of(path: StrPath, opening: bytes) -> str:
    """The encoding that the user named, or else the one that the file declares if it is XML."""
    if isinstance(path, _EncodedPath) and path.encoding:
        return path.encoding
    if opening.startswith(_XML_IN_UTF_16):
        return "UTF-16"
    if declaration := _XML_DECLARATION.match(opening):
        with placing(place(path, 1)):
            _check_encoding(declared := declaration[1].decode())
        # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        if not declared.upper().startswith("UTF"):
            return declared
    return _DEFAULT


def undecodable(path: StrPath, line_number: int, encoding: str, cause: str) -> Error:
    advice = "save the file as UTF-8"
    if isinstance(path, _EncodedPath):
        advice = "name its encoding, as with --encoding cp1252 or --encoding utf-16"
        if path.encoding:
            advice = "--encoding holds for all the text files of a command"
    return Error(f"{place(path, line_number)}: not {encoding} ({cause}); {advice}")


def _marked(given: object, encoding: str | None) -> object:
    if not isinstance(given, str | os.PathLike):
        return given
    if isinstance(given, _EncodedPath) and encoding is None:
        return given
    path = _EncodedPath(os.fspath(given))
    path.encoding = encoding
    return path


def _check_encoding(name: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, TypeError, ValueError):
        raise Error(f"{name!r} is no text encoding; name one such as cp1252 or utf-16") from None
