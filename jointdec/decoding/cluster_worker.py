"""What a Dask worker does: check that it has the caller's system, map it once, and translate."""

import hashlib
import pickle
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from importlib import metadata
from pathlib import Path
from threading import Lock
from typing import Any

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.decoding.plan import Plan
from jointdec.decoding.run import Run
from jointdec.store.config import FILE_NAME, SystemConfig, find_folder
from jointdec.store.memory import MEMORY_FILE
from jointdec.store.resources import DEMO_FOLDER, Resources

Work = Callable[[Any, _core.Stop], Any]

# A worker may serve a few callers by turns without loading anything again.
_KEPT = 4
_preparing = Lock()


@dataclass(frozen=True)
class Fingerprint:
    """All that a translation depends on in a system. Weights are not in it: a Plan has them."""

    folder: Path | None  # None is the demo, wherever it is installed
    config: SystemConfig = field(hash=False)
    digests: tuple[tuple[str, str | None], ...]  # None for a file that is missing


@dataclass(frozen=True)
class Job:
    system: Fingerprint
    plan: Plan
    learns: bool
    needs_parser: bool
    libraries: dict[str, str]  # the caller's `library_versions`
    make_work: Callable[[Run], Work]


def fingerprint(resources: Resources) -> Fingerprint:
    config = resources.config
    names = [*config.files, *resources.text.files, MEMORY_FILE]
    return Fingerprint(
        None if resources.is_demo else resources.folder,
        replace(config, weights={}),
        tuple((name, _digest(resources.folder / name)) for name in names),
    )


def library_versions(run: Run, needs_parser: bool) -> dict[str, str]:
    """The versions of the tokenisers and the parser, any of which can change a translation."""
    parser = run.text.parser if needs_parser else None
    return run.text.library_versions | (parser.library_versions() if parser else {})


@cache
def installed_version() -> str:
    try:
        return metadata.version("jointdec")
    except metadata.PackageNotFoundError:
        return "from a source tree"


def run_batch(version: str, job: bytes, items: bytes) -> bytes:
    """From a pickled Job and list of items to the pickled list of their results.

    Every release keeps this name and signature, so that a worker of another release can report it.
    """
    try:
        if version != installed_version():
            raise Error(f"it has jointdec {installed_version()}, and this machine has {version}")
        with _preparing:
            work = _prepare(job)
    except (Error, OSError) as error:
        from distributed import get_worker

        raise Error(f"the worker {get_worker().address} cannot take part: {error}") from None
    stop = _core.Stop()
    return pickle.dumps([work(item, stop) for item in pickle.loads(items)])


@lru_cache(_KEPT)
def _prepare(pickled: bytes) -> Work:
    job: Job = pickle.loads(pickled)
    # Each new job compares the files, since it may need a table that no earlier job has loaded.
    _check_same(job.system)
    run = Run(_open(job.system), job.plan, learns=job.learns)
    # This also loads the parser, so that a lack of it is one error and not one for each sentence.
    for name, version in library_versions(run, job.needs_parser).items():
        if version != (expected := job.libraries.get(name)):
            cause = f"it has {name} {version}, and this machine has {expected}"
            raise Error(f"{cause}; install the same version, and start the worker again")
    return job.make_work(run)


@lru_cache(_KEPT)
def _open(system: Fingerprint) -> Resources:
    return Resources(system.folder or DEMO_FOLDER)


def _check_same(expected: Fingerprint) -> None:
    folder = expected.folder or DEMO_FOLDER
    advice = "every worker needs the same system at the same path"
    try:
        found = fingerprint(Resources(find_folder(folder)))
    except Error as error:
        raise Error(f"{error}; {advice}") from None
    if found.config != expected.config:
        raise Error(f"its {folder / FILE_NAME} differs from the one loaded here; {advice}")
    for (name, digest), (_, expected_digest) in zip(found.digests, expected.digests, strict=True):
        if digest != expected_digest:
            fault = "differs from the one loaded here" if digest else "is missing"
            raise Error(f"its {folder / name} {fault}; {advice}")


def _digest(path: Path) -> str | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None  # a fault only in a run that needs this file
    return _read_digest(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(256)
def _read_digest(path: Path, state: tuple[int, int, int]) -> str:
    """`state` is there for the cache: a file is read again only after it has changed."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
