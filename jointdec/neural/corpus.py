"""Reading the two kinds of data: parallel text, and described images."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jointdec.base.errors import Error, file_error
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.blank_ends import length_of, without_blank_ends
from jointdec.formats.lines import read_lines, split_words
from jointdec.formats.test_sets import refuse_test_set


@dataclass(frozen=True)
class DescribedImages:
    captions: list[list[str]]
    vectors: NDArray[np.float32]  # one for each distinct image
    image_of: NDArray[np.int64]  # for each caption, its image in `vectors`
    first_row: list[int]  # for each of `vectors`, where the features file has it
    row_count: int


def read_sentences(path: StrPath) -> list[list[str]]:
    sentences = [split_words(line) for line in read_lines(path)]
    refuse_test_set(" ".join(next(filter(None, sentences), [])), path)
    return sentences


def read_parallel(
    sources: Sequence[StrPath], targets: Sequence[StrPath]
) -> list[tuple[list[str], list[str]]]:
    if len(sources) != len(targets):
        raise Error(
            f"--source names {len(sources)} files, but --target names {len(targets)};"
            " give them in pairs"
        )
    pairs: list[tuple[list[str], list[str]]] = []
    for source, target in zip(sources, targets, strict=True):
        left, right = without_blank_ends(
            read_sentences(source), read_sentences(target), text="".join
        )
        if len(left) != len(right):
            raise Error(
                f"{name_of(source)} has {len(left):,} lines, "
                f"but {name_of(target)} has {len(right):,};"
                " line n of one must translate line n of the other"
            )
        pairs += zip(left, right, strict=True)
    return pairs


def read_described_images(
    captions: StrPath, features: StrPath, image_rows: StrPath | None = None
) -> DescribedImages:
    """Caption n describes row n of the features, or the row on line n of `image_rows`."""
    sentences, vectors = read_sentences(captions), _read_features(features)
    rows = range(len(vectors)) if image_rows is None else _read_rows(image_rows, len(vectors))
    if not any(sentences[len(rows) :]):
        sentences = sentences[: len(rows)]
    if len(rows) != len(sentences):
        other = f"{features} has {len(rows):,} rows; if images have several captions, give"
        other += " --image-rows"
        if image_rows is not None:
            other = f"{name_of(image_rows)} has {len(rows):,}"
        raise Error(f"{name_of(captions)} has {len(sentences):,} lines, but {other}")
    # Equal rows are one image, which must not be ranked against itself.
    first: dict[bytes, int] = {}
    same_as = [first.setdefault(vector.tobytes(), row) for row, vector in enumerate(vectors)]
    distinct, image_at = np.unique(same_as, return_inverse=True)
    image_of = image_at[np.asarray(rows, dtype=np.int64)]
    return DescribedImages(sentences, vectors[distinct], image_of, distinct.tolist(), len(vectors))


def _read_features(path: StrPath) -> NDArray[np.float32]:
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise file_error("read", path, error) from None
    except (ValueError, EOFError):
        raise Error(f"{path} is not a whole .npy file of numbers, as numpy.save writes") from None
    is_grid = array.ndim == 4 and array.shape[2] == array.shape[3]
    if array.dtype.kind not in "fiu" or array.size == 0 or not (array.ndim == 2 or is_grid):
        raise Error(
            f"{path} holds {array.dtype} values of shape {array.shape}; expected numbers "
            "of shape (images, features) or (images, features, side, side)"
        )
    vectors = array.mean((2, 3), dtype=np.float32) if is_grid else np.array(array, np.float32)
    if len(faulty := np.flatnonzero(~np.isfinite(vectors).all(1))):
        raise Error(f"{path}: row {faulty[0]} (from 0) holds a value that is nan or infinite")
    return np.asarray(vectors)


def _read_rows(path: StrPath, count: int) -> list[int]:
    rows, lines = [], [line.strip() for line in read_lines(path)]
    for number, text in enumerate(lines[: length_of(lines).filled], 1):
        if not (text.isdecimal() and len(text) < 20 and int(text) < count):
            raise Error(f"{place(path, number)}: expected a row number from 0 to {count - 1}")
        rows.append(int(text))
    return rows
