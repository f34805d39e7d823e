"""Reading pairs from translators' files."""

import gzip
import warnings

import pytest

import jointdec
from jointdec.formats.bilingual.corpus import find_files, read_corpus
from jointdec.formats.encodings import encoded

PAIR = ("open the file", "öffne die Datei")


def read(*paths, source=None, target=None):
    return read_corpus(find_files(paths), source, target)


def texts(corpus):
    return [pair[:2] for pair in corpus.pairs]


def catalog(language, text="x"):
    return f'msgid ""\nmsgstr "Language: {language}\\n"\n\nmsgid "file"\nmsgstr "{text}"\n'


@pytest.fixture
def write(tmp_path):
    def write(name, contents):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    return write


def test_po(samples):
    corpus = read(samples / "de.po")
    assert [(*pair[:2], pair.context, pair.number) for pair in corpus.pairs] == [
        (*PAIR, "", None),
        ("May", "Mai", "month", None),
        ("May", "Darf", "verb", None),
        ("%d dog", "%d Hund", "", 1),
        ("%d dogs", "%d Hunde", "", 2),
    ]
    assert corpus.describe() == (
        "5 pairs from 1 file, en to de; skipped entries: 1 fuzzy, 1 obsolete, 1 untranslated"
    )


def test_tmx(samples):
    corpus = read(samples / "memory.tmx", target="de")
    assert texts(corpus) == [PAIR, ("<g1>dog</g1> with <x2/>", "<x2/> samt <g1>Hund</g1>")]
    assert corpus.pairs[1].native == ("<b>dog</b> with %s", "%s samt <b>Hund</b>")
    assert (corpus.source_lang, corpus.skipped) == ("en-US", {"untranslated": 1})
    other = read(samples / "memory.tmx", source="fr", target="de")
    assert texts(other) == [("ouvre le fichier", PAIR[1])]
    with pytest.raises(jointdec.Error, match="into de-DE, fr; choose with --target-lang"):
        read(samples / "memory.tmx")


def test_xliff(samples, write):
    corpus = read(samples / "app-1.2.xlf")
    assert texts(corpus) == [PAIR, ("the ball", "die Kugel")]
    assert corpus.skipped == {"fuzzy": 1, "not to be translated": 1, "untranslated": 5}
    segments = "".join(
        f'<segment {state}><source>a <ph id="1"/><ph id="2"/></source>'
        '<target><ph id="2"/><mrk id="c">b</mrk><ph id="1"/></target></segment>'
        for state in ("", 'state="initial"', 'state="final"')
    )
    root = '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.1" srcLang="fr"'
    corpus = read(
        write("a.xliff", f'{root} trgLang="bm"><file><unit>{segments}</unit></file></xliff>')
    )
    assert texts(corpus) == [("a <x1/><x2/>", "<x2/>b<x1/>")] * 2
    assert corpus.describe() == "2 pairs from 1 file, fr to bm; skipped entries: 1 fuzzy"


@pytest.mark.parametrize(
    ("name", "contents", "languages"),
    [
        ("a.csv", "{0},{1}\n", (None, None)),
        ("a.csv", "7;{0};;{1}\r\n", (None, None)),
        ("a.CSV", "sep=;\nMy words\n\nEnglisch;Deutsch\n{0};{1}", ("en", "de")),
        ("a.csv", "\ufeffID,Target text,Source text,note\n1,{1},{0},x\n", (None, None)),
        ("a.csv", "No.,Target (de_AT),English (UK) source\n1,{1},{0}\n", ("en", "de-AT")),
        ("a.csv", 'source,target,fuzzy\n"{0}", "{1}",False\na,b,True\n', (None, None)),
        ("a.tsv", '"text_eng"\t"text_chr"\r"{0}"\t"{1}"\r', ("en", "chr")),
    ],
)
def test_tables(write, name, contents, languages):
    corpus = read(write(name, contents.format(*PAIR)))
    assert (texts(corpus), corpus.source_lang, corpus.target_lang) == ([PAIR], *languages)


