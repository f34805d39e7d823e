"""Each iteration's weights and candidates on disk, so that a stopped run goes on where it was."""

import contextlib
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from jointdec.base.checks import check_format
from jointdec.base.files import replacing
from jointdec.tuning.objective import Vector
from jointdec.tuning.pool import Candidates

_FORMAT = 1


class Checkpoint:
    """`run` identifies everything that the results depend on. Files of other runs are not read.

    Without a folder nothing is kept.
    """

    def __init__(self, folder: Path | None, run: str, name: str = "all") -> None:
        self._folder, self._run, self._name = folder, run, name

    def part(self, name: str) -> "Checkpoint":
        """The checkpoint of one of a run's several loops, which keeps its files apart by name."""
        return Checkpoint(self._folder, self._run, name)

    def save(self, iteration: int, weights: Vector, decoded: Sequence[Candidates]) -> None:
        if self._folder is None:
            return
        texts, counts, features, offsets = zip(
            *(candidates.arrays(len(weights)) for candidates in decoded), strict=True
        )
        lines = "\n".join("\n".join(translations) for translations in texts)
        with (
            replacing(self._folder / self._file(iteration)) as partial,
            partial.open("wb") as stream,
        ):
            np.savez(
                stream,
                format=_FORMAT,
                run=self._run,
                weights=weights,
                list_sizes=[len(translations) for translations in texts],
                translations=np.frombuffer(lines.encode(), np.uint8),
                term_counts=np.concatenate(counts),
                features=np.concatenate(features),
                offsets=np.concatenate(offsets),
            )

    def load(self, iteration: int) -> tuple[Vector, list[Candidates]] | None:
        """The iteration's weights and candidates, or None if it has to be decoded."""
        if self._folder is None:
            return None
        path = self._folder / self._file(iteration)
        try:
            with path.open("rb") as stream, np.load(stream) as file:
                check_format(str(path), int(file["format"]), _FORMAT)
                if file["format"] != _FORMAT or file["run"] != self._run:
                    return None
                stored = dict(file)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return None
        lines = stored["translations"].tobytes().decode().split("\n")
        decoded = []
        first = first_term = 0
        for size in stored["list_sizes"]:
            counts = stored["term_counts"][first : first + size]
            terms = slice(first_term, first_term + int(counts.sum()))
            texts = lines[first : first + size]
            decoded.append(
                Candidates(texts, stored["features"][terms], counts, stored["offsets"][terms])
            )
            first, first_term = first + size, terms.stop
        return stored["weights"], decoded

    def _file(self, iteration: int) -> str:
        return f"{self._name}.iteration-{iteration}.npz"


def remove_checkpoints(folder: Path) -> None:
    """Remove the files of all runs in `folder`, and the folder too if it holds nothing else."""
    for path in folder.glob("*.iteration-*.npz"):
        path.unlink()
    with contextlib.suppress(OSError):
        folder.rmdir()
