"""Reading n-best lists: jointdec's JSON lines, Moses's format, or one translation a segment."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.lines import read_lines, split_words
from jointdec.formats.sgml import Segment, opens_test_set
from jointdec.formats.test_sets import read_system_translations

INPUT_FORMATS = ("auto", "jsonl", "moses", "text")
MAX_ID_GAP = 10_000  # each id that a list skips becomes a segment
MAX_LIST_BYTES = 1 << 25  # in jsonl, a segment's whole list is one line

# The translation reaches to the last field before a lone number, so `|||` can be a word of it.
# Moses may print alignments after the score.
_MOSES_LINE = re.compile(
    r"[ \t]*([0-9]{1,15})[ \t]*\|\|\|(.*)\|\|\|[^|]*+\|\|\|"
    r"[ \t]*[-+]?(?:[0-9.,]++(?:e[-+]?[0-9]++)?|inf|nan)[ \t]*+(?:\|\|\||$)",
    re.IGNORECASE,
)


class NbestLists(NamedTuple):
    segments: list[Segment]  # with each one's best translation, or "" if it has none
    translations: dict[tuple[str, str], list[str]]  # by the segment's key; distinct, best first


def read_nbest_lists(path: StrPath, size: int, input_format: str) -> NbestLists:
    """The first `size` translations of each segment, in the order of the file."""
    rest = read_lines(path, MAX_LIST_BYTES)
    head = []
    for line in rest:
        head.append(line)
        if line.strip():
            break
    first, lines = "".join(head[-1:]), chain(head, rest)
    if input_format == "auto":
        if opens_test_set(first):
            segments = read_system_translations(lines, path)
            return NbestLists(segments, {s.key: [s.text] if s.text else [] for s in segments})
        input_format = _format_of(first)
    if input_format == "text":
        return collect_lists(((n, n - 1, [line]) for n, line in enumerate(lines, 1)), path, size)
    parse = _parse_jsonl if input_format == "jsonl" else _parse_moses
    return collect_lists(_entries(lines, path, parse), path, size)


def collect_lists(
    entries: Iterable[tuple[int, int, Iterable[str]]], path: StrPath, size: int
) -> NbestLists:
    """Each entry is a line number, a segment's id from 0, and translations of that segment."""
    lists: list[list[str]] = []
    lines: list[int] = []
    for line, index, translations in entries:
        if index < len(lists) - 1:
            cause = f"id {index} comes after id {len(lists) - 1}; ids must not fall"
            raise Error(f"{place(path, line)}: {cause}")
        if index - len(lists) > MAX_ID_GAP:
            raise Error(f"{place(path, line)}: id {index} skips more than {MAX_ID_GAP:,} segments")
        while len(lists) <= index:
            lists.append([])
            lines.append(line)
        kept = lists[index]
        for translation in translations:
            if len(kept) == size:
                break
            if (text := " ".join(split_words(translation))) and text not in kept:
                kept.append(text)
    segments = [
        Segment("".join(texts[:1]), str(n), line)
        for n, (texts, line) in enumerate(zip(lists, lines, strict=True), 1)
    ]
    return NbestLists(segments, {s.key: texts for s, texts in zip(segments, lists, strict=True)})


def _format_of(first_line: str) -> str:
    if re.match(r'\s*\{\s*"\w+"\s*:', first_line):
        return "jsonl"
    return "moses" if re.match(r"\s*[0-9]+\s*\|\|\|.*\|\|\|", first_line) else "text"


def _entries(
    lines: Iterable[str], path: StrPath, parse: Callable[[str], tuple[int, list[str]]]
) -> Iterator[tuple[int, int, list[str]]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, *parse(line)
            except Error as error:
                hint = f"if {name_of(path)} is plain text, pass --input-format text"
                raise Error(f"{place(path, number)}: {error}; {hint}") from None


def _parse_moses(line: str) -> tuple[int, list[str]]:
    fields = _MOSES_LINE.match(line)
    if not fields:
        raise Error("expected ID ||| TRANSLATION ||| FEATURES ||| SCORE")
    return int(fields[1]), [fields[2].replace("&#124;" * 3, "|||")]  # as decode spells it


def _parse_jsonl(line: str) -> tuple[int, list[str]]:
    try:
        record = json.loads(line)
        index = record["id"]
        texts = [entry["translation"] for entry in record.get("nbest") or [record]]
        joined = "".join(texts).encode()  # refuses other types, and halves of surrogate pairs
        if type(index) is int and index >= 0 and b"\n" not in joined:
            return index, texts
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise Error('expected a JSON object with an "id" from 0 and a "translation" of one line')
