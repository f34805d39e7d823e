"""JSON with one record on each line."""

import json
from operator import call

# Only LF ends a line for us, but many readers of JSON lines split at these too.
_LINE_BREAKS = "\x85\u2028\u2029"


def json_line(record: object, *, compact: bool = False) -> str:
    """A function in `record` is called, and its result is written in its place.

    Python handles Ctrl-C only while it runs such a function, so long lists should hold them.
    """
    separators = (",", ":") if compact else None
    line = json.dumps(record, ensure_ascii=False, separators=separators, default=call)
    for mark in _LINE_BREAKS:
        line = line.replace(mark, f"\\u{ord(mark):04x}")
    return line
