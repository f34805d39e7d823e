"""Write the fuzz targets' first inputs, from the repository's own systems: seeds.py FOLDER"""

import gzip
import struct
import sys
import zlib
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import jointdec
from jointdec import _core
from jointdec.formats.arpa import load_lm

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

from formats.test_dialects import SPELLINGS  # noqa: E402
from random_systems import arpa_text, random_ngrams  # noqa: E402

# In the order of cpp/grammar's kKinds and Dialect.
KINDS = ("phrase", "hiero", "t2s", "s2t", "t2t")
DIALECTS = ("cdec", "joshua", "moses", "travatar")

PHRASES = ["the ||| der &amp; ||| 0.5 0 ||| 0-0 ||| 1 1 ||| rare 3", "the dog ||| Hund ||| 1"]
REORDERING = [
    "[X] ||| dog |||  ||| left_first=1 left_last=-2 right_first=1e29",
    "[X] ||| runs |||  ||| right_last=0.5",
    "[X] ||| 1 2 |||  ||| widths=-1",
]
XML_TREE = '<tree label="S"> <tree label="N"> &amp; ( </tree>\n <tree label="V">b</tree> </tree>'


def text_tables() -> Iterator[tuple[str, str, list[str]]]:
    for (kind, dialect), lines in SPELLINGS.items():
        yield kind, dialect, lines
    yield "phrase", "moses", PHRASES
    yield "phrase", "cdec", REORDERING
    for kind, dialect in ("hiero", "cdec"), ("t2s", "travatar"):
        yield kind, dialect, (ROOT / f"grammars/slides/{kind}.rules").read_text().splitlines()
        with gzip.open(ROOT / f"grammars/demo/{kind}.rules.gz", "rt") as demo:
            yield kind, dialect, [line.strip() for line in islice(demo, 0, 5000, 1000)]


def rules() -> Iterator[bytes]:
    for (kind, dialect, lines), escape in product(text_tables(), (0, 1)):
        yield (
            bytes([KINDS.index(kind), DIALECTS.index(dialect), escape]) + "\n".join(lines).encode()
        )


def table() -> Iterator[bytes]:
    footer = struct.calcsize("3Q") + len(_core.TABLE_MAGIC)
    checksums = struct.calcsize("2Q")  # of one block, and of the footer
    for kind, dialect, lines in text_tables():
        builder = _core.TableBuilder(kind, _core.Dialect.__members__[dialect], _core.Escape.xml, "")
        builder.add_lines(lines)
        whole = bytes(memoryview(builder.finish()))
        yield whole[: -footer - checksums] + whole[-footer:]
    yield whole


def index() -> Iterator[bytes]:
    footer = struct.calcsize("3Q") + len(_core.TABLE_MAGIC)
    for path in sorted((ROOT / "tests/stored/index-2").glob("*.pack")):
        whole = path.read_bytes()
        checksums = struct.calcsize("Q") * (2 + len(whole) // 4096)
        yield whole[: -footer - checksums] + whole[-footer:]


def trees() -> Iterator[bytes]:
    yield from (ROOT / "grammars/demo/test.tree").read_bytes().splitlines()[:5]
    yield from (b"(())", b"( (S\n  (PUNCT () (N -LRB-a)\n  (PUNCT ))))\n\n", XML_TREE.encode())


def forest() -> Iterator[bytes]:
    system = jointdec.load(ROOT / "grammars/slides")
    parses = {
        "(IP (VP (VV fabiao) (NN yanjiang)))": "fabiao yanjiang",
        "(S (VV fabiao) (N new) yanjiang)": "fabiao new yanjiang",
        "(())": "",
    }
    for (tree, text), lm, sharing in product(parses.items(), (False, True), ("edge", "node")):
        yield system.forest(text, tree=tree, lm=lm, sharing=sharing)._graph.store()
    for path in sorted((ROOT / "tests/stored").rglob("*.forest")):
        yield jointdec.Forest.load(path)._graph.store()


def context() -> Iterator[bytes]:
    stored = (ROOT / "tests/stored/context-1/hiero.context").read_bytes()
    yield zlib.decompress(stored.partition(b"\n")[2])


def features() -> Iterator[bytes]:
    for number, kind in enumerate(["counts", "neighbours", "network"]):
        stored = (ROOT / f"tests/stored/features-1/{kind}.feature").read_bytes()
        yield bytes([number]) + zlib.decompress(stored.partition(b"\n")[2])


def lm() -> Iterator[bytes]:
    yield from map(Path.read_bytes, sorted((ROOT / "tests/decoding/kenlm").iterdir()))
    with TemporaryDirectory() as folder:
        arpa, binary = Path(folder, "arpa"), Path(folder, "binary")
        arpa.write_text(arpa_text(random_ngrams(Random(1))))
        load_lm(arpa, binary)
        yield binary.read_bytes()


if __name__ == "__main__":
    for make in rules, table, index, trees, forest, context, features, lm:
        folder = Path(sys.argv[1], make.__name__)
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(make()):
            (folder / f"seed-{number}").write_bytes(seed)
