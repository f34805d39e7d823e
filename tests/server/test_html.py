"""`format=html`: the markup stays, and the text stays text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from jointdec.server.html_passages import split_html
from jointdec.server.html_tokens import tokenize
from jointdec.server.passages import join, passages_of

LINK = f"<a\n  href=\"x?{'y' * 300}&z\" title='a > tree'>"
SCRIPT = "<script>\nif (a<b) tree('<p>park</p>')\n</SCRIPT >"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<b>tree</b> with <i>park</i>", "<i>Park</i> samt <b>Baum</b>"),
        (f"{LINK}tree</a\n> with park", f"Park samt {LINK}Baum</a\n>"),
        ("<P CLASS=a>\n  tree\n  with park\n</P>\n", "<P CLASS=a>\n  Park samt Baum\n</P>\n"),
        ("<ul><li>tree<li>park<br>ball</ul>", "<ul><li>Baum<li>Park<br>Ball</ul>"),
        ("<a href=x><div>tree</div></a>park</i>", "<a href=x><div>Baum</div></a>Park</i>"),
        ("<pre>tree\n  park\n</pre>", "<pre>Baum\n  Park\n</pre>"),
        ("<!DOCTYPE html><title>tree</title>", "<!DOCTYPE html><title>Baum</title>"),
        (f"{SCRIPT}tree<!-- a >\npark -->", f"{SCRIPT}Baum<!-- a >\npark -->"),
        ("A <code>tree</code> runs.", "Ein <code>tree</code> rennt."),
        (
            'A <u translate="no">a <u>b</u></u> runs.',
            'Ein <u translate="no">a <u>b</u></u> rennt.',
        ),
        ("<p class='a notranslate'>tree<p>park", "<p class='a notranslate'>tree<p>Park"),
        ("<div><i translate=no>tree</div>park", "<div><i translate=no>tree</div>Park"),
        ("caf&eacute; with caf&#233;", "Laden samt Laden"),
        ("Tom &amp; Ann &copy;<td>&nbsp;</td>", "Tom &amp; Ann &copy;<td>&nbsp;</td>"),
        ("&lt;script&gt;", "&lt;script&gt;"),
        ("A &lt;tree&gt; runs.<p>R&amp;D", "Ein &lt;tree&gt; rennt.<p>R&amp;D"),
        ("tree<sup><a href=#n>1</a></sup>", "Baum<sup><a href=#n>1</a></sup>"),
        ("<p>Tom & Ann", "<p>Tom &amp; Ann"),
        ('tree <a href="park', 'Baum <a href="park'),
    ],
    ids=lambda text: text[:25],
)
def test_html(server, html, expected):
    assert server.translate(html, format="html") == expected


def test_a_glossary_adds_no_markup(server):
    glossary = {"tree": "<b>x</b><img src=x>"}
    html = server.translate("<b>park</b> with tree", format="html", glossary=glossary)
    root = etree.fromstring(f"<p>{html}</p>")
    assert [each.tag for each in root] == ["b"]
    assert glossary["tree"] in "".join(root.itertext())


def test_a_tokenised_system_leaves_tags_in_place(server):
    found = server.translate("<b>fabiao</b> yanjiang", format="html", source="zh", target="en")
    plain = server.translate(["fabiao", "yanjiang"], source="zh", target="en")
    assert found == "<b>{}</b> {}".format(*plain)


def translated(html, translate):
    parts = split_html(html, moves_tags=True)
    return join(parts, (each.translations(translate) for each in passages_of(parts)))[0]


PIECES = st.sampled_from([*"<>/=\"' \n!-a", "<b>", "</b>", "<p", "<!--", "<code>", "<script>"])


@given(st.lists(PIECES, max_size=20).map("".join))
def test_the_tokens_spell_the_input(html):
    assert "".join(token.raw for token in tokenize(html)) == html


def elements(children):
    tags = st.sampled_from(["b", "div", "code", "a href='>'", "span translate='no'", "my-tag"])
    return st.builds(
        lambda tag, inner: f"<{tag}>{''.join(inner)}</{tag.split()[0]}>",
        tags,
        st.lists(children, max_size=4),
    )


LEAVES = st.sampled_from(
    ["a", " b\n", "&lt;i&gt;", "&amp;lt;", "<br/>", "<img alt='é'/>", "<!--a-->"]
)


@settings(max_examples=200)
@given(st.recursive(LEAVES, elements, max_leaves=12))
def test_no_translation_can_change_the_elements(html):
    def skeleton(text):
        root = etree.fromstring(f"<root>{text}</root>")
        kept = root.xpath("//code//text() | //*[@translate]//text() | //comment()")
        return [(each.tag, each.items()) for each in root.iter()], list(map(str, kept))

    for harm in str, lambda line: line * 2, lambda line: line[::-1], lambda line: f"</b>{line}<i>&":
        assert skeleton(translated(html, lambda line, harm=harm: [harm(line)])) == skeleton(html)
