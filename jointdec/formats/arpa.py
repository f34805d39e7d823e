"""Language models: KenLM binaries, and ARPA files in any toolkit's layout."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from jointdec import _core
from jointdec.errors import Error
from jointdec.formats.lines import place, read_lines, split_words, starts_with

_KENLM_MAGIC = b"mmap lm "


def is_binary_lm(path: Path) -> bool:
    return starts_with(path, _KENLM_MAGIC)


def load_lm(path: Path, binary_out: Path | None = None) -> _core.LanguageModel:
    """With `binary_out`, an ARPA file is also written there as a KenLM binary."""
    if is_binary_lm(path):
        return _core.LanguageModel.load(str(path), str(path), "")
    from tempfile import TemporaryDirectory

    # KenLM reads one strict layout, and only from a file.
    with TemporaryDirectory(prefix="jointdec-") as folder:
        clean = Path(folder, "clean.arpa")
        with clean.open("w", encoding="utf-8", newline="\n") as stream:
            stream.writelines(_strict_lines(path))
        return _core.LanguageModel.load(str(clean), str(path), str(binary_out or ""))


def _strict_lines(path: Path) -> Iterator[str]:
    lines = enumerate(read_lines(path), 1)
    if not any(line.strip() == "\\data\\" for _, line in lines):
        raise Error(f"{path}: neither a KenLM binary nor an ARPA file, which has a line \\data\\")
    yield "\\data\\\n"
    declared: dict[int, int] = {}
    order = seen = 0
    for number, line in lines:
        fields = split_words(line)
        if not fields:
            continue
        if fields[0].startswith("\\"):
            if seen != declared.get(order, 0):
                counts = f"{seen:,} {order}-grams, and the header says {declared.get(order, 0):,}"
                raise Error(f"{place(path, number)}: there were {counts}")
            yield f"\n{fields[0]}\n"
            if fields[0] == "\\end\\":
                return
            order, seen = order + 1, 0
        elif order == 0 and (count := re.fullmatch(r"ngram(\d+)=(\d{1,18})", "".join(fields))):
            declared[int(count[1])] = int(count[2])
            yield f"ngram {count[1]}={count[2]}\n"
        elif 0 < order < len(fields) <= order + 2 and _are_scores(fields[0], *fields[order + 1 :]):
            seen += 1
            yield (
                "\t".join([fields[0], " ".join(fields[1 : order + 1]), *fields[order + 1 :]]) + "\n"
            )
        else:
            expected = f"a log probability, {order} words and perhaps a back-off"
            raise Error(f"{place(path, number)}: expected {expected if order else 'ngram N=COUNT'}")
    raise Error(f"{path}: the ARPA file is cut off: it has no line \\end\\")


def _are_scores(probability: str, backoff: str = "0") -> bool:
    try:
        return math.isfinite(float(probability) + float(backoff))
    except ValueError:
        return False
