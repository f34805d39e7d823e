"""gettext's rules for plural forms."""

import gettext
import re
from dataclasses import dataclass
from functools import lru_cache

_HEADER = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")
_NUMBERS = [*range(1, 201), 0, 1_000_000]  # Every form of a known language has one of these.

ENGLISH_RULE = "nplurals=2; plural=(n != 1);"


@dataclass(frozen=True)
class Plurals:
    header: str
    numbers: list[list[int]]  # for each form, some of the numbers that take it

    def number(self, form: int) -> int | None:
        """What a form is known by. Unlike its position, that is the same under similar rules."""
        return self.numbers[form][0] if form < len(self.numbers) and self.numbers[form] else None

    def is_singular(self, form: int) -> bool:
        """Whether the form translates `msgid`. A language's only form translates the plural."""
        return len(self.numbers) > 1 and self.number(form) == 1

    def is_for_one_number(self, form: int) -> bool:
        """Such a form may leave its number out, as in "an hour ago"."""
        return (
            form < len(self.numbers) and len(self.numbers[form]) == 1 and self.numbers[form][0] < 3
        )


@lru_cache(maxsize=256)
def parse_plurals(header: str) -> Plurals | None:
    """None if the value of `Plural-Forms` is no rule, as in a template."""
    if not (found := _HEADER.search(header)):
        return None
    numbers: list[list[int]] = [[] for _ in range(int(found[1]))]
    try:
        form_of = gettext.c2py(found[2].strip())
        for number in _NUMBERS:
            numbers[form_of(number)].append(number)
    except (ArithmeticError, IndexError, SyntaxError, ValueError):
        return None
    return Plurals(header, numbers)


def plurals_of(language: str | None) -> Plurals | None:
    """The usual rule of a language, if Babel knows one."""
    from babel.messages.plurals import PLURALS

    name = (language or "").replace("-", "_")
    rule = PLURALS.get(name) or PLURALS.get(name.partition("_")[0])
    return parse_plurals(f"nplurals={rule[0]}; plural={rule[1]};") if rule else None


def english_plurals() -> Plurals:
    """gettext uses this rule for a catalog that states none."""
    plurals = parse_plurals(ENGLISH_RULE)
    assert plurals
    return plurals
