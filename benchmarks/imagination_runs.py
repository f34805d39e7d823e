"""The steps of the Imagination benchmark. Each leaves files in a folder, and is done only once.

A model is called `PAIRS-TASK-SEED`. PAIRS is `all`, or `described` for those with an image. TASK
is `text`, or one of `IMAGE_TASKS`.
"""

import json
import re
import resource
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.imagination_data import SPLITS, described_images, described_pairs, ridge_ranks
from jointdec.base.files import write_lines
from jointdec.neural.model import (
    CHECKPOINT_FILE,
    choose_device,
    load_model,
    read_tensors,
    restore,
    save_model,
)

IMAGE_TASKS = {
    "w0.5": ["--task-weight", "0.5"],
    "w0.8": ["--task-weight", "0.8"],
    "w0.5first5": ["--task-weight", "0.5", "--image-epochs", "5"],
}


class Runs:
    def __init__(self, corpus: Path, out: Path, preset: str) -> None:
        self.corpus, self.out, self._preset = corpus, out, preset
        self._images = {split: described_images(corpus, split, out) for split in ("train", *SPLITS)}
        self._pairs = {
            "all": (corpus / "train.en.gz", corpus / "train.de.gz"),
            "described": described_pairs(corpus, out),
        }

    def model(self, name: str) -> None:
        """Train to convergence, and translate the test set."""
        self.train(name)
        self.translate(name, [name])
        if "-text-" not in name and not (output := self.out / f"{name}.ranks").exists():
            options = *self._described("test"), "--format", "json", "-o", output
            self._run(output.name, "imagine", "rank", self.out / name, *options)

    def train(self, name: str) -> None:
        pairs, task, seed = name.split("-")
        if not self.has_converged(name):
            self._run(
                name,
                *("imagine", "train", "--source", self._pairs[pairs][0]),
                *("--target", self._pairs[pairs][1], "--dev-source", self.corpus / "val.en"),
                *("--dev-refs", self.corpus / "val.de", "--preset", self._preset, "--seed", seed),
                *([] if task == "text" else [*self._described("train"), *IMAGE_TASKS[task]]),
                *("--out", self.out / name),
            )

    def translate(self, name: str, models: Sequence[str]) -> None:
        if not (output := self.out / f"{name}.de").exists():
            folders = (self.out / model for model in models)
            options = "--input", self.corpus / "test.en", "-o", output
            self._run(output.name, "imagine", "translate", *folders, *options)

    def unaveraged(self, name: str) -> None:
        """Translate with the weights of the last update, in place of their running mean."""
        if not (self.out / f"{name}-unaveraged.de").exists():
            model = load_model(self.out / name, choose_device("cpu"))
            restore(model.network, read_tensors(self.out / name / CHECKPOINT_FILE)[0])
            (folder := self.out / f"{name}-unaveraged").mkdir(exist_ok=True)
            save_model(model, folder)
            self.translate(folder.name, [folder.name])

    def joint(self, name: str, system: Path, models: Sequence[str]) -> None:
        """Decode under mbr with a copy of the system that has these models, which may be none."""
        copy, corpus = self.out / name, self.corpus
        if (output := self.out / f"{name}.de").exists():
            return
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(system, copy)
        shared = "--system", copy, "--mode", "mbr", "--pop-limit", 50
        if models:
            self._run(name, "imagine", "add", *(self.out / each for each in models), *shared[:2])
            data = "--source", corpus / "val.en.tree", "--refs", corpus / "val.de"
            self._run(name, "tune", *data, "--tokenize", "none", *shared)
        self._run(output.name, "decode", corpus / "test.en.tree", "-o", output, *shared)

    def ridge(self) -> None:
        if not (output := self.out / "ridge.json").exists():
            write_lines([json.dumps(ridge_ranks(self._images).tolist())], output)

    def best_task(self) -> str | None:
        """By development BLEU on the described pairs. None until each has been tried."""
        names = {task: f"described-{task}-1" for task in IMAGE_TASKS}
        if not all(map(self.has_converged, names.values())):
            return None
        return max(names, key=lambda task: max(self.history(names[task])))

    def has_converged(self, name: str) -> bool:
        return "has converged" in self._log(name)

    def history(self, name: str) -> list[float]:
        """The development BLEU after each epoch."""
        header = read_tensors(self.out / name / CHECKPOINT_FILE)[1]
        return list(json.loads(header)["history"])

    def cpu_seconds(self, step: str) -> float:
        return sum(map(float, re.findall(r"^took (\S+) CPU", self._log(step), re.MULTILINE)))

    def _log(self, step: str) -> str:
        path = self.out / f"{step}.log"
        return path.read_text(encoding="utf-8") if path.exists() else ""

    def _described(self, split: str) -> list[object]:
        return ["--captions", self._images[split][0], "--features", self._images[split][1]]

    def _run(self, step: str, *arguments: object) -> None:
        threads = [] if "add" in arguments else ["--threads", "1"]
        command = [sys.executable, "-m", "jointdec", *map(str, arguments), *threads]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        with (self.out / f"{step}.log").open("a") as log:
            try:
                subprocess.run(command, stderr=log, check=True)
            finally:
                seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
                print(f"took {seconds:.1f} CPU seconds", file=log)
