"""A target side as JSON, so that a saved forest can be read without its system."""

from collections.abc import Collection
from typing import Any

from jointdec.text.character_side import CharacterSide
from jointdec.text.pipeline import make_side
from jointdec.text.settings import FORMAT
from jointdec.text.sides import MarkedSide, Side
from jointdec.text.version1.side import MosesSide
from jointdec.text.version1.truecaser import Truecaser


def side_to_json(side: Side, units: Collection[str]) -> dict[str, Any]:
    """Of the words that the side has learnt, it keeps only those that `units` can spell."""
    if isinstance(side, MosesSide):
        case = side.truecaser and side.truecaser.for_words(units)
        return {"language": side.language, "case": case}
    if isinstance(side, MarkedSide):
        return {"language": side.language, "pieces": side.pieces, "learnt": side.record(units)}
    if isinstance(side, CharacterSide) and side.learns:
        return {"language": side.language, "prose": side.prose}
    return {"characters": isinstance(side, CharacterSide)}


def side_from_json(fields: object) -> Side | None:
    """None if the fields are damaged."""
    match fields:
        case {"characters": bool(characters)}:
            return CharacterSide(None, 1) if characters else Side()
        case {"language": str() | None as code, "prose": list(prose)}:
            characters_side = CharacterSide(code, FORMAT)
            characters_side.restore({"prose": prose})
            return characters_side
        case {"language": str(language), "case": None}:
            return MosesSide(language)
        case {"language": str(language), "case": [list(forms), bool(capitalizes)]}:
            return MosesSide(language, Truecaser(list(map(str, forms)), capitalizes))
        case {"language": str() | None as code, "pieces": int() | None as pieces, "learnt": learnt}:
            units = "subword" if pieces else "word"
            try:
                side = make_side(code, units, pieces or 1, FORMAT) if code else MarkedSide(pieces)
                side.restore(learnt)
            except (KeyError, TypeError, ValueError):
                return None
            return side
    return None
