"""moses.ini"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from jointdec.base.errors import Error
from jointdec.formats.arpa import is_binary_lm
from jointdec.formats.lines import split_words
from jointdec.importing.conversion import FORBIDDEN, Conversion, Table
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

_LANGUAGE_MODELS = ("KENLM", "SRILM", "IRSTLM")
_TEXT_TABLES = ("PhraseDictionaryMemory", "PhraseDictionaryScope3", "RuleTable")
_UNKNOWN_WORD_VALUE = -100
_CHART_SPAN = 20
_TREE_INPUT = "3"
# To swap two words, Moses jumps one ahead, two back and one ahead again.
_LEAST_SWAP_DISTORTION = 4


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
    for feature in features:
        if feature.kind in _LANGUAGE_MODELS:
            _add_lm(feature, system)
    if system.lm and is_binary_lm(system.lm):
        system.notes.append(
            "a binary language model cannot be respelled, so words keep Moses's entities"
            " (&apos;), in the input and the output"
        )
    else:
        system.escape = "xml"
    _add_tables(features, settings, system)
    distortion = 0.0
    for feature in features:
        if feature.kind == "WordPenalty":
            system.add("words", -system.weight(feature.name))
        elif feature.kind == "UnknownWordPenalty":
            system.add_to_models("unknown", _UNKNOWN_WORD_VALUE * system.weight(feature.name, 1))
        elif feature.kind == "PhrasePenalty":
            _add_phrase_penalty(system.weight(feature.name), system)
        elif feature.kind == "Distortion":
            distortion += system.weight(feature.name)
        elif feature.kind not in _LANGUAGE_MODELS + _TEXT_TABLES:
            system.lacks(f"the feature {feature.name} ({feature.kind})")
            continue
        _pass_over_defaults(feature.options, "factor", "input-factor", "output-factor")
        for same_scores in ("num-features", "tuneable", "lazyken", "load"):
            feature.options.lines(same_scores)
        system.note_rest(feature.options, feature.name)
    _add_joins(distortion, settings, system)
    _pass_over_defaults(settings, "input-factors", "output-factors")
    system.note_rest(settings)


def _features(settings: Settings) -> Iterator[_Feature]:
    seen = Counter[str]()
    for where, text in settings.lines("feature"):
        kind, *words = split_words(text)
        options = Settings(assignment(where, word) for word in words)
        if not (name := options.text("name")):
            name = f"{kind}{seen[kind]}"
            seen[kind] += 1
        yield _Feature(kind, name, where, options)


def _pass_over_defaults(settings: Settings, *factors: str) -> None:
    for name in factors:
        if settings.rest().get(name) == "0":
            settings.lines(name)


def _add_lm(feature: _Feature, system: Conversion) -> None:
    orders = feature.options.integers("order")
    if orders and not system.lm:
        system.lm_order = orders[0]
    counts_oovs = feature.options.flag("oov-feature")
    oov_weight = system.weight(nth_weight(feature.name, 1)) if counts_oovs else 0.0
    system.set_lm(feature.path(), system.weight(feature.name) * math.log(10), oov_weight)


def _add_tables(features: Sequence[_Feature], settings: Settings, system: Conversion) -> None:
    reads_tree = settings.rest().get("inputtype") == _TREE_INPUT
    if reads_tree or settings.rest().get("inputtype") == "0":
        settings.lines("inputtype")
    is_chart = settings.text("search-algorithm", "0") not in ("0", "1")
    if settings.rest().get("non-terminals") == "X":
        settings.lines("non-terminals")
    spans = [] if reads_tree else settings.integers("max-chart-span")
    phrase_length = max([DEFAULT_MAX_SPAN, *settings.integers("max-phrase-length")])
    paths = _decoding_paths(settings, system)
    tables: list[Table] = []
    for feature in features:
        if feature.kind in _TEXT_TABLES:
            path = paths.get(len(tables), 0)
            span = spans[path] if path < len(spans) else _CHART_SPAN if is_chart else phrase_length
            names = partial(_weight_name, feature.name)
            tables.append(Table(system.find(feature.path()), "moses", span, names))
        elif feature.kind.startswith(("PhraseDictionary", "ProbingPT")):
            advice = "name the text table that it was made from, as a PhraseDictionaryMemory"
            raise Error(f"{feature.where}: cannot read a {feature.kind}; {advice}")
    system.add_tables(tables, reads_tree=reads_tree)


def _decoding_paths(settings: Settings, system: Conversion) -> dict[int, int]:
    """By table. Tables on different paths are alternatives, as the models of a group are."""
    paths: dict[int, int] = {}
    for where, text in settings.lines("mapping"):
        path, step, table = ["0", "0", *text.split()][-3:]
        if step == "T" and abs(integer(where, path)) not in paths.values():
            paths[integer(where, table)] = abs(integer(where, path))
        else:
            system.lacks(f"the mapping step {text}", "each table translates on its own")
    return paths


def _weight_name(table: str, feature: str) -> str:
    if is_unnamed(feature):
        return nth_weight(table, int(feature[1:]))
    return f"{table}_{feature}"


def _add_phrase_penalty(weight: float, system: Conversion) -> None:
    system.add_to_models("rules", weight)
    system.add_to_models("unknown", weight)
    # In Moses's chart each piece takes a glue rule, which counts too.
    if any(model.kind in ("hiero", "s2t") for model in system.models.values()):
        system.add("glue", weight)


def _add_joins(distortion: float, settings: Settings, system: Conversion) -> None:
    for name, model in system.models.items():
        if model.kind != "phrase":
            continue
        inverted = -_LEAST_SWAP_DISTORTION * distortion
        if settings.rest().get("distortion-limit") == "0":
            settings.lines("distortion-limit")
            inverted = FORBIDDEN
        else:
            system.lacks(
                "Distortion",
                f"phrases swap by inverted joins within {model.max_span} words, and each costs"
                " what Moses asks for swapping two words",
            )
        system.weights |= {f"{name}.straight": 0.0, f"{name}.inverted": inverted}
