"""`decode` on PO and XLIFF files."""

import difflib
import gettext
import json
import re
from pathlib import Path
from types import SimpleNamespace

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from jointdec.decoding import filling
from jointdec.formats.bilingual.catalogs import open_catalog
from jointdec.formats.bilingual.codes import STAND_IN, Code, Coded
from jointdec.formats.bilingual.records import Filling, Message
from jointdec.text.sides import Side

NEEDS_REVIEW = 'state="needs-review-translation" state-qualifier="mt-suggestion"'


def changes(before, after):
    lines = (path.read_text("utf-8").splitlines() for path in (before, after))
    return [line[0] + line[2:].strip() for line in difflib.ndiff(*lines) if line[0] in "+-"]


def header(language="de", charset="UTF-8", rule="nplurals=2; plural=(n != 1);"):
    return (
        f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n"Plural-Forms: {rule}\\n"\n'
        f'"Content-Type: text/plain; charset={charset}\\n"\n\n'
    )


def test_only_the_untranslated_entry_changes(fill, samples):
    out = fill(samples / "de.po")
    assert changes(samples / "de.po", out) == ["+#, fuzzy", '-msgstr ""', '+msgstr "der Hund"']
    filled = out.read_bytes()
    assert fill("again.po", filled).read_bytes() == filled


def test_a_template_becomes_a_catalog(fill, samples, msgfmt):
    out = fill(samples / "app.pot")
    with msgfmt(out).open("rb") as stream:
        compiled = gettext.GNUTranslations(stream)
    assert compiled.gettext("open the file") == "öffne die Datei"
    assert [compiled.ngettext("one dog", "%d dogs", n) for n in (1, 2)] == ["ein Hund", "%d Hunde"]
    assert compiled.pgettext("menu", '\n  the dog\tthe "park"\n').startswith("\n  der Hund\tder ")
    assert "\033" in compiled.gettext("{name} sees the {{park}} \033 now")
    assert compiled.info()["language"] == "de"
    assert [entry.fuzzy for entry in polib.pofile(out)] == [True] * 5 + [False]
    assert '#: app.c:14\n#, fuzzy\n#| msgid "the old dog"\n' in out.read_text("utf-8")


@pytest.mark.parametrize(
    ("language", "sources"),
    [
        ("ja", ["%d dogs"]),
        ("ru", ["%d dogs"] * 3),  # The first form is for 21 too.
        ("cs", ["one dog", "%d dogs", "%d dogs"]),
        ("ar", ["%d dogs", "one dog", *["%d dogs"] * 4]),
    ],
)
def test_a_template_gets_the_plural_forms_of_the_language(
    samples, tmp_path, msgfmt, language, sources
):
    catalog = open_catalog(samples / "app.pot", None, "en", language)
    (out := tmp_path / "out.po").write_bytes(
        catalog.filled([Filling(m.text) for m in catalog.messages])
    )
    assert list(polib.pofile(out).find("one dog").msgstr_plural.values()) == sources
    msgfmt(out)


def test_an_empty_catalog_for_the_source_language_is_a_template(tmp_path):
    (po := tmp_path / "a.po").write_text(f'{header("en")}msgid "dog"\nmsgstr ""\n')
    filled = polib.pofile(open_catalog(po, None, "en", "ja").filled([Filling("犬")]).decode())
    assert filled.metadata["Language"] == "ja"
    assert filled.metadata["Plural-Forms"] == "nplurals=1; plural=0;"
    (xliff := tmp_path / "a.xlf").write_text(
        '<xliff><file source-language="en" target-language="en">'
        "<trans-unit><source>dog</source></trans-unit></file></xliff>"
    )
    root = etree.fromstring(open_catalog(xliff, None, "en", "ja").filled([Filling("犬")]))
    assert root[0].get("target-language") == "ja"


def test_a_missing_plural_form_is_added(fill, msgfmt):
    entry = '#, fuzzy\nmsgid "dog"\nmsgid_plural "dogs"\nmsgstr[0] "Köter"'
    out = fill("a.po", header() + entry)
    assert out.read_text("utf-8") == f'{header()}{entry}\nmsgstr[1] "Hunde"'
    msgfmt(out)


