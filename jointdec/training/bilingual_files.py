"""What `train` makes of `--corpus` and `--dev-corpus`: translators' files."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.paths import StrPath
from jointdec.formats.bilingual.corpus import find_files, read_corpus
from jointdec.formats.bilingual.records import Pair, one_line
from jointdec.formats.inputs import Input
from jointdec.formats.references import References
from jointdec.training.options import TrainingOptions
from jointdec.tuning.development import DevelopmentSet

_log = logging.getLogger("jointdec")


class BilingualFiles(NamedTuple):
    paths: list[StrPath]  # of all the files that were read
    pairs: list[Pair]
    development: DevelopmentSet | None
    source_lang: str | None
    target_lang: str | None


def read_bilingual_files(
    corpus: Sequence[StrPath], dev_corpus: Sequence[StrPath], options: TrainingOptions
) -> BilingualFiles:
    """The languages are those of the options, or else those of `corpus`."""
    dev_files = find_files(dev_corpus)
    files = find_files(corpus, without=dev_files)
    languages, pairs, development = (options.source_lang, options.target_lang), [], None
    if files:
        read = read_corpus(files, *languages)
        languages, pairs = (read.source_lang, read.target_lang), read.pairs
        _log.info("corpus: %s", read.describe())
        if not (any(languages) or options.source_units or options.target_units):
            message = (
                "the corpus names no languages, so it is taken to be tokenised; for ordinary text,"
                " give --source-lang and --target-lang"
            )
            warnings.warn(message, JointdecWarning, stacklevel=3)
    if dev_files:
        read = read_corpus(dev_files, *languages)
        _log.info("development set: %s", read.describe())
        development = DevelopmentSet(
            [Input(one_line(pair.source), where=pair.where) for pair in read.pairs],
            False,
            References([[one_line(pair.target)] for pair in read.pairs]),
        )
    paths = [file.path for file in (*files, *dev_files)]
    return BilingualFiles(paths, pairs, development, *languages)


def check_sources(
    source: object, target: object, corpus: object, beside: Mapping[str, object]
) -> None:
    """Whether the user gave a corpus in one of the two ways. `beside` has files by their flags."""
    if (source is None) != (target is None) or not (corpus or source):
        raise Error("give --corpus, or both --source and --target")
    for flag, given in beside.items():
        if corpus and given is not None:
            raise Error(f"{flag} goes line by line with --source, so it cannot go with --corpus")
