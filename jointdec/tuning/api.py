"""`jointdec.tune`: from a system and the files of a development set to a file of weights."""

import logging
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from jointdec.base.checks import check_keywords
from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.overwriting import check_outputs
from jointdec.base.paths import StrPath, as_paths
from jointdec.decoding.system import System
from jointdec.formats.encodings import encoded
from jointdec.store.locking import locked
from jointdec.store.resources import Resources
from jointdec.store.weights import write_weights
from jointdec.tuning.checkpoint import remove_checkpoints
from jointdec.tuning.development import read_development_set
from jointdec.tuning.options import METRIC_NAMES
from jointdec.tuning.plot import plot_progress
from jointdec.tuning.records import Record, read_record
from jointdec.tuning.tuner import Keywords, Tuned, Tuner

if TYPE_CHECKING:
    from distributed import Client

logger = logging.getLogger("jointdec")

_FEW_SEGMENTS = 30  # Weights that are tuned on fewer are mostly chance.
_ENOUGH_SEGMENTS = 300  # A set of this size may replace the weights of any larger one.
_COLLAPSE = 10  # A score that is this many times lower is no matter of the text's topic.
_CHECK_LANGUAGES = "check that --source and --refs are in the system's languages"


@dataclass(frozen=True)
class TuningResult:
    """What `tune` found.

    Attributes:
        weights: The weight of each feature.
        score: The metric on the development set, as decoded with these weights.
        scores: The metric in each iteration.
        path: The file that the weights were written to.
        faults: How many segments could not be translated, and counted as blank.
    """

    weights: dict[str, float]
    score: float
    scores: list[float]
    path: Path
    faults: int


def tune(
    system: System | StrPath,
    source: StrPath,
    refs: StrPath | Sequence[StrPath],
    *,
    trees: StrPath | None = None,
    input_format: str = "auto",
    target_lang: str | None = None,
    encoding: str | None = None,
    out: StrPath | None = None,
    threads: int | None = None,
    cluster: "Client | str | None" = None,
    **keywords: Unpack[Keywords],
) -> TuningResult:
    """Tune the weights of one setting, and store them in the system or in the file `out`.

    A setting is a choice of models, sharing and mode. A stopped call goes on when it is repeated.
    Earlier weights are kept, with an `Error`, if the development set is swapped, out of step, or
    far smaller than the one that they were tuned on.

    Args:
        system: A system, or its folder.
        source: The file of the development set's sentences, trees or marked-up test set.
        refs: One or more files with its references.
        trees: A file with a tree for each source sentence.
        input_format: What `source` holds: `text`, `tree`, `sgml`, or `auto` to recognise it.
        target_lang: The target language, such as `de`, for a system that does not record it. It
            chooses among references in several languages.
        encoding: The encoding of those files, such as `cp1252`. By default it is UTF-8, or the one
            that an XML file declares.
        out: The file for the weights. By default they go where the system finds them.
        threads: How many threads to use. By default there is one for each core.
        cluster: A Dask client, or its scheduler's address, to decode on.
        models: The names of the models that translate together. By default, as in decoding.
        sharing: Whether the models share partial translations (`edge`) or only nodes (`node`).
        mode: The decision rule: `mdd`, `mtd` or `mbr`.
        weights: The weights to start from, as a file or a mapping. By default `mdd` starts from
            the models' own tuned weights or else the system's `[weights]`, and the other modes from
            those tuned for `mdd`.
        pop_limit: How many hypotheses the search takes at each node. 0 sets no limit.
        table_limit: How many rules it tries for each source side. 0 sets no limit.
        metric: What to optimise: `bleu`, `chrf`, `bleu+chrf` (their mean), `accuracy` (the share
            of exact lines) or `cer` (the character error rate, which is minimised). By default it
            is the metric that the system names, or else `bleu`. Tuning for chrF keeps the output
            within about 1.05 times the length of the references.
        lowercase: Whether the metric ignores case.
        tokenize: The name of sacrebleu's tokeniser for BLEU. By default it is chosen as in `score`.
        iterations: The most rounds of optimising and decoding.
        nbest: How many translations are pooled for each segment in each round.
        line_search: `nbest` searches the pooled lists, and `forest` also whole forests.
        optimiser: `risk` only climbs the expected metric. `mert` then also searches the metric
            itself along lines.
        features: Functions that rescore translations, by name, as `System.translate` takes them.
        seed: The seed of the optimiser's random draws.
    """
    check_keywords("tune", keywords, Keywords)
    resources = (system if isinstance(system, System) else System(system))._resources
    source, refs = encoded(source, encoding), encoded(as_paths(refs), encoding)
    trees = encoded(trees, encoding)
    with _opened_for_writing(resources, out) as resources:
        language = target_lang or resources.text.settings.target_lang
        development = read_development_set(source, refs, trees, input_format, language)
        tuner = Tuner(resources, development, **keywords)
        path = tuner.plan.setting.weights_path(resources.folder) if out is None else Path(out)
        checkpoints = _beside(path, "resume")
        # Tuning may go on from the system's own tuned weights, which it is meant to replace.
        start = None if out is None else keywords.get("weights")
        _check_writable(path, [source, refs, trees, start, resources.files])
        earlier = read_record(path)
        _check_size(len(development.items), earlier, path)
        if flaw := tuner.find_flaw(threads):
            # A new file outside the system replaces nothing, so the user may insist in that way.
            if out is None or path.exists():
                raise Error(f"{flaw}; correct the set, or name a new file with --out")
            _warn(flaw)
        tuned = tuner.tune(threads=threads, cluster=cluster, checkpoints=checkpoints)
        _check_score(tuned, earlier, path)
        store_tuned(tuned, path)
        remove_checkpoints(checkpoints)
    logger.info(f"wrote {path}: {_record_of(tuned)}")
    mode, usual = tuned.setting.mode, resources.config.defaults_for(tuned.setting.models).mode
    if out is None and usual not in (None, mode):
        logger.info(f"the system's default mode is {usual}; decode with --mode {mode} to use these")
    if tuned.objective == 0:
        _warn(f"the score is 0; {_CHECK_LANGUAGES}")
    scores = [iteration.reported for iteration in tuned.history]
    return TuningResult(tuned.weights, tuned.score, scores, path, tuned.faults)


