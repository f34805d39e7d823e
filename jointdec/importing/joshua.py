"""Reading a joshua.config."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from jointdec.base.errors import Error
from jointdec.importing.conversion import Conversion, Table
from jointdec.importing.glue import GlueRule
from jointdec.importing.settings import Line, Settings, assignment, is_unnamed, number
from jointdec.store.conventions import Conventions

_OOV_VALUE = -100
_MAX_SPAN = 20
_WORD_VALUE = -1 / math.log(10)
_LANGUAGE_MODELS = ("LanguageModel", "StateMinimizingLanguageModel")
_OFF_BY_DEFAULT = ("mark-oovs", "lowercase", "project-case", "segment-oovs", "true-oovs-only")
_SETTINGS = ("tm", "lm", "search", "weights-file", "feature-function", "goal-symbol")
_SETTINGS_BY_LETTERS = {
    name.replace("-", ""): name for name in (*_SETTINGS, "default-non-terminal", *_OFF_BY_DEFAULT)
}

# A feature function's place, its name and its options.
_Feature = tuple[str, str, Settings]


def convert(lines: Sequence[Line], system: Conversion) -> None:
    # A line without = is a weight.
    pairs = [assignment(*line) for line in lines if "=" in line[1]]
    settings = Settings((_usual_spelling(name), value) for name, value in pairs)
    weights = [line for line in lines if "=" not in line[1]]
    system.read_weights(weights, settings.lines("weights-file"))
    if settings.text("search", "cky") != "cky":
        advice = "import a moses.ini that names its phrase table"
        raise Error(f"{system.config}: only Joshua's search = cky can be read; {advice}")
    calls = [*map(_from_old_lm, settings.lines("lm")), *settings.lines("feature-function")]
    features = [(where, *_call(where, text)) for where, text in calls]
    _add_tables(features, settings, system)

    lm_count = 0
    for where, kind, options in features:
        if kind in _LANGUAGE_MODELS:
            _add_lm(f"lm_{lm_count}", (where, kind, options), system)
            lm_count += 1
        elif kind == "WordPenalty":
            value = number(where, options.text("value", str(_WORD_VALUE)))
            system.add("words", value * system.weight(kind))
        elif kind == "OOVPenalty":
            system.add_to_models("unknown", _OOV_VALUE * system.weight(kind))
        elif kind != "PhrasePenalty":
            system.report.lacks(f"the feature function {kind}")
            continue
        system.report.add_unread(options, kind)
    settings.discard(*_OFF_BY_DEFAULT, only="false")
    system.report.add_unread(settings)


def _add_tables(features: Sequence[_Feature], settings: Settings, system: Conversion) -> None:
    penalties = defaultdict[str, float](float)  # for each rule, by the owner of its table
    for _, kind, options in features:
        if kind == "PhrasePenalty":
            penalties[options.text("owner", "pt")] += system.weight(kind)
    owned = [_table(line, penalties, system) for line in settings.lines("tm")]
    goal = settings.text("goal-symbol", "GOAL").strip("[]")
    label = settings.text("default-non-terminal", "X").strip("[]")
    tables, glue, _ = system.without_glue([table for table, _ in owned], goal)
    if all(owner != "glue" for _, owner in owned):  # Joshua then adds a glue grammar of its own
        glue.append(GlueRule("next", label, system.weight("tm_glue_0") + penalties["glue"]))
    for table in tables:
        if table.max_span <= 0:
            instead = "its rules match on every span"
            system.report.lacks(f"the maxspan {table.max_span} of {table.path.name}", instead)
    system.add_string_tables(tables, Conventions(copy_label=label), goal=goal, built_in_glue=glue)


def _usual_spelling(name: str) -> str:
    """Joshua ignores case, hyphens and underscores."""
    return _SETTINGS_BY_LETTERS.get(re.sub("[-_]", "", name).lower(), name)


def _call(where: str, text: str) -> tuple[str, Settings]:
    """The parts of `Name -option value -flag`. A value may be a negative number."""
    kind, *options = re.split(r"\s+-(?=[A-Za-z])", text)
    pairs = ([*option.split(maxsplit=1), "true"] for option in options)
    return kind, Settings((pair[0], (where, pair[1])) for pair in pairs)


def _table(line: Line, penalties: Mapping[str, float], system: Conversion) -> tuple[Table, str]:
    where, text = line
    if len(words := text.split()) == 4 and not words[1].startswith("-"):
        text = "{} -owner {} -maxspan {} -path {}".format(*words)
    kind, options = _call(where, text)
    if kind not in ("thrax", "hiero"):
        raise Error(f"{where}: expected tm = thrax -owner NAME -maxspan N -path FILE")
    owner, span = options.text("owner", "pt"), [_MAX_SPAN, *options.integers("maxspan")][-1]
    path = system.find((where, options.text("path")))
    system.report.add_unread(options, f"the table {path.name}")
    names = partial(_weight_name, owner)
    return Table(path, "joshua", span, names, rule_weight=penalties.get(owner, 0.0)), owner


def _weight_name(owner: str, feature: str) -> str:
    return f"tm_{owner}_{feature[1:]}" if is_unnamed(feature) else feature


def _from_old_lm(line: Line) -> Line:
    where, text = line
    if len(words := text.split()) != 6:
        raise Error(f"{where}: expected lm = TYPE ORDER LEFT RIGHT CEILING FILE")
    library, order, minimises_states, _, _, path = words
    kind = _LANGUAGE_MODELS[minimises_states == "true"]
    return where, f"{kind} -lm_type {library} -lm_order {order} -lm_file {path}"


def _add_lm(name: str, feature: _Feature, system: Conversion) -> None:
    where, kind, options = feature
    library, order = (
        options.text("lm_type", "kenlm"),
        next(iter(options.integers("lm_order")), None),
    )
    if kind == "StateMinimizingLanguageModel":  # which is always KenLM, at the file's own order
        library, order = "kenlm", None
    if library != "kenlm":
        system.report.lacks(f"the library {library}", "unknown words score as in KenLM")
    oov_weight = system.weight(f"{name}_oov") if options.is_present("oov_feature") else 0.0
    system.set_lm((where, options.text("lm_file")), system.weight(name), oov_weight, order)
