"""Tune and score each kind of model alone, the string-targeted three, and all five.

Weights and outputs are kept in --work, and a finished step is never repeated.
"""

import argparse
import json
import sys
from pathlib import Path

import jointdec
from benchmarks.measure import Command, Measurement, measure
from benchmarks.tables import print_table
from jointdec.metrics import DEFAULT_TOKENIZER
from jointdec.weights import read_weights, write_weights

# Each set of models, with the sets whose tuned weights its tuning starts from.
RUNS = {
    **dict.fromkeys(["phrase", "hiero", "t2s", "s2t", "t2t"], ()),
    "phrase,hiero,t2s": ("hiero", "phrase", "t2s"),
    "phrase,hiero,t2s,s2t,t2t": ("phrase,hiero,t2s", "s2t", "t2t"),
}


class Runs:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._folder: Path = options.work

    def weights(self, models: str) -> Path:
        options, path = self._options, self._folder / f"{models}.toml"
        if not path.exists():
            flags = ["--source", options.dev_trees, "--refs", *options.dev_refs, "--out", path]
            flags += ["--tokenize", options.tokenize, "--iterations", str(options.iterations)]
            flags += ["--pop-limit", str(options.tuning_pop_limit), *self._start(models)]
            self._jointdec("tune", models, flags)
        return path

    def _start(self, models: str) -> Command:
        """The parts' weights at one LM weight. The first part decides the shared features."""
        start: dict[str, float] = {}
        for part in reversed(RUNS[models]):
            weights = read_weights(self.weights(part))
            start |= {name: value / weights["lm"] for name, value in weights.items()}
        if not start:
            return []
        write_weights(path := self._folder / f"{models}.start.toml", start)
        return ["--weights", path]

    def decode(self, models: str, split: str) -> tuple[float, float]:
        """BLEU, and sentences for each CPU second, loading included."""
        output, record = (self._folder / f"{models}.{split}.{end}" for end in ("out", "json"))
        if not record.exists():
            trees = getattr(self._options, f"{split}_trees")
            done = self._jointdec("decode", models, [trees, "--weights", self.weights(models)])
            output.write_bytes(done.output)
            record.write_text(json.dumps(done.output.count(b"\n") / done.cpu_seconds))
        refs, tokenize = getattr(self._options, f"{split}_refs"), self._options.tokenize
        scores = jointdec.score(output, refs, metrics=["bleu"], tokenize=tokenize, resamples=0)
        return scores[0]["bleu"].score, json.loads(record.read_text())

    def _jointdec(self, command: str, models: str, flags: Command) -> Measurement:
        common = ["--system", self._options.system, "--models", models, "--threads", "1"]
        print("jointdec", command, *flags, *common, file=sys.stderr)
        return measure([sys.executable, "-m", "jointdec", command, *flags, *common])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--system", type=Path, required=True, help="with all five kinds")
    for split in ("dev", "test"):
        add(f"--{split}-trees", type=Path, required=True)
        add(f"--{split}-refs", type=Path, nargs="+", required=True)
    add("--tokenize", default=DEFAULT_TOKENIZER)
    add("--iterations", type=int, default=5)
    add("--tuning-pop-limit", type=int, default=20)
    add("--work", type=Path, required=True, help="a folder for this system's runs")
    add("--only", nargs="+", choices=RUNS, default=[*RUNS], metavar="MODELS")
    add("--tune-only", action="store_true")
    options = parser.parse_args()

    options.work.mkdir(parents=True, exist_ok=True)
    runs, rows = Runs(options), []
    for models in options.only:
        runs.weights(models)
        if not options.tune_only:
            (dev, _), (test, speed) = (runs.decode(models, split) for split in ("dev", "test"))
            rows.append([f"`{models}`", f"{dev:.2f}", f"{test:.2f}", f"{speed:.1f}"])
    if rows:
        header = ["models", "development BLEU", "test BLEU", "sentences a second"]
        print_table("Under mdd, with shared edges and the default limits", header, rows)


if __name__ == "__main__":
    main()
