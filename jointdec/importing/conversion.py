"""A system in the making, with an account of what became of each weight and setting."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.importing import survey
from jointdec.importing.settings import Line, Settings, content_lines, read_weight_lines
from jointdec.store.config import ModelConfig
from jointdec.store.packing import packed_table_name
from jointdec.store.tables import load_table

# The weight of an edge that the other toolkit lacks, so that it is only a last resort.
FORBIDDEN = -100.0
_MOST_SPAN = 1000


@dataclass(frozen=True)
class Table:
    path: Path
    dialect: str
    max_span: int
    their_name: Callable[[str], str]  # of the weight of one of its features


@dataclass
class Conversion:
    config: Path
    look_in: Sequence[Path]
    given_weights: Mapping[str, float]  # they override the configuration's
    out: Path
    models: dict[str, ModelConfig] = field(default_factory=dict)
    lm: Path | None = None
    lm_order: int | None = None  # as the configuration states it
    escape: str = "none"
    weights: dict[str, float] = field(default_factory=lambda: {"words": 0.0})
    notes: list[str] = field(default_factory=list)
    _theirs: dict[str, float] = field(default_factory=dict)
    _used: set[str] = field(default_factory=set)

    def find(self, line: Line) -> Path:
        """A file where the configuration says, or else beside it or in a folder to look in."""
        where, name = line
        path = Path(os.path.expandvars(name))
        folders = [self.config.parent, *self.look_in]
        base = PureWindowsPath(name).name  # which splits at both kinds of slash
        stated = [self.config.parent / path, path]
        for each in [*stated, *(folder / base for folder in folders)]:
            for spelling in (each, Path(f"{each}.gz")):
                if spelling.is_file():
                    if each not in stated:
                        self.notes.append(f"{name} is not there, and {spelling} stands in for it")
                    return spelling
            if name and each.is_dir():
                raise Error(f"{where}: {name} is a folder; name the text file it was made from")
        raise Error(f"{where}: cannot find {name!r}; give its folder with --look-in")

    def read_weights(self, lines: Sequence[Line], files: Sequence[Line] = ()) -> None:
        for file in files:
            self._theirs |= read_weight_lines(content_lines(self.find(file)))
        self._theirs |= read_weight_lines(lines) | dict(self.given_weights)
        if not self._theirs:
            raise Error(f"{self.config} names no weights; give their file with --weights")

    def weight(self, theirs: str, default: float = 0.0) -> float:
        self._used.add(theirs)
        return self._theirs.get(theirs, default)

    def add(self, ours: str, value: float) -> None:
        self.weights[ours] = self.weights.get(ours, 0.0) + value

    def add_to_models(self, feature: str, value: float) -> None:
        for name in self.models:
            self.add(f"{name}.{feature}", value)

    def set_lm(self, file: Line, weight: float, oov_weight: float) -> None:
        if self.lm:
            self.lacks(f"a second language model, {file[1]},")
            return
        self.lm = self.find(file)
        self.weights |= {"lm": weight, "lm_oov": oov_weight}

    def add_tables(
        self,
        tables: Sequence[Table],
        *,
        reads_tree: bool,
        has_labels: bool | None = None,
        binarize: str = "none",
    ) -> dict[Table, str]:
        """Packs each table as a model, and gives their names. Glue grammars only lend weights."""
        rule_tables = [table for table in tables if not self._take_as_glue(table, reads_tree)]
        if not rule_tables:
            raise Error(f"{self.config} names no table of rules")
        if has_labels is None:
            has_labels = any(survey.has_target_labels(t.path, t.dialect) for t in rule_tables)
        if has_labels:
            self.notes.append("copies fit any target label here, and the glue takes any")
        names = {}
        for table in rule_tables:
            if reads_tree:
                kind = "t2t" if has_labels else "t2s"
            elif table.dialect == "moses" and not survey.has_heads(table.path, table.dialect):
                kind = "phrase"
            else:
                kind = "s2t" if has_labels else "hiero"
            span = table.max_span if 0 < table.max_span <= _MOST_SPAN else _MOST_SPAN
            model = ModelConfig(kind, table.path.name, table.dialect, self.escape, span, binarize)
            names[table] = self._add_model(table, model)
        if not reads_tree:
            self.add("glue", 0.0)
        return names

    def _take_as_glue(self, table: Table, reads_tree: bool) -> bool:
        if reads_tree and table.dialect != "moses":
            return False
        features = survey.glue_features(table.path, table.dialect)
        if features is None:
            return False
        if reads_tree:
            self.lacks(f"the glue grammar {table.path.name}", "a node without a rule falls back")
        else:
            self.add("glue", sum(v * self.weight(table.their_name(k)) for k, v in features.items()))
            self.notes.append(f"the built-in glue stands in for the grammar {table.path.name}")
        return True

    def _add_model(self, table: Table, model: ModelConfig) -> str:
        name = f"{model.kind}-{len(self.models) + 1}" if model.kind in self.models else model.kind
        loaded = load_table(table.path.parent, model)
        self.models[name] = replace(model, rules=packed_table_name(name), dialect=None)
        (self.out / packed_table_name(name)).write_bytes(memoryview(loaded))
        unweighted = [f for f in loaded.features if table.their_name(f) not in self._theirs]
        if unweighted:
            self.notes.append(
                f"these features of {table.path.name} have no weight, and get 0:"
                f" {', '.join(unweighted)}"
            )
        for feature in loaded.features:
            ours = f"{name}.{_core.table_feature_name(feature)}"
            self.add(ours, self.weight(table.their_name(feature)))
        self.weights |= {f"{name}.rules": 0.0, f"{name}.unknown": 0.0}
        return name

    def lacks(self, what: str, instead: str = "") -> None:
        self.notes.append(f"{what} has no equal here" + (f"; {instead}" if instead else ""))

    def note_rest(self, settings: Settings, of: str = "") -> None:
        for name, value in settings.rest().items():
            what = f"{name} = {value}" if value else name
            if flag := _FLAGS.get(re.sub("[-_]", "", name)):
                self.notes.append(f"the setting {what} is no part of a system; see decode's {flag}")
            else:
                self.lacks(f"the setting {what}" + (f" of {of}" if of else ""))

    def note_unused_weights(self) -> None:
        unused = [f"{k} = {v:g}" for k, v in self._theirs.items() if k not in self._used]
        if unused:
            self.notes.append(f"these weights have no feature here: {', '.join(unused)}")


_FLAGS = {
    name: flag
    for flag, names in {
        "--pop-limit": "poplimit cubepruningpoplimit stack chartlimit",
        "--table-limit": "tablelimit ttablelimit rulelimit numtranslationoptions",
        "--nbest": "nbest nbestlist nbestout nbestuniq kbest uniquekbest topn useuniquenbest",
        "--threads": "threads numparalleldecoders",
        "--format": "outputformat",
    }.items()
    for name in names.split()
}
