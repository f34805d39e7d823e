"""The Imagination paper's table on Multi30K: text only, with images, and ensembles.

    python -m benchmarks.imagination CORPUS OUT --system SYSTEM

CORPUS holds train.{en,de}.gz, {val,test}.{en,de,en.tree} and images.npz. The image task's weight
and schedule are chosen on the development set, with the pairs that have an image. A stopped run
goes on when it is repeated.
"""

import argparse
from pathlib import Path

from benchmarks.imagination_report import report
from benchmarks.imagination_runs import IMAGE_TASKS, Runs
from jointdec.neural.settings import PRESET, PRESETS


def run_all(runs: Runs, seeds: list[int], system: Path | None) -> None:
    for each in IMAGE_TASKS:
        runs.train(f"described-{each}-1")
    tasks = "text", runs.best_task()
    runs.ridge()
    for pairs in "all", "described":
        for seed in seeds:
            for task in tasks:
                runs.model(f"{pairs}-{task}-{seed}")
        if pairs == "all" and len(seeds) > 1:
            for task in tasks:
                runs.translate(f"all-{task}-ensemble", [f"all-{task}-{seed}" for seed in seeds])
    models = [f"all-text-{seed}" for seed in seeds]
    runs.unaveraged(models[0])
    if system:
        runs.joint("grammars", system, [])
        runs.joint("joint-one", system, models[:1])
        runs.joint("joint-ensemble", system, models)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--preset", choices=PRESETS, default=PRESET)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--system", type=Path, help="tuned grammars to decode jointly with")
    parser.add_argument("--report", action="store_true", help="only print what is done so far")
    options = parser.parse_args()
    runs = Runs(options.corpus, options.out, options.preset)
    if not options.report:
        run_all(runs, options.seeds, options.system)
    print(*report(runs, options.seeds), sep="\n")


if __name__ == "__main__":
    main()
