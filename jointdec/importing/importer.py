"""`jointdec import`: from another toolkit's configuration to a packed system."""

import logging
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.base.files import check_new_folder, replacing, write_text
from jointdec.formats.arpa import is_binary_lm, load_lm
from jointdec.formats.lines import read_lines
from jointdec.importing import cdec, joshua, moses, travatar
from jointdec.importing.conversion import Conversion
from jointdec.importing.settings import Line, content_lines, read_weight_lines
from jointdec.store.config import SystemConfig, write_config
from jointdec.store.packing import ARPA_COPIES, PACKED_LM
from jointdec.store.weights import flatten_weights

NOTES = "import-notes.txt"

# A line that each toolkit's configuration has.
_TOOLKITS = {
    r"\[(feature|ttable-file)\]": moses.convert,
    r"\[tm_file\]": travatar.convert,
    r"(formalism|grammar)\s*=.*": cdec.convert,
    r"tm\s*=.*": joshua.convert,
}

_log = logging.getLogger("jointdec")


def import_system(config: Path, out: Path, *, weights: Path | None, look_in: list[Path]) -> None:
    check_new_folder(out)
    lines = list(content_lines(config))
    convert = _recognise(config, lines)
    given = read_weight_lines(content_lines(weights)) if weights else {}
    with replacing(out) as partial:
        partial.mkdir()
        system = Conversion(config, look_in, given, partial)
        convert(lines, system)
        system.note_unused_weights()
        if not system.weights.get("lm"):
            system.notes.append(
                f"the language model {'has no weight' if system.lm else 'is missing'}"
            )
        if system.lm:
            _write_lm(system.lm, system)
        if system.escape == "xml":
            system.notes.append("input and output are plain text here: ' and not Moses's &apos;")
        lm = PACKED_LM if system.lm else None
        write_config(partial, SystemConfig(system.models, lm, flatten_weights(system.weights)))
        write_text(partial / NOTES, system.notes)
    for note in system.notes:
        _log.warning("note: %s", note)
    _log.info("wrote %s, with %s", out, ", ".join(system.models))


def _recognise(config: Path, lines: list[Line]) -> Callable[[Sequence[Line], Conversion], None]:
    for mark, convert in _TOOLKITS.items():
        if any(re.fullmatch(mark, text) for _, text in lines):
            return convert
    raise Error(
        f"{config} is no moses.ini, cdec.ini, joshua.config or travatar.ini: it has none of the"
        " lines [feature], formalism=, tm = and [tm_file]"
    )


def _write_lm(lm: Path, system: Conversion) -> None:
    order = load_lm(lm, binary_out=system.out / PACKED_LM).order
    if system.lm_order is not None and system.lm_order < order:
        system.lacks(f"the limit of the language model to order {system.lm_order}")
    if is_binary_lm(lm):
        shutil.copyfile(lm, system.out / PACKED_LM)
        return
    respelled = False

    def lines() -> Iterator[str]:
        nonlocal respelled
        for line in read_lines(lm):
            plain = _core.unescape_entities(line) if system.escape == "xml" else line
            respelled |= plain != line
            yield plain

    write_text(system.out / ARPA_COPIES[PACKED_LM], lines())
    if respelled:
        load_lm(system.out / ARPA_COPIES[PACKED_LM], binary_out=system.out / PACKED_LM)
