"""Language models: KenLM binaries, and ARPA files in any toolkit's layout."""

import math
import os
import re
import warnings
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from jointdec import _core
from jointdec.base.errors import Error, JointdecWarning, LimitError, file_error, placing
from jointdec.base.paths import name_of, place
from jointdec.formats import kenlm_binary
from jointdec.formats.lines import read_lines, split_words, starts_with

_IRSTLM_FORMATS = ("iARPA", "qARPA")  # laid out like ARPA, but their numbers mean other things
_SENTENCE_MARKS = ("<s>", "</s>")
_LOG_ZERO = "-99"

_NumberedLines = Iterator[tuple[int, str]]


def is_binary_lm(path: Path) -> bool:
    return starts_with(path, kenlm_binary.MAGIC)


def check_order_limit(order: int) -> None:
    if order > (most := _core.MAX_LM_ORDER):
        raise LimitError(
            f"the language model's order is above {most}, the limit of this build",
            "install jointdec again with `--config-settings cmake.define.KENLM_MAX_ORDER=N`",
        )


def load_lm(
    path: Path, binary_out: Path | None = None, *, compact: bool = False
) -> _core.LanguageModel:
    """With `binary_out`, an ARPA file is also written there as a KenLM binary.

    A `compact` one is 30% smaller, and a little slower.
    """
    name = name_of(path)
    if is_binary_lm(path):
        order = kenlm_binary.checked_order(path)
        with placing(name):
            check_order_limit(order)
        return _core.LanguageModel.load(bytes(path), name, b"", False)
    from tempfile import TemporaryFile, gettempdir

    # KenLM reads only one strict layout, and trusts the header's counts, so it gets a checked copy.
    try:
        with TemporaryFile() as copy:
            copy.writelines(map(str.encode, _strict_lines(path)))
            copy.seek(0)
            source = f"/dev/fd/{copy.fileno()}".encode()
            return _core.LanguageModel.load(source, name, os.fsencode(binary_out or ""), compact)
    except OSError as error:
        raise file_error("write", f"a copy of {name} in {gettempdir()}", error) from None


def check_lm(path: Path) -> None:
    """Refuse a file that is no language model. An ARPA file is read without being kept."""
    if is_binary_lm(path):
        load_lm(path)
    else:
        deque(_strict_lines(path), maxlen=0)


def _strict_lines(path: Path) -> Iterator[str]:
    lines = enumerate(read_lines(path), 1)
    counts = _read_header(lines, path)
    yield "\\data\\\n"
    # KenLM wants bigrams, if only an empty section of them.
    for order, count in enumerate(counts if len(counts) > 1 else [*counts, 0], 1):
        yield f"ngram {order}={count}\n"
    for order in range(1, len(counts) + 1):
        yield f"\n\\{order}-grams:\n"
        yield from _section(lines, path, order, counts)
    yield "\n\\end\\\n" if len(counts) > 1 else "\n\\2-grams:\n\n\\end\\\n"


def _read_header(lines: _NumberedLines, path: Path) -> list[int]:
    """The number of n-grams of each order. It reads on to the heading of the unigrams."""
    for number, line in lines:
        if line.startswith(_IRSTLM_FORMATS):
            advice = "convert it to ARPA with IRSTLM's `compile-lm --text=yes`"
            raise Error(f"{place(path, number)}: this is IRSTLM's {line[:5]} format; {advice}")
        if line.strip() == "\\data\\":
            break
    else:
        raise Error(f"{path}: neither a KenLM binary nor an ARPA file, which has a line \\data\\")
    counts: list[int] = []
    for number, line in lines:
        text, order = "".join(split_words(line)), len(counts) + 1
        if count := re.fullmatch(f"ngram{order}=([0-9]{{1,18}})", text):
            with placing(place(path, number)):
                check_order_limit(order)
            counts.append(int(count[1]))
        elif text == "\\1-grams:" and counts:
            return counts
        elif text:
            raise Error(f"{place(path, number)}: expected ngram {order}=COUNT or \\1-grams:")
    raise _cut_off(path)


def _section(lines: _NumberedLines, path: Path, order: int, counts: list[int]) -> Iterator[str]:
    """The n-grams of one order. It reads on to the next heading."""
    is_last = order == len(counts)
    lacking, seen = list(_SENTENCE_MARKS if order == 1 else ()), 0
    is_strict = _strict_line(order, has_backoff=not is_last).fullmatch
    for number, line in lines:
        if not lacking and is_strict(line):  # Nearly all lines are, and they need no more work.
            seen += 1
            yield f"{line}\n"
            continue
        fields = split_words(line)
        if not fields:
            continue
        if fields[0][0] == "\\":
            break
        probability = _LOG_ZERO if fields[0] == "-inf" else fields[0]
        words, backoff = fields[1 : order + 1], fields[order + 1 :]
        if len(words) < order or len(backoff) > 1 or not _are_scores(probability, *backoff):
            expected = f"a log probability, a {order}-gram and perhaps a back-off"
            raise Error(f"{place(path, number)}: expected {expected}")
        if lacking and words[0] in lacking:
            lacking.remove(words[0])
        seen += 1
        if backoff and not is_last:
            yield f"{probability}\t{' '.join(words)}\t{backoff[0]}\n"
        else:
            yield f"{probability}\t{' '.join(words)}\n"
    else:
        raise _cut_off(path)
    if seen != counts[order - 1]:
        found = f"{seen:,} {order}-grams, and the header says {counts[order - 1]:,}"
        raise Error(f"{place(path, number)}: there were {found}; copy or make the file again")
    if fields != [heading := "\\end\\" if is_last else f"\\{order + 1}-grams:"]:
        raise Error(f"{place(path, number)}: expected {heading}")
    for mark in lacking:
        warnings.warn(f"{path} lacks {mark}, which scores as <unk>", JointdecWarning, stacklevel=2)


def _strict_line(order: int, *, has_backoff: bool) -> re.Pattern[str]:
    """An n-gram's line as KenLM wants it, with numbers that are sure to be finite."""
    number, word = r"-?[0-9]{1,9}(?:\.[0-9]+)?(?:e-[0-9]{1,2})?", r"[^ \t]+"
    backoff = f"(?:\t{number})?" if has_backoff else ""
    return re.compile(f"{number}\t{' '.join([word] * order)}{backoff}")


def _cut_off(path: Path) -> Error:
    return Error(f"{path}: the ARPA file is cut off: it has no line \\end\\; copy or make it again")


def _are_scores(probability: str, backoff: str = "0") -> bool:
    try:
        return math.isfinite(float(probability) + float(backoff))
    except ValueError:
        return False
