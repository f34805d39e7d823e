"""What a text table is for, which other toolkits' configurations do not say."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from jointdec.base.paths import place
from jointdec.formats.lines import read_lines, split_words
from jointdec.importing.settings import number

_BRACKETS = r"\[.+\]"
_NONTERMINAL = {"travatar": r"x\d+(:.+)?|@", "cdec": _BRACKETS, "joshua": _BRACKETS}
_NONTERMINAL["moses"] = _BRACKETS


def _rules(path: Path, dialect: str) -> Iterator[tuple[str, list[str], str, str]]:
    """Each rule's place, source side, target head and features. The real parser finds faults."""
    for line_number, line in enumerate(read_lines(path), 1):
        if "|||" not in line or line.startswith("#"):
            continue
        fields = [*line.split("|||", 4), "", ""]
        if dialect == "moses":
            source, last = split_words(fields[0]), "".join(split_words(fields[1])[-1:])
            has_heads = source and all(re.fullmatch(_BRACKETS, end) for end in (source[-1], last))
            head = last[1:-1] if has_heads else ""
            source = source[:-1] if has_heads else source
        elif dialect == "travatar":
            source = split_words(fields[0].partition(" @ ")[0])
            head = fields[1].partition(" @ ")[2].strip()
        else:
            head, source = fields.pop(0).strip()[1:-1], split_words(fields[0])
        yield place(path, line_number), source, head, fields[2]


def has_heads(path: Path, dialect: str) -> bool:
    """Whether it has rules and not phrase pairs."""
    return next((bool(head) for _, _, head, _ in _rules(path, dialect)), False)


def has_target_labels(path: Path, dialect: str) -> bool:
    return any(head not in ("", "X") for _, _, head, _ in _rules(path, dialect))


def glue_features(path: Path, dialect: str) -> dict[str, float] | None:
    """For a table of rules without words, the features of the first that joins two pieces."""
    features = None
    for where, source, _, text in _rules(path, dialect):
        tails = [token for token in source if token not in ("<s>", "</s>")]
        if not all(re.fullmatch(_NONTERMINAL[dialect], token) for token in tails):
            return None
        if len(tails) == 2 and features is None:
            features = _read_features(where, text, dialect)
    return features


def _read_features(where: str, text: str, dialect: str) -> dict[str, float]:
    named = [token.rpartition("=") for token in split_words(text)]
    dense = [number(where, value) for name, _, value in named if not name]
    if dialect == "moses":
        dense = [math.log(value) if value > 0 else -100 for value in dense]
    sign = -1 if dialect == "joshua" else 1
    features = {f"f{index}": sign * value for index, value in enumerate(dense)}
    return features | {name: number(where, value) for name, _, value in named if name}
