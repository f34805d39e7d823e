"""Reading a moses.ini."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.formats.arpa import is_binary_lm
from jointdec.formats.lines import split_words
from jointdec.importing.conversion import Conversion, Table
from jointdec.importing.glue import FORBIDDEN
from jointdec.importing.settings import (
    Line,
    Settings,
    assignment,
    integer,
    is_unnamed,
    nth_weight,
    read_sections,
)
from jointdec.store.config import DEFAULT_MAX_SPAN
from jointdec.store.conventions import Conventions

_LANGUAGE_MODELS = ("KENLM", "SRILM", "IRSTLM")
_TEXT_TABLES = ("PhraseDictionaryMemory", "PhraseDictionaryScope3", "RuleTable")
_UNKNOWN_WORD_VALUE = -100
# Moses's defaults for max-chart-span, max-phrase-length and table-limit.
_CHART_SPAN = _PHRASE_LENGTH = _TABLE_LIMIT = 20
_MOST_SCORES = 1000  # of one feature; it only bounds the work for a mistyped num-features
_PHRASE_SEARCHES = ("0", "1")
_OFF_BY_DEFAULT = ("drop-unknown", "mark-unknown", "monotone-at-punctuation")
_TREE_INPUT = "3"
# To swap two words, Moses jumps one ahead, two back and one ahead again.
_LEAST_SWAP_DISTORTION = 4
_NO_FACTORS = (
    "a system with factors cannot be imported; take them out of its tables, its moses.ini and its"
    " input, so that only the words are left"
)


@dataclass
class _Feature:
    kind: str
    name: str
    where: str
    options: Settings

    def path(self) -> Line:
        return self.where, self.options.text("path")


def convert(lines: Sequence[Line], system: Conversion) -> None:
    settings = read_sections(lines)
    if old := settings.lines("ttable-file"):
        advice = "convert it with Moses's convert-moses-ini-to-v2.perl"
        raise Error(f"{old[0][0]}: this is the layout before Moses 2.0; {advice}")
    system.read_weights(settings.lines("weight"), settings.lines("weight-file"))
    features = list(_features(settings))
    _refuse_factors(features, settings)
    for feature in features:  # Moses starts a feature that has no weights with 1 for each score.
        scores = [1, *feature.options.integers("num-features")][-1]
        names = [nth_weight(feature.name, index) for index in range(min(scores, _MOST_SCORES))]
        system.assume_weights(names, 1.0)
    for feature in features:
        if feature.kind in _LANGUAGE_MODELS:
            _add_lm(feature, system)
    _add_tables(features, settings, system)
    for feature in features:
        if feature.kind == "WordPenalty":
            system.add("words", -system.weight(feature.name))
        elif feature.kind == "UnknownWordPenalty":
            system.add_to_models("unknown", _UNKNOWN_WORD_VALUE * system.weight(feature.name))
        elif feature.kind not in ("PhrasePenalty", "Distortion", *_LANGUAGE_MODELS, *_TEXT_TABLES):
            system.report.lacks(f"the feature {feature.name} ({feature.kind})")
            continue
        feature.options.discard("tuneable", "lazyken", "load", "filterable")
        system.report.add_unread(feature.options, feature.name)
    for off in ("0", "false"):
        settings.discard(*_OFF_BY_DEFAULT, only=off)
    settings.discard("non-terminals", only="X")
    settings.discard("inputtype", only="0")
    system.report.add_unread(settings)


def _features(settings: Settings) -> Iterator[_Feature]:
    seen = Counter[str]()
    for where, text in settings.lines("feature"):
        kind, *words = split_words(text)
        options = Settings(assignment(where, word) for word in words)
        if not (name := options.text("name")):
            name = f"{kind}{seen[kind]}"
            seen[kind] += 1
        yield _Feature(kind, name, where, options)


def _total_weight(kind: str, features: Sequence[_Feature], system: Conversion) -> float:
    return sum(system.weight(feature.name) for feature in features if feature.kind == kind)


def _refuse_factors(features: Sequence[_Feature], settings: Settings) -> None:
    """Factors would stay in the words here, so that no rule or n-gram would match as in Moses."""
    lists = {f"[{name}]": settings.lines(name) for name in ("input-factors", "output-factors")}
    for feature in features:
        for name in ("factor", "input-factor", "output-factor"):
            if feature.kind in _LANGUAGE_MODELS + _TEXT_TABLES:
                lists[f"{name} of {feature.name}"] = feature.options.lines(name)
    for what, lines in lists.items():
        if (factors := ",".join(text for _, text in lines)) not in ("", "0"):
            raise Error(f"{lines[0][0]}: {what} is {factors}; {_NO_FACTORS}")


def _add_lm(feature: _Feature, system: Conversion) -> None:
    order = next(iter(feature.options.integers("order")), None)
    if feature.kind == "KENLM":  # which always has the file's own order
        order = None
    else:
        system.report.lacks(f"the library {feature.kind}", "unknown words score as in KenLM")
    counts_oovs = feature.options.flag("oov-feature")
    oov_weight = system.weight(nth_weight(feature.name, 1)) if counts_oovs else 0.0
    system.set_lm(feature.path(), system.weight(feature.name) * math.log(10), oov_weight, order)


def _add_tables(features: Sequence[_Feature], settings: Settings, system: Conversion) -> None:
    reads_tree = settings.rest().get("inputtype") == _TREE_INPUT
    settings.discard("inputtype", only=_TREE_INPUT)
    penalty = _total_weight("PhrasePenalty", features, system)
    limits = _read_tables(features, settings, system, penalty)
    tables, glue, goal = system.without_glue(list(limits), None)
    _set_table_limit({limits[table] for table in tables}, system)
    _choose_spelling(tables, settings, system)
    copies_all = settings.flag("always-create-direct-transopt")
    conventions = Conventions(copy_matched=copies_all, match_entities=True)
    if reads_tree:
        has_labels = any(table.survey.heads - {"X"} for table in tables)
        system.add_tree_tables(tables, conventions, kind="t2t" if has_labels else "t2s")
        system.report.differs(
            "Moses glues pieces across the tree's brackets, and applies no rule beyond"
            " max-chart-span; here a node without a rule keeps its children in order, and pays as"
            " an unknown word does"
        )
    else:
        # The file that unknown-lhs names gives copies several labels, so here they fit every gap.
        label = None if "unknown-lhs" in settings.rest() else "X"
        limit = [-1, *settings.integers("distortion-limit")][-1]
        # A swap of two phrases makes Moses jump back over both, so the limit bounds their join.
        max_join = max(limit, 1) if limit >= 0 else DEFAULT_MAX_SPAN
        conventions = replace(conventions, copy_label=label, max_join=max_join)
        system.add_string_tables(tables, conventions, goal=goal, built_in_glue=glue)
        _weigh_joins(_total_weight("Distortion", features, system), max_join, system)
    system.add_to_models("unknown", penalty)


def _read_tables(
    features: Sequence[_Feature], settings: Settings, system: Conversion, penalty: float
) -> dict[Table, int]:
    """The tables that a decoding path uses, each with its table limit."""
    for feature in features:
        is_table = feature.kind.startswith(("PhraseDictionary", "ProbingPT"))
        if is_table and feature.kind not in _TEXT_TABLES:
            advice = "name the text table that it was made from, as a PhraseDictionaryMemory"
            raise Error(f"{feature.where}: cannot read a {feature.kind}; {advice}")
    is_chart = settings.text("search-algorithm", "0") not in _PHRASE_SEARCHES
    spans = settings.integers("max-chart-span")
    phrase_length = [_PHRASE_LENGTH, *settings.integers("max-phrase-length")][-1]
    text_tables = [feature for feature in features if feature.kind in _TEXT_TABLES]
    paths = _decoding_paths([feature.name for feature in text_tables], settings, system)
    limits = {}
    for feature in text_tables:
        limit, file = [_TABLE_LIMIT, *feature.options.integers("table-limit")][-1], feature.path()
        if paths and feature.name not in paths:
            system.report.remarks.append(f"{feature.name} is left out: [mapping] does not use it")
            continue
        path = paths.get(feature.name, 0)
        span = spans[path] if path < len(spans) else _CHART_SPAN if is_chart else phrase_length
        names = partial(_weight_name, feature.name)
        limits[Table(system.find(file), "moses", span, names, rule_weight=penalty)] = limit
    return limits


def _decoding_paths(names: Sequence[str], settings: Settings, system: Conversion) -> dict[str, int]:
    """Each table's path. Tables on different paths are alternatives, as a group's models are."""
    paths: dict[str, int] = {}
    for where, text in settings.lines("mapping"):
        path, step, index = ["0", "0", *text.split()][-3:]
        if step == "T" and not 0 <= integer(where, index) < len(names):
            raise Error(f"{where}: there is no table {index}; [feature] has {len(names)}")
        if step != "T" or abs(integer(where, path)) in paths.values():
            system.report.lacks(f"the mapping step {text}", "each table translates on its own")
        if step == "T":
            paths[names[int(index)]] = abs(int(path))
    return paths


def _set_table_limit(limits: Collection[int], system: Conversion) -> None:
    system.table_limit = max(limits) if all(limit > 0 for limit in limits) and limits else 0
    if len(limits) > 1:
        system.report.lacks("a table-limit for each table", "all get the loosest")


def _choose_spelling(tables: Sequence[Table], settings: Settings, system: Conversion) -> None:
    """Entities become plain characters, unless that would change which rules and n-grams apply."""
    source = {word for table in tables for word in table.survey.escaped_source}
    target = {word for table in tables for word in table.survey.escaped_target}
    if settings.text("factor-delimiter", "|") == "|":
        for word in sorted(source | target):
            if re.search(r"[^|]\|+[^|]", word):
                raise Error(f"{system.config}: a table has the word {word}; {_NO_FACTORS}")
    if system.lm and is_binary_lm(system.lm):
        obstacle = "a binary language model cannot be respelled"
    elif any(len(set(map(_core.unescape_entities, side))) < len(side) for side in (source, target)):
        obstacle = "the tables have some words both with and without entities"
    else:
        system.escape, system.escaped_target = "xml", target
        system.report.remarks.append("the output is plain text here: ' and not Moses's &apos;")
        return
    system.report.remarks.append(f"{obstacle}, so the output keeps Moses's entities (&apos;)")


def _weight_name(table: str, feature: str) -> str:
    if is_unnamed(feature):
        return nth_weight(table, int(feature[1:]))
    return f"{table}_{feature}"


def _weigh_joins(distortion: float, max_join: int, system: Conversion) -> None:
    inverted = -_LEAST_SWAP_DISTORTION * distortion if max_join > 1 else FORBIDDEN
    for name, model in system.models.items():
        if model.kind != "phrase":
            continue
        system.weights |= {f"{name}.straight": 0.0, f"{name}.inverted": inverted}
        if max_join > 1:
            system.report.lacks(
                "Distortion",
                f"phrases swap by inverted joins within {min(max_join, model.max_span)} words, and"
                " each costs what Moses asks for swapping two words",
            )
