"""Recalling the segments of translators' files, and learning from such files."""

import gzip
import json
import shutil
import warnings
from pathlib import Path

import polib
import pytest
from lxml import etree

import jointdec
from jointdec.store.memory import MEMORY_FILE, Stored, read_memory

pytestmark = pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")

# A made-up German with three plural forms, for 1, for 2 to 4, and for the rest.
HEADER = r"""msgid ""
msgstr "Language: de\nContent-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=3; plural=n==1 ? 0 : n>1 && n<5 ? 1 : 2;\n"
"""
ENTRIES = r"""
msgctxt "month"
msgid "May"
msgstr "Mai"

msgctxt "verb"
msgid "May"
msgstr "Darf"

msgctxt "menu"
msgid "Quit"
msgstr "Ende"

#, c-format
msgid "%d cat"
msgid_plural "%d cats"
msgstr[0] "%d Katze"
msgstr[1] "%d Katzen"
msgstr[2] "%d Katzenviecher"

msgid "the cat\nsleeps\n"
msgstr "es schläft\ndie  Katze\n"
"""
ROWS = "en,de\nthe cat,die Katze\nthe cat,die Katze\nthe cat,der Kater\nsee %s,schau her\n"


@pytest.fixture(scope="module")
def trained(tmp_path_factory, samples):
    folder = tmp_path_factory.mktemp("memory")
    (folder / "a.po").write_text(HEADER + ENTRIES, "utf-8")
    (folder / "b.csv").write_text(ROWS)
    shutil.copy(samples / "memory.tmx", folder)
    with warnings.catch_warnings(action="ignore"):
        options = {"target_lang": "de", "models": "phrase", "threads": 1}
        return jointdec.train(corpus=folder, out=folder / "system", **options).folder


@pytest.fixture
def system(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "system")


def translations(catalog):
    return [entry.msgstr or list(entry.msgstr_plural.values()) for entry in catalog]


def refilled(fill, system):
    """The translations that the system gives to the entries of the catalog above."""
    catalog = polib.pofile(HEADER + ENTRIES)
    for entry in catalog:
        entry.msgstr, entry.msgstr_plural = "", dict.fromkeys(entry.msgstr_plural, "")
    return translations(polib.pofile(fill("blank.po", str(catalog), system=system)))


def test_a_line_comes_back_as_the_corpus_has_it(cli, trained):
    lines = {
        " the  cat": "die Katze",  # the more frequent one
        "the cat sleeps": "es schläft die  Katze",
        "<b>dog</b> with %s": "%s samt <b>Hund</b>",
        "see %s": "schau her",
    }
    stdin = "\n".join([*lines, "the file"])
    done = cli("decode", "--system", trained, "--format", "jsonl", stdin=stdin)
    *known, new = map(json.loads, done.stdout.splitlines())
    assert [(each["translation"], each["recalled"]) for each in known] == [
        (text, "corpus") for text in lines.values()
    ]
    assert "recalled" not in new


def test_a_catalog_gets_each_context_and_form(fill, trained):
    assert refilled(fill, trained) == translations(polib.pofile(HEADER + ENTRIES))


def test_codes_are_recalled_across_formats(fill, samples, trained):
    target = etree.parse(fill(samples / "app-1.2.xlf", system=trained)).findall(".//{*}target")[1]
    assert [(code.get("id"), code.text) for code in target] == [("2", None), ("1", "Hund")]
    assert target.get("state-qualifier") == "leveraged-tm"


def test_a_stored_translation_must_suit_the_entry_and_the_glossary(cli, trained, tmp_path):
    entries = '\n#, c-format\nmsgid "see %s"\nmsgstr ""\n\nmsgid "the cat\\n"\nmsgstr ""\n'
    (tmp_path / "a.po").write_text(HEADER + entries)
    (tmp_path / "terms").write_text("cat\tMieze\n")
    command = "decode", "a.po", "--system", trained, "--format", "jsonl"
    first, second = map(json.loads, cli(*command).stdout.splitlines())
    assert "%s" in first["translation"] and "recalled" not in first
    assert (second["translation"], second["recalled"]) == ("die Katze\n", "corpus")
    assert "Mieze" in cli(*command, "--glossary", "terms").stdout


def test_a_correction_beats_the_corpus_unless_the_context_matters(fill, system):
    opened = jointdec.load(system)
    for pair in ("the cat", "die Mieze"), ("Quit", "Schluss"), ("May", "Mag"), ("%d cats", "%d K"):
        opened.learn(*pair)
        best = opened.translate(pair[0])
        assert (best.translation, best.recalled) == (pair[1], "learnt")
    forms = ["%d Katze", "%d Katzen", "%d Katzenviecher"]
    assert refilled(fill, system)[:4] == ["Mai", "Darf", "Schluss", forms]


