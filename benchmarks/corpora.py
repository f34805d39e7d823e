"""Train the default system on small corpora, and score it on their test sets.

    python -m benchmarks.corpora FOLDER... --work runs --alone

Each FOLDER holds corpora under the names below, with the files train, dev and test, each as .src
and .trg, plain or gzipped. A corpus that is missing is left out. Finished steps are kept in the
work folder, so the command can be stopped and repeated. To see what more cores gain, compare the
wall time with that of a run with more --threads, in another work folder.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import jointdec
from benchmarks.measure import Measurement, measure
from benchmarks.tables import print_table
from benchmarks.workload import JOINTDEC
from jointdec.formats.lines import read_lines
from jointdec.store.config import read_config
from jointdec.training.choosing import NARROW_TUNING

Result = dict[str, Any]


@dataclass(frozen=True)
class Corpus:
    flags: str
    metric: str = "bleu"


CORPORA = {
    "chr-en": Corpus("--source-lang chr --target-lang en"),
    "en-chr": Corpus("--source-lang en --target-lang chr"),
    "fr-bam": Corpus("--source-lang fr --target-lang bm"),
    "es-shp": Corpus("--source-lang es --target-lang shp", "chrf"),
    "freem": Corpus("--units char"),
    "ridges": Corpus("--units char", "accuracy"),
    "g2p-ice": Corpus("--source-units char", "accuracy"),
    "g2p-dut": Corpus("--source-units char", "accuracy"),
    "multi30k": Corpus("--source-lang en --target-lang de"),
}


class Trial:
    def __init__(self, data: Path, work: Path, threads: int, seed: int) -> None:
        self._data, self._corpus, self._threads = data, CORPORA[data.name], str(threads)
        self._work, self.system, self._seed = work, work / "system", seed

    def default_system(self) -> Result:
        def train() -> Result:
            files: list[str | Path] = [
                "--source",
                self._file("train.src"),
                "--target",
                self._file("train.trg"),
            ]
            files += ["--dev-source", self._file("dev.src"), "--dev-refs", self._file("dev.trg")]
            flags = *self._corpus.flags.split(), "--seed", str(self._seed)
            run = self._run("train", *files, *flags, "--out", self.system)
            size = sum(file.stat().st_size for file in self.system.rglob("*"))
            return {"cpu": run.cpu_seconds, "wall": run.wall_seconds, "megabytes": size / 1e6}

        return self._kept("train", train) | self._kept("test", lambda: self._test("test"))

    def alone(self, model: str) -> Result:
        """The model is tuned as `train` tunes the joint system, and from the weights of that."""

        def tune_and_test() -> Result:
            weights = self._work / f"{model}.toml"
            jointdec.tune(
                self.system,
                self._file("dev.src"),
                self._file("dev.trg"),
                out=weights,
                threads=int(self._threads),
                models=[model],
                mode="mdd",
                weights=next(self.system.glob("weights/*+*.mdd.toml")),
                pop_limit=NARROW_TUNING["pop_limit"],
                nbest=NARROW_TUNING["nbest"],
                iterations=NARROW_TUNING["iterations"],
            )
            return self._test(model, "--models", model, "--weights", weights)

        return self._kept(model, tune_and_test)

    def _test(self, name: str, *flags: str | Path) -> Result:
        output, references = self._work / f"{name}.out", self._file("test.trg")
        source: list[str | Path] = [self._file("test.src"), "--input-format", "text"]
        run = self._run("decode", *source, "--system", self.system, "-o", output, *flags)
        metrics = dict.fromkeys([self._corpus.metric, "bleu"])
        (scores,) = jointdec.score(output, references, metrics=list(metrics), resamples=0)
        lines, wanted = list(read_lines(output)), list(read_lines(references))
        return {
            "metric": scores[self._corpus.metric].metric,
            "score": scores[self._corpus.metric].score,
            "bleu": scores["bleu"].score,
            "length": sum(map(len, lines)) / sum(map(len, wanted)),
            "speed": len(lines) / run.cpu_seconds,
        }

    def _run(self, *arguments: str | Path) -> Measurement:
        return measure([*JOINTDEC, *arguments, "--threads", self._threads])

    def _file(self, name: str) -> Path:
        plain = self._data / name
        return plain if plain.exists() else self._data / f"{name}.gz"

    def _kept(self, name: str, compute: Callable[[], Result]) -> Result:
        path = self._work / f"{name}.json"
        if not path.exists():
            self._work.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(compute()))
        return dict(json.loads(path.read_text()))


def summary(results: list[Result]) -> list[str]:
    means = {key: fmean(each[key] for each in results) for key in results[0] if key != "metric"}
    scores = [each["score"] for each in results]
    return [
        f"{results[0]['metric']} {means['score']:.2f}",
        f"{max(scores) - min(scores):.2f}",
        f"{means['length']:.2f}",
        *(f"{means[key]:.0f}" for key in ("cpu", "wall", "megabytes", "speed")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--work", type=Path, required=True, help="for the systems and outputs")
    parser.add_argument("--only", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--alone", action="store_true", help="also tune and test each model alone")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1], help="figures are their means")
    options = parser.parse_args()

    rows, comparisons, gains = [], [], []
    for name in options.only:
        data = next((each / name for each in options.folders if (each / name).is_dir()), None)
        if data is None:
            continue
        trials = [
            Trial(data, options.work / f"{name}-{seed}", options.threads, seed)
            for seed in options.seeds
        ]
        results = [trial.default_system() for trial in trials]
        trial, joint, config = trials[0], results[0], read_config(trials[0].system)
        rows.append([name, *summary(results), config.defaults.mode or "mdd"])
        if options.alone and len(config.models) > 1:
            alone = {model: trial.alone(model)["bleu"] for model in config.models}
            gains.append(joint["bleu"] - max(alone.values()))
            singles = ", ".join(f"{model} {bleu:.2f}" for model, bleu in alone.items())
            comparisons.append([name, singles, f"{joint['bleu']:.2f}", f"{gains[-1]:+.2f}"])
    header = ["corpus", "test score", "range", "length", "train CPU s", "wall s", "MB"]
    header += ["lines a second", "mode"]
    print_table("The default system", header, rows)
    if comparisons:
        comparisons.append(["mean", "", "", f"{fmean(gains):+.2f}"])
        print_table("Test BLEU", ["corpus", "each model alone", "joint", "gain"], comparisons)


if __name__ == "__main__":
    main()
