"""How much room text needs, when the reader's fonts are not known.

The widths are upper bounds for DejaVu Sans, which is the widest of the common fallback fonts.
"""

import unicodedata
from functools import cache

_EMS = {
    character: ems
    for ems, characters in {
        0.34: " ijlI.,':;|/\\‘’іј",
        0.42: "frt!()[]-",
        0.56: 'cszJL?*_`"–“”',
        0.64: "abdeghknopquvxyEFPSTY0123456789${}",
        0.74: "ABCKRVXZ",
        0.84: "wDGHNOQU&#+<=>^~−ωæ",
        0.95: "жмфшщыюЫ",
        1.10: "mMW%@ÆŒœЖШЩЮ",
    }.items()
    for character in characters
}
_BOLD_EMS = 0.1  # what a bold character adds
# Latin, Greek, Cyrillic, Hebrew and Arabic come before this. Later scripts have wide letters.
_WIDE_SCRIPTS = "\u0900"


def text_width(text: str, size: float, bold: bool = False) -> float:
    ems = [each for each in map(_ems, text) if each]
    return size * (sum(ems) + _BOLD_EMS * bold * len(ems))


@cache
def _ems(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    letter = unicodedata.normalize("NFD", character)[0]  # without its accents
    if letter in _EMS:
        return _EMS[letter]
    return 1.0 if letter >= _WIDE_SCRIPTS else 0.86 if letter.isupper() else 0.68
