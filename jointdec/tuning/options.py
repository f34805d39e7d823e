"""The options of tuning, beside those of decoding. Importing this is cheap."""

from dataclasses import dataclass
from typing import TypedDict

from jointdec.base.checks import check_choice, check_count
from jointdec.evaluation.metrics import TOKENIZERS

METRIC_NAMES = {
    "bleu": "BLEU",
    "chrf": "chrF",
    "bleu+chrf": "(BLEU+chrF)/2",
    "accuracy": "accuracy",
    "cer": "CER",
}
DEFAULT_METRIC = "bleu"
LINE_SEARCHES = ("nbest", "forest")
OPTIMISERS = ("mert", "risk")
DEFAULT_NBEST = 100
MAX_NBEST = 10_000  # because the lists of all sentences stay in memory


@dataclass(frozen=True, kw_only=True)
class TuningOptions:
    iterations: int = 10
    seed: int = 1
    metric: str | None = None  # None takes the metric that the system names, or else the default
    lowercase: bool = False
    tokenize: str | None = None  # None chooses by the target language and the references
    line_search: str = "nbest"
    optimiser: str = "mert"

    def __post_init__(self) -> None:
        check_count("iterations", self.iterations, least=0)
        check_count("the seed", self.seed, least=0, most=2**64 - 1)
        check_choice("the line search", self.line_search, LINE_SEARCHES)
        check_choice("the optimiser", self.optimiser, OPTIMISERS)
        if self.metric is not None:
            check_choice("the metric", self.metric, METRIC_NAMES)
        if self.tokenize is not None:
            check_choice("the tokenizer", self.tokenize, TOKENIZERS)


class TuningKeywords(TypedDict, total=False):
    iterations: int
    seed: int
    metric: str | None
    lowercase: bool
    tokenize: str | None
    line_search: str
    optimiser: str
