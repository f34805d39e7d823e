"""The folder in which a training run keeps each finished stage, so that a rerun can skip it."""

import copy
import hashlib
import logging
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from jointdec.base.checks import check_format
from jointdec.base.errors import file_error
from jointdec.base.files import discard, replacing
from jointdec.base.progress import progress_bar, skip_step
from jointdec.store.locking import locked

FOLDER = ".training"
_FORMAT = 2  # raise it when a stage's files change, so that older ones are not resumed from
_PERCENT = 100

_log = logging.getLogger("jointdec")

Advance = Callable[[float], None]  # told each part of a stage that is done; the parts sum to 1


def open_for_lines(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="\n")


def save_lines(path: Path, lines: Iterable[str]) -> int:
    """Write a working file, and count its lines. They come back exactly from `load_lines`."""
    count = 0
    with open_for_lines(path) as stream:
        for line in lines:
            stream.write(line + "\n")
            count += 1
    return count


def load_lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", newline="\n") as stream:
        for line in stream:
            yield line[:-1]


def digest_of(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise file_error("read", path, error) from None


def remove_other_versions(stage: Path) -> None:
    for other in stage.parent.glob(f"{stage.name.rpartition('-')[0]}-*"):
        if other != stage:
            discard(other)


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._label, self._reported = "", set[Path]()
        self.scratch = folder / ".scratch"  # for files that no later run needs

    def labelled(self, label: str) -> "Workspace":
        """The same workspace, for stages that are kept beside the others of their names."""
        twin = copy.copy(self)
        twin._label += f" {label}"
        return twin

    def path_of(self, name: str, depends_on: object) -> Path:
        key = hashlib.sha256(repr((_FORMAT, depends_on)).encode()).hexdigest()[:16]
        return self.folder / f"{name}{self._label}-{key}"

    def stage(
        self, name: str, depends_on: object, make: Callable[[Path, Advance], str], step: str = ""
    ) -> Path:
        """The folder that `make` fills, now or in an earlier run with an equal `depends_on`.

        `make` returns a summary for the user. `step` is the stage's kind in the timetable, if
        that is not its name.
        """
        folder = self.path_of(name, depends_on)
        if folder in self._reported:
            return folder
        self._reported.add(folder)
        name, step = name + self._label, step or name
        if folder.exists():
            skip_step(step)
            _log.info("%s: %s (from an earlier run)", name, *load_lines(folder / "summary"))
            return folder
        remove_other_versions(folder)
        start = time.monotonic()
        with replacing(folder) as partial, progress_bar(name, _PERCENT, step=step) as advance_bar:
            partial.mkdir()
            summary = make(partial, _in_whole_steps(advance_bar))
            save_lines(partial / "summary", [summary])
        _log.info("%s: %s (%.1f s)", name, summary, time.monotonic() - start)
        return folder


@contextmanager
def workspace_in(out: Path) -> Iterator[Workspace]:
    """The workspace of a run that trains a system in `out`, which is locked meanwhile.

    It is removed when the block ends well, or when it holds nothing worth resuming from.
    """
    out_is_new = not out.exists()
    try:
        out.mkdir(parents=True, exist_ok=True)
        with locked(out, wait=False), _opened(Workspace(out / FOLDER)) as workspace:
            yield workspace
    except OSError as error:
        raise file_error("write", out, error) from None
    finally:
        if out_is_new:
            with suppress(OSError):
                out.rmdir()  # if it is empty


@contextmanager
def _opened(workspace: Workspace) -> Iterator[Workspace]:
    workspace.folder.mkdir(exist_ok=True)
    version = workspace.folder / "format"
    with suppress(OSError, ValueError):  # a new folder has none, and a kill can leave it empty
        check_format(str(workspace.folder), int(version.read_text()), _FORMAT)
    finished = False
    try:
        version.write_text(f"{_FORMAT}\n")
        _remove_unfinished(workspace.folder)
        workspace.scratch.mkdir()
        yield workspace
        finished = True
    finally:
        _remove_unfinished(workspace.folder)
        if finished or not any(workspace.folder.glob("*-*")):
            discard(workspace.folder)


def _remove_unfinished(folder: Path) -> None:
    for hidden in folder.glob(".*"):
        shutil.rmtree(hidden, ignore_errors=True)


def _in_whole_steps(advance_bar: Callable[[int], None]) -> Advance:
    done = 0.0

    def advance(part: float) -> None:
        nonlocal done
        before, done = done, done + part * _PERCENT
        if steps := int(done) - int(before):
            advance_bar(steps)

    return advance
