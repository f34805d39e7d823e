"""Multi30K's described images, as the files that `jointdec imagine` reads."""

from pathlib import Path

import numpy as np

from jointdec.formats.lines import read_lines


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
