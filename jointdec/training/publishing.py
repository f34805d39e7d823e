"""Moving a finished system into its folder, which may hold other files."""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from jointdec.config import FILE_NAME, SystemConfig, write_config
from jointdec.errors import Error
from jointdec.packing import PACKED_LM, packed_reordering_name, packed_table_name
from jointdec.training.exporting import ARPA_COPY
from jointdec.training.kinds import TRAINED_KINDS
from jointdec.training.workspace import remove_other_versions
from jointdec.weights import TUNED_FOLDER


def refuse_to_overwrite(out: Path) -> None:
    if (out / FILE_NAME).exists():
        raise Error(f"{out} holds a system already; choose another folder, or give --overwrite")
    for path in _system_files(out):
        raise Error(f"{path} would be replaced; choose another folder, or give --overwrite")


def publish(out: Path, files: Sequence[Path], config: SystemConfig, mark: Path) -> None:
    """Do nothing if `mark`, which this makes, shows that it has been done."""
    if mark.exists() and (out / FILE_NAME).exists():
        return
    # Without this file the folder is no system, so it goes first and comes last.
    (out / FILE_NAME).unlink(missing_ok=True)
    remove_other_versions(mark)
    mark.mkdir(exist_ok=True)
    for outdated in _system_files(out):
        outdated.unlink()
    with suppress(OSError):
        (out / TUNED_FOLDER).rmdir()  # if it is empty
    for file in files:
        # A link leaves the stage whole, should the run be killed now.
        try:
            os.link(file, out / file.name)
        except OSError:
            shutil.copyfile(file, out / file.name)
    write_config(out, config)


def _system_files(out: Path) -> Iterable[Path]:
    """The files in `out` that training or tuning could have written."""
    names = [PACKED_LM, ARPA_COPY, *map(packed_table_name, TRAINED_KINDS)]
    names += [packed_reordering_name("phrase"), "source.truecase.json", "target.truecase.json"]
    patterns = [*names, f"{TUNED_FOLDER}/*.toml", f"{TUNED_FOLDER}/*.progress.svg"]
    return [path for pattern in patterns for path in out.glob(pattern)]
