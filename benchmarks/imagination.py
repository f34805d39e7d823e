"""The Imagination model on Multi30K, with and without the image task.

    python -m benchmarks.imagination CORPUS OUT --preset small --seeds 1 --epochs 3

CORPUS holds train.{en,de}.gz, {val,test}.{en,de} and images.npz. Results that are already in OUT
are kept, so models can be trained on one machine and the report made on another.
"""

import argparse
import json
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import jointdec
from benchmarks.imagination_data import described_images
from jointdec.formats.lines import read_lines, split_words
from jointdec.neural.settings import EPOCHS, PRESETS

TASKS = ("text", "images")
SPLITS = ("val", "test")

Described = dict[str, tuple[Path, Path]]


def imagine(*arguments: object, log: Path) -> None:
    command = [sys.executable, "-m", "jointdec", "imagine", *map(str, arguments), "--threads", "1"]
    with log.open("a") as stream:
        subprocess.run(command, stderr=stream, check=True)


def translate(corpus: Path, models: list[Path], stem: Path) -> None:
    for split in SPLITS:
        if not (output := stem.with_suffix(f".{split}.de")).exists():
            options = "--input", corpus / f"{split}.en", "-o", output
            imagine("translate", *models, *options, log=stem.with_suffix(".log"))


def run_model(corpus: Path, images: Described, model: Path, epochs: int) -> None:
    preset, task, seed = model.name.split("-")
    log = model.with_suffix(".log")

    def described(split: str) -> list[object]:
        return ["--captions", images[split][0], "--features", images[split][1]]

    if not model.with_suffix(".val.de").exists():
        imagine(
            *("train", "--source", corpus / "train.en.gz", "--target", corpus / "train.de.gz"),
            *("--dev-source", corpus / "val.en", "--dev-refs", corpus / "val.de"),
            *(described("train") if task == "images" else []),
            *("--preset", preset, "--seed", seed, "--epochs", epochs, "--out", model),
            log=log,
        )
    translate(corpus, [model], model)
    for split in SPLITS if task == "images" else ():
        if not (output := model.with_suffix(f".{split}.json")).exists():
            imagine("rank", model, *described(split), "--format", "json", "-o", output, log=log)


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


def report(corpus: Path, out: Path, preset: str, names: list[str]) -> None:
    for split in SPLITS:
        references = list(read_lines(corpus / f"{split}.de"))
        outputs = {
            name: [list(read_lines(out / f"{preset}-{task}-{name}.{split}.de")) for task in TASKS]
            for name in names
        }
        for name, pair in outputs.items():
            text, images = jointdec.score(
                pair, [references], metrics=["bleu", "meteor"], tokenize="none", stemmer="german"
            )
            for metric, score in images.items():
                print(
                    f"{split} {preset} {name} {metric}: text {text[metric].score:.2f}, "
                    f"with images {score.score:.2f}, p = {score.p_value:.3f}"
                )
        for path in sorted(out.glob(f"{preset}-images-*.{split}.json")):
            print(path.name, json.loads(path.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--preset", choices=PRESETS, default="small")
    parser.add_argument("--seeds", nargs="+", default=["1", "2", "3"])
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--jobs", type=int, default=1, help="models trained at once")
    parser.add_argument("--ridge", action="store_true", help="also rank by ridge regression")
    options = parser.parse_args()
    corpus, out, preset = options.corpus, options.out, options.preset
    images = {split: described_images(corpus, split, out) for split in ("train", *SPLITS)}
    models = {task: [out / f"{preset}-{task}-{seed}" for seed in options.seeds] for task in TASKS}
    with ThreadPoolExecutor(options.jobs) as pool:
        every = [model for task in TASKS for model in models[task]]
        list(pool.map(lambda model: run_model(corpus, images, model, options.epochs), every))
        names = list(options.seeds)
        if len(names) > 1:
            names.append("ensemble")
            stems = [out / f"{preset}-{task}-ensemble" for task in TASKS]
            list(pool.map(translate, [corpus] * 2, models.values(), stems))
    report(corpus, out, preset, names)
    if options.ridge:
        ranks = ridge_ranks(images).tolist()
        recalls = [f"{statistics.mean(rank <= k for rank in ranks):.3f}" for k in (1, 5, 10)]
        print(f"test ridge: median rank {statistics.median(ranks)}, recall at 1, 5, 10:", *recalls)


if __name__ == "__main__":
    main()
