"""Reading a travatar.ini."""

from collections.abc import Sequence
from dataclasses import replace

from jointdec import _core
from jointdec.base.checks import check_choice
from jointdec.base.errors import Error
from jointdec.importing.conversion import Conversion, Table
from jointdec.importing.settings import Line, Settings, assignment, read_sections
from jointdec.store.conventions import Conventions

_HIERO_SPAN = 20
_TREE_STORAGES, _STRING_STORAGES = ("marisa", "hash"), ("fsm", "cfg")
# Travatar reads each of these only with tree rules, or only with rules of words and gaps.
_TREE_SETTINGS = ("all_unk", "binarize", "consider_trg")
_STRING_SETTINGS = ("delete_unknown", "hiero_span_limit", "root_symbol", "unk_symbol")


def convert(lines: Sequence[Line], system: Conversion) -> None:
    settings = read_sections(lines)
    system.read_weights(_words(settings, "weight_vals"))
    if settings.text("trg_factors", "1") != "1":
        raise Error(f"{system.config}: a system with several trg_factors cannot be imported")
    storage = settings.text("tm_storage", "marisa")
    check_choice(f"tm_storage in {system.config}", storage, _TREE_STORAGES + _STRING_STORAGES)
    if storage in _TREE_STORAGES:
        _add_tree_rules(settings, system)
    else:
        _add_string_rules(storage, settings, system)
    system.add_to_models("unknown", system.weight("unk"))

    for where, text in _words(settings, "lm_file"):
        path, _, rest = text.partition("|")
        options = Settings(assignment(where, option) for option in rest.split(",") if option)
        weight = system.weight(options.text("lm_feat", "lm"))
        system.set_lm((where, path), weight, system.weight(options.text("lm_unk_feat", "lmunk")))
        options.discard("factor", only="0")
        system.report.add_unread(options, path)
    settings.discard("lm_multi_type", *_TREE_SETTINGS, *_STRING_SETTINGS)
    system.report.add_unread(settings)


def _add_tree_rules(settings: Settings, system: Conversion) -> None:
    binarize = settings.text("binarize", "right")
    check_choice(f"binarize in {system.config}", binarize, _core.Binarize.__members__)
    files = _words(settings, "tm_file")
    for _, name in files[1:]:
        system.report.remarks.append(f"{name} is left out: Travatar reads one table of tree rules")
    tables = [Table(system.find(file), "travatar", 0, str) for file in files[:1]]
    kind = "t2t" if settings.flag("consider_trg") else "t2s"
    conventions = Conventions(copy_matched=settings.flag("all_unk") or None)
    system.add_tree_tables(tables, conventions, kind=kind, binarize=binarize)
    if kind == "t2t":
        system.report.lacks("the penalty unmatch_trg", "a variable takes only its own label")
    for known in ("penn", "moses"):
        settings.discard("in_format", only=known)


def _add_string_rules(storage: str, settings: Settings, system: Conversion) -> None:
    files = _words(settings, "tm_file")
    limits = settings.integers("hiero_span_limit") + [_HIERO_SPAN] * len(files)
    tables = [
        _with_gap_limit(Table(system.find(file), "travatar", 0, str), limit)
        for file, limit in zip(files, limits, strict=False)
    ]
    conventions = Conventions(copy_matched=False, copy_label=settings.text("unk_symbol", "X"))
    system.add_string_tables(tables, conventions, goal=settings.text("root_symbol", "S"))
    if storage == "cfg":
        system.report.lacks("tm_storage = cfg", "the rules match as with fsm")
    if settings.flag("delete_unknown"):
        system.report.lacks("delete_unknown", "unknown words are copied")
    if any(model.builds_tree for model in system.models.values()):
        instead = "only a word without any rule is copied"
        system.report.lacks("the copy of a word whose rules all have other labels", instead)
    settings.discard("in_format")  # only the words are used, whatever tree is over them


def _with_gap_limit(table: Table, limit: int) -> Table:
    """Travatar's span limit holds for each gap, so a rule can cover more words than that."""
    gaps = table.survey.most_gaps
    widest = table.survey.longest_source + gaps * (limit - 1)
    return replace(table, max_span=widest, max_gap=max(limit, 1))


def _words(settings: Settings, name: str) -> list[Line]:
    return [(where, word) for where, text in settings.lines(name) for word in text.split()]
