"""What a text table holds, which other toolkits' configurations do not say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from jointdec.formats.lines import read_lines, split_words

SENTENCE_MARKS = ("<s>", "</s>")
# The characters that Moses spells as entities. A square bracket counts only as a word of its own,
# because the others belong to gaps.
ESCAPED = re.compile(r"""[&'"<>|]|(?<![^ ])[\[\]](?![^ ])""")


class RuleText(NamedTuple):
    """A line of a table, split into its fields. Finding faults is left to the real parser."""

    line_number: int
    head: str  # the target label, or "" for a phrase pair
    source: str
    target: str
    features: str


@dataclass
class Survey:
    heads: set[str] = field(default_factory=set)  # empty for a table of phrase pairs
    has_sentence_marks: bool = False
    longest_source: int = 0  # in words and gaps
    most_gaps: int = 0
    # In a table of Moses's, the words that have an ESCAPED character.
    escaped_source: set[str] = field(default_factory=set)
    escaped_target: set[str] = field(default_factory=set)


def survey_table(path: Path, dialect: str) -> Survey:
    found = Survey()
    for rule in rule_texts(path, dialect):
        if rule.head:
            found.heads.add(rule.head)
        if "s>" in rule.source:
            words = (word.strip('"') for word in split_words(rule.source))
            found.has_sentence_marks |= any(word in SENTENCE_MARKS for word in words)
        if dialect == "travatar":
            symbols = split_words(rule.source)
            found.longest_source = max(found.longest_source, len(symbols))
            found.most_gaps = max(found.most_gaps, sum(each[0] == "x" for each in symbols))
        elif dialect == "moses":
            found.escaped_source.update(_escaped_words(rule.source))
            found.escaped_target.update(_escaped_words(rule.target))
    return found


def rule_texts(path: Path, dialect: str) -> Iterator[RuleText]:
    for number, line in enumerate(read_lines(path), 1):
        if "|||" not in line or (line.startswith("#") and dialect != "moses"):
            continue
        fields = [each.strip(" \t") for each in line.split("|||", 4)] + ["", ""]
        head = fields.pop(0)[1:-1] if dialect in ("cdec", "joshua") else ""
        source, target, features = fields[:3]
        if dialect == "travatar":
            source = source.partition(" @ ")[0]
            target, _, head = f" {target}".partition(" @ ")
        elif dialect == "moses" and _ends_in_label(source) and _ends_in_label(target):
            source = source.rpartition(" ")[0]
            target, _, label = target.rpartition(" ")
            head = label[1:-1]
        yield RuleText(number, head, source, target, features)


def _ends_in_label(side: str) -> bool:
    last = side.rpartition(" ")[2]
    return len(last) > 2 and last[0] == "[" and last[-1] == "]"


def _escaped_words(side: str) -> list[str]:
    if not ESCAPED.search(side):
        return []
    return [word for word in split_words(side) if ESCAPED.search(word) and not _ends_in_label(word)]
