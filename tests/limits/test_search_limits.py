"""Work that would not fit stops with advice, and not for want of memory."""

import os
import pickle
import zlib

import pytest
from support import write_system

import jointdec
from jointdec import Error, Forest
from jointdec.base.errors import LimitError
from jointdec.decoding.options import Options, search_thread_count
from jointdec.results.forest_file import MAX_BYTES
from jointdec.store.resources import DEMO_FOLDER

pytestmark = pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")

EXACT = "--threads 1 --pop-limit 0 --table-limit 0"
WORDS = [f"[X] ||| a ||| x{n} ||| p=-{n % 7}" for n in range(50)]


def gaps(count):
    source = " ".join(f"[X,{n}]" for n in range(1, count + 1))
    return f"[X] ||| {source} ||| {source} ||| p=-1"


def system_of(folder, rules, max_span=10, words=40):
    write_system(folder, hiero=rules, hiero_keys=f"max_span = {max_span}", weights="hiero.p = 1")
    (folder / "in").write_text("a " * words + "\na\n")
    (folder / "refs").write_text("x0 " * words + "\nx0\n")
    return folder


@pytest.mark.parametrize("command", ["decode in", "forest in --format json"])
def test_an_exact_search_of_a_long_sentence(capped, tmp_path, command):
    sentences = (DEMO_FOLDER / "corpus/test.zh").read_text().splitlines()
    (tmp_path / "in").write_text(f"{' '.join(sentences * 3)}\n{sentences[0].split()[0]}\n")
    message = capped(f"{command} --models hiero {EXACT}", status=1).stderr
    assert "line 1: " in message and "set a pop limit" in message and "line 2" not in message


@pytest.mark.parametrize(
    ("rules", "max_span", "words", "options", "advice"),
    [
        ([gaps(2), gaps(30)], 100, 100, "", "lower the model's max_span"),
        ([gaps(2)], 1000, 1000, "", "lower the model's max_span"),
        (WORDS, 10, 40, f"{EXACT} --mode mtd", "set a pop limit"),
        (WORDS, 10, 40, f"{EXACT} --mode mbr", "set a pop limit"),
        ([gaps(2), *[gaps(5)] * 5000], 20, 20, EXACT, "set a pop limit"),
        ([gaps(2), *WORDS], 10, 1000, f"{EXACT} --force refs", "table limit"),
        (WORDS, 10, 1000, "--nbest 100000 --format jsonl", "ask for"),
        (WORDS, 10, 40, "--nbest 100000 --format jsonl --alignments", "ask for fewer"),
    ],
)
def test_a_search_too_large(capped, tmp_path, rules, max_span, words, options, advice):
    system_of(tmp_path, rules, max_span, words)
    done = capped(f"decode in --threads 1 {options}", status=1)
    assert "line 1: " in done.stderr and advice in done.stderr
    assert "not translated: 1" in done.stderr


def test_the_longest_list_of_an_ordinary_sentence(capped, tmp_path):
    system_of(tmp_path, WORDS, words=20)
    done = capped("decode in --threads 1 --nbest 100000 --format moses", status=0, seconds=60)
    assert sum(line.startswith("0 ") for line in done.stdout.splitlines()) == 100_000


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ("system.forest('a ' * 1000, table_limit=0)", "a table limit"),
        ("system.forest('a ' * 1000, table_limit=0, pop_limit=0, lm=True)", "a table limit"),
        ("system.translate('a ' * 40, nbest=100_000)", "ask for fewer"),
        ("forest.sample(100_000)", "ask for fewer"),
        ("forest.packed(limit=0)", "prune the forest"),
        ("forest.ngram_posteriors(limit=0)", "prune the forest"),
    ],
)
def test_a_forest_operation_too_large(capped, tmp_path, call, advice):
    system_of(tmp_path, [*WORDS, *[gaps(2)] * 200])
    program = (
        f"system = jointdec.load('.')\nforest = system.forest('a ' * 40, table_limit=9)\n{call}"
    )
    message = capped(program, status=1, python=True).stderr.splitlines()[-1]
    assert message.startswith("jointdec.") and "limit of" in message and advice in message


def test_a_feature_matrix_too_large(tmp_path):
    system = jointdec.load(
        system_of(tmp_path, [f"[X] ||| a ||| x ||| s{n}=1" for n in range(9000)])
    )
    with pytest.raises(Error, match="limit of 1 GiB; prune"):
        system.forest("a a a a", table_limit=0).feature_matrix()


def test_a_list_with_too_much_text(tmp_path):
    system = jointdec.load(system_of(tmp_path, [*WORDS[:2], f"[X] ||| b ||| {'y' * 10**6} |||"]))
    with pytest.raises(LimitError, match="limit of 1 GiB; ask for fewer") as caught:
        system.translate("b " + "a " * 10, nbest=1000)
    copy = pickle.loads(pickle.dumps(caught.value))  # as it comes back from a cluster's worker
    assert (str(copy), copy.advice) == (str(caught.value), "ask for fewer translations")


def test_a_saved_forest_too_large(tmp_path):
    (tmp_path / "f").write_bytes(
        b"jointdec forest, format 1\n" + zlib.compress(bytes(MAX_BYTES + 1))
    )
    with pytest.raises(Error, match="limit of 268,435,456 bytes"):
        Forest.load(tmp_path / "f")


def test_exact_searches_get_only_the_threads_that_memory_allows(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(os, "sysconf", {"SC_PHYS_PAGES": 8 << 18, "SC_PAGE_SIZE": 4096}.get)
    exact = Options(pop_limit=0)
    assert [search_thread_count(n, exact) for n in (None, 20)] == [3, 20]
    assert search_thread_count(None, Options()) == 64
