"""A picture of a tuning run. It needs matplotlib, which is the extra `plot`."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from jointdec.base.files import replacing
from jointdec.tuning.loop import Iteration, best_iteration


def plot_progress(history: Sequence[Iteration], metric: str, title: str, path: Path) -> None:
    """Draw each iteration's score. Without matplotlib, only remove an earlier run's picture."""
    if find_spec("matplotlib") is None:
        path.unlink(missing_ok=True)
        return
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(6.4, 4.6), layout="constrained")
    scores, sizes = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    numbers = range(len(history))
    predictions = [float("nan") if item.predicted is None else item.predicted for item in history]
    best = best_iteration(history)
    kept = [item is best for item in history].index(True)

    scores.plot(numbers, [item.reported for item in history], "o-", label="decoded")
    # A prediction is of what is maximised, so it is drawn only where that is the reported score.
    if all(item.score == item.reported for item in history):
        scores.plot(numbers, predictions, "x--", color="grey", label="predicted by the pool")
    scores.plot(kept, best.reported, "*", markersize=16, label=f"kept: {best.reported:.2f}")
    scores.set_title(title, parse_math=False)
    scores.set_ylabel(f"{metric} on the development set")
    scores.legend(loc="lower right")
    scores.grid(alpha=0.3)
    sizes.bar(numbers, [item.translations for item in history], color="lightgrey")
    sizes.set(xlabel="iteration", ylabel="translations\nin the pool")
    sizes.xaxis.set_major_locator(MaxNLocator(integer=True))

    # With a fixed salt and no date, the same run gives the same bytes.
    with rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}), replacing(path) as partial:
        figure.savefig(partial, format="svg", metadata={"Date": None})
