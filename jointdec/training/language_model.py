"""Estimating an n-gram language model with modified Kneser-Ney smoothing."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

from jointdec import _ngram
from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.files import replacing
from jointdec.formats.arpa import check_order_limit

MIN_ORDER = 2  # KenLM loads no unigram model
MAX_ORDER = _ngram.MAX_ORDER


def check_lm_order(order: int) -> None:
    if order < MIN_ORDER:
        raise Error(f"the language model's order must be at least {MIN_ORDER}, not {order}")
    check_order_limit(order)


def estimate_lm(sentences: Iterable[Sequence[str]], order: int, arpa: Path) -> list[int]:
    """Write the model of `sentences` to `arpa`, and return how many n-grams each order has.

    Empty sentences are skipped. `<s>` and `</s>` count as `<unk>`, as they do in decoding.
    """
    check_lm_order(order)
    text = _ngram.LmText()
    for words in sentences:
        text.add(" ".join(words))
    with replacing(arpa) as partial:
        orders = _ngram.estimate(text, order, partial)
    # Unigrams alone are no sign of too little text: an alphabet has few rare letters.
    if any(summary.fixed_discounts for summary in orders[1:]):
        fixed = [f"{n}-grams" for n, summary in enumerate(orders, 1) if summary.fixed_discounts]
        warnings.warn(
            "the language model's text is too small or too repetitive to estimate discounts "
            f"for its {', '.join(fixed)}; they get the fixed discounts 0.5, 1 and 1.5",
            JointdecWarning,
            stacklevel=2,
        )
    return [summary.ngrams for summary in orders]
