"""What can be checked of a page without running it."""

import re

import pytest
from manual import BLOCK, PAGES, ROOT, blocks, commands

from jointdec.cli import _parser

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def links(page):
    return re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub("`[^`\n]*`", "", prose(page)))


def anchors(page):
    headings = re.findall("^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@each_page
def test_its_links_lead_somewhere(page):
    for link in links(page):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@each_page
def test_its_commands_have_real_options(page):
    for _, text in blocks(page):
        for _, arguments in commands(text):
            _parser(arguments[0]).parse_args(arguments)


def test_the_readme_lists_every_page():
    listed = {ROOT / link for link in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) <= listed


def test_the_manual_has_every_public_name_and_flag():
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    code = " ".join(
        [*re.findall("`([^`]+)`", BLOCK.sub("", manual)), *map(" ".join, BLOCK.findall(manual))]
    )
    # A keyword in Python has the name of its flag.
    documented = set(re.findall(r"[\w-]+", code.replace("_", "-").replace("--", " ")))
    public = set()
    for line in (ROOT / "tests" / "stored" / "interface.txt").read_text("utf-8").splitlines():
        owner, _, members = line.partition(" | ")
        if owner.startswith("jointdec "):
            public.update(re.findall(r" --([\w-]+)", f" {members}"))
        elif not owner.endswith("()"):
            public.update(members.replace("_", "-").split())
    assert public - documented == set()
