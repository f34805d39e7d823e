"""Writing a system in the binary form that is mapped, not read."""

import shutil
from dataclasses import replace
from pathlib import Path

from jointdec.config import find_folder, write_config
from jointdec.errors import Error
from jointdec.files import replacing
from jointdec.formats.arpa import is_binary_lm, load_lm
from jointdec.formats.lines import StrPath
from jointdec.formats.tables import load_table
from jointdec.progress import progress_bar
from jointdec.resources import Resources
from jointdec.weights import TUNED_FOLDER

PACKED_LM = "lm.kenlm"


def packed_table_name(model: str) -> str:
    return f"{model}.pack"


def pack(system: StrPath, out: StrPath) -> None:
    """Copy a system to the new folder `out`, with packed tables and a binary language model."""
    resources = Resources(find_folder(system))
    folder, config, target = resources.folder, resources.config, Path(out)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise Error(f"{out} exists already; remove it, or choose another folder")
    text_files = resources.text.files
    with replacing(out) as partial, progress_bar("packing", len(config.models) + 1) as advance:
        partial.mkdir()
        models = {}
        for name, model in config.models.items():
            models[name] = replace(model, rules=packed_table_name(name), dialect=None)
            (partial / models[name].rules).write_bytes(memoryview(load_table(folder, model)))
            advance(1)
        if config.lm:
            pack_lm(folder / config.lm, partial / PACKED_LM)
        for name in text_files:
            shutil.copyfile(folder / name, partial / name)
        for tuned in (folder / TUNED_FOLDER).glob("*.toml"):
            (partial / TUNED_FOLDER).mkdir(exist_ok=True)
            shutil.copyfile(tuned, partial / TUNED_FOLDER / tuned.name)
        write_config(partial, replace(config, models=models, lm=config.lm and PACKED_LM))


def pack_lm(source: Path, out: Path) -> None:
    """Write an ARPA file or a KenLM binary as a KenLM binary."""
    load_lm(source, binary_out=out)
    if is_binary_lm(source):
        shutil.copyfile(source, out)
