"""The tuning and decoding runs behind the paper's tables. A finished run is never repeated."""

import argparse
import json
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.measure import Command, Measurement, measure
from jointdec.base.files import replacing
from jointdec.store.weights import Weights, read_weights, write_weights
from jointdec.tuning.separate import merged

SINGLES = ("hiero", "t2s")
JOINTS = ("node", "edge")
_COMBINED_NBEST = "20"
_FURTHER_ITERATIONS = "2"  # for the modes that start from tuned mdd weights


class Runs:
    """One seed's runs, in a folder of their own.

    A run is named for its models and mode, as `hiero.mdd` or `edge.mtd`. `edge.mdd.separate` has
    the weights of the single models' runs, and `combination.mdd` combines their outputs.
    """

    def __init__(self, options: argparse.Namespace, seed: int) -> None:
        self._options, self._seed = options, str(seed)
        self._folder: Path = options.work / f"seed{seed}"

    def output(self, name: str) -> Path:
        return self._folder / f"{name}.out"

    def figure(self, name: str, key: str) -> float | None:
        """`decode_seconds`, `tune_seconds` or `dev_bleu`, if the run has got that far."""
        path = self._folder / f"{name}.json"
        value: float | None = json.loads(path.read_text()).get(key) if path.exists() else None
        return value

    def finish(self, name: str) -> None:
        if self.output(name).exists():
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        steps = self._combine() if name.startswith("combination") else [self._decode(name, "test")]
        self._record(name, decode_seconds=sum(step.cpu_seconds for step in steps))
        with replacing(self.output(name)) as partial:
            partial.write_bytes(steps[-1].output)

    def _weights(self, name: str) -> Path:
        path = self._folder / f"{name}.toml"
        if path.exists():
            return path
        if name.endswith(".separate"):
            write_weights(path, self._separate_weights(name.split(".")[1]))
            return path
        models, mode = name.split(".")
        start: Command = [] if mode == "mdd" else ["--weights", self._weights(f"{models}.mdd")]
        done = self._jointdec(
            "tune",
            "--source",
            *self._source("dev"),
            *_setting(name),
            *start,
            *shlex.split(self._options.tune_flags),
            *(["--iterations", _FURTHER_ITERATIONS] if start else []),
            *self._tuning_flags(),
            "--out",
            path,
        )
        (bleu,) = re.findall(r"BLEU ([\d.]+)", path.read_text())
        self._record(name, tune_seconds=done.cpu_seconds, dev_bleu=float(bleu))
        return path

    def _separate_weights(self, mode: str) -> dict[str, float]:
        return merged([read_weights(self._weights(f"{model}.{mode}")) for model in SINGLES])

    def _decode(self, name: str, split: str, *flags: str | Path) -> Measurement:
        weights = ("--weights", self._weights(name))
        return self._jointdec("decode", *self._source(split), *_setting(name), *weights, *flags)

    def _combine(self) -> list[Measurement]:
        """The steps that translate the test set, of which the last gives the output."""

        def lists(split: str) -> tuple[list[Path], list[Measurement]]:
            paths = [self._folder / f"{model}.{split}.jsonl" for model in SINGLES]
            flags = ("--nbest", _COMBINED_NBEST, "--format", "jsonl", "-o")
            return paths, [
                self._decode(f"{model}.mdd", split, *flags, path)
                for model, path in zip(SINGLES, paths, strict=True)
            ]

        weights = self._folder / "combination.mdd.toml"
        if not weights.exists():
            paths, _ = lists("dev")
            self._jointdec("combine", *paths, *self._tuning_flags(), "--save-weights", weights)
        paths, steps = lists("test")
        return [*steps, self._jointdec("combine", *paths, "--weights", weights)]

    def _source(self, split: str) -> Command:
        trees = getattr(self._options, f"{split}_trees")
        return [getattr(self._options, f"{split}_source"), *(["--trees", trees] if trees else [])]

    def _tuning_flags(self) -> Command:
        options = self._options
        return ["--refs", *options.dev_refs, "--tokenize", options.tokenize, "--seed", self._seed]

    def _jointdec(self, *arguments: str | Path) -> Measurement:
        common = ("--system", self._options.system, "--threads", str(self._options.threads))
        print("jointdec", *arguments, *common, file=sys.stderr)
        return measure([sys.executable, "-m", "jointdec", *arguments, *common])

    def _record(self, name: str, **figures: float) -> None:
        path = self._folder / f"{name}.json"
        earlier = json.loads(path.read_text()) if path.exists() else {}
        with replacing(path) as partial:
            partial.write_text(json.dumps(earlier | figures))


def lm_weight(weights: Weights) -> float:
    return weights["lm"] + weights.get("class_lm", 0)


def scaled(weights: Weights, lm: float) -> dict[str, float]:
    """To this sum of the language models' weights."""
    return {name: value * lm / lm_weight(weights) for name, value in weights.items()}


def _setting(name: str) -> Sequence[str]:
    models, mode = name.split(".")[:2]
    if models in SINGLES:
        return ["--models", models, "--mode", mode]
    return ["--models", ",".join(SINGLES), "--sharing", models, "--mode", mode]
