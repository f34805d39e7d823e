"""Moving a finished system into its folder, which may hold other files."""

import filecmp
import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.base.files import replacing
from jointdec.formats.languages import language_code
from jointdec.store.config import FILE_NAME, SystemConfig, read_config, write_config
from jointdec.store.features import feature_file_name
from jointdec.store.learnt_file import read_learnt
from jointdec.store.memory import MEMORY_FILE
from jointdec.store.packing import (
    PACKED_CLASS_LM,
    PACKED_LM,
    context_network_name,
    packed_reordering_name,
    packed_table_name,
)
from jointdec.store.resources import ARPA_COPIES, LM_TEXTS
from jointdec.store.weights import TUNED_FOLDER
from jointdec.text.pipeline import TEXT_FILES
from jointdec.training.recipes import MODEL_NAMES
from jointdec.training.workspace import remove_other_versions


def refuse_to_overwrite(out: Path) -> None:
    if (out / FILE_NAME).exists():
        raise Error(f"{out} holds a system already; choose another folder, or give --overwrite")
    for path in system_files(out):
        raise Error(f"{path} would be replaced; choose another folder, or give --overwrite")


def check_learnt_pairs(out: Path, source_lang: str | None, target_lang: str | None) -> None:
    """They outlive the system in `out`, so the new one must be for the same languages."""
    if not read_learnt(out):
        return
    try:
        text = read_config(out).text
    except Error:
        return  # A damaged system is a good reason to train again.
    for side, new in ("source", source_lang), ("target", target_lang):
        old = text.get(f"{side}_lang")
        if old and new and language_code(str(old)) != language_code(new):
            cause = f"{out} has learnt pairs whose {side} language is {old}, not {new}"
            raise Error(f"{cause}; choose another folder, or run `jointdec learn --forget-all`")


def assemble(system: Path, files: Sequence[Path], config: SystemConfig) -> None:
    """Make the system in a folder of its own, or add what a stopped run left it without."""
    remove_other_versions(system)
    system.mkdir(exist_ok=True)
    add_files(system, files, config)


def add_files(system: Path, files: Iterable[Path], config: SystemConfig) -> None:
    for file in files:
        if not (system / file.name).exists():
            # A link leaves the stage whole, should the run be killed now.
            try:
                os.link(file, system / file.name)
            except OSError:
                with replacing(system / file.name) as partial:
                    shutil.copyfile(file, partial)
    write_config(system, config)


def is_published(system: Path, out: Path, mark: Path) -> bool:
    """Whether a stopped run put this very system into `out`, and has not begun to store weights.

    That run's system differs if its development set did, since the set can select the pairs.
    """
    if not mark.exists():
        return False
    names = [FILE_NAME, *(file.name for file in system.iterdir() if file.is_file())]
    _, different, missing = filecmp.cmpfiles(system, out, names)
    return not (different or missing or any(out.glob(f"{TUNED_FOLDER}/*.toml")))


def publish(system: Path, out: Path, mark: Path) -> None:
    """Move `system` into `out`, and a system that was there into the folder `mark`.

    Once the first file has moved, nothing needs room on the disk, and nothing is deleted.
    """
    # Without its jointdec.toml a folder is no system, so that goes first and comes last.
    remove_other_versions(mark)
    aside = mark if mark.exists() else mark.with_name("replaced-system")
    (aside / TUNED_FOLDER).mkdir(parents=True, exist_ok=True)
    old = [*out.glob(FILE_NAME), *system_files(out)]
    moves = [(file, aside / file.relative_to(out)) for file in old]
    if aside != mark:
        moves.append((aside, mark))
    new = [*system_files(system), system / FILE_NAME]
    moves += [(file, out / file.relative_to(system)) for file in new]
    for _, destination in moves:
        destination.parent.mkdir(exist_ok=True)
    with ExitStack() as undo:
        for origin, destination in moves:
            shutil.move(origin, destination)
            undo.callback(shutil.move, destination, origin)
        undo.pop_all()
    with suppress(OSError):
        (out / TUNED_FOLDER).rmdir()  # if it is empty


def system_files(out: Path) -> Iterable[Path]:
    """The files in `out` that training or tuning could have written."""
    names = [PACKED_LM, *PACKED_CLASS_LM, *ARPA_COPIES.values(), *LM_TEXTS.values(), *TEXT_FILES]
    names.append(MEMORY_FILE)
    for name_for in packed_table_name, packed_reordering_name, context_network_name:
        names += map(name_for, MODEL_NAMES)
    names += map(feature_file_name, _core.FEATURE_KINDS)
    patterns = [*names, f"{TUNED_FOLDER}/*.toml", f"{TUNED_FOLDER}/*.progress.svg"]
    return [path for pattern in patterns for path in out.glob(pattern)]
