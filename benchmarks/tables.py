"""Make the three tables of Liu, Mi, Feng and Liu (2009) for a system with `hiero` and `t2s`.

Each setting is tuned on the development set and scored on the test set. Runs are kept in --work,
so a repeated command makes only those that are missing. The tables show all that are there, with
BLEU as the mean over the seeds.
"""

import argparse
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path
from statistics import mean, median

import jointdec
from benchmarks.table_runs import JOINTS, SINGLES, Runs
from jointdec.decoding.options import MODES
from jointdec.evaluation.metrics import DEFAULT_TOKENIZER
from jointdec.evaluation.scoring import DEFAULT_RESAMPLES

# The paper's third table has max-derivation with shared edges, and max-translation with nodes.
SEPARATE = ("edge.mdd.separate", "node.mtd.separate")
NAMES = [
    *(f"{models}.{mode}" for mode in MODES for models in (*SINGLES, *JOINTS)),
    "combination.mdd",
    *SEPARATE,
]


class Results:
    """The tables' cells. A run that was not made gives a dash."""

    def __init__(self, options: argparse.Namespace, seeds: Sequence[Runs]) -> None:
        self._options, self._seeds = options, seeds
        self._bleus = {
            runs.output(name): self._score([runs.output(name)], 0).score
            for name in NAMES
            for runs in seeds
            if runs.output(name).exists()
        }

    def bleus(self, name: str) -> list[float]:
        return [self._bleus[runs.output(name)] for runs in self._having(name)]

    def bleu(self, name: str) -> str:
        return f"{mean(bleus):.2f}" if (bleus := self.bleus(name)) else "-"

    def better_single(self) -> str:
        names = [f"{model}.mdd" for model in SINGLES]
        return max(names, key=lambda name: mean(self.bleus(name) or [0]))

    def figures(self, name: str, key: str) -> list[float]:
        return [value for runs in self._seeds if (value := runs.figure(name, key)) is not None]

    def seconds(self, name: str, key: str = "decode_seconds") -> str:
        return f"{median(times):.1f}" if (times := self.figures(name, key)) else "-"

    def against(self, name: str, baseline: str) -> str:
        """The mean gain and the largest p-value, over the seeds that have both runs."""
        pairs = [(r.output(baseline), r.output(name)) for r in self._having(name, baseline)]
        if name == baseline or not pairs:
            return "-"
        gain = mean(self._bleus[new] - self._bleus[old] for old, new in pairs)
        p_value = max(self._score(pair, DEFAULT_RESAMPLES).p_value or 0 for pair in pairs)
        return f"{gain:+.2f} (p = {p_value:.3f})"

    def _having(self, *names: str) -> list[Runs]:
        return [runs for runs in self._seeds if all(runs.output(n) in self._bleus for n in names)]

    def _score(self, outputs: Sequence[Path], resamples: int) -> jointdec.Score:
        options = self._options
        return jointdec.score(
            outputs,
            options.test_refs,
            source=options.test_source,
            metrics=["bleu"],
            tokenize=options.tokenize,
            resamples=resamples,
        )[-1]["bleu"]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(row), "|")


def print_tables(results: Results) -> None:
    single = results.better_single()
    print_table(
        "Each model alone, and jointly",
        ["run", "CPU s", "BLEU", f"against {single}", "against its mdd"],
        (
            [
                name,
                results.seconds(name),
                results.bleu(name),
                results.against(name, single),
                results.against(name, f"{models}.mdd"),
            ]
            for mode in MODES
            for models in (*SINGLES, *JOINTS)
            for name in [f"{models}.{mode}"]
        ),
    )
    baselines = (single, "edge.mdd")
    print_table(
        "Against system combination",
        ["run", "CPU s", "BLEU", *(f"against {baseline}" for baseline in baselines)],
        (
            [name, results.seconds(name), results.bleu(name)]
            + [results.against(name, baseline) for baseline in baselines]
            for name in ("hiero.mdd", "t2s.mdd", "combination.mdd", "edge.mdd")
        ),
    )
    print_table(
        "Weights tuned separately, and jointly",
        ["run", "separately", "jointly", "gain"],
        (
            [joint, results.bleu(name), results.bleu(joint), results.against(joint, name)]
            for name in SEPARATE
            for joint in [name.removesuffix(".separate")]
        ),
    )
    print_table(
        "Tuning, by seed",
        ["run", "CPU s", "development BLEU", "test BLEU"],
        (
            [name, results.seconds(name, "tune_seconds")]
            + [", ".join(f"{bleu:.2f}" for bleu in row) for row in (dev, results.bleus(name))]
            for name in NAMES
            if (dev := results.figures(name, "dev_bleu"))
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--system", type=Path, required=True)
    for split in ("dev", "test"):
        add(f"--{split}-source", type=Path, required=True)
        add(f"--{split}-trees", type=Path)
        add(f"--{split}-refs", type=Path, nargs="+", required=True)
    add("--tokenize", default=DEFAULT_TOKENIZER)
    add("--work", type=Path, required=True, help="a folder for this system's runs")
    add("--seeds", type=int, nargs="+", default=[1])
    add("--threads", type=int, default=1)
    add("--tune-flags", default="", metavar="FLAGS", help="more flags for jointdec tune")
    add("--only", nargs="*", default=["*"], help=f"patterns for the runs to make, of {NAMES}")
    add("--no-tables", action="store_true", help="only make the runs")
    options = parser.parse_args()

    seeds = [Runs(options, seed) for seed in options.seeds]
    for runs in seeds:
        for pattern in options.only:
            for name in NAMES:
                if fnmatch(name, pattern):
                    runs.finish(name)
    if not options.no_tables:
        print_tables(Results(options, seeds))


if __name__ == "__main__":
    main()
