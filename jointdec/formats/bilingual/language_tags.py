"""Languages as translators' files name them: `pt_BR`, `EN-us`, `sr@latin` or `German`."""

import re
import warnings
from functools import cache

import langcodes

from jointdec.base.errors import Error, JointdecWarning
from jointdec.formats.languages import language_code

# How closely a file's language meets the wanted one. Less is closer.
SAME_TAG, SAME_SCRIPT, OTHER_SCRIPT = range(3)

_SCRIPTS = {"latin": "Latn", "cyrillic": "Cyrl", "devanagari": "Deva"}
# Language, region, charset and modifier, as in the names of gettext's locales.
_LOCALE = re.compile(r"([A-Za-z]{2,3})((?:[-_][A-Za-z0-9]{1,8}){0,6})(?:\.[\w-]+)?(?:@(\w+))?")
_PRIVATE = re.compile(r"[xX](-[A-Za-z0-9]{1,8})+")
_UNNAMED = ("und", "mul", "zxx", "ll", "xx", "x-none", "x-default")
# A spreadsheet's heading may name a language in any of these.
_NAMING_LANGUAGES = "ar cs de es fr it ja ko nl pl pt ru sv tr uk zh en"


@cache
def tag_of(code: str | None) -> str | None:
    """The standard BCP 47 tag for a code or a name. None if it names no language."""
    code = (code or "").strip()
    if code.lower() in _UNNAMED or code.lower().startswith("ll_"):
        return None
    if _PRIVATE.fullmatch(code):
        return code.lower()
    if not (found := _LOCALE.fullmatch(code)):
        return tag_of_name(code) if code else None
    language, rest, modifier = found[1], found[2].replace("_", "-"), (found[3] or "").lower()
    if modifier in _SCRIPTS:
        rest = f"-{_SCRIPTS[modifier]}{rest}"
    elif modifier and modifier != "euro":
        rest += f"-x-{modifier[:8]}"
    try:
        return langcodes.standardize_tag(language + rest)
    except ValueError:
        return language.lower()


def tag_of_name(name: str) -> str | None:
    return _tags_by_name().get(name.casefold())


def is_well_known(tag: str) -> bool:
    """Whether CLDR names the language. Most words of three letters are codes of rarer ones."""
    return tag.partition("-")[0] in _tags_by_name().values()


@cache
def distance(wanted: str, tag: str) -> int | None:
    """None if text in `tag` is no use for `wanted`."""
    if wanted == tag:
        return SAME_TAG
    (language, script), (other_language, other_script) = written_form(wanted), written_form(tag)
    if language != other_language:
        return None
    if script == other_script:
        return SAME_SCRIPT
    return None if "-" in wanted else OTHER_SCRIPT


@cache
def written_form(tag: str) -> tuple[str, str | None]:
    """The language and its likely script, which regional variants share."""
    if tag.startswith("x-"):
        return tag, None
    language = language_code(tag)
    try:
        script = langcodes.Language.get(tag).maximize().script
    except ValueError:
        script = None
    return "nb" if language == "no" else language, script


def is_near(first: str | None, second: str | None) -> bool:
    """Whether two tags may stand for one language. One that is not named may be any."""
    if not (first and second):
        return True
    return distance(first, second) is not None or distance(second, first) is not None


def check_direction(
    name: str, ours: tuple[str | None, str | None], theirs: tuple[str | None, str | None]
) -> None:
    """Whether a system with `ours` as source and target can fill a catalog with `theirs`."""
    if not is_near(ours[1], theirs[1]):
        raise Error(
            f"{name} is for translations into {theirs[1]}, but the system translates into"
            f" {ours[1]}; use another system, or correct the file's language"
        )
    if not is_near(ours[0], theirs[0]):
        message = f"{name} says that its source is {theirs[0]}, but the system reads {ours[0]}"
        warnings.warn(message, JointdecWarning, stacklevel=2)


@cache
def _tags_by_name() -> dict[str, str]:
    from babel import Locale

    return {
        name.casefold(): tag
        for naming in _NAMING_LANGUAGES.split()
        for code, name in Locale(naming).languages.items()
        if (tag := code.replace("_", "-")) not in _UNNAMED
    }
