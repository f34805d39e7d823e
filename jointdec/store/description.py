"""What `jointdec info` says about a system."""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from jointdec import _core
from jointdec.formats.lines import read_lines
from jointdec.neural.settings import FEATURES
from jointdec.store.config import NEURAL_KIND
from jointdec.store.learnt_file import LEARNT_FILE, read_learnt
from jointdec.store.memory import MEMORY_FILE
from jointdec.store.resources import Resources
from jointdec.store.weights import TUNED_FOLDER
from jointdec.text import TextSettings


def describe(resources: Resources) -> Iterator[tuple[str, str]]:
    """Headings and their lines. The tables and the model are loaded, so a fault shows."""
    folder, config = resources.folder, resources.config
    text = TextSettings.from_table(config.text)
    yield "system", f"{folder}{' (the demo)' if resources.is_demo else ''}"
    yield "source", describe_units(text.source_lang, text.source_units)
    yield "target", describe_units(text.target_lang, text.target_units)
    if text.parser:
        yield "parser", f"{text.parser} {text.parser_version or ''}".rstrip()
    if defaults := config.defaults.to_table():
        values = {k: ",".join(v) if k == "models" else v for k, v in defaults.items()}
        yield "defaults", ", ".join(f"{key} {value}" for key, value in values.items())
    if config.lm and resources.lm:
        yield "lm", f"order {resources.lm.order}; {_file(folder, config.lm)}"
    else:
        yield "lm", "none"
    if config.class_lm and resources.class_lm:
        files = "; ".join(_file(folder, file) for file in config.class_lm)
        yield "class_lm", f"order {resources.class_lm.order}; {files}"
    for name, model in config.models.items():
        table = resources.table(name)
        limit = f"binarize {model.binarize}" if model.reads_tree else f"max_span {model.max_span}"
        size = f"{table.rule_count:,} rules"
        if isinstance(table, _core.Index):
            size += f" in an index of {table.pair_count:,} aligned pairs"
        yield f"model {name}", f"{model.kind}, {size}, {limit}; {_file(folder, model.rules)}"
        if model.description:
            yield "", model.description
        yield "", f"features: {' '.join(table.features) or 'none'}"
        if model.context and resources.context(name):
            yield "", f"context network: {_file(folder, model.context)}"
        if model.reordering and resources.reordering(name):
            yield "", f"reordering: {_file(folder, model.reordering)}"
    for name, neural in config.neural.items():
        limits = f"beam {neural.beam}, candidates {neural.candidates}"
        files = "; ".join(_file(folder, file) for file in neural.networks)
        yield f"model {name}", f"{NEURAL_KIND}, {limits}; {files}"
        yield "", f"features: {' '.join(FEATURES)}"
    for name, (kind, file) in config.features.items():
        resources.feature(name)
        yield f"feature {name}", f"{kind}; {_file(folder, file)}" if file else kind
    if memory := resources.memory:
        yield "memory", f"segments: {len(memory):,}; {_file(folder, MEMORY_FILE)}"
    if learnt := read_learnt(folder):
        yield "learnt", f"pairs: {len(learnt):,}; {_file(folder, LEARNT_FILE)}"
    tuned = sorted((folder / TUNED_FOLDER).glob("*.toml"))
    if not tuned:
        yield "tuned", "for no setting; decoding takes [weights]"
    for path in tuned:
        _, *notes = [*takewhile(lambda line: line.startswith("#"), read_lines(path))] or [""]
        remarks = (note.removeprefix(f"# {path.stem}:").lstrip("# ") for note in notes)
        yield "tuned", "; ".join([path.stem, *remarks])


def describe_units(language: str | None, units: str) -> str:
    text = (
        f"raw text in {language}" if language else "text" if units == "char" else "tokenised text"
    )
    return text + {"subword": " (as subwords)", "char": " (as characters)"}.get(units, "")


def _file(folder: Path, name: str) -> str:
    size = (folder / name).stat().st_size
    return f"{name}, {size / 1e6:,.1f} MB" if size >= 1e5 else f"{name}, {size:,} bytes"
