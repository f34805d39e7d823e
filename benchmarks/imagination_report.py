"""The tables of the Imagination benchmark, from whichever of its steps are done."""

import json
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU

import jointdec
from benchmarks.imagination_runs import IMAGE_TASKS, Runs
from jointdec.formats.lines import read_lines
from jointdec.neural.ranking import RECALL_AT

_RESAMPLES = 2000


def report(runs: Runs, seeds: Sequence[int]) -> Iterator[str]:
    references = runs.corpus / "test.de"

    def done(*names: str) -> list[Path]:
        return [path for name in names if (path := runs.out / f"{name}.de").exists()]

    def row(title: str, paths: list[Path]) -> Iterator[str]:
        if paths:
            yield _row(runs, title, paths)

    for task in IMAGE_TASKS:
        if runs.has_converged(name := f"described-{task}-1"):
            yield f"development BLEU of {name}: {max(runs.history(name)):.2f}"
    tasks = "text", runs.best_task() or "images"
    yield "\n| test set | runs | BLEU | METEOR | epochs | training, CPU s | decoding, CPU s |"
    yield "| --- " * 7 + "|"
    tests = []
    for pairs in "all", "described":
        arms = [done(*(f"{pairs}-{task}-{seed}" for seed in seeds)) for task in tasks]
        for task, paths in zip(tasks, arms, strict=True):
            yield from row(f"{pairs}-{task}", paths)
            yield from row(f"{pairs}-{task}, ensemble", done(f"{pairs}-{task}-ensemble"))
        if all(arms):
            tests.append((f"images, on {pairs} pairs", arms[0], arms[1]))
    for name in f"all-text-{seeds[0]}", f"all-text-{seeds[0]}-unaveraged", "grammars":
        yield from row(name, done(name))
    for name in "joint-one", "joint-ensemble":
        yield from row(name, done(name))
        if len(done("grammars", name)) == 2:
            tests.append((f"{name}, over the grammars", done("grammars"), done(name)))
    yield ""
    for title, without, changed in tests:
        gain, p_value = compare_runs(without, changed, references)
        yield f"{title}: {gain:+.2f} BLEU, p = {p_value:.3f}"
    yield from _ranks(runs, [f"{pairs}-{tasks[1]}" for pairs in ("all", "described")])
    seconds = sum(runs.cpu_seconds(path.stem) for path in runs.out.glob("*.log"))
    yield f"\nAll steps took {seconds / 60:.0f} CPU minutes."


def compare_runs(
    first: Sequence[Path], second: Sequence[Path], references: Path
) -> tuple[float, float]:
    """The second group's gain in mean BLEU, and its two-sided p-value.

    The bootstrap draws both the sentences and each group's runs (Sellam et al. 2022), because a
    test of two single outputs takes the luck of their seeds for a difference.
    """
    random = np.random.default_rng(1)
    groups = [np.array([_counts(path, references) for path in each]) for each in (first, second)]
    sentences = groups[0].shape[1]
    draws = random.multinomial(sentences, [1 / sentences] * sentences, _RESAMPLES)
    means, drawn = [], []
    for counts in groups:
        means.append(_bleu(counts.sum(1)).mean())
        chosen = random.integers(len(counts), size=(len(counts), _RESAMPLES))
        drawn.append(np.take_along_axis(_bleu(draws @ counts), chosen, 0).mean(0))
    gain, gains = means[1] - means[0], drawn[1] - drawn[0]
    return float(gain), float(
        (np.sum(abs(gains - gains.mean()) >= abs(gain)) + 1) / (_RESAMPLES + 1)
    )


def _counts(output: Path, references: Path) -> list[list[int]]:
    metric = BLEU(tokenize="none", effective_order=True)
    pairs = zip(read_lines(output), read_lines(references), strict=True)
    scores = (metric.sentence_score(line, [reference]) for line, reference in pairs)
    return [[*each.counts, *each.totals, each.sys_len, each.ref_len] for each in scores]


def _bleu(sums: NDArray[np.int64]) -> NDArray[np.float64]:
    precision = np.log(sums[..., :4] / sums[..., 4:8]).mean(-1)
    return np.asarray(100 * np.exp(precision + np.minimum(0, 1 - sums[..., 9] / sums[..., 8])))


def _spread(values: Sequence[float], digits: int) -> str:
    if not values:
        return ""
    deviation = f" ± {statistics.stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{statistics.mean(values):.{digits}f}{deviation}"


def _row(runs: Runs, title: str, outputs: list[Path]) -> str:
    metrics = ["bleu", "meteor"]
    references = runs.corpus / "test.de"
    scores = [
        jointdec.score(path, references, metrics=metrics, tokenize="none", stemmer="german")[0]
        for path in outputs
    ]
    trained = [path.stem for path in outputs if runs.has_converged(path.stem)]
    cells = [
        *(_spread([each[metric].score for each in scores], 2) for metric in metrics),
        _spread([len(runs.history(name)) for name in trained], 0),
        _spread([seconds for path in outputs if (seconds := runs.cpu_seconds(path.stem))], 0),
        _spread([runs.cpu_seconds(path.name) for path in outputs], 0),
    ]
    return f"| {title} | {len(outputs)} | {' | '.join(cells)} |"


def _ranks(runs: Runs, groups: Sequence[str]) -> Iterator[str]:
    keys = ["median_rank", *(f"recall_at_{k}" for k in RECALL_AT)]
    rows = {}
    for group in groups:
        found = [json.loads(path.read_text()) for path in runs.out.glob(f"{group}-*.ranks")]
        rows[group] = [[each[key] for key in keys] for each in found]
    if (path := runs.out / "ridge.json").exists():
        ranks = np.array(json.loads(path.read_text()))
        rows["ridge"] = [[np.median(ranks), *(np.mean(ranks <= k) for k in RECALL_AT)]]
    yield f"\n| test images | {' | '.join(keys)} |"
    yield "| --- " * (len(keys) + 1) + "|"
    for title, each in rows.items():
        if each:
            cells = (_spread(values, 2) for values in zip(*each, strict=True))
            yield f"| {title} | {' | '.join(cells)} |"
