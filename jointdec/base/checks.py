"""Checks of single values, from a caller or a file."""

from collections.abc import Collection, Iterable

from jointdec.base.errors import Error


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise Error(f"{what} must be one of {', '.join(choices)}, not {value!r}")


def check_count(what: str, value: object, least: int, most: int = 2**31 - 1) -> None:
    # NumPy's integers are no ints, but they have __index__.
    number = None if isinstance(value, bool) else getattr(value, "__index__", lambda: None)()
    if number is None or not least <= number <= most:
        raise Error(f"{what} must be a whole number from {least} to {most:,}, not {value!r}")


def check_format(name: str, found: object, newest: int) -> None:
    """`found` is the version that the stored file `name` gives. Versions count from 1."""
    if type(found) is not int or found < 1:
        raise Error(f"{name} has the format {found!r}, which should be a whole number such as 1")
    if found > newest:
        known = f"this jointdec reads up to format {newest}"
        raise Error(f"{name} has the newer format {found}, and {known}; upgrade jointdec")


def check_keywords(function: str, given: Iterable[str], keywords: type) -> None:
    """Holds `**options` to their TypedDict, as Python does with named parameters."""
    for name in given:
        if name not in keywords.__annotations__:
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")
