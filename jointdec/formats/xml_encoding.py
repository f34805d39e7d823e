"""The encoding that an XML file declares for itself."""

import codecs
from contextlib import suppress


def declared_encoding(head: bytes) -> str | None:
    """The name of the codec for a file that begins with `head`, if it has an XML declaration."""
    if b"<?xml" not in head[:16].replace(b"\0", b""):
        return None
    from xml.parsers import expat

    names: list[str | None] = []
    parser = expat.ParserCreate()
    parser.XmlDeclHandler = lambda _version, name, _standalone: names.append(name)
    try:
        # Expat reports the declaration even where it cannot decode the text that follows.
        with suppress(LookupError, ValueError):
            parser.Parse(head[:200], False)
    except expat.ExpatError as error:
        if expat.errors.messages[error.code] == expat.errors.XML_ERROR_INCORRECT_ENCODING:
            return None  # The declaration itself is written in another encoding than it names.
    with suppress(LookupError):
        if names and names[0] and not head.startswith(codecs.BOM_UTF8):
            b"<".decode(names[0], errors="ignore")  # This refuses codecs that are not for text.
            return names[0]
    return None
