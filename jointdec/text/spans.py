"""The spans of a text that are no language, and so must pass through translation unchanged.

Each pattern starts only at the start of a word or has a bounded length, so a search is linear.
"""

from collections.abc import Collection, Iterator
from functools import cache

import regex

from jointdec.text.tokens import Span

# These scripts put no spaces between words.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Khmer}\p{Lao}\p{Myanmar}\p{Tibetan}"
    r"\p{Tai_Tham}\p{New_Tai_Lue}\p{Javanese}\p{Balinese}\p{Yi}"
)
WIDE_PUNCTUATION = r"\u3000-\u303f・\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65"

_FLAGS = (
    "async|autofocus|autoplay|checked|controls|defer|disabled|download|hidden|loop|multiple|muted"
    r"|open|readonly|required|selected|data-[\w-]{1,60}+"
)
_ATTRIBUTE = r"[\w:.@-]{1,60}+"
_VALUE = r"""\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++)"""
# Other attributes need a value unless one has a quoted value, so that "a<b and c>d" is prose.
_TAG = (
    r"</?[A-Za-z][\w:.-]{0,60}+"
    rf"""(?:(?=[^<>"']{{1,200}}+(?<==\s?)["'])(?:\s++{_ATTRIBUTE}(?:{_VALUE})?){{1,40}}+"""
    rf"|(?:\s++(?:{_ATTRIBUTE}{_VALUE}|{_FLAGS})){{0,40}}+)\s*+/?>|</?[0-9]{{1,3}}/?>"
)
# A conversion of printf or strftime. In "100%ig" the sign belongs to the number.
_PRINTF = (
    r"%(?!(?<=[0-9]%)\p{L}{2})(?:[0-9]{1,3}\$|\([^()\s]{1,80}\))?[-+#0'_^]{0,5}"
    r"(?:[0-9]{1,9}|\*(?:[0-9]{1,3}\$)?)?(?:\.(?:[0-9]{1,9}|\*(?:[0-9]{1,3}\$)?)?(?=[a-zA-Z<]))?"
    r"(?:(?:hh|ll|I64|[hlLqjztZ])[diouxXeEfFgGaAcsn]|<PRI\w{1,12}>|[A-Za-z@])"
)

_W = rf"[\w--[{UNSPACED}]]"
_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_IN_URL = rf"""[^\s<>"`()\[\]{{}}\p{{Pi}}\p{{Pf}}„…—،؛؟।።{WIDE_PUNCTUATION}{UNSPACED}]"""
_STEP = rf"(?:[{_W}.~+*@-]|%[0-9A-F]{{2}})"
# A folder of Windows may have spaces in its name, as "Program Files (x86)" does.
_REST_OF_FOLDER = rf"(?: (?:and|of|[A-Z0-9]{_STEP}*+|\(x86\))){{1,4}}+(?=\\(?![nrt]\b){_STEP})"
_ENDINGS = (
    "com|org|net|edu|gov|info|io|txt|md|rst|html?|xml|json|ya?ml|toml|ini|cfg|conf|log|csv|tsv|pdf"
    "|docx?|xlsx?|pptx?|odt|png|jpe?g|gif|svg|mp[34]|zip|gz|xz|tar|deb|exe|dll|py|js|css|sh|cpp|[ch]"
)
_PICTURE = r"\p{Extended_Pictographic}[\p{Emoji_Modifier}\ufe0e\ufe0f\U000e0020-\U000e007f]*+"

