"""Fuzz the server's reading of HTML: its tokens, its passages, and the way back."""

import sys

import atheris

with atheris.instrument_imports(include=["jointdec.server"]):
    from jointdec.server.html_passages import split_html
    from jointdec.server.html_tokens import Kind, tokenize
    from jointdec.server.passages import join, passages_of

# Random bytes seldom spell a tag, so the higher ones stand for pieces of markup.
PIECES = "<b>|</b>|<p>|</p>|<pre>|<code>|</code>|<script>|</script>|<!--|-->|<br>|<img "
PIECES += (
    "|<a href=|</a>| translate=no|&lt;|&gt;|<sup>|</sup>|&amp;|&eacute;|&#60;|<li>|<div>|</div>|é"
)
TABLE = dict(enumerate(PIECES.split("|") * 4, start=128))


def markup(html: str) -> list[str]:
    return [token.raw for token in tokenize(html) if token.kind is not Kind.TEXT]


def translate(data: bytes) -> None:
    html = data.decode("latin-1").translate(TABLE)
    assert "".join(token.raw for token in tokenize(html)) == html
    for moves_tags in True, False:
        parts = split_html(html, moves_tags=moves_tags)
        for harm in lambda line: [line], lambda line: [f"<b>{line[::-1]}"]:
            (written,) = join(parts, (each.translations(harm) for each in passages_of(parts)))
            assert markup(written) == markup(html)


atheris.Setup(sys.argv, translate)
atheris.Fuzz()
