"""The options of `combine`, under the names of its flags."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from jointdec.base.checks import check_choice, check_count
from jointdec.base.errors import Error
from jointdec.base.paths import StrPath
from jointdec.evaluation.metrics import TOKENIZERS
from jointdec.formats.nbest import INPUT_FORMATS
from jointdec.formats.test_sets import Text
from jointdec.tuning.options import METRIC_NAMES

DEFAULT_NBEST = 20
MAX_NBEST = 1000


@dataclass(frozen=True, kw_only=True)
class CombineOptions:
    system: StrPath | None = None  # lends its language model and its tokeniser
    lm: StrPath | None = None
    weights: StrPath | None = None
    nbest: int | None = None  # that of the weights, or else DEFAULT_NBEST
    beam: int = 50
    input_format: str = "auto"
    encoding: str | None = None
    threads: int | None = None
    # With references, the weights are first tuned on the lists.
    refs: StrPath | Sequence[Text] | None = None
    save_weights: StrPath | None = None
    metric: str = "bleu"
    lowercase: bool = False
    tokenize: str | None = None  # that which suits the system's language, or else the usual
    iterations: int = 15
    seed: int = 0

    def __post_init__(self) -> None:
        if self.nbest is not None:
            check_count("nbest", self.nbest, least=1, most=MAX_NBEST)
        for name in ("beam", "iterations", "seed"):
            check_count(name, getattr(self, name), least=0)
        check_choice("the input format", self.input_format, INPUT_FORMATS)
        check_choice("the metric", self.metric, METRIC_NAMES)
        if self.tokenize is not None:
            check_choice("the tokenizer", self.tokenize, TOKENIZERS)
        if self.save_weights is not None and Path(self.save_weights).is_dir():
            raise Error(f"cannot write {self.save_weights}: it is a folder; name a file in it")
        if (self.refs is None) != (self.save_weights is None):
            raise Error("tuning needs both --refs and --save-weights")


class CombineKeywords(TypedDict, total=False):
    system: StrPath | None
    lm: StrPath | None
    weights: StrPath | None
    nbest: int | None
    beam: int
    input_format: str
    encoding: str | None
    threads: int | None
    refs: StrPath | Sequence[Text] | None
    save_weights: StrPath | None
    metric: str
    lowercase: bool
    tokenize: str | None
    iterations: int
    seed: int
