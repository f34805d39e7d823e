"""Fuzz the readers of PO, XLIFF, TMX and tables, and the filling of catalogs."""

import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["jointdec.formats"]):
    from jointdec import Error
    from jointdec.formats.bilingual.catalogs import open_catalog
    from jointdec.formats.bilingual.corpus import find_files, read_corpus
    from jointdec.formats.bilingual.records import Filling

FOLDER = tempfile.TemporaryDirectory()


def read(data: bytes) -> None:
    marks = {b"<xliff": "xlf", b"<tmx": "tmx", b"msg": "po", b"\t": "tsv", b"": "csv"}
    extension = next(marks[mark] for mark in marks if mark in data)
    path = Path(FOLDER.name, f"input.{extension}")
    path.write_bytes(data)
    with suppress(Error):
        read_corpus(find_files([path]), None, None)
    try:
        catalog = open_catalog(path, None, None, "de")
    except Error:
        return
    assert catalog.filled([None] * len(catalog.messages)) == data
    path.write_bytes(catalog.filled([Filling(f"{each.text}ä<") for each in catalog.messages]))
    assert not open_catalog(path, None, None, "de").messages


warnings.simplefilter("ignore")
atheris.Setup(sys.argv, read)
atheris.Fuzz()
