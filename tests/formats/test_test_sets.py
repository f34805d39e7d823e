import gzip
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jointdec import Error, JointdecWarning
from jointdec.formats.references import read_references
from jointdec.formats.sgml import opens_test_set, sgml_lines
from jointdec.formats.test_sets import (
    numbered_segments,
    read_source,
    read_test_set,
    read_translations,
)

SOURCE = """<SRCSET setid=demo srclang="de" trglang='en'>
<DOC docid=news/a genre="nw">
<hl><SEG id=1> ein haus </SEG></hl>
<seg id=2>AT&T &amp; &lt;b&gt; &copy 1 < 2</seg>
</DOC>
<DOC docid="b">
<seg id="1">über
   zwei\tzeilen</seg>
</DOC>
</SRCSET>
"""
TEXTS = ["ein haus", "AT&T & <b> &copy 1 < 2", "über zwei zeilen"]
REFERENCES = """<refset setid=demo>
<DOC docid="b" sysid=A><seg id=1>A b1</seg></DOC>
<DOC docid="news/a" sysid=A><seg id=2>A a2</seg><seg id=1>A a1</seg></DOC>
<DOC docid="news/a" sysid=B><seg id=1>B a1</seg><seg id=2>B a2</seg></DOC>
<DOC docid="b" sysid=B><seg id=1>B b1</seg></DOC>
</refset>
"""
PAIRED = [["A a1", "B a1"], ["A a2", "B a2"], ["A b1", "B b1"]]


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def texts(segments):
    return [segment.text for segment in segments]


def references_of(source, *paths):
    return read_references(paths, read_source(source), source).texts


def test_nist_sgml_gives_text_ids_and_lines():
    segments = read_test_set(SOURCE.splitlines(), "-")
    assert texts(segments) == TEXTS
    assert [s.key for s in segments] == [("news/a", "1"), ("news/a", "2"), ("b", "1")]
    assert [s.line for s in segments] == [3, 4, 7]


@pytest.mark.parametrize(
    "saved",
    [
        SOURCE.replace("\n", "\r\n").encode(),
        b"\xef\xbb\xbf" + SOURCE.rstrip().encode(),
        gzip.compress(SOURCE.encode(), mtime=0),  # the bytes are in the test's id
        ("\n  " + SOURCE.replace("\n", "  ")).encode(),
        SOURCE.replace("</DOC>", "").encode(),
    ],
)
def test_files_as_users_save_them(save, saved):
    assert texts(read_source(save("src", saved))) == TEXTS


@pytest.mark.parametrize(
    "line",
    [
        "<?xml version='1.0'?>",
        '<!DOCTYPE mteval SYSTEM "mteval-xml-v1.3.dtd">',
        "<mteval>",
        ' <dataset id="x"><doc id="y">',
        '<srcset setid="x"',
        "<DOC sysid=A docid=x>",
    ],
)
def test_openings(line):
    assert opens_test_set(line)


@pytest.mark.parametrize(
    "line",
    [
        "",
        "<seg",
        "<s> a </s>",
        "<doc>",
        "<dataset> is a tag",
        "<!DOCTYPE html>",
        '<tree label="S">',
    ],
)
def test_words_that_open_no_test_set(line):
    assert not opens_test_set(line)


def test_references_pair_by_document_and_id(save):
    source, plain = save("src", SOURCE), save("plain", "x\n\nz \n")
    assert references_of(source, save("ref", REFERENCES)) == PAIRED
    assert [r[-1] for r in references_of(source, save("ref", REFERENCES), plain)] == [
        "x",
        "B a2",
        "z",
    ]


def test_plain_text_pairs_with_the_first_reference_and_warns_if_orders_differ(save):
    with pytest.warns(JointdecWarning, match="differ in order"):
        assert references_of(save("src", "1\n2\n3\n"), save("ref", REFERENCES)) == PAIRED[::-1]


def test_marked_up_files_pair_with_each_other_when_the_source_is_plain(save):
    one, two = (f"<doc docid={d}><seg id=1>{d}</seg></doc>" for d in "ab")
    found = references_of(save("src", "1\n2\n"), save("r1", one + two), save("r2", two + one))
    assert found == [["a", "a"], ["b", "b"]]


