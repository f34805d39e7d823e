"""Language codes."""

import re

from jointdec.base.errors import Error

CHINESE = {"zh", "yue"}


def check_language(flag: str, code: str) -> None:
    if not re.fullmatch(r"([A-Za-z]{2,3}|[xXiI](?=-))([-_][A-Za-z0-9]+)*", code):
        raise Error(f"{flag} must be a language code such as en, bam or pt-BR, not {code!r}")