def test_learn_takes_the_same_files(cli, fill, system, tmp_path):
    corrected = ENTRIES.replace("Katze", "Mieze").replace("Darf", "Mag")
    long = f'\nmsgid "{"cat " * 500}"\nmsgstr "x"\n\n#, fuzzy\nmsgid "a"\nmsgstr "b"\n'
    (tmp_path / "new.po").write_text(HEADER + corrected + long, "utf-8")
    log = cli("learn", "--system", system, "--corpus", "new.po").stderr
    assert all(part in log for part in ("1 fuzzy", "overlong pairs: 1", "learnt 7 pairs"))
    assert refilled(fill, system) == translations(polib.pofile(HEADER + corrected))
    log = cli("learn", "--system", system, "--corpus", "new.po", "--forget").stderr
    assert "forgot 7 pairs" in log
    assert refilled(fill, system) == translations(polib.pofile(HEADER + ENTRIES))
    (tmp_path / "fr.csv").write_text("en,fr\ncat,chat\n")
    assert "no pairs" in cli("learn", "--system", system, "--corpus", "fr.csv", status=2).stderr


def test_forgetting_a_row_keeps_the_other_contexts(cli, system, tmp_path):
    (tmp_path / "new.po").write_text(HEADER + ENTRIES, "utf-8")
    (tmp_path / "one.po").write_text(HEADER + '\nmsgctxt "other"\nmsgid "Quit"\nmsgstr "Aus"\n')
    learn = "learn", "--system", system
    cli(*learn, "--corpus", "new.po")
    assert "forgot 1 pair" in cli(*learn, "--forget", "1", "--corpus", "one.po").stderr
    rows = cli(*learn, "--list").stdout.splitlines()
    assert rows[:3] == ["1\tMay\tDarf\tverb", "2\tQuit\tEnde\tmenu", "3\t%d cat\t%d Katze\t(n=1)"]


def test_a_filtered_export_has_only_the_memory_that_its_input_needs(cli, system, tmp_path):
    jointdec.load(system).learn("a secret", "ein Geheimnis")
    done = cli("export", system, "--out", "few", "--filter", "-", stdin="the  cat\nthe dog\n")
    assert "holds all the learnt pairs" in done.stderr
    assert read_memory(tmp_path / "few") == {"the cat": read_memory(system)["the cat"]}


def test_tuning_does_not_recall(system, tmp_path):
    (source := tmp_path / "source").write_text("see %s\nthe cat sleeps\n")
    (refs := tmp_path / "refs").write_text("schau her\nes schläft die Katze\n", "utf-8")
    options = {"metric": "chrf", "iterations": 1, "threads": 1}
    bare = shutil.copytree(system, tmp_path / "bare", ignore=shutil.ignore_patterns(MEMORY_FILE))
    scores = [jointdec.tune(each, source, refs, **options).score for each in (system, bare)]
    assert scores[0] == scores[1] < 100


def test_only_a_copy_with_text_has_the_memory(trained, tmp_path):
    jointdec.pack(trained, tmp_path / "whole")
    assert read_memory(tmp_path / "whole") == read_memory(trained) != {}
    with pytest.warns(jointdec.JointdecWarning, match="without the translation memory"):
        jointdec.pack(trained, tmp_path / "bare", with_text=False)
    assert not (tmp_path / "bare" / MEMORY_FILE).exists()


def test_training_again_on_lines_drops_the_memory(system, tmp_path):
    (lines := tmp_path / "lines").write_text("the cat\n")
    again = jointdec.train(lines, lines, system, overwrite=True, threads=1)
    assert again.translate("the cat").recalled is None


def test_the_stored_format(tmp_path):
    memory = read_memory(Path(__file__).parents[1] / "stored" / "memory-1")
    assert memory["May"] == [Stored("May", "Darf", "verb"), Stored("May", "Mai", "month")]
    assert memory["%d dogs"] == [Stored("%d dogs", "%d Hunde", number=2)]
    header = '{"kind": "jointdec translation memory", "format": %d}\n'
    for text, message in (
        (header % 1 + '["a", 1]', "damaged"),
        ("", "damaged"),
        (header % 2, "newer"),
    ):
        (tmp_path / MEMORY_FILE).write_bytes(gzip.compress(text.encode()))
        with pytest.raises(jointdec.Error, match=message):
            read_memory(tmp_path)
