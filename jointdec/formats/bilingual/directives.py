"""The directives of a format string, such as `%s`, which `msgfmt --check` compares."""

import re
from collections import Counter
from collections.abc import Iterable

# A sign that begins no directive is matched too, since a translation must not gain one.
_PRINTF = (
    r"%(?:[0-9]+\$|\([^()]*+\)|<\w+>|\{\w+\})?[-+ #0'I]*+(?:[0-9]++|\*(?:[0-9]+\$)?)?"
    r"(?:\.(?:[0-9]++|\*(?:[0-9]+\$)?)?)?(?:(?:hh|ll|[hlLqjzZt])(?=[A-Za-z]))?(?:<\w+>|[A-Za-z@%])?"
)
_BRACES = r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*+\})*+\}|[{}]"
_NUMBERED = r"%L?[0-9]{1,2}|%L?n"
_TILDE = r"~[-+0-9,#:@]*+.?"
_BY_LANGUAGE = {
    **dict.fromkeys(("python-brace", "perl-brace", "java", "csharp", "c++", "rust"), _BRACES),
    **dict.fromkeys(("qt", "qt-plural", "kde", "kde-kuit", "ycp", "smalltalk"), _NUMBERED),
    **dict.fromkeys(("lisp", "scheme"), _TILDE),
    "sh": r"\$\{[^{}]*+\}|\$\w*+",
    "boost": rf"%[0-9]+%|%\|[^|]*+\||{_PRINTF}",
    "gcc-internal": rf"%[<>']|%q[+#]?[A-Za-z]|{_PRINTF}",
}
_IN_ORDER = re.compile(r"%(?![0-9]+[$%]|L?[0-9]+$|[({%]|<\w)|\{[:!}]|~")
_POSITION = re.compile(r"(?<=^%)([0-9]+)\$")


def directive_pattern(flags: Iterable[str]) -> re.Pattern[str] | None:
    """For an entry with these flags. None if they do not make it a format string."""
    languages = [
        flag.removeprefix("possible-").removesuffix("-format")
        for flag in flags
        if flag.endswith("-format") and not flag.startswith(("no-", "impossible-"))
    ]
    patterns = dict.fromkeys(_BY_LANGUAGE.get(language, _PRINTF) for language in languages)
    return re.compile("|".join(patterns)) if patterns else None


def keeps_directives(
    pattern: re.Pattern[str] | None, source: str, translation: str, *, may_omit: bool = False
) -> bool:
    """Whether a program could give both strings the same arguments."""
    if pattern is None:
        return True
    ours, theirs = _arguments(pattern, source), _arguments(pattern, translation)
    return theirs <= ours if may_omit else theirs == ours


def _arguments(pattern: re.Pattern[str], text: str) -> set[tuple[int, str]]:
    """Each directive with the position of its argument, or with 0 if it names the argument."""
    arguments, counts = set(), Counter[str]()
    for directive in pattern.findall(text):
        if numbered := _POSITION.search(directive):
            arguments.add((int(numbered[1][:9]), _POSITION.sub("", directive)))
        elif _IN_ORDER.match(directive):
            counts[directive[0]] += 1
            arguments.add((counts[directive[0]], directive))
        elif directive not in ("%%", "{{", "}}"):
            arguments.add((0, directive))
    return arguments
