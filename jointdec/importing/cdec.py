"""Reading a cdec.ini."""

import math
from collections.abc import Sequence

from jointdec.base.errors import Error
from jointdec.importing.conversion import Conversion, Table
from jointdec.importing.glue import FORBIDDEN, GlueRule
from jointdec.importing.settings import Line, Settings, assignment, is_unnamed
from jointdec.store.conventions import Conventions

_MAX_SPAN = 10


def convert(lines: Sequence[Line], system: Conversion) -> None:
    settings = Settings(assignment(*line) for line in lines)
    formalism = settings.text("formalism", "scfg").lower()
    if formalism not in ("scfg", "t2s"):
        raise Error(f"{system.config}: the formalism is {formalism}; only scfg and t2s can be read")
    system.read_weights([], settings.lines("weights"))
    span = [_MAX_SPAN, *settings.integers("scfg_max_span_limit")][-1]
    if not (files := settings.lines("grammar")):
        advice = "if each sentence has its own, join them and add the line grammar=FILE"
        raise Error(f"{system.config} names no grammar; {advice}")
    tables = [Table(system.find(file), "cdec", span, _weight_name) for file in files]
    # cdec only asks whether a switch is there, so `=false` turns it on too.
    passes_through = settings.is_present("add_pass_through_rules")
    if formalism == "t2s":
        system.add_tree_tables(tables, Conventions(copy_matched=passes_through), kind="t2s")
    else:
        _add_scfg(tables, passes_through, settings, system)
    system.add_to_models("unknown", system.weight("PassThrough") if passes_through else FORBIDDEN)
    if not passes_through:
        system.report.lacks("leaving out pass-through rules", f"they get the weight {FORBIDDEN:g}")
    elif formalism == "t2s":
        system.report.differs(
            "cdec's pass-through rule for a node has further features, such as"
            " PassThrough_Lexical, and is left out where the table has the same rule"
        )

    for where, text in settings.lines("feature_function"):
        kind, *arguments = text.split() or [""]
        if kind == "KLanguageModel":
            _add_lm(where, arguments, system)
        elif kind == "WordPenalty":
            system.add("words", -system.weight(kind) / math.log(10))
        elif kind != "SourceWordPenalty":  # which is the same for all translations of a sentence
            system.report.lacks(f"the feature function {text}")
    settings.discard("add_extra_pass_through_features", only="0")
    system.report.add_unread(settings)


def _add_scfg(
    tables: list[Table], passes_through: bool, settings: Settings, system: Conversion
) -> None:
    goal, label = settings.text("goal", "S"), settings.text("scfg_default_nt", "X")
    extra = settings.lines("scfg_extra_glue_grammar")
    extra_tables = [Table(system.find(file), "cdec", 0, _weight_name) for file in extra]
    others, glue, _ = system.without_glue(extra_tables, goal)
    for table in others:
        system.report.lacks(f"the limit of {table.path.name} to the start of the sentence")
    if not settings.is_present("scfg_no_hiero_glue_grammar"):
        glue += [GlueRule("first", label, 0), GlueRule("next", label, system.weight("Glue"))]
    conventions = Conventions(copy_matched=passes_through, copy_label=label)
    system.add_string_tables([*tables, *others], conventions, goal=goal, built_in_glue=glue)


def _weight_name(feature: str) -> str:
    return f"PhraseModel_{feature[1:]}" if is_unnamed(feature) else feature


def _add_lm(where: str, arguments: Sequence[str], system: Conversion) -> None:
    name, path, remaining = "LanguageModel", "", iter(arguments)
    for argument in remaining:
        if argument == "-n":
            name = next(remaining, name)
        elif argument.startswith("-"):
            value = f" {next(remaining, '')}" if argument == "-m" else ""
            system.report.lacks(f"the option {argument}{value} of KLanguageModel")
        else:
            path = argument
    system.set_lm((where, path), system.weight(name), system.weight(f"{name}_OOV"))