@pytest.mark.parametrize(
    ("contents", "pairs"),
    [
        ('"Stop," he said\t"Halt"\n', [('"Stop," he said', '"Halt"')]),
        ('"Stop\t"Halt\nnow"\tjetzt"\n', [('"Stop', '"Halt'), ('now"', 'jetzt"')]),
        ('"Stop"\t"Halt"\nnow\tjetzt\n', [('"Stop"', '"Halt"'), ("now", "jetzt")]),
        ('"a ""b"""\t"c\nd"\nnow\tjetzt\n', [('a "b"', "c\nd"), ("now", "jetzt")]),
        ("the\tder\nGerman\tDeutsch\n", [("the", "der"), ("German", "Deutsch")]),
    ],
)
def test_a_tsv_file_loses_no_text(write, contents, pairs):
    assert texts(read(write("a.tsv", contents))) == pairs


@pytest.mark.parametrize("name", ["de.po", "memory.tmx", "app-1.2.xlf", "pairs.csv"])
def test_other_ways_of_saving(samples, write, name):
    text, clean = (samples / name).read_text("utf-8"), texts(read(samples / name, target="de"))
    windows = write(name, "\ufeff" + text.replace("\n", "\r\n"))
    packed = write(f"{name}.gz", gzip.compress(text.rstrip().encode()))
    legacy = write(f"old/{name}", text.replace("UTF-8", "windows-1252").encode("cp1252"))
    # --encoding is for the files that do not state their own.
    given = encoded(legacy, "cp1252" if name.endswith("csv") else "utf-16")
    for path in windows, packed, given:
        assert texts(read(path, target="de")) == clean


def test_tmx_in_utf_16(samples, write):
    text = (samples / "memory.tmx").read_text("utf-8").replace("UTF-8", "utf-16")
    assert texts(read(write("a.tmx", text.encode("utf-16")), target="de"))[0] == PAIR


def test_all_that_gettext_allows_in_a_string(write):
    text = catalog("de", 'a\u2028b\f" "\\303\\244\\x21\\a\\\\101') + "#.\n"
    assert texts(read(write("a.po", text))) == [("file", "a\u2028b\fä!\a\\101")]


def test_a_folder_gives_the_closest_language(write, tmp_path):
    for language in "pt", "pt_BR", "sr", "sr@latin", "zh_Hant", "de_DE":
        write(f"locale/{language}/LC_MESSAGES/a.po", catalog("", language))
    write("locale/.git/a.po", "broken")
    write("locale/notes.txt", "unread")
    wanted = {"pt": "pt", "pt-BR": "pt_BR", "sr-Latn": "sr@latin", "zh": "zh_Hant", "deu": "de_DE"}
    for target, text in wanted.items():
        corpus = read(tmp_path / "locale", target=target)
        assert (texts(corpus), corpus.foreign_files) == ([("file", text)], 5)
    with pytest.raises(jointdec.Error, match=r"no pairs .* languages there are de-DE, en, pt"):
        read(tmp_path / "locale", target="zh-Hans")


def test_the_direction(write):
    german, french = write("de.po", catalog("de", "Datei")), write("fr.po", catalog("fr"))
    for languages in {"source": "de", "target": "en"}, {"source": "de"}, {"target": "en"}:
        assert texts(read(german, **languages)) == [("Datei", "file")]
    assert read(german, source="es").source_lang == "es"  # PO does not say what msgid is in.
    with pytest.raises(jointdec.Error, match="no pairs"):
        read(german, french, source="de", target="fr")
    with pytest.warns(jointdec.JointdecWarning, match=r"fr\.po is not used, since it has en, fr"):
        assert len(read(german, french, target="de").pairs) == 1
    with pytest.raises(jointdec.Error, match="give --target-lang"):
        read(write("a.po", catalog("")))


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("a.po", 'msgid "a"\nmsgstr "cut of', "a.po, line 2: broken PO"),
        ("a.po", 'msgid "a"\nmsgstr "b"\n\nmsgid "c"\n', "line 4: .* has no msgstr"),
        ("a.po", 'msgid "a"\nmsgstr[0] "b"\n', "line 2: .*msgid_plural"),
        ("a.po", 'msgid "a"\nmsgstr "b"\nmsgstr "c"\n', "line 3: .*out of place"),
        ("a.po", b'msgid "a"\nmsgstr "\xe4"\n', "line 2: not UTF-8"),
        ("a.tmx", "<tmx>\n<body>\n</tmx>", "a.tmx, line 3: broken XML"),
        ("a.tmx", "<tmx>\n<tu><tuv/></tu></tmx>", "line 2: this <tuv> has no xml:lang"),
        ("a.xlf", "<html/>", "line 1: the outer element must be <xliff>"),
        ("a.csv", 'a,b\n"c,d\ne,f\n', "a.csv, line 2: broken table"),
        ("a.csv", "a,b\nc,d\nyes, sir,ja\n", "line 3: this row has more cells"),
        ("a.csv", "a,b,c\n", "3 columns of text; add a first row"),
        ("a.tsv", "yes, sir\nno\nnever\n", "must have two columns"),
        ("a.xlsx", "PK", "save a spreadsheet as CSV"),
        ("a.po.gz", gzip.compress(b"msgid")[:-3], "gzip file is damaged"),
    ],
)
def test_a_broken_file(write, name, contents, message):
    with pytest.raises(jointdec.Error, match=message):
        read(write(name, contents))


