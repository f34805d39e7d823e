"""A system in the making, from the tables, language model and weights of another toolkit."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path, PureWindowsPath

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.importing.glue import GlueRule, glue_weight, read_glue
from jointdec.importing.report import Report
from jointdec.importing.settings import Line, content_lines, read_weight_lines
from jointdec.importing.survey import Survey, survey_table
from jointdec.store.config import ModelConfig
from jointdec.store.conventions import Conventions, convention_keys
from jointdec.store.packing import packed_table_name
from jointdec.store.tables import load_table


@dataclass(frozen=True)
class Table:
    path: Path
    dialect: str
    max_span: int  # 0 or less for no limit
    their_name: Callable[[str], str]  # from one of its features to the name of that weight
    rule_weight: float = 0.0  # what each of its rules adds to the score
    max_gap: int | None = None

    @cached_property
    def survey(self) -> Survey:
        return survey_table(self.path, self.dialect)


@dataclass
class Conversion:
    config: Path
    look_in: Sequence[Path]
    given_weights: Mapping[str, float]  # they override the configuration's
    out: Path
    report: Report
    models: dict[str, ModelConfig] = field(default_factory=dict)
    lm: Path | None = None
    lm_order: int | None = None  # the order to which the toolkit cuts the language model
    escape: str = "none"
    escaped_target: set[str] = field(default_factory=set)  # see Survey
    table_limit: int = 0  # Only Moses drops a source side's worse rules before it searches.
    weights: dict[str, float] = field(default_factory=lambda: {"words": 0.0})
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
                        remark = f"{name} is not there, and {spelling} stands in for it"
                        self.report.remarks.append(remark)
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

    def assume_weights(self, names: Sequence[str], value: float) -> None:
        """Give these weights the toolkit's default, if none of them is stated."""
        if self._theirs.keys().isdisjoint(names):
            self._theirs |= dict.fromkeys(names, value)
            self._used.update(names)

    def weight(self, theirs: str) -> float:
        """The toolkit's weight of this name, which then counts as used."""
        self._used.add(theirs)
        return self._theirs.get(theirs, 0.0)

    def unused_weights(self) -> dict[str, float]:
        return {name: value for name, value in self._theirs.items() if name not in self._used}

    def add(self, ours: str, value: float) -> None:
        self.weights[ours] = self.weights.get(ours, 0.0) + value

    def add_to_models(self, feature: str, value: float) -> None:
        for name in self.models:
            self.add(f"{name}.{feature}", value)

    def set_lm(
        self, file: Line, weight: float, oov_weight: float, order: int | None = None
    ) -> None:
        if self.lm:
            self.report.lacks(f"a second language model, {file[1]},")
            return
        self.lm, self.lm_order = self.find(file), order
        self.weights |= {"lm": weight, "lm_oov": oov_weight}

    def add_tree_tables(
        self,
        tables: Sequence[Table],
        conventions: Conventions,
        *,
        kind: str,
        binarize: str = "none",
    ) -> None:
        """Pack each table as a model of the kind `t2s` or `t2t`."""
        for table in self._required(tables):
            self._add_model(table, kind, conventions, binarize)

    def add_string_tables(
        self,
        tables: Sequence[Table],
        conventions: Conventions,
        *,
        goal: str | None,
        built_in_glue: Sequence[GlueRule] = (),
    ) -> None:
        """Pack each table as a model that reads no tree. Glue grammars only lend their weights."""
        tables, glue, goal = self.without_glue(tables, goal)
        glue += built_in_glue
        heads = {head for table in self._required(tables) for head in table.survey.heads}
        has_labels = bool(heads) and heads | {conventions.copy_label or "X"} != {"X"}
        self.add("glue", glue_weight(glue, self.report) if heads else 0.0)
        labels = {rule.label for rule in glue if rule.role != "mark"}
        if goal in heads and has_labels:
            labels.add(str(goal))
            if glue:
                instead = "the glue takes them anywhere, and their gaps take no glued pieces"
                self.report.lacks(f"the use of the goal {goal} in ordinary rules", instead)
        conventions = replace(conventions, glue_labels=tuple(sorted(labels)) or None)
        for table in tables:
            is_phrases = table.dialect == "moses" and not table.survey.heads
            kind = "phrase" if is_phrases else "s2t" if has_labels else "hiero"
            self._add_model(table, kind, replace(conventions, max_gap=table.max_gap))

    def without_glue(
        self, tables: Sequence[Table], goal: str | None
    ) -> tuple[list[Table], list[GlueRule], str | None]:
        """The tables that are no glue grammars, the rules of those that are, and their goal."""
        others, rules, found_goal = [], [], goal
        for table in tables:
            if glue := read_glue(table.path, table.dialect, goal, partial(self._score, table)):
                rules += glue.rules
                found_goal = glue.goal
            else:
                others.append(table)
        return others, rules, found_goal

    def _required(self, tables: Sequence[Table]) -> Sequence[Table]:
        if not tables:
            raise Error(f"{self.config} names no table of rules")
        return tables

    def _score(self, table: Table, features: Mapping[str, float]) -> float:
        weighted = (
            value * self.weight(self._name(table, name)) for name, value in features.items()
        )
        return table.rule_weight + sum(weighted)

    def _name(self, table: Table, feature: str) -> str:
        """A feature that its table names f0 looks to us like the first unnamed one."""
        theirs = table.their_name(feature)
        is_own_name = table.dialect != "moses" and feature in self._theirs
        return feature if is_own_name and theirs not in self._theirs else theirs

    def _add_model(
        self, table: Table, kind: str, conventions: Conventions, binarize: str = "none"
    ) -> None:
        name = f"{kind}-{len(self.models) + 1}" if kind in self.models else kind
        longest = _core.MAX_SENTENCE_WORDS
        span = table.max_span if 0 < table.max_span <= longest else longest
        model = ModelConfig(kind, table.path.name, table.dialect, self.escape, span, binarize)
        loaded = load_table(table.path.parent, model)
        own = Conventions(**{key: getattr(conventions, key) for key in convention_keys(kind)})
        packed = packed_table_name(name)
        self.models[name] = replace(model, rules=packed, dialect=None, conventions=own)
        (self.out / packed).write_bytes(memoryview(loaded))

        if not model.reads_tree and table.survey.has_sentence_marks and table.dialect != "travatar":
            self.report.lacks(f"<s> or </s> in {table.path.name}", "such rules never match")
        if unweighted := [f for f in loaded.features if self._name(table, f) not in self._theirs]:
            self.report.remarks.append(
                f"these features of {table.path.name} have no weight, and get 0:"
                f" {', '.join(unweighted)}"
            )
        for feature in loaded.features:
            ours = f"{name}.{_core.table_feature_name(feature)}"
            self.add(ours, self.weight(self._name(table, feature)))
        self.weights |= {f"{name}.rules": table.rule_weight, f"{name}.unknown": 0.0}
