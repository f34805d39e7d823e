"""A request's fields, whether they come as JSON, as a form or in the query string."""

import json
from collections.abc import Iterable
from io import BytesIO
from typing import Any
from urllib.parse import parse_qsl

from python_multipart import parse_form
from python_multipart.multipart import Field, parse_options_header
from starlette.exceptions import HTTPException
from starlette.requests import Request

from jointdec.base.errors import Error
from jointdec.formats.lines import checked_text
from jointdec.server import limits

_MOST_FIELDS = limits.TEXTS + 20  # A form gives a list by repeating `q`.


class Fields:
    """Each method checks the field that it gives. A field that is null or empty is missing."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = {name: value for name, value in values.items() if value not in (None, "")}

    def text(self, name: str, default: str | None = None) -> str:
        value = self._values.get(name, default)
        if value is None:
            raise Error(f"the request has no field {name}")
        if not isinstance(value, str):
            raise Error(f"{name} must be one string")
        return checked_text(value)

    def is_list(self, name: str) -> bool:
        return isinstance(self._values.get(name), list)

    def texts(self, name: str, most_characters: int = limits.CHARACTERS) -> list[str]:
        """For a field that holds one string or a list of them."""
        if name not in self._values:
            raise Error(f"the request has no field {name}")
        texts = self._values[name] if self.is_list(name) else [self._values[name]]
        limits.check_size(len(texts), limits.TEXTS, "texts")
        if not all(isinstance(text, str) for text in texts):
            raise Error(f"{name} must be a string or a list of strings")
        limits.check_size(sum(map(len, texts)), most_characters, "characters")
        return list(map(checked_text, texts))

    def count(self, name: str, most: int) -> int:
        value = str(self._values.get(name, 0))
        if value not in map(str, range(most + 1)):
            raise Error(f"{name} must be a whole number from 0 to {most}")
        return int(value)

    def mapping(self, name: str) -> dict[str, Any]:
        """A JSON object. A form gives it as a string."""
        value = self._values.get(name, {})
        return _object(name, _from_json(name, value) if isinstance(value, str) else value)


async def read_fields(request: Request) -> Fields:
    """Where the body and the query string have the same field, the body's counts."""
    body = await request.body()
    try:
        fields = _from_pairs(_url_pairs(request.scope["query_string"]))
        if body:
            fields |= _from_body(body, request.headers.get("content-type", ""))
    except UnicodeDecodeError:
        raise Error("the request is not UTF-8") from None
    return Fields(fields)


def _from_body(body: bytes, content_type: str) -> dict[str, Any]:
    kind = parse_options_header(content_type)[0].lower()
    if kind == b"application/json" or kind.endswith(b"+json"):
        return _object("the body", _from_json("the body", body.decode("utf-8-sig")))
    if kind == b"multipart/form-data":
        return _from_pairs(_multipart_pairs(body, content_type))
    # This is also the type that curl gives a body of JSON, unless it is told otherwise.
    if kind == b"application/x-www-form-urlencoded" and not body.lstrip().startswith(b"{"):
        return _from_pairs(_url_pairs(body))
    raise HTTPException(415, "send a form, or JSON with `Content-Type: application/json`")


def _from_json(what: str, text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Error(f"{what} is not JSON: {error}") from None


def _object(what: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Error(f"{what} must be a JSON object")
    return value


def _url_pairs(encoded: bytes) -> list[tuple[str, str]]:
    limits.check_size(encoded.count(b"&"), _MOST_FIELDS, "fields")
    return parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict")


def _multipart_pairs(body: bytes, content_type: str) -> list[tuple[str, str]]:
    found: list[Field] = []

    def add(field: Field) -> None:
        found.append(field)
        limits.check_size(len(found), _MOST_FIELDS, "fields")

    def refuse(_file: object) -> None:
        raise Error("the form has a file; send its text as the field q")

    try:
        parse_form({"Content-Type": content_type.encode("latin-1")}, BytesIO(body), add, refuse)
    except ValueError:
        raise Error("the body is not a well-formed multipart form") from None
    return [((each.field_name or b"").decode(), (each.value or b"").decode()) for each in found]


def _from_pairs(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """A name that is repeated, or that ends in `[]` as jQuery writes it, has a list."""
    lists: dict[str, list[str]] = {}
    for name, value in pairs:
        lists.setdefault(name, []).append(value)
    return {
        name.removesuffix("[]"): values if len(values) > 1 or name.endswith("[]") else values[0]
        for name, values in lists.items()
    }