def test_a_catalog_keeps_its_charset_and_line_ends_if_it_can(fill, msgfmt):
    def saved(charset, entry):
        return f"# Jürgen\n{header(charset=charset)}{entry}".replace("\n", "\r\n").encode(charset)

    out = fill("a.po", saved("ISO-8859-1", 'msgid "open the file"\nmsgstr ""\n'))
    entry = '#, fuzzy\nmsgid "open the file"\nmsgstr "öffne die Datei"\n'
    assert out.read_bytes() == saved("ISO-8859-1", entry)
    out.write_bytes(saved("ISO-8859-1", 'msgid "a"\nmsgstr ""\n'))
    out.write_bytes(open_catalog(out, None, "en", "de").filled([Filling("„ő“")]))
    assert out.read_bytes() == saved("UTF-8", '#, fuzzy\nmsgid "a"\nmsgstr "„ő“"\n')
    msgfmt(out)


def test_a_byte_order_mark_overrules_the_header_and_is_dropped(fill, msgfmt):
    out = fill("a.po", f'\ufeff{header(charset="ISO-8859-1")}msgid "open the file"\nmsgstr ""\n')
    assert polib.mofile(msgfmt(out)).find("open the file").msgstr == "öffne die Datei"


def test_a_catalog_without_a_header_gets_one(fill, msgfmt):
    out = fill("a.po", 'msgid "open the file"\nmsgstr ""\n')
    assert polib.mofile(msgfmt(out)).find("open the file").msgstr == "öffne die Datei"


def test_xliff_1(fill, samples):
    found = changes(samples / "app-1.2.xlf", fill(samples / "app-1.2.xlf"))
    mark = '<mrk mtype="seg" mid="{}">{}</mrk>'.format
    assert [line for line in found if line[0] == "+"] == [
        f"+<target {NEEDS_REVIEW}>{content}</target>"
        for content in (
            '<x id="2" /> samt <g id="1" ctype="bold">Hund</g>',
            'der Hund &amp; <mrk mtype="protected">the park</mrk>',
            f"{mark(1, 'der Hund')} {mark(2, 'der Park')}",
            f"{mark(1, 'die Kugel')} {mark(2, 'der Baum')}",
        )
    ]
    assert [line[:8] for line in found if line[0] == "-"] == ["-<target"] * 3


def test_xliff_2(fill, samples):
    root = etree.parse(fill(samples / "app-2.xlf")).getroot()
    targets = [
        [target.text, *((etree.QName(code).localname, code.text, code.tail) for code in target)]
        for target in root.iter("{*}target")
    ]
    assert targets == [
        [None, ("ph", None, " samt "), ("pc", "Hund", None)],
        ["der Hund ", ("mrk", "the park", None)],
        [None, ("ph", None, "Park samt Hund"), ("ph", None, None)],
    ]
    states = [segment.get("subState") for segment in root.iter("{*}segment")]
    assert (root.get("trgLang"), states) == ("de", ["jointdec:needs-review"] * 3 + [None])


def test_text_stays_text_in_any_encoding_and_namespace(fill):
    text = (
        '\ufeff<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE x:xliff [<!-- <a> -->]>'
        '<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:1.2">'
        '<x:file a=">" target-language="de"><x:trans-unit id="1">'
        "<x:source><![CDATA[<x1/>dog\t&amp;\t]]>]]&gt;</x:source>{}"
        "</x:trans-unit></x:file></x:xliff>"
    )
    out = fill("a.xlf", text.format("").encode("utf-16-be"))
    target = f"<x:target {NEEDS_REVIEW}>&lt;x1/&gt;Hund\t&amp;amp;\t]]&gt;</x:target>"
    assert out.read_bytes() == text.format(target).encode("utf-16-be")


def test_xliff_stays_valid_against_its_schema(fill, samples, data, german, tmp_path):
    folder = data / "formats" / "xliff"
    if not folder.exists():
        pytest.skip("the data has no XLIFF schemas")
    old, new = (etree.XMLSchema(file=str(folder / f"xliff-{v}.xsd")) for v in ("1.2", "2.0"))
    old.assertValid(etree.parse(fill(samples / "app-1.2.xlf")))
    new.assertValid(etree.parse(fill(samples / "app-2.xlf")))
    count = 0
    for path in sorted(folder.glob("valid/*.xlf")):
        tree = etree.parse(path)
        for target in tree.findall(".//{*}segment/{*}target"):
            target.getparent().attrib.pop("state", None)
            target.getparent().remove(target)
        tree.getroot().attrib.update({"srcLang": "en", "trgLang": "de"})
        filled = etree.parse(fill("a.xlf", etree.tostring(tree)))
        new.assertValid(filled)
        count += len(filled.findall(".//{*}segment/{*}target"))
    assert count > 50


