"""The spans of a text that are no language, and so must pass through translation unchanged.

Each pattern starts only at the start of a word or has a bounded length, so a search is linear.
"""

import regex

# These scripts put no spaces between words.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Khmer}\p{Lao}\p{Myanmar}\p{Tibetan}"
    r"\p{Tai_Tham}\p{New_Tai_Lue}\p{Javanese}\p{Balinese}\p{Yi}"
)
WIDE_PUNCTUATION = r"\u3000-\u303f・\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65"

TAG = (
    r"""</?[A-Za-z][\w:.-]{0,60}+"""
    r"""(?:\s++[\w:.@-]{1,60}+(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?+){0,40}+\s*+/?>"""
    r"|</?[0-9]{1,3}/?>"
)
# A conversion of printf or strftime. In "100%ig" the sign belongs to the number.
PRINTF = (
    r"%(?!(?<=[0-9]%)\p{L}{2})(?:[0-9]{1,3}\$|\([^()\s]{1,80}\))?[-+#0'_^]{0,5}"
    r"(?:[0-9]{1,9}|\*(?:[0-9]{1,3}\$)?)?(?:\.(?:[0-9]{1,9}|\*(?:[0-9]{1,3}\$)?)?(?=[a-zA-Z<]))?"
    r"(?:(?:hh|ll|I64|[hlLqjztZ])[diouxXeEfFgGaAcsn]|<PRI\w{1,12}>|[A-Za-z@])"
)

_W = rf"[\w--[{UNSPACED}]]"
_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_IN_URL = rf"""[^\s<>"`()\[\]{{}}\p{{Pi}}\p{{Pf}}„…—،؛؟।።{WIDE_PUNCTUATION}{UNSPACED}]"""
_STEP = rf"(?:[{_W}.~+*@-]|%[0-9A-F]{{2}})"
_ENDINGS = (
    "com|org|net|edu|gov|info|io|txt|md|rst|html?|xml|json|ya?ml|toml|ini|cfg|conf|log|csv|tsv|pdf"
    "|docx?|xlsx?|pptx?|odt|png|jpe?g|gif|svg|mp[34]|zip|gz|xz|tar|deb|exe|dll|py|js|css|sh|cpp|[ch]"
)
_PICTURE = r"\p{Extended_Pictographic}[\p{Emoji_Modifier}\ufe0e\ufe0f\U000e0020-\U000e007f]*+"

_PLACEHOLDERS = [
    r"<!--.{0,500}?-->|<\?.{0,500}?\?>|<![A-Z][^<>]{0,500}+>",
    TAG,
    r"&(?:[A-Za-z][A-Za-z0-9._-]{0,30}+|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});",
    r"%%|%[A-Z][A-Z_0-9]{2,40}+%|%[1-9](?![0-9$]|[.,][0-9]|l{0,2}[dsuxfioc])",
    PRINTF,
    r"\{\{\{?[^{}]{0,200}+\}\}\}?|\{%.{0,200}?%\}",
    r"[$%#]?\{[\w.\[\]$-]{0,80}+(?:![rsa])?(?::(?:[^{}]|\{\w{0,40}\}){0,40}+)?\}",
    r"\{\s?\$?\w{1,80}+\s?(?:,\s?(?:number|date|time|spellout|ordinal|duration)[^{}]{0,80}+)?\}",
    rf"\$\{{[^{{}}]{{1,200}}+\}}|\$\({_NAME}\)|(?<!{_W})\${_NAME}\$?",
    r"\[X[0-9]{1,9}X\]|\\[nrt](?![a-z])",
]
_ADDRESSES = [
    rf"(?:[A-Za-z][A-Za-z0-9+.-]{{1,20}}://|www\.|mailto:)"
    rf"(?:{_IN_URL}|(?<=[/=#])[{UNSPACED}]++|\({_IN_URL}*+\)|\[{_IN_URL}*+\]|\{{{_IN_URL}*+\}})+"
    r"(?<![.,;:!?'*])",
    rf"[{_W}.+-]{{1,64}}+@[{_W}-]++(?:\.[{_W}-]++)+",
    rf"(?:[A-Za-z]:|\\)(?:\\{_STEP}*)+(?<![.])",
    rf"(?<![/)\]>%}}])(?:~|\.\.?)?/(?=\.?[A-Za-z_]){_STEP}+(?:/{_STEP}*)*(?<![.])",
    rf"(?<![./-])(?:[{_W}.-]{{1,80}}+/){{0,20}}(?:[{_W}-]{{1,80}}+\.){{1,8}}(?:{_ENDINGS})"
    rf"(?!{_W})(?:/{_STEP}*)*(?<![.])",
]
_CODE = [
    r"`[^`'\s][^`']{0,200}+`",
    rf"@[A-Za-z_]{_W}*+|#\p{{L}}{_W}*+",
    r"(?<!-)--[a-z][a-z0-9]*+(?:-[A-Za-z0-9]++)*+(?!\p{L})",
    r"(?<=[\s\[(|'\"`])-[A-Za-z](?![\w'’-])|^-[A-Za-z](?=,|$)",
    rf"(?<!::){_NAME}(?:(?:::|->){_NAME})++(?:\(\))?|{_NAME}\(\)",
    rf"_*+[A-Za-z0-9]++(?:_++[A-Za-z0-9]++)++_*+(?!{_W})|__[A-Za-z0-9]++__",
]
_EMOJI = [
    rf"{_PICTURE}(?:\u200d{_PICTURE})*+",
    r"\p{Regional_Indicator}{2}|[0-9#*]\ufe0f?\u20e3",
]
_SPAN = regex.compile(
    "|".join([*_PLACEHOLDERS, *_EMOJI, rf"(?<!{_W})(?:{'|'.join([*_ADDRESSES, *_CODE])})"]),
    regex.V1,
)
# Most sentences have none of these, and are passed over at once.
_SIGN_OF_A_SPAN = regex.compile(
    r"[<&%{$\[\\/@#_`\u20e3\p{Extended_Pictographic}\p{Regional_Indicator}]"
    r"|[.:]\w|::|->|\(\)|(?<!\w)-[A-Za-z]"
)


def find_spans(text: str) -> list[tuple[int, int]]:
    """Where each URL, address, path, placeholder, tag, entity, identifier and emoji stands."""
    if not _SIGN_OF_A_SPAN.search(text):
        return []
    return [found.span() for found in _SPAN.finditer(text)]