def test_mteval_xml_holds_all_three_and_no_entity_is_expanded(save):
    secret = save("secret", "leaked")
    path = save(
        "all.xml",
        f"""<?xml version="1.0" encoding="UTF-8"?>
        <!DOCTYPE mteval [ <!ENTITY e SYSTEM "{secret.as_uri()}"> <!ENTITY s "<seg>x</seg>"> ]>
        <mteval>
        <!-- <seg id="9">no</seg> -->
        <srcset setid="s"><doc docid="d">
          <seg id="1">&e; &#228;&#xE4; &#xD800; <![CDATA[</seg> &amp;]]></seg><seg id="2"/>
        </doc></srcset>
        <refset refid="A"><doc docid="d"><seg id="1">a</seg><seg id="2">b</seg></doc></refset>
        <refset refid="B"><doc docid="d"><seg id="1">c</seg><seg id="2">d</seg></doc></refset>
        <tstset sysid="X"><doc docid="d"><seg id="1">e</seg><seg id="2">f</seg></doc></tstset>
        <tstset sysid="Y"><doc docid="d"><seg id="1">g</seg><seg id="2">h</seg></doc></tstset>
        </mteval>""",
    )
    assert texts(read_source(path)) == ["&e; ää &#xD800; </seg> &amp;", ""]
    assert references_of(path, path) == [["a", "c"], ["b", "d"]]
    systems = {name: texts(segments) for name, segments in read_translations(path).items()}
    assert systems == {"X": ["e", "f"], "Y": ["g", "h"]}


@pytest.mark.parametrize("rest", ["", "<seg id=2>not & XML</seg>"])
@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("a<!-- no </seg> & --> b", "a b"),
        ('a <g id="1">b &amp; c</g><br/> <i></i>x', 'a <g id="1">b & c</g><br/> <i></i>x'),
        ("<![CDATA[<!-- a --> &lt;]]> &lt;!-- b --&gt;", "<!-- a --> &lt; <!-- b -->"),
    ],
)
def test_comments_are_dropped_and_tags_stay_text_in_xml_and_sgml(content, text, rest):
    lines = ['<srcset><doc docid="d">', f'<seg id="1">{content}</seg>', rest, "</doc></srcset>"]
    assert read_test_set(lines, "-")[0].text == text


def test_a_comment_that_is_never_closed_is_text():
    lines = ["<srcset><seg id=1>a <!-- b</seg><seg id=2>c --> d</seg></srcset>"]
    assert texts(read_test_set(lines, "-")) == ["a <!-- b", "c --> d"]


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16", "GB2312"])
def test_xml_has_its_own_encoding_and_entities_but_opens_no_other_file(save, encoding):
    content = f"""<?xml version="1.0" encoding="{encoding}"?>
    <!DOCTYPE mteval SYSTEM "{save("dtd", '<!ENTITY d "leaked">').as_uri()}" [
      <!ENTITY own "für"> <!ENTITY e SYSTEM "{save("secret", "leaked").as_uri()}"> ]>
    <mteval><srcset><doc docid="d"><seg id="1">über &own; &e; &d;</seg></doc></srcset></mteval>"""
    assert texts(read_source(save("set.xml", content.encode(encoding)))) == ["über für &e; &d;"]


def test_entities_that_multiply_are_not_expanded():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    lines = [
        f'<!DOCTYPE srcset [<!ENTITY e0 "ha">{entities}]>',
        "<srcset><seg>&e10;</seg></srcset>",
    ]
    assert texts(read_test_set(lines, "-")) == ["&e10;"]


def test_a_wmt_translator_may_leave_out_a_document(save):
    path = save(
        "wmt.xml",
        """<dataset id="x">
        <doc id="1"><src lang="en"><p><seg id="1">s</seg></p></src>
          <ref translator="A"><p><seg id="1">a</seg></p></ref>
          <ref translator="B"><p><seg id="1">b</seg></p></ref></doc>
        <doc id="2"><src lang="en"><p><seg id="1">t</seg></p></src>
          <ref translator="A"><p><seg id="1">c</seg></p></ref></doc></dataset>""",
    )
    assert references_of(path, path) == [["a", "b"], ["c"]]


def test_a_source_given_as_references_is_taken_with_a_warning(save):
    source = save("src", SOURCE)
    with pytest.warns(JointdecWarning, match="holds no reference"):
        assert references_of(source, source) == [[text] for text in TEXTS]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\nb\nc\nd\n \n", r"ref has 5 lines \(the last is blank\), but"),
        ("a\nb\n", r"ref has 2 lines, but .*src has 3 segments"),
        (REFERENCES.replace('"b"', '"c"'), r"ref lacks segment '1' of document 'b' .*src, line 7"),
        (REFERENCES.replace("<seg id=2>B a2</seg>", ""), r"line 3: segment '1' .* has 2 ref"),
        (REFERENCES.replace("id=2>B", "id=1>B"), r"line 4: .* second segment '1'"),
        (REFERENCES.replace("A a2</seg>", "A a2"), r"line 3: this <seg> has no </seg>"),
        (REFERENCES.replace("<seg id=2>B", "B"), r"line 4: this </seg> closes no <seg>"),
        (REFERENCES[: REFERENCES.index('<DOC docid="news/a" sysid=B')], r"line 1: .*cut off"),
        ("<refset></refset>", "no <seg>"),
        (REFERENCES.replace("B a1", "ü").encode("latin-1"), r"line 4: not UTF-8"),
    ],
)
def test_faults_name_their_place(save, content, message):
    with pytest.raises(Error, match=message):
        references_of(save("src", SOURCE), save("ref", content))


