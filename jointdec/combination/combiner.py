"""`jointdec.combine`: several systems' n-best lists in, one translation of each segment out."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Unpack

import numpy as np

from jointdec._combination import Batch
from jointdec._core import LanguageModel
from jointdec.base.checks import check_keywords
from jointdec.base.errors import Error
from jointdec.base.overwriting import check_outputs
from jointdec.base.paths import StrPath, name_of
from jointdec.base.progress import progress_bar
from jointdec.combination.inputs import Output, read_inputs
from jointdec.combination.options import DEFAULT_NBEST, CombineKeywords, CombineOptions
from jointdec.combination.weights import (
    Weights,
    read_weights,
    untuned_weights,
    weights_that_copy,
    write_weights,
)
from jointdec.decoding.options import thread_count
from jointdec.formats.arpa import load_lm
from jointdec.formats.encodings import encoded
from jointdec.formats.lines import split_words
from jointdec.formats.references import read_references
from jointdec.formats.sgml import Segment
from jointdec.formats.test_sets import as_texts
from jointdec.store.config import find_folder
from jointdec.store.resources import Resources
from jointdec.text import load_text_pipeline
from jointdec.tuning.loop import best_iteration, run_mert
from jointdec.tuning.objective import Objective
from jointdec.tuning.pool import Candidates

logger = logging.getLogger("jointdec")

_BATCH_SEGMENTS = 128
_TUNING_NBEST = 100


def combine(lists: Sequence[Output], **options: Unpack[CombineKeywords]) -> list[str]:
    """Combine several systems' translations, and give one for each segment.

    Args:
        lists: One entry for each system, 2 to 32 in all. An entry is a file, or has for each
            segment a translation or a list of them, best first.
        **options: These are also the flags of `jointdec combine`.
            system: A system whose language model and tokeniser to use.
            lm: A language model, as ARPA or a KenLM binary, in place of the system's.
            weights: A file of weights that were tuned on lists of the same systems, in the same
                order. Without it, the systems vote with equal weight.
            nbest: How many translations to take from each list (default: as tuned, or 20).
            beam: How many hypotheses the search keeps (default: 50). 0 makes it exact.
            input_format: That of the files: "auto", "jsonl", "moses" or "text".
            encoding: That of the files of lists and references (default: UTF-8).
            threads: How many threads to use (default: one for each core).
            refs: References for the lists, as files or lists of sentences. With them, the weights
                are first tuned on the lists, under the options below.
            save_weights: The file to which the tuned weights are written.
            metric: What tuning maximises, such as "bleu" (the default) or "chrf".
            lowercase: Whether the metric ignores case.
            tokenize: The name of sacreBLEU's tokeniser (default: as suits the target language).
            iterations: The most rounds of tuning (default: 15).
            seed: The seed of tuning's random draws.

    Returns:
        One translation for each segment.
    """
    check_keywords("combine", options, CombineKeywords)
    chosen = CombineOptions(**options)
    return [text for _, text in combine_segments(lists, open_system(chosen), chosen)]


def open_system(options: CombineOptions) -> Resources | None:
    return None if options.system is None else Resources(find_folder(options.system))


def combine_segments(
    lists: Sequence[Output],
    system: Resources | None,
    options: CombineOptions,
    output: StrPath | None = None,
) -> Iterator[tuple[Segment, str]]:
    """`output` is where the caller will write the result, which must not be one of the inputs."""
    own_files = [*system.files, *system.tuned_files] if system else []
    inputs = [lists, options.refs, options.lm, options.weights, own_files]
    check_outputs([output, options.save_weights], inputs)
    combiner = _Combiner(encoded(lists, options.encoding), system, options)
    batches: Iterable[Batch] = combiner.batches()
    weights = combiner.weights
    if options.refs is not None:
        objective = combiner.objective(
            as_texts(encoded(options.refs, options.encoding), "reference")
        )
        batches = list(batches)
        weights = combiner.tune(batches, objective)
    elif options.weights is None:
        logger.info("the weights are untuned; --refs and --save-weights tune them")
    found = combiner.decode(batches, weights, 1)
    for segment, best in zip(combiner.inputs.segments, found, strict=True):
        yield segment, combiner.detokenize("".join(best.translations))


class _Combiner:
    def __init__(
        self, lists: Sequence[Output], system: Resources | None, options: CombineOptions
    ) -> None:
        self._options = options
        self._threads = thread_count(options.threads)
        self._text = system.text if system else load_text_pipeline(Path(), {})
        stored = None if options.weights is None else read_weights(options.weights)
        self._nbest = options.nbest or (stored.nbest if stored else DEFAULT_NBEST)
        self.inputs = read_inputs(
            lists, self._nbest, options.input_format, self._text.target.tokenize
        )
        if options.lm is not None:
            self._lm: LanguageModel | None = load_lm(Path(options.lm))
        else:
            self._lm = system.lm if system else None
        self.weights = self._accept(stored) if stored else untuned_weights(len(lists))

    def detokenize(self, translation: str) -> str:
        return self._text.detokenize(split_words(translation))

    def batches(self) -> Iterator[Batch]:
        lists = self.inputs.lists
        with progress_bar("combining", len(lists)) as advance:
            for first in range(0, len(lists), _BATCH_SEGMENTS):
                some = lists[first : first + _BATCH_SEGMENTS]
                yield Batch(some, first + 1, self._threads)
                advance(len(some))

    def decode(
        self, batches: Iterable[Batch], weights: Sequence[float], nbest: int
    ) -> Iterator[Candidates]:
        for batch in batches:
            for paths in batch.decode(weights, self._lm, self._options.beam, nbest, self._threads):
                yield Candidates(*paths)

    def objective(self, refs: Sequence[StrPath]) -> Objective:
        language = self._text.settings.target_lang
        found = read_references(refs, self.inputs.segments, self.inputs.segments_path, language)
        # Spare blank lines at the end of the lists got no references, and they do not count.
        references = found.texts + [[] for _ in self.inputs.segments[len(found.texts) :]]
        if not any(map(any, self.inputs.lists)):
            raise Error("the lists hold no translation to tune on")
        return Objective(
            references,
            self._options.metric,
            lowercase=self._options.lowercase,
            tokenize=self._options.tokenize,
            language=found.language,
            detokenize=lambda translation: found.unescape(self.detokenize(translation)),
        )

    def tune(self, batches: Sequence[Batch], objective: Objective) -> list[float]:
        """Each system's own output is one of the starts, so the result is no worse than any."""
        names = self.inputs.names
        starts = [weights_that_copy(n, len(names)) for n in range(len(names))]
        logger.info(f"iterations 0 to {len(names) - 1} copy each system's own output")
        history = run_mert(
            lambda weights: self.decode(batches, weights.tolist(), _TUNING_NBEST),
            objective,
            list(np.array([*starts, self.weights])),
            iterations=self._options.iterations,
            seed=self._options.seed,
            threads=self._threads,
        )
        best = best_iteration(history)
        tuned: list[float] = best.weights.tolist()
        assert self._options.save_weights is not None
        has_lm = self._lm is not None
        write_weights(self._options.save_weights, Weights(tuned, names, self._nbest, has_lm))
        alone = ", ".join(f"{n} {i.reported:.2f}" for n, i in zip(names, history, strict=False))
        logger.info(f"{objective.name} {best.reported:.2f} combined; alone: {alone}")
        return tuned

    def _accept(self, stored: Weights) -> list[float]:
        assert self._options.weights is not None
        name, tuned_on = name_of(self._options.weights), ", ".join(stored.lists)
        if len(stored.lists) != len(self.inputs.names):
            given = len(self.inputs.names)
            count = f"{len(stored.lists)} systems ({tuned_on}), not {given}"
            raise Error(f"{name} is for {count}; give lists of the same systems, or tune again")
        if stored.has_lm and self._lm is None and self._options.refs is None:
            raise Error(f"{name} was tuned with a language model; give it with --lm or --system")
        logger.info(f"weights from {name}, tuned on {tuned_on}")
        return stored.values
