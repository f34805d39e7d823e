import shutil
import subprocess
import warnings
from itertools import permutations
from pathlib import Path

import pytest

import jointdec

NOUNS = {"dog": "Hund", "park": "Park", "tree": "Baum", "ball": "Ball"}


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).with_name("samples")


@pytest.fixture(scope="session")
def german(tmp_path_factory):
    """A system in which "with" swaps its nouns. It has no memory, so its models do all the work."""
    pairs = [("open the file", "öffne die Datei"), ("one dog", "ein Hund"), ("dogs", "Hunde")]
    links = ["0-0 1-1 2-2", "0-0 1-1", "0-0"]
    for (one, eins), (two, zwei) in permutations(NOUNS.items(), 2):
        pairs += [(f"the {one} sees {two}", f"der {eins} sieht {zwei}")]
        pairs += [(f"{one} with {two}", f"{zwei} samt {eins}")]
        links += ["0-0 1-1 2-2 3-3", "0-2 1-1 2-0"]
    folder = tmp_path_factory.mktemp("german")
    columns = dict(zip(("source", "target"), zip(*pairs, strict=True), strict=True))
    files = {}
    for name, lines in (columns | {"alignments": links}).items():
        files[name] = folder / name
        files[name].write_text("\n".join(lines), "utf-8")
    with warnings.catch_warnings(action="ignore"):
        options = {"source_lang": "en", "target_lang": "de", "models": "hiero", "threads": 1}
        return jointdec.train(**files, out=folder / "system", **options).folder


@pytest.fixture
def fill(cli, german, tmp_path):
    """Fill a catalog that is given as a path, or as a name and its contents."""

    def run(path, contents=None, *, system=german, status=0):
        if contents is not None:
            path = tmp_path / path
            path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        out = tmp_path / f"filled{path.suffix.replace('.pot', '.po')}"
        done = cli("decode", path, "--system", system, "--threads", 1, "-o", out, status=status)
        return done.stderr if status == 2 else out

    return run


@pytest.fixture(scope="session")
def msgfmt():
    """Check a catalog with gettext's own compiler. It would pass over fuzzy entries by default."""
    if not shutil.which("msgfmt"):
        pytest.skip("gettext is not installed")

    def check(path):
        command = ["msgfmt", "--check", "--use-fuzzy", "-o", path.with_suffix(".mo"), path]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stderr
        return path.with_suffix(".mo")

    return check