def store_tuned(tuned: Tuned, path: Path, notes: Sequence[str] = ()) -> None:
    """Write the weights to `path`, with `notes` as comments, and a picture of the run beside it."""
    plot_progress(tuned.history, tuned.metric, tuned.setting.name, _beside(path, "progress.svg"))
    write_weights(path, tuned.weights, [f"{tuned.setting.name}: {_record_of(tuned)}", *notes])


def _record_of(tuned: Tuned) -> Record:
    return Record(tuned.metric, tuned.score, tuned.segments)


@contextmanager
def _opened_for_writing(resources: Resources, out: StrPath | None) -> Iterator[Resources]:
    """If the weights go into the system, it is locked, and read again as it is by then."""
    if out is None and resources.is_demo:
        raise Error(
            "the demo is never written to; name a system with --system, or a file with --out"
        )
    if out is None or Path(os.path.realpath(out)).is_relative_to(resources.folder):
        with locked(resources.folder):
            yield Resources(resources.folder)
    else:
        yield resources


def _check_writable(path: Path, inputs: list[object]) -> None:
    if path.exists() and not path.is_file():
        raise Error(f"cannot write the weights to {path}, which is not a file; name one with --out")
    check_outputs([path, _beside(path, "progress.svg"), _beside(path, "resume")], inputs)


def _check_size(segments: int, earlier: Record | None, path: Path) -> None:
    size = f"the development set has only {segments} segment{'s' if segments > 1 else ''}"
    if earlier and segments < min(_ENOUGH_SEGMENTS, earlier.segments / 2):
        raise Error(f"{size}, so {_kept(path, earlier)}")
    if segments < _FEW_SEGMENTS:
        _warn(f"{size}, so its weights may translate other text worse than untuned ones")


def _check_score(tuned: Tuned, earlier: Record | None, path: Path) -> None:
    if earlier is None or earlier.metric != tuned.metric:
        return
    scores = [tuned.score, earlier.score]
    new, old = (100 - each for each in scores) if tuned.metric == METRIC_NAMES["cer"] else scores
    if new < min(old, old / _COLLAPSE):
        outcome = f"tuning reached only {tuned.metric} {tuned.score:.2f}; {_CHECK_LANGUAGES}"
        raise Error(f"{outcome}; {_kept(path, earlier)}")


def _kept(path: Path, earlier: Record) -> str:
    return f"{path} ({earlier}) is kept; remove it first, or name a new file with --out"


def _warn(message: str) -> None:
    warnings.warn(message, JointdecWarning, stacklevel=4)


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(f"{path.name.removesuffix('.toml')}.{ending}")
