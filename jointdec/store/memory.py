"""A system's translation memory: the pairs of the translators' files that it was trained on.

The file is gzipped JSON lines: a header, and then the fields of a `Stored` on each line.
"""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from jointdec.base.checks import check_format
from jointdec.base.errors import Error
from jointdec.base.files import write_bytes
from jointdec.base.paths import name_of
from jointdec.formats.bilingual.codes import STAND_IN
from jointdec.formats.bilingual.records import Pair
from jointdec.formats.json_lines import json_line
from jointdec.formats.lines import checked_text, read_lines
from jointdec.store.learnt_file import source_key

MEMORY_FILE = "memory.jsonl.gz"
_FORMAT = 1
_KIND = "jointdec translation memory"
_MOST_CHARACTERS = 100_000  # in a pair's texts, so that its line is within the limit for lines


class Stored(NamedTuple):
    """A translation of a whole message. The last three fields are those of a `Pair`."""

    source: str
    target: str
    context: str = ""
    number: int | None = None
    name: str = ""


Memory = Mapping[str, Sequence[Stored]]  # by `source_key`, with the most usual translation first


def memory_of(pairs: Sequence[Pair]) -> list[Stored]:
    """The distinct pairs, with the more frequent translations first, and then the later ones."""
    stored = [Stored(p.source, p.target, p.context, p.number, p.name) for p in pairs]
    known = {source_key(each.source) for each in stored}
    stored += [
        each for pair in pairs for each in _as_text(pair) if source_key(each.source) not in known
    ]
    counts = Counter((source_key(each.source), each.target) for each in stored)
    ranked = sorted(stored, key=lambda each: counts[source_key(each.source), each.target])[::-1]
    return [each for each in dict.fromkeys(ranked) if len(str(each)) <= _MOST_CHARACTERS]


def write_memory(folder: Path, stored: Iterable[Stored]) -> None:
    """Without pairs, the folder is left without the file."""
    if lines := [json_line(each, compact=True) for each in stored]:
        text = "\n".join([json_line({"kind": _KIND, "format": _FORMAT}), *lines, ""])
        write_bytes(gzip.compress(text.encode(), mtime=0), folder / MEMORY_FILE)
    else:
        (folder / MEMORY_FILE).unlink(missing_ok=True)


def read_memory(folder: Path) -> Memory:
    """It is empty if the system has none."""
    path, memory = folder / MEMORY_FILE, defaultdict[str, list[Stored]](list)
    if not path.is_file():
        return {}
    try:
        lines = map(json.loads, read_lines(path))
        if (header := next(lines))["kind"] != _KIND:
            raise ValueError
        check_format(name_of(path), header["format"], _FORMAT)
        for fields in lines:
            each = Stored(*fields)
            checked_text("".join([each.source, each.target, each.context, each.name]))
            if not isinstance(each.number, int | None):
                raise TypeError
            memory[source_key(each.source)].append(each)
    except (LookupError, RecursionError, StopIteration, TypeError, ValueError):
        raise Error(f"{name_of(path)} is damaged; copy it again, or remove it") from None
    return dict(memory)


def _as_text(pair: Pair) -> Iterator[Stored]:
    """A pair with codes as plain input has it: with its own markup, or without formatting."""
    if pair.native:
        yield Stored(*pair.native)
    if "<g1>" in pair.source and all(code[1] != "x" for code in STAND_IN.findall(pair.source)):
        yield Stored(STAND_IN.sub("", pair.source), STAND_IN.sub("", pair.target))
