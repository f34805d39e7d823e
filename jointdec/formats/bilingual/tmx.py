"""Reading a translation memory in TMX, from version 1.1 to 1.4."""

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, place
from jointdec.formats.bilingual.codes import Content, has_text
from jointdec.formats.bilingual.inline import InlineReader
from jointdec.formats.bilingual.language_tags import is_near, tag_of
from jointdec.formats.bilingual.records import Document, Entry
from jointdec.formats.bilingual.xml_files import XML_LANG, XmlFile, line_of


def read_tmx(path: StrPath) -> Document:
    file = XmlFile(path, "tmx")
    variant_tag, segment_tag = file.tag("tuv"), file.tag("seg")
    units: list[tuple[int, dict[str, Content]]] = []
    for unit in file.root.iter(file.tag("tu")):
        texts: dict[str, Content] = {}
        for variant in unit.iterchildren(variant_tag):
            if not (code := variant.get(XML_LANG) or variant.get("lang")):
                raise Error(f"{place(path, line_of(variant))}: this <tuv> has no xml:lang")
            segment, language = variant.find(segment_tag), tag_of(code)
            content = () if segment is None else InlineReader().read(segment)
            if language and has_text(content):
                texts.setdefault(language, content)
        units.append((line_of(unit), texts))

    header = file.root.find(file.tag("header"))
    source = None if header is None else tag_of(header.get("srclang"))
    found = dict.fromkeys(language for _, texts in units for language in texts)
    languages = sorted(found, key=lambda tag: (tag != source, not is_near(source, tag)))
    position = {language: at for at, language in enumerate(languages)}
    entries = [Entry({position[tag]: texts[tag] for tag in texts}, line) for line, texts in units]
    return Document([*languages], entries)
