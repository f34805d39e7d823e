"""What `decode` says about a run once it has ended."""

import logging
import math
import time
from collections import Counter
from collections.abc import Callable

from jointdec.base.errors import Error
from jointdec.decoding.outputs import Results
from jointdec.decoding.run import Run
from jointdec.results.translation import Translation

_ENOUGH_WORDS = 3  # With fewer, a rare name would pass for the wrong language.
# No model's name has a space, so these cannot be mistaken for one.
_COPIES, _TERMS = "copied input", "terms and protected text"

log = logging.getLogger("jointdec")


class Summary:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._rules = Counter(dict.fromkeys(run.names.models, 0))
        self._written = Counter[str]()  # the words of the output, by what made them
        self._sentences = self._faults = self._failed_parses = self._unknown_words = 0
        self._words = self._forced = self._reached = self._terms = self._recalled = 0
        self._started = time.perf_counter()

    def count(self, results: Results, advance: Callable[[int], None]) -> Results:
        """Pass the results on, and log each fault as it comes."""
        for item, result in results:
            self._sentences += 1
            if isinstance(result, Error):
                self._faults += 1
                log.error("error: %s", result)
            else:
                self._add(result)
                self._forced += item.forced is not None
            advance(1)
            yield item, result

    def report(self) -> None:
        log.info("%s", self._totals())
        if self._written.total():
            log.info("output by %s", self._shares())
        if self._words >= _ENOUGH_WORDS and self._unknown_words > self._words / 2:
            log.warning("warning: most words are unknown; %s", self._expected_input())

    def _add(self, result: Translation) -> None:
        models = result._names.models
        self._rules.update(dict(zip(models, result._table_rules, strict=False)))
        is_reached = result.score > -math.inf
        if is_reached and result._words_by_origin:
            origins = (*models, _COPIES, _TERMS)
            self._written.update(dict(zip(origins, result._words_by_origin, strict=True)))
        elif (
            is_reached and not result.recalled
        ):  # A translation that no rules derive is a neural model's.
            self._written.update(dict.fromkeys(self._neural_models(), len(result.units)))
        self._failed_parses += result._parse_failed
        self._unknown_words += result._unknown_words
        self._words += len(result.words)  # an unknown word is copied, so it is among them
        self._terms += result._terms
        self._reached += is_reached
        self._recalled += bool(result.recalled)

    def _neural_models(self) -> set[str]:
        return self._run.resources.config.neural.keys() & self._run.plan.setting.models

    def _totals(self) -> str:
        count, seconds = self._sentences, time.perf_counter() - self._started
        rules = ", ".join(f"{model} {used}" for model, used in self._rules.items())
        return (
            f"{count} sentence{'' if count == 1 else 's'} in {seconds:.2f} s"
            f" ({count / seconds:.1f} sentences a second); rules used: {rules or 0};"
            f" failed parses: {self._failed_parses}; unknown words: {self._unknown_words}"
            + (f"; glossary terms: {self._terms}" if self._run.plan.glossary else "")
            + (f"; recalled: {self._recalled}" if self._recalled else "")
            + (f"; reached: {self._reached} of {self._forced}" if self._forced else "")
            + (f"; not translated: {self._faults}" if self._faults else "")
        )

    def _shares(self) -> str:
        config, total = self._run.resources.config, self._written.total()
        descriptions = {name: model.description for name, model in config.models.items()}
        descriptions |= {name: model.description for name, model in config.neural.items()}
        origins = [*self._run.plan.setting.models, _COPIES, *[_TERMS] * bool(self._written[_TERMS])]
        return "; ".join(
            f"{origin} {self._written[origin] / total:.1%}"
            + (f" ({descriptions[origin]})" if descriptions.get(origin) else "")
            for origin in origins
        )

    def _expected_input(self) -> str:
        if self._run.resources.is_demo:
            return "the demo reads Chinese with spaces between words; name another with --system"
        return "check the input's language and tokenisation against the system's training text"
