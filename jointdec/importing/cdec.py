"""cdec.ini"""

import math
from collections.abc import Sequence

from jointdec.base.errors import Error
from jointdec.importing.conversion import FORBIDDEN, Conversion, Table
from jointdec.importing.settings import Line, Settings, assignment, is_unnamed

_MAX_SPAN = 10


def convert(lines: Sequence[Line], system: Conversion) -> None:
    settings = Settings(assignment(*line) for line in lines)
    formalism = settings.text("formalism", "scfg").lower()
    if formalism not in ("scfg", "t2s"):
        raise Error(f"{system.config}: the formalism is {formalism}; only scfg and t2s can be read")
    reads_tree = formalism == "t2s"
    system.read_weights([], settings.lines("weights"))
    span = [_MAX_SPAN, *settings.integers("scfg_max_span_limit")][-1]
    files = settings.lines("grammar") + settings.lines("scfg_extra_glue_grammar")
    if not files:
        advice = "if each sentence has its own, join them and add the line grammar=FILE"
        raise Error(f"{system.config} names no grammar; {advice}")
    tables = [Table(system.find(file), "cdec", span, _weight_name) for file in files]
    system.add_tables(tables, reads_tree=reads_tree, has_labels=False if reads_tree else None)
    if not reads_tree and not settings.rest().get("scfg_no_hiero_glue_grammar"):
        system.weights["glue"] = system.weights["glue"] or system.weight("Glue")

    if settings.flag("add_pass_through_rules"):
        system.add_to_models("unknown", system.weight("PassThrough"))
        if reads_tree:
            system.notes.append("here only a node without a rule gets a pass-through rule")
    else:
        system.add_to_models("unknown", FORBIDDEN)
        system.lacks("leaving out pass-through rules", f"they get the weight {FORBIDDEN:g}")
    for where, text in settings.lines("feature_function"):
        kind, *arguments = text.split() or [""]
        if kind == "KLanguageModel":
            _add_lm(where, arguments, system)
        elif kind == "WordPenalty":
            system.add("words", -system.weight(kind) / math.log(10))
        else:
            system.lacks(f"the feature function {text}")
    system.note_rest(settings)


def _weight_name(feature: str) -> str:
    return f"PhraseModel_{feature[1:]}" if is_unnamed(feature) else feature


def _add_lm(where: str, arguments: Sequence[str], system: Conversion) -> None:
    name, path, remaining = "LanguageModel", "", iter(arguments)
    for argument in remaining:
        if argument == "-n":
            name = next(remaining, name)
        elif argument.startswith("-"):
            value = f" {next(remaining, '')}" if argument == "-m" else ""
            system.lacks(f"the option {argument}{value} of KLanguageModel")
        else:
            path = argument
    system.set_lm((where, path), system.weight(name), system.weight(f"{name}_OOV"))