@given(st.lists(st.sampled_from(["a", " ", "\n", "(", ")", "[", "]", "x"])), st.randoms())
def test_codes_survive_any_translation(signs, random):
    roles = {"(": "open", "[": "open", ")": "close", "]": "close", "x": "single"}
    coded = Coded([Code(roles[s], str(s in "()")) if s in roles else s for s in signs])

    def garble(items):
        for item in items:
            parts = [*STAND_IN.split(item.text), "<x1/>"]
            text = "".join(random.sample(parts, random.randint(1, len(parts))))
            yield item, SimpleNamespace(translation=text)

    side = Side()
    side.protects = True
    (found,) = filling.translate_messages(
        [Message(coded.text, "", coded.fits, STAND_IN)], side, garble
    )
    assert sorted(STAND_IN.findall(found.text)) == sorted(coded.codes)
    assert found.text.count("\n") == coded.text.count("\n")
    etree.fromstring(f"<target>{found.text}</target>")


def test_directives_survive_a_system_that_protects_nothing(fill, msgfmt):
    entry = '#, c-format\nmsgid "总统 %s北京%d 100%% 。"\nmsgstr ""\n'
    out = fill("a.po", header("en") + entry, system=Path(__file__).parents[2] / "grammars" / "demo")
    assert re.fullmatch(r".*president %sbeijing%d 100%% \.", polib.pofile(out)[0].msgstr, re.I)
    msgfmt(out)


def test_the_keywords_of_a_message_in_icu_format_stay(fill):
    text = "{n, plural,\\n  one {the dog}\\n  other {# dogs}}"
    out = fill("a.po", f'{header()}msgid "{text}"\nmsgstr ""\n')
    assert polib.pofile(out)[0].msgstr == "{n, plural,\n  one {der Hund}\n  other {# Hunde}}"


def test_a_faulty_entry_stays_untranslated(fill):
    entries = f'msgid "{"dog " * 1001}"\nmsgstr ""\n\nmsgid "the dog"\nmsgstr ""\n'
    out = fill("a.po", header() + entries, status=1)
    assert [(e.msgstr, e.fuzzy) for e in polib.pofile(out)] == [("", False), ("der Hund", True)]


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("a.po", f'{header()}msgid "a"\nmsgstr "', "a.po, line 8: broken PO"),
        ("a.po", header("fr"), "into fr, but the system translates into de"),
        ("a.xlf", "<xliff>\n<file>", "a.xlf, line 2: broken XML"),
        ("a.tmx", "<tmx/>", "is a translation memory"),
    ],
)
def test_a_refusal_keeps_the_earlier_output(fill, tmp_path, name, contents, message):
    (earlier := tmp_path / f"filled{Path(name).suffix}").write_text("earlier")
    assert message in fill(name, contents, status=2)
    assert earlier.read_text() == "earlier"


def test_other_outputs(cli, samples, german):
    command = "decode", samples / "de.po", "--system", german
    assert 'msgstr "der Hund"' in cli(*command).stdout
    record = json.loads(cli(*command, "--format", "jsonl").stdout)
    assert (record["source"], record["translation"]) == ("the dog", "der Hund")
    assert "would be PO" in cli(*command, "-o", "a.xlf", status=2).stderr
    assert "--nbest is for sentences" in cli(*command, "--nbest", 2, status=2).stderr


def test_from_djangos_catalogs_to_a_new_one(cli, fill, tmp_path, msgfmt):
    folder = Path(pytest.importorskip("django").__path__[0])
    corpus = folder / "conf" / "locale" / "de"
    cli("train", "--corpus", corpus, "--models", "phrase", "--out", "django-de", "--threads", 1)
    template = folder / "contrib" / "humanize" / "locale" / "en" / "LC_MESSAGES" / "django.po"
    out = fill(template, system=tmp_path / "django-de")
    assert len(polib.mofile(msgfmt(out))) == len(polib.pofile(template)) > 40