def test_xml_reads_no_other_file(write):
    secret, dtd = write("secret", "hidden"), write("a.dtd", '<!ENTITY e "hidden">')
    body = (
        '<tmx><tu><tuv lang="en"><seg>&e;</seg></tuv><tuv lang="de"><seg>b</seg></tuv></tu></tmx>'
    )
    for declared in (
        f'[<!ENTITY e SYSTEM "{secret}">]',
        f'SYSTEM "{dtd}"',
        f'[<!ENTITY % d SYSTEM "{dtd}"> %d;]',
    ):
        with pytest.raises(jointdec.Error, match=r"line 1: .*other files are never read"):
            read(write("a.tmx", f"<!DOCTYPE tmx {declared}>{body}"))
    assert texts(read(write("a.tmx", f'<!DOCTYPE tmx [<!ENTITY e "a">]>{body}'))) == [("a", "b")]
    growing = "".join(
        f'<!ENTITY {"e" * n} "{("&" + "e" * (n + 1) + ";") * 10}">' for n in range(1, 12)
    )
    with pytest.raises(jointdec.Error, match="broken XML"):
        read(write("a.tmx", f'<!DOCTYPE tmx [{growing}<!ENTITY {"e" * 12} "a">]>{body}'))


def test_a_file_past_the_limit(samples, monkeypatch):
    monkeypatch.setattr("jointdec.formats.bilingual.po.MAX_FILE_BYTES", 100)
    with pytest.raises(jointdec.LimitError, match="larger than the limit of 100 bytes"):
        read(samples / "de.po")


def test_train_makes_the_same_tables_as_from_lines(write, tmp_path):
    pairs = [PAIR, ("the dog", "der Hund"), ("the file", "die Datei"), ("a dog", "ein Hund")]
    source, target = (write(str(at), "\n".join(pair[at] for pair in pairs)) for at in (0, 1))
    write("data/train.tsv", "\n".join(map("\t".join, [("en", "de"), *pairs])))
    dev = write("data/dev.csv", "de,en\neine Datei,a file\n")
    options = {"models": "hiero", "threads": 1}
    with warnings.catch_warnings(action="ignore"):
        jointdec.train(
            source, target, tmp_path / "a", source_lang="en", target_lang="de", **options
        )
        jointdec.train(corpus=tmp_path / "data", dev_corpus=dev, out=tmp_path / "b", **options)
    for name in "hiero.pack", "lm.kenlm", "source.text.json":
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()
    assert list((tmp_path / "b" / "weights").glob("*.toml"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "give --corpus, or both"),
        ("--corpus a.po --source a", "give --corpus, or both"),
        ("--corpus a.po --alignments a", "cannot go with --corpus"),
        ("--corpus a.po --dev-corpus b.po --dev-source b", "not as both"),
        ("--corpus a.po", "cannot read a.po"),
    ],
)
def test_train_refuses(cli, tmp_path, flags, message):
    assert message in cli("train", "--out", "system", *flags.split(), status=2).stderr
    assert not (tmp_path / "system").exists()
