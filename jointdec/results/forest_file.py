"""A saved forest: a line with the version, then a zlib stream, whose checksum shows any damage.

The stream has a line of JSON on the target language and its trees, then the bytes of
cpp/forest/storage.h.
"""

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress

from jointdec import _core
from jointdec.base.checks import check_format
from jointdec.base.errors import Error
from jointdec.results.over_words import WordMap
from jointdec.results.wording import Wording
from jointdec.text.portable import side_from_json, side_to_json
from jointdec.text.sides import Side

_MAGIC = b"jointdec forest, format "
_FORMAT = 2  # Version 1 is the same, but its units are always its words.
MAX_BYTES = 1 << 28  # before compression; the most edges that a forest can have take less
_TOO_LARGE = f"the forest takes more than the limit of {MAX_BYTES:,} bytes"


def encode_forest(graph: _core.Hypergraph, wording: Wording, tree_targeted: Sequence[str]) -> bytes:
    text = side_to_json(wording.target, set(graph.target_words()))
    if wording.source:
        text |= {"source": wording.source, "style": wording.style}
    body = json.dumps({**text, "tree_targeted": tree_targeted}).encode() + b"\n" + graph.store()
    if len(body) > MAX_BYTES:
        raise Error(f"{_TOO_LARGE}; prune it")
    return b"%b%d\n" % (_MAGIC, _FORMAT) + zlib.compress(body, 1)


def decode_forest(stored: bytes, name: str) -> tuple[_core.Hypergraph, Wording, list[str]]:
    head, _, packed = stored.partition(b"\n")
    if not head.startswith(_MAGIC):
        raise Error(f"{name} is not a saved forest; `Forest.save` writes one")
    version, fields = head.removeprefix(_MAGIC), None
    if version.isdigit() and len(version) < 10:
        check_format(name, int(version), _FORMAT)
        with suppress(zlib.error, ValueError, RecursionError):
            stream = zlib.decompressobj()
            body = stream.decompress(packed, MAX_BYTES + 1)
            if len(body) > MAX_BYTES:
                raise Error(f"{name}: {_TOO_LARGE}; save it again, pruned")
            text, _, graph = body.partition(b"\n")
            fields = json.loads(text) if stream.eof and not stream.unused_data else None
    match fields:
        case {"tree_targeted": list(models)} if target := side_from_json(fields):
            hypergraph = _core.Hypergraph(graph, name)
            if wording := _wording(fields, target, len(hypergraph.sentence()[0])):
                return hypergraph, wording, models
    raise Error(f"{name}: the file is damaged or cut off; copy or make it again")


def _wording(fields: object, target: Side, unit_count: int) -> Wording | None:
    match fields:
        case {"source": [list(words), list(owners)], "style": str(style)}:
            is_whole = len(owners) == unit_count and all(type(owner) is int for owner in owners)
            if is_whole and owners == sorted(owners) and set(owners) == set(range(len(words))):
                return Wording(target, WordMap(list(map(str, words)), owners), style)
        case dict() if "source" not in fields:
            return Wording(target)
    return None
