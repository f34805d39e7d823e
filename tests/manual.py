"""Reading the manual's pages and the commands' help."""

import contextlib
import io
import re
import shlex
from pathlib import Path

from jointdec.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [
    page
    for pattern in ("*.md", "docs/*.md", "grammars/*/README.md")
    for page in sorted(ROOT.glob(pattern))
]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page):
    """Each code block's language and text."""
    return BLOCK.findall(page.read_text("utf-8"))


def commands(script):
    """For each call of jointdec, the text that `echo` pipes to it, or None, and its arguments."""
    pattern = r"^(?:\$ | *)(?:echo (.*) \| )?jointdec (.*)"
    for call in re.finditer(pattern, script.replace("\\\n", ""), re.MULTILINE):
        yield call[1] and shlex.split(call[1])[0], shlex.split(call[2], comments=True)


def help_of(*command):
    with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.suppress(SystemExit):
        main([*command, "--help"])
    return text.getvalue()


def all_commands(*command):
    """This command and all below it, as their help lists them."""
    yield command
    listing = re.search(r"^(?:commands|actions):\n.*?\n\n", help_of(*command), re.M | re.S)
    for name in re.findall(r"^    (\w+) ", listing[0] if listing else "", re.MULTILINE):
        yield from all_commands(*command, name)
