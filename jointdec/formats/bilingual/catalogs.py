"""Opening a catalog whose untranslated entries are to be filled."""

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, name_of
from jointdec.formats.bilingual.kinds import CATALOGS, PO, kind_of
from jointdec.formats.bilingual.po_filling import PoCatalog
from jointdec.formats.bilingual.records import Catalog
from jointdec.formats.bilingual.xliff_filling import XliffCatalog


def open_catalog(
    path: StrPath, out: StrPath | None, source_lang: str | None, target_lang: str | None
) -> Catalog:
    """The languages are the system's. `out` is where the result will go, if that is a file."""
    if (kind := kind_of(path)) not in CATALOGS:
        raise Error(f"{name_of(path)} must end in .po, .pot, .xlf or .xliff")
    if out is not None and (kind_of(out) not in (kind, None) or name_of(out).endswith(".mo")):
        raise Error(f"{name_of(out)} would be {kind}, as the input is; give it that extension")
    return (PoCatalog if kind == PO else XliffCatalog)(path, source_lang, target_lang)
