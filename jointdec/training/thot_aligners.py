"""Word alignment with sil-thot: both directions, then grow-diag-final-and."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from jointdec.base.errors import Error
from jointdec.training.workspace import load_lines, open_for_lines

THOT_ALIGNERS = ("eflomal", "fast_align")


def align_with_thot(
    pairs: Iterable[tuple[Sequence[str], Sequence[str]]],
    scratch: Path,
    aligner: str,
    seed: int,
    threads: int,
    advance: Callable[[float], None],
) -> list[str]:
    """Each pair's links, such as `0-0 1-2`. A pair with an empty side gets none."""
    with TemporaryDirectory(dir=scratch) as folder:
        f, e, forward, backward = (Path(folder, name) for name in ("f", "e", "fe", "ef"))
        are_kept = _write_numbered(pairs, f, e)
        # -P keeps this folder's modules from hiding installed ones.
        program = [sys.executable, "-P", str(Path(__file__).with_name("aligner_process.py"))]
        commands: list[list[str | Path]] = [
            [*program, aligner, str(seed), *files] for files in ((f, e, forward), (e, f, backward))
        ]
        for together in [commands] if threads > 1 else [commands[:1], commands[1:]]:
            _run(together, lambda part: advance(part / len(commands)))
        links = map(_symmetrize, load_lines(forward), load_lines(backward))
        return [next(links) if is_kept else "" for is_kept in are_kept]


def _write_numbered(
    pairs: Iterable[tuple[Sequence[str], Sequence[str]]], source: Path, target: Path
) -> list[bool]:
    """Words become numbers, because sil-thot gives some, such as NULL, a meaning of its own."""
    are_kept = []
    numbers: tuple[dict[str, int], dict[str, int]] = {}, {}
    with open_for_lines(source) as sources, open_for_lines(target) as targets:
        for pair in pairs:
            are_kept.append(all(pair))
            if are_kept[-1]:
                for words, known, stream in zip(pair, numbers, (sources, targets), strict=True):
                    print(*(known.setdefault(word, len(known)) for word in words), file=stream)
    return are_kept


def _run(commands: Sequence[Sequence[str | Path]], advance: Callable[[float], None]) -> None:
    # With more threads, sil-thot's sums would depend on their number.
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    with ExitStack() as stack:
        errors = stack.enter_context(TemporaryFile("w+", errors="replace"))
        processes = []
        for command in commands:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=environment,
            )
            processes.append(stack.enter_context(process))
            stack.callback(process.kill)
        for parts in zip_longest(*(process.stdout or () for process in processes)):
            advance(sum(float(part) for part in parts if part))
        for process in processes:
            if status := process.wait():
                errors.seek(0)
                causes = [f"it ended with status {status}, perhaps out of memory"]
                raise Error(
                    f"the word aligner failed: {(causes + list(errors))[-1].strip()};"
                    " try another --aligner, or give --alignments"
                )


def _symmetrize(forward: str, backward: str) -> str:
    from thot.common import WordAlignmentMatrix

    sources, targets = (list(map(int, line.split())) for line in (forward, backward))
    links = WordAlignmentMatrix(len(targets), len(sources))
    links.put_list(sources)
    other = WordAlignmentMatrix(len(sources), len(targets))
    other.put_list(targets)
    other.transpose()
    links.grow_diag_final_and(other)
    rows, columns = links.to_numpy().nonzero()
    return " ".join(map("{}-{}".format, rows.tolist(), columns.tolist()))
