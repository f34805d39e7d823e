"""A model's rules: an index, a packed table or a text table."""

import os
import warnings
from itertools import islice
from pathlib import Path
from typing import cast

from jointdec import _core
from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.paths import name_of
from jointdec.base.progress import progress_bar
from jointdec.formats.lines import read_lines, starts_with
from jointdec.store.config import KINDS, ModelConfig

_LINES_PER_CALL = 10_000
_SORT_BYTES, _MOST_THREADS = 1 << 29, 16


def load_table(folder: Path, model: ModelConfig) -> _core.PackedRules:
    path = folder / model.rules
    # No UTF-8 text starts with the magic's first byte, so even a cut-off table is recognised.
    if starts_with(path, _core.TABLE_MAGIC[:1]):
        return _core.PackedRules.open(bytes(path))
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


def write_whole_table(index: _core.Index, path: Path, title: str) -> _core.Table:
    """Extract every rule of an index into a packed table, which holds none of its sentences."""
    from jointdec import _training  # Decoding has no need to load it.

    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with progress_bar(title, 100) as advance:
        _training.write_whole_table(
            index,
            bytes(path),
            bytes(path.parent),
            threads,
            _SORT_BYTES,
            lambda part: advance(100 * part),
        )
    return cast(_core.Table, _core.PackedRules.open(bytes(path)))
