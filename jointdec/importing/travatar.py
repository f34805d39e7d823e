"""travatar.ini"""

from collections.abc import Sequence

from jointdec import _core
from jointdec.base.checks import check_choice
from jointdec.importing.conversion import Conversion, Table
from jointdec.importing.settings import Line, Settings, assignment, read_sections

_HIERO_SPAN = 20


def convert(lines: Sequence[Line], system: Conversion) -> None:
    settings = read_sections(lines)
    system.read_weights(_words(settings, "weight_vals"))
    reads_tree = settings.text("tm_storage", "marisa") in ("marisa", "hash")
    binarize = settings.text("binarize", "right")
    check_choice(f"binarize in {system.config}", binarize, _core.Binarize.__members__)
    files = _words(settings, "tm_file")
    spans = settings.integers("hiero_span_limit") + [_HIERO_SPAN] * len(files)
    tables = [
        Table(system.find(file), "travatar", span, str)
        for file, span in zip(files, spans, strict=False)
    ]
    has_labels = settings.flag("consider_trg") if reads_tree else None
    system.add_tables(tables, reads_tree=reads_tree, has_labels=has_labels, binarize=binarize)
    system.add_to_models("unknown", system.weight("unk"))

    for where, text in _words(settings, "lm_file"):
        path, _, rest = text.partition("|")
        options = Settings(assignment(where, option) for option in rest.split(",") if option)
        weight = system.weight(options.text("lm_feat", "lm"))
        system.set_lm((where, path), weight, system.weight(options.text("lm_unk_feat", "lmunk")))
        system.note_rest(options, path)
    if settings.rest().get("in_format") in ("penn", "moses", "word"):
        settings.lines("in_format")  # decode recognises these
    system.note_rest(settings)


def _words(settings: Settings, name: str) -> list[Line]:
    return [(where, word) for where, text in settings.lines(name) for word in text.split()]
