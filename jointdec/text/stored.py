"""The JSON files in which a system keeps what it has learnt about text."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from jointdec.base.checks import check_format
from jointdec.base.errors import Error, file_error
from jointdec.base.files import replacing

FORMAT = 1

_Record = TypeVar("_Record")


def write_record(path: Path, record: Mapping[str, object]) -> None:
    text = json.dumps(
        {"format": FORMAT, **record}, ensure_ascii=False, indent=0, separators=(",", ":")
    )
    with replacing(path) as partial:
        partial.write_text(text + "\n", "utf-8")


@contextmanager
def reading_record(path: Path) -> Iterator[dict[str, Any]]:
    """A missing key or a value of the wrong type, met inside the block, means a damaged file."""
    try:
        if path.exists() and not path.is_file():
            raise Error(f"{path} is not a file; copy it again")
        record = json.loads(path.read_bytes())
        check_format(str(path), record["format"], FORMAT)
        yield record
    except Error:
        raise
    except OSError as error:
        raise file_error("read", path, error) from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise Error(f"{path} is damaged; copy it again") from None


def restore(kind: type[_Record], values: Any) -> _Record:
    """A dataclass of strings, booleans and collections of strings or counts, from its `asdict`."""
    for field in fields(kind):  # type: ignore[arg-type]
        value = values[field.name]
        if not isinstance(value, get_origin(field.type) or field.type):  # type: ignore[arg-type]
            raise TypeError(field.name)
        items = value.values() if isinstance(value, dict) else value
        if get_args(field.type)[-1:] == (str,):
            "".join(items).encode()
        elif get_args(field.type) and not all(0 <= item < math.inf for item in items):
            raise ValueError(field.name)
    return kind(**values)
