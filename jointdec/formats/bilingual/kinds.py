"""Telling the kind of a translator's file by its extension."""

from pathlib import PurePath

from jointdec.base.paths import StrPath

PO, XLIFF, TMX, TSV, CSV = "PO", "XLIFF", "TMX", "TSV", "CSV"
CATALOGS = (PO, XLIFF)  # These have untranslated entries, which `decode` can fill.

_KINDS = {
    ".po": PO,
    ".pot": PO,
    ".xlf": XLIFF,
    ".xliff": XLIFF,
    ".sdlxliff": XLIFF,
    ".mqxliff": XLIFF,
    ".mxliff": XLIFF,
    ".tmx": TMX,
    ".tsv": TSV,
    ".tab": TSV,
    ".csv": CSV,
}


def kind_of(path: StrPath) -> str | None:
    return _KINDS.get(PurePath(PurePath(path).name.lower().removesuffix(".gz")).suffix)
