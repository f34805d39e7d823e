"""Finding the system for a pair of languages, and the language of a text."""

from collections.abc import Sequence
from itertools import combinations

from jointdec.base.errors import Error
from jointdec.server.languages import UNDETERMINED, distance, name_of
from jointdec.server.translator import Translator

AUTO = "auto"
_LONGEST_CODE = 50


class Directory:
    def __init__(self, translators: Sequence[Translator]) -> None:
        self.translators = translators
        for first, second in combinations(translators, 2):
            if distance(first.source, second.source) == distance(first.target, second.target) == 0:
                raise Error(
                    f"{first.system.folder} and {second.system.folder} both translate"
                    f" {first.source} to {first.target}; name one as SOURCE:TARGET=DIR"
                )
        codes = (code for each in translators for code in (each.source, each.target))
        self.names = {code: name_of(code) for code in codes}

    def targets(self, source: str) -> list[str]:
        return [each.target for each in self.translators if each.source == source]

    def has(self, language: str) -> bool:
        return any(distance(language, code) is not None for code in self.names)

    def find(self, source: str, target: str, text: str) -> Translator | None:
        """The system with the closest codes. Under `auto`, the text decides among them."""
        found: dict[Translator, int] = {}
        for each in self.translators:
            first = 0 if source == AUTO else self._distance(source, each.source)
            second = self._distance(target, each.target)
            if first is not None and second is not None:
                found[each] = first + second
        if source == AUTO and len(found) > 1:
            return min(found, key=lambda t: (-t.familiarity(text, as_source=True), found[t]))
        return min(found, key=found.__getitem__, default=None)

    def lack(self, source: str, target: str) -> Error:
        served = ", ".join(f"{each.source} to {each.target}" for each in self.translators)
        asked = f"{source[:_LONGEST_CODE]} to {target[:_LONGEST_CODE]}"
        return Error(f"{asked} is not supported; this server translates {served}")

    def detect(self, text: str) -> list[tuple[str, float]]:
        """The languages that the text may be in, each with a value up to 1, the best first."""
        found: dict[str, float] = {}
        for each in self.translators:
            for code, as_source in (each.source, True), (each.target, False):
                value = each.familiarity(text, as_source=as_source)
                found[code] = max(found.get(code, 0.0), value)
        best, *others = sorted(found.items(), key=lambda pair: -pair[1])
        return [best, *(pair for pair in others if pair[1])]

    def _distance(self, asked: str, own: str) -> int | None:
        """The only system of a server answers to any code for a side that has none."""
        return 0 if own == UNDETERMINED and len(self.translators) == 1 else distance(asked, own)