# By kind. Where two match at one place, the earlier one wins.
_ANYWHERE = {
    "comment": r"<!--.{0,500}?-->|<\?.{0,500}?\?>|<%[=#-]? .{0,200}?%>|<![A-Z][^<>]{0,500}+>",
    "block": r"<!\[CDATA\[|\]\]>",
    "program": "|".join(
        rf"<{name}(?: [^<>]{{0,200}}+)?>.{{0,1000}}?</{name}>"
        for name in ("code", "script", "style")
    ),
    "tag": _TAG,
    "entity": r"&(?:[A-Za-z][A-Za-z0-9._-]{1,30}+|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});",
    "numbered": r"%[1-9](?![0-9$]|[.,][0-9]|l{0,2}[dsuxfioc])",
    "printf": rf"%%|%[A-Z][A-Z_0-9]{{2,40}}+%|{_PRINTF}",
    "braces": r"\{\{\{?[^{}]{0,200}+\}\}\}?|\{%.{0,200}?%\}|\$\{[^{}]{1,200}+\}"
    r"|[%#]?\{[\w.\[\]$-]{0,80}+(?:![rsa])?(?::(?:[^{}]|\{\w{0,40}\}){0,40}+)?\}"
    r"|\{\s?\$?\w{1,80}+\s?"
    r"(?:,\s?(?:number|date|time|spellout|ordinal|duration)[^{}]{0,80}+)?\}",
    "command": r"\\[a-z]{2,30}+(?=\{[^\d}])",  # of TeX
    "variable": rf"\$\({_NAME}\)|(?<!{_W})\${_NAME}(?:\$(?!{_W}))?",
    "slot": r"\[X[0-9]{1,9}X\]",
    "escape": r"(?:\\[nrt])++",
    "emoji": rf"{_PICTURE}(?:\u200d{_PICTURE})*+"
    r"|\p{Regional_Indicator}{2}|[0-9#*]\ufe0f?\u20e3",
}
_AT_THE_START_OF_A_WORD = {
    "url": rf"(?:[A-Za-z][A-Za-z0-9+.-]{{1,20}}://|www\.|mailto:)"
    rf"(?:{_IN_URL}|(?<=[/=#])[{UNSPACED}]++|\({_IN_URL}*+\)|\[{_IN_URL}*+\]|\{{{_IN_URL}*+\}})+"
    r"(?<![.,;:!?'*])",
    "email": rf"[{_W}.+-]{{1,64}}+@[{_W}-]{{1,64}}+(?:\.[{_W}-]++)+",
    "path": rf"(?:[A-Za-z]:|\\(?=\\\w)|{_W}{{1,80}}+(?=\\(?![nrt])[A-Za-z]))"
    rf"(?:\\{_STEP}*(?:{_REST_OF_FOLDER})?)+(?<![.])"
    rf"|(?<![/)\]<>%}}])(?:~|\.\.?|[A-Z]:)?/(?=\.?[A-Za-z_]){_STEP}+(?:/{_STEP}*)*(?<![.])",
    "file": rf"(?<![./-])(?:[{_W}.-]{{1,80}}+/){{0,20}}(?:[{_W}-]{{1,80}}+\.){{1,8}}(?:{_ENDINGS})"
    rf"(?!{_W})(?:/{_STEP}*)*(?<![.])",
    "code": r"`[^`'\s][^`']{0,200}+`",
    "mention": rf"@[A-Za-z_]{_W}*+|#\p{{L}}{_W}*+",
    "option": r"(?<![-.,;:!?])--[a-z][a-z0-9]*+(?:-[A-Za-z0-9]++){0,20}+(?!\p{L})"
    r"|(?<=[\s\[(|'\"`‘“„«»])-[A-Za-z](?!\w|['’-]\w)|^-[A-Za-z](?=,|$)",
    "identifier": rf"(?<!::){_NAME}(?:(?:::|->){_NAME})++(?:\(\))?|{_NAME}\(\)"
    rf"|_*+[A-Za-z0-9]++(?:_++[A-Za-z0-9]++)++_*+(?!{_W})|__[A-Za-z0-9]++__",
}
# Most sentences have none of these, and are passed over at once.
_SIGN_OF_A_SPAN = regex.compile(
    r"[<&%{$\[\\/@#_`\u20e3\p{Extended_Pictographic}\p{Regional_Indicator}]"
    r"|[.:]\w|::|->|\(\)|(?<!\w)-[A-Za-z]"
)
# An ICU message, such as {n, plural, one {# file} other {# files}}, has text in its branches.
_CHOICE = regex.compile(
    r"(?P<open>\{\s*+\w++\s*+,\s*+(?:plural|select|selectordinal)\s*+,"
    r"\s*+(?:offset:\s*+\d++\s*+)?[=\w-]++\s*+\{)"
    r"|(?P<next>\}\s*+[=\w-]++\s*+\{)|(?P<close>\}\s*+\})|(?P<count>#)|\{[^{}]*+\}"
)


def find_spans(text: str, prose: Collection[str] = ()) -> list[Span]:
    """The spans in order, other than those of the kinds that are `prose` in this corpus."""
    if not _SIGN_OF_A_SPAN.search(text):
        return []
    spans, done = [], 0
    for fixed in [*_choices(text), Span(len(text), len(text), "")]:
        for found in _pattern().finditer(text, done, fixed.begin):
            if found.lastgroup not in prose:
                spans.append(Span(found.start(), found.end(), found.lastgroup or ""))
        spans.append(fixed)
        done = fixed.end
    return spans[:-1]


def _choices(text: str) -> Iterator[Span]:
    """The skeleton of each whole ICU message, and the # that stands for its number."""
    depth, parts = 0, []
    for found in _CHOICE.finditer(text) if "{" in text else ():
        depth += found.lastgroup == "open"
        if depth and found.lastgroup:
            parts.append(Span(found.start(), found.end(), "braces" if found["count"] else "choice"))
            depth -= found.lastgroup == "close"
            if not depth:
                yield from parts
                parts = []


@cache
def _pattern() -> regex.Pattern[str]:
    anywhere, at_start = (
        "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items())
        for patterns in (_ANYWHERE, _AT_THE_START_OF_A_WORD)
    )
    return regex.compile(rf"{anywhere}|(?:(?<!{_W})|(?<=\\[nrt]))(?:{at_start})", regex.V1)
