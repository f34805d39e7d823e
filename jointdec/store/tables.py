"""Rule tables, packed or as text."""

import warnings
from itertools import islice
from pathlib import Path

from jointdec import _core
from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.paths import name_of
from jointdec.formats.lines import read_lines, starts_with
from jointdec.store.config import KINDS, ModelConfig

_LINES_PER_CALL = 10_000


def load_table(folder: Path, model: ModelConfig) -> _core.Table:
    path = folder / model.rules
    # No UTF-8 text starts with the magic's first byte, so even a cut-off table is recognised.
    if starts_with(path, _core.TABLE_MAGIC[:1]):
        return _core.Table(bytes(path))
    if path.stat().st_size == 0 and path.suffix in (".gz", ".pack"):
        raise Error(f"{path}: the file is cut off; copy or make it again")
    dialect = _core.Dialect.__members__[model.dialect or KINDS[model.kind].dialect]
    builder = _core.TableBuilder(
        model.kind, dialect, _core.Escape.__members__[model.escape], name_of(path)
    )
    lines = read_lines(path)
    while batch := list(islice(lines, _LINES_PER_CALL)):
        builder.add_lines(batch)
    table = builder.finish()
    if table.rule_count == 0:
        warnings.warn(f"{path} has no rules", JointdecWarning, stacklevel=2)
    return table
