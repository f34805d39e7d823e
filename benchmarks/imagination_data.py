"""Multi30K's described images as files for `jointdec imagine`, and a baseline that ranks them."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jointdec.formats.lines import read_lines, split_words

SPLITS = ("val", "test")

Described = dict[str, tuple[Path, Path]]  # the captions and features of each split


def described_images(corpus: Path, split: str, folder: Path) -> tuple[Path, Path]:
    """Write the captions and features of a split, from the bytes in images.npz."""
    with np.load(corpus / "images.npz") as archive:
        lines = archive[f"{split}_lines"]
        features = archive["scale"] * (archive[f"{split}_features"] / np.float32(255)) ** 2
    sentences = list(read_lines(corpus / ("train.en.gz" if split == "train" else f"{split}.en")))
    folder.mkdir(parents=True, exist_ok=True)
    captions, vectors = folder / f"{split}.captions", folder / f"{split}.npy"
    captions.write_text("".join(f"{sentences[line]}\n" for line in lines), encoding="utf-8")
    np.save(vectors, features)
    return captions, vectors


def described_pairs(corpus: Path, folder: Path) -> tuple[Path, Path]:
    """Write the training pairs that have an image."""
    with np.load(corpus / "images.npz") as archive:
        lines = archive["train_lines"]
    paths = folder / "described.en", folder / "described.de"
    for path in paths:
        sentences = list(read_lines(corpus / f"train{path.suffix}.gz"))
        path.write_text("".join(f"{sentences[line]}\n" for line in lines), encoding="utf-8")
    return paths


def ridge_ranks(images: Described) -> NDArray[np.int64]:
    """Test ranks of a ridge regression from bags of words, with its penalty chosen on val."""
    captions = {s: [split_words(c) for c in read_lines(paths[0])] for s, paths in images.items()}
    column = {word: n for n, word in enumerate(sorted({w for c in captions["train"] for w in c}))}
    mean = np.load(images["train"][1]).mean(0)
    bags, vectors = {}, {}
    for split, sentences in captions.items():
        bags[split] = np.zeros((len(sentences), len(column)), np.float32)
        for row, words in enumerate(sentences):
            bags[split][row, [column[word] for word in words if word in column]] = 1
        centered = np.load(images[split][1]) - mean
        vectors[split] = centered / np.linalg.norm(centered, axis=1, keepdims=True)
    gram = bags["train"].T @ bags["train"]
    moments = bags["train"].T @ vectors["train"]
    results = []
    for penalty in (3, 10, 30):
        weights = np.linalg.solve(gram + penalty * np.eye(len(gram), dtype=np.float32), moments)
        similarities = [bags[split] @ weights @ vectors[split].T for split in SPLITS]
        results.append([(s >= s.diagonal()[:, None]).sum(1) for s in similarities])
    return np.asarray(max(results, key=lambda ranks: np.mean(1 / ranks[0]))[1])
