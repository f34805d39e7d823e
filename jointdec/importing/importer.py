"""`jointdec import`: from another toolkit's configuration to a packed system."""

import logging
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from jointdec.base.errors import Error
from jointdec.base.files import check_new_folder, replacing, write_text
from jointdec.importing import cdec, joshua, moses, travatar
from jointdec.importing.conversion import Conversion
from jointdec.importing.language_model import write_language_model
from jointdec.importing.report import Report
from jointdec.importing.settings import Line, content_lines, read_weight_lines
from jointdec.store.config import Defaults, SystemConfig, write_config
from jointdec.store.packing import PACKED_LM
from jointdec.store.weights import flatten_weights

NOTES = "import-notes.txt"


class _Toolkit(NamedTuple):
    name: str
    mark: str  # a line that each of its configurations has
    convert: Callable[[Sequence[Line], Conversion], None]


_TOOLKITS = (
    _Toolkit("Moses", r"\[(feature|ttable-file)\]", moses.convert),
    _Toolkit("Travatar", r"\[tm_file\]", travatar.convert),
    _Toolkit("cdec", r"(formalism|grammar)\s*=.*", cdec.convert),
    _Toolkit("Joshua", r"(?i:tm)\s*=.*", joshua.convert),
)

_log = logging.getLogger("jointdec")


def import_system(config: Path, out: Path, *, weights: Path | None, look_in: list[Path]) -> None:
    check_new_folder(out)
    lines = list(content_lines(config))
    toolkit = _recognise(config, lines)
    given = read_weight_lines(content_lines(weights)) if weights else {}
    report = Report(toolkit.name)
    with replacing(out) as partial:
        partial.mkdir()
        system = Conversion(config, look_in, given, partial, report)
        toolkit.convert(lines, system)
        if unused := [f"{name} = {value:g}" for name, value in system.unused_weights().items()]:
            report.remarks.append(f"these weights have no feature here: {', '.join(unused)}")
        if not system.weights.get("lm"):
            lack = "has no weight" if system.lm else "is missing"
            report.remarks.append(f"the language model {lack}")
        if system.lm:
            write_language_model(system.lm, system)
        imported = SystemConfig(
            system.models,
            PACKED_LM if system.lm else None,
            flatten_weights(system.weights),
            defaults=Defaults(table_limit=system.table_limit),
        )
        write_config(partial, imported)
        write_text(partial / NOTES, [*report.notes(), report.verdict()])
    for note in report.notes():
        _log.warning("%s", note)
    if report.differences:
        _log.warning("warning: %s", report.verdict())
    else:
        _log.info("%s", report.verdict())
    _log.info("wrote %s, with %s", out, ", ".join(system.models))


def _recognise(config: Path, lines: list[Line]) -> _Toolkit:
    for toolkit in _TOOLKITS:
        if any(re.fullmatch(toolkit.mark, text) for _, text in lines):
            return toolkit
    raise Error(
        f"{config} is no moses.ini, cdec.ini, joshua.config or travatar.ini: it has none of the"
        " lines [feature], formalism=, tm = and [tm_file]"
    )
