"""The comment in which a file of tuned weights says what they scored, and on how many segments."""

import re
from pathlib import Path
from typing import NamedTuple

from jointdec.base.errors import Error
from jointdec.formats.lines import read_lines


class Record(NamedTuple):
    metric: str
    score: float
    segments: int

    def __str__(self) -> str:
        return f"{self.metric} {self.score:.2f} on {self.segments:,} segments"


def read_record(path: Path) -> Record | None:
    """None if there is no such file, or if `tune` did not write it."""
    try:
        lines = list(read_lines(path))[:2]
    except Error:
        return None
    pattern = r"# \S+: (\S+) ([0-9]{1,9}\.[0-9]+) on ([0-9][0-9,]{0,12}) segments"
    found = re.fullmatch(pattern, lines[-1]) if lines else None
    return Record(found[1], float(found[2]), int(found[3].replace(",", ""))) if found else None
