"""joshua.config"""

import math
import re
from collections.abc import Sequence
from functools import partial

from jointdec.base.errors import Error
from jointdec.importing.conversion import Conversion, Table
from jointdec.importing.settings import Line, Settings, assignment, is_unnamed, number
from jointdec.store.config import DEFAULT_MAX_SPAN

_OOV_VALUE = -100
_MAX_SPAN = 20
_WORD_VALUE = -1 / math.log(10)
_AS_HERE = {"default-non-terminal": "X", "goal-symbol": "GOAL", "mark-oovs": "false"}


def convert(lines: Sequence[Line], system: Conversion) -> None:
    # A line without = is a weight.
    pairs = [assignment(*line) for line in lines if "=" in line[1]]
    settings = Settings((_usual_spelling(name), value) for name, value in pairs)
    weights = [line for line in lines if "=" not in line[1]]
    system.read_weights(weights, settings.lines("weights-file"))
    if settings.text("search", "cky") != "cky":
        advice = "import a moses.ini that names its phrase table"
        raise Error(f"{system.config}: only Joshua's search = cky can be read; {advice}")
    owners = dict(_table(line, system) for line in settings.lines("tm"))
    models = system.add_tables(list(owners), reads_tree=False)
    if len(models) == len(owners):  # Joshua then adds a glue grammar of its own
        system.add("glue", system.weight("tm_glue_0"))

    lm_count = 0
    for where, text in [
        *map(_from_old_lm, settings.lines("lm")),
        *settings.lines("feature-function"),
    ]:
        kind, options = _call(where, text)
        if kind in ("LanguageModel", "StateMinimizingLanguageModel"):
            _add_lm(f"lm_{lm_count}", where, options, system)
            lm_count += 1
        elif kind == "WordPenalty":
            value = number(where, options.text("value", str(_WORD_VALUE)))
            system.add("words", value * system.weight(kind))
        elif kind == "OOVPenalty":
            system.add_to_models("unknown", _OOV_VALUE * system.weight(kind))
        elif kind == "PhrasePenalty":
            owner = options.text("owner", "pt")
            for table in (table for table in owners if owners[table] == owner):
                ours = f"{models[table]}.rules" if table in models else "glue"
                system.add(ours, system.weight(kind))
        else:
            system.lacks(f"the feature function {text}")
            continue
        system.note_rest(options, kind)
    for name, usual in _AS_HERE.items():
        if settings.rest().get(name, "").strip("[]") == usual:
            settings.lines(name)
    system.note_rest(settings)


def _usual_spelling(name: str) -> str:
    """Joshua ignores case, hyphens and underscores."""
    known = ["tm", "lm", "search", "weights-file", "feature-function", *_AS_HERE]
    letters = re.sub("[-_]", "", name).lower()
    return next((each for each in known if each.replace("-", "") == letters), name)


def _call(where: str, text: str) -> tuple[str, Settings]:
    """From `Name -option value -flag`. A value may be a negative number."""
    kind, *options = re.split(r"\s+-(?=[A-Za-z])", text)
    pairs = ([*option.split(maxsplit=1), "true"] for option in options)
    return kind, Settings((pair[0], (where, pair[1])) for pair in pairs)


def _table(line: Line, system: Conversion) -> tuple[Table, str]:
    where, text = line
    if len(words := text.split()) == 4 and not words[1].startswith("-"):
        text = "{} -owner {} -maxspan {} -path {}".format(*words)
    kind, options = _call(where, text)
    if kind not in ("thrax", "hiero"):
        raise Error(f"{where}: expected tm = thrax -owner NAME -maxspan N -path FILE")
    owner, span = options.text("owner", "pt"), [_MAX_SPAN, *options.integers("maxspan")][-1]
    path = system.find((where, options.text("path")))
    system.note_rest(options, f"the table {path.name}")
    return Table(path, "joshua", span or DEFAULT_MAX_SPAN, partial(_weight_name, owner)), owner


def _weight_name(owner: str, feature: str) -> str:
    return f"tm_{owner}_{feature[1:]}" if is_unnamed(feature) else feature


def _from_old_lm(line: Line) -> Line:
    where, text = line
    if len(words := text.split()) != 6:
        raise Error(f"{where}: expected lm = TYPE ORDER LEFT RIGHT CEILING FILE")
    return where, f"LanguageModel -lm_order {words[1]} -lm_file {words[5]}"


def _add_lm(name: str, where: str, options: Settings, system: Conversion) -> None:
    options.lines("lm_type")  # the library, which changes no score
    orders = options.integers("lm_order")
    if orders and not system.lm:
        system.lm_order = orders[0]
    oov_weight = system.weight(f"{name}_oov") if options.flag("oov_feature") else 0.0
    system.set_lm((where, options.text("lm_file")), system.weight(name), oov_weight)