def test_a_source_has_each_segment_once():
    with pytest.raises(Error, match=r"line 7: .* already given on line 3"):
        read_test_set(SOURCE.replace('"b"', "news/a").splitlines(), "src")


WORDS = ["a", "<seg", "</seg>", "<script>", "&", "&amp;", '"', "]]>", "a\u00a0b", "\u2028", "\x85"]


@given(st.lists(st.lists(st.sampled_from(WORDS)).map(" ".join), min_size=3, max_size=3))
def test_written_words_stay_text(translations):
    source = read_test_set(SOURCE.splitlines(), "src")
    lines = list(sgml_lines(zip(source, translations, strict=True)))
    root = ElementTree.fromstring("\n".join(lines))
    assert [seg.text or "" for seg in root.iter("seg")] == translations
    assert root.attrib == {"setid": "demo", "srclang": "de", "trglang": "en", "sysid": "jointdec"}
    with pytest.warns(JointdecWarning):
        again = read_test_set(lines, "out")
    assert [(s.key, s.text) for s in again] == [
        (s.key, text) for s, text in zip(source, translations, strict=True)
    ]


def test_characters_that_xml_forbids_are_replaced():
    [segment] = numbered_segments(["x"])
    lines = sgml_lines([(segment, "a\fb\0\x1b\ufffe\uffff\ud800\x7f")], system="\0")
    root = ElementTree.fromstring("".join(lines).encode())
    assert root.findtext("doc/seg") == "a b" + "\ufffd" * 5 + "\x7f"


@pytest.mark.parametrize(
    ("given", "written"),
    [("", "de"), ('trglang="any"', "de"), ('trglang="German"', "German")],
)
def test_the_target_language_is_the_source_sets_or_else_the_systems(given, written):
    [segment] = read_test_set([f'<srcset srclang="any" {given}><seg>a</seg></srcset>'], "-")
    root = ElementTree.fromstring(
        "".join(sgml_lines([(segment, "b")], source_lang="en", target_lang="de"))
    )
    assert (root.get("srclang"), root.get("trglang")) == ("any", written)


@pytest.mark.parametrize("count", [0, 2])
def test_plain_input_is_written_as_one_document(count):
    root = ElementTree.fromstring(
        "".join(sgml_lines((s, s.text) for s in numbered_segments(["a", ""][:count])))
    )
    assert [seg.get("id") for seg in root.iter("seg")] == ["1", "2"][:count]


@pytest.mark.parametrize("split", ["dev", "test"])
def test_the_bible_equals_its_plain_text(data, split):
    folder = data / "data/bible"
    source = folder / f"{split}-src.sgm"
    assert texts(read_source(source)) == (folder / f"{split}.zh").read_text().splitlines()
    plain = [(folder / f"{split}.en.{n}").read_text().splitlines() for n in range(4)]
    expected = [[line.strip() for line in lines] for lines in zip(*plain, strict=True)]
    assert references_of(source, folder / f"{split}-ref.sgm") == expected


def test_wmt_sets(data):
    folder = data / "formats/test-sets"
    old = references_of(folder / "test-src.fr.sgm", folder / "test-ref.en.sgm")
    assert len(old) == 85
    assert sum("Standard & Poor's" in reference for (reference,) in old) == 1

    stem = str(folder / "newstest2019-ende")
    both = references_of(f"{stem}-src.en.sgm", f"{stem}-ref.de.sgm", f"{stem}-ref.de.txt")
    assert len(both) == 75
    assert all(marked_up == plain for marked_up, plain in both)

    path = folder / "sample-src-multirefs.xml"
    root = ElementTree.parse(path)

    def expected(where):
        return [" ".join(seg.text.split()) for seg in root.findall(f".//{where}//seg")]

    assert texts(read_source(path)) == expected("src")
    a, b = expected("ref[@translator='A']"), expected("ref[@translator='B']")
    assert references_of(path, path) == [list(pair) for pair in zip(a, b, strict=True)]
    assert len(a) == 59
