import random

import pytest
from training.corpora import cipher_corpus, write_corpus

from jointdec.text import TextSettings, learn_text_pipeline
from jointdec.training.alignment import Linking, align
from jointdec.training.thot_aligners import _symmetrize


@pytest.fixture
def links(tmp_path):
    """Each pair's links, as a sorted list. The lines are units already."""

    def run(source, target, aligner, views=("units", "units"), threads=2, units="word"):
        files = write_corpus(tmp_path, {"source": source, "target": target})
        text = learn_text_pipeline(TextSettings(None, None, units, units), [], [])
        out, linking = tmp_path / "links", Linking(*views, aligner)
        align(*files.values(), out, text, linking, seed=1, threads=threads, advance=float)
        return [sorted(line.split()) for line in out.read_text().split("\n")[:-1]]

    return run


@pytest.mark.parametrize("aligner", ["hmm", "gibbs", "eflomal", "fast_align"])
def test_an_aligner_finds_a_cipher(links, aligner):
    corpus = {name: ["", *lines] for name, lines in cipher_corpus(150).items()}
    found = links(corpus["source"], corpus["target"], aligner)
    assert found[0] == []
    right = [sorted(line.split()) for line in corpus["alignments"]]
    assert sum(a == b for a, b in zip(found, right, strict=True)) > 140


def test_symmetrisation_is_grow_diag_final_and():
    # Both have 0-0. 0-1 touches it, and 2-3 joins two unaligned words; 2-5 does neither.
    assert _symmetrize("1 1 0 3 0 0", "1 0 0") == "0-0 0-1 2-3"
    assert _symmetrize("1 0 0 3 0 3", "1 0 4") == "0-0 2-3"


def test_sampled_links_are_the_same_on_any_number_of_threads(links):
    draw = random.Random(1)
    # Random text leaves every link in doubt, so that any other draw would show.
    noise = [[" ".join(draw.choices("abcdefg", k=6)) for _ in range(50)] for _ in range(2)]
    assert links(*noise, "gibbs", threads=1) == links(*noise, "gibbs", threads=2)


def test_sampling_links_new_words_by_their_places(links):
    corpus = cipher_corpus(150)
    found = links([*corpus["source"], "f1 x y f2"], [*corpus["target"], "e1 u v e2"], "gibbs")
    assert {"0-0", "3-3"} <= set(found[-1]) <= {"0-0", "1-1", "1-2", "2-1", "2-2", "3-3"}


def test_a_word_without_a_translation_stays_unlinked(links):
    corpus = cipher_corpus(150)
    draw, sources = random.Random(1), []
    for line in corpus["source"]:
        sources.append(f"{line} hm" if draw.random() < 0.5 else line)
    found = links(sources, corpus["target"], "hmm")
    right = [sorted(line.split()) for line in corpus["alignments"]]
    assert sum(a == b for a, b in zip(found, right, strict=True)) > 140


def test_long_lines_and_far_jumps_are_linked(links):
    corpus, words = cipher_corpus(300), [*range(40)] * 9
    turned = words[20:40] + words[:20]
    sources = [" ".join(f"f{n}" for n in each) for each in (words, words[:40])]
    targets = [" ".join(f"e{n}" for n in each) for each in (words, turned)]
    *_, long, far = links(corpus["source"] + sources, corpus["target"] + targets, "hmm")
    assert long == sorted(f"{n}-{n}" for n in range(360))
    assert far == sorted(f"{n}-{(n + 20) % 40}" for n in range(40))


def test_a_link_between_words_joins_all_their_pieces(links):
    sources = ["hund ⁀e bellen", "hund ⁀e", "bellen", "hund ⁀chen"] * 5
    targets = ["dog ⁀s bark", "dog ⁀s", "bark", "pup ⁀py"] * 5
    found = links(sources, targets, "hmm", ("words", "stems"), units="subword")
    assert found[0] == ["0-0", "0-1", "1-0", "1-1", "2-2"]


@pytest.mark.parametrize("aligner", ["hmm", "monotone"])
def test_numbers_spans_and_equal_sides_need_no_evidence(links, aligner):
    found = links(["a 12 ▸%s 345", "q r q"], ["345 ▸%s b 12", "q r q"], aligner)
    assert {"1-3", "2-1", "3-0"} <= set(found[0]) <= {"0-2", "1-3", "2-1", "3-0"}
    assert found[1] == ["0-0", "1-1", "2-2"]


def test_the_monotone_aligner_finds_silent_and_double_letters(links):
    sounds = {"a": "A", "b": "B", "e": "E", "h": "", "o": "O", "x": "K S", "t": "T"}
    draw = random.Random(1)
    words = [draw.sample(sorted(sounds), draw.randint(3, 6)) for _ in range(200)]
    sources = [" ".join(word) for word in [*words, "hoxa", "a"]]
    targets = [" ".join(sounds[letter] for letter in word) for word in words]
    targets += ["O K S A", "A B E O T"]
    found = links(sources, targets, "monotone")
    assert found[-2:] == [["1-0", "2-1", "2-2", "3-3"], []]
    assert found == links(sources, targets, "monotone", threads=1)


def test_characters_past_the_monotone_aligners_memory_are_still_aligned(links, monkeypatch):
    monkeypatch.setattr("jointdec.training.alignment._MAX_RUNS", 1000)
    draw, readings = (
        random.Random(1),
        {"馬": "m a", "中": "z h o n g", "山": "s h a n", "人": "r e n"},
    )
    rows = [draw.choices(list(readings), k=draw.randint(1, 4)) for _ in range(300)]
    sources = [*map(" ".join, rows), "馬 鵝 山"]
    targets = [*(" ".join(map(readings.get, row)) for row in rows), "m a e s h a n"]
    found = links(sources, targets, "monotone")
    assert found[-1] == ["0-0", "0-1", "1-2", "2-3", "2-4", "2-5", "2-6"]
