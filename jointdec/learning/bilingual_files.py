"""The pairs that a system is to learn from translators' files."""

import logging
import warnings
from collections.abc import Iterator, Sequence

from jointdec.base.errors import JointdecWarning, LimitError, placed
from jointdec.base.paths import StrPath
from jointdec.formats.bilingual.corpus import find_files, read_corpus
from jointdec.formats.bilingual.records import one_line
from jointdec.learning.pairs import NewPair, units_of
from jointdec.text import TextPipeline

_log = logging.getLogger("jointdec")


def new_pairs_in(paths: Sequence[StrPath], text: TextPipeline) -> Iterator[NewPair]:
    """Those in the system's languages. An overlong pair is skipped, as it is in training."""
    corpus = read_corpus(find_files(paths), text.settings.source_lang, text.settings.target_lang)
    _log.info("corpus: %s", corpus.describe())
    faults = []
    for pair in corpus.pairs:
        for source, target in filter(None, [pair[:2], pair.native]):
            laid_out = target if "\n" in target.strip() else ""
            new = NewPair(
                one_line(source), one_line(target), pair.where, pair.context, pair.number, laid_out
            )
            try:
                units_of(new.source, new.target, text)
            except LimitError as fault:
                faults.append(placed(fault, pair.where))
            else:
                yield new
    if faults:
        message = f"skipped overlong pairs: {len(faults):,}; the first is {faults[0]}"
        warnings.warn(message, JointdecWarning, stacklevel=2)
