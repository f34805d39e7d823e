"""A saved forest: a line with the version, then a zlib stream, whose checksum shows any damage.

The stream has a line of JSON on the target language, then the bytes of cpp/forest/storage.h.
"""

import json
import zlib

from jointdec import _core
from jointdec.errors import Error
from jointdec.text.sides import CharacterSide, RawSide, Side
from jointdec.text.truecaser import Truecaser

_MAGIC = b"jointdec forest, format "
_FORMAT = b"1"
_MAX_BYTES = 1 << 30


def encode_forest(graph: _core.Hypergraph, target: Side) -> bytes:
    text: dict[str, object] = {"characters": isinstance(target, CharacterSide)}
    if isinstance(target, RawSide):
        case = target.truecaser and target.truecaser.for_words(graph.target_words())
        text = {"language": target.language, "case": case}
    body = json.dumps(text).encode() + b"\n" + graph.store()
    if len(body) >= _MAX_BYTES:
        raise Error(f"the forest takes more than the limit of {_MAX_BYTES:,} bytes; prune it")
    return _MAGIC + _FORMAT + b"\n" + zlib.compress(body, 1)


def decode_forest(stored: bytes, name: str) -> tuple[_core.Hypergraph, Side]:
    head, _, packed = stored.partition(b"\n")
    if not head.startswith(_MAGIC):
        raise Error(f"{name} is not a saved forest; `Forest.save` writes one")
    version = head.removeprefix(_MAGIC)
    if version.isdigit() and version != _FORMAT:
        raise Error(f"{name}: this forest has a newer format; upgrade jointdec")
    try:
        stream = zlib.decompressobj()
        text, _, graph = stream.decompress(packed, _MAX_BYTES).partition(b"\n")
        is_whole = version == _FORMAT and stream.eof and not stream.unused_data
        target = _target_side(json.loads(text)) if is_whole else None
    except (zlib.error, ValueError, RecursionError):
        target = None
    if target is None:
        raise Error(f"{name}: the file is damaged or cut off; copy or make it again")
    return _core.Hypergraph(graph, name), target


def _target_side(text: object) -> Side | None:
    match text:
        case {"characters": bool(characters)}:
            return CharacterSide() if characters else Side()
        case {"language": str(language), "case": None}:
            return RawSide(language)
        case {"language": str(language), "case": [list(forms), bool(capitalizes)]}:
            side = RawSide(language)
            side.truecaser = Truecaser(list(map(str, forms)), capitalizes)
            return side
    return None
