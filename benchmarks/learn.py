"""Measure learning on a copy of a system.

    python -m benchmarks.learn SYSTEM --source test.en --refs test.de --more other.en other.de

It translates a document in order, without learning and then learning each first reference after
its sentence. With `--more`, it goes on to learn those pairs, and times the last ones.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import jointdec
from benchmarks.figures import HEADER, Figure, at_least, at_most
from jointdec.formats.lines import read_lines

Pairs = Sequence[tuple[str, str]]

_SAMPLE = 100
_NEW_SOURCE, _NEW_TARGET = "zorblax", "quuxling"


def timed_learning(system: jointdec.System, source: str, target: str) -> float:
    start = time.perf_counter()
    system.learn(source, target)
    return 1000 * (time.perf_counter() - start)


def times(name: str, milliseconds: list[float]) -> Figure:
    figure = at_most(f"`learn` {name}, the slowest", max(milliseconds), 50, " ms", 1)
    measured = f"{figure.measured} (median {median(milliseconds):.1f})"
    return Figure(figure.name, measured, figure.target, figure.met)


def recalled(system: jointdec.System) -> Figure:
    sample = random.Random(1).sample(system.learnt, min(_SAMPLE, len(system.learnt)))
    exact = sum(system.translate(source).translation == target for source, target in sample)
    return at_least("learnt sentences that come back", 100 * exact / len(sample), 98, "%", 0)


def new_terms(system: jointdec.System, pairs: Pairs) -> Figure:
    """Respell a word and its translation in one pair, learn that, and try the word elsewhere."""
    used = tried = 0
    for source, target in pairs:
        found = system.translate(source)
        links = found.alignment
        for i, j in links:
            word, translation = found.source[i], found.words[j]
            others = [s for s, _ in pairs if s != source and word in s.split()]
            is_alone = sum(i == f or j == e for f, e in links) == 1
            is_once = source.split().count(word) == target.split().count(translation) == 1
            if is_alone and is_once and len(translation) > 4 and translation.isalpha() and others:
                taught = _respelled(source, word, _NEW_SOURCE)
                system.learn(taught, _respelled(target, translation, _NEW_TARGET))
                output = system.translate(_respelled(others[0], word, _NEW_SOURCE)).translation
                system.forget(taught)
                used, tried = used + (_NEW_TARGET in output.lower()), tried + 1
                break
        if tried == _SAMPLE:
            break
    return Figure("new terms that another sentence uses", f"{used} of {tried}")


def _respelled(sentence: str, word: str, new: str) -> str:
    return " ".join(new if each == word else each for each in sentence.split())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("system", type=Path)
    parser.add_argument("--source", type=Path, required=True)
    parser.add_argument("--refs", type=Path, nargs="+", required=True)
    parser.add_argument("--tokenize", help="as for `jointdec score`")
    parser.add_argument("--more", type=Path, nargs=2, metavar=("SOURCE", "TARGET"))
    arguments = parser.parse_args()
    pairs = list(zip(read_lines(arguments.source), read_lines(arguments.refs[0]), strict=True))

    def bleu(lines: list[str]) -> float:
        return jointdec.score([lines], arguments.refs, tokenize=arguments.tokenize)[0]["bleu"].score

    with tempfile.TemporaryDirectory() as scratch:
        jointdec.pack(arguments.system, copy := Path(scratch, "system"))
        system = jointdec.load(copy)
        before = bleu([system.translate(source).translation for source, _ in pairs])
        terms, outputs, milliseconds = new_terms(system, pairs), [], []
        for source, target in pairs:
            outputs.append(system.translate(source).translation)
            milliseconds.append(timed_learning(system, source, target))
        print(HEADER)
        print(Figure("BLEU without learning, and with it", f"{before:.2f}, {bleu(outputs):.2f}"))
        print(at_least("gain", bleu(outputs) - before, 2, " BLEU"))
        print(terms, times("during the document", milliseconds), recalled(system), sep="\n")
        if arguments.more:
            more = zip(*map(read_lines, arguments.more), strict=True)
            milliseconds = [timed_learning(system, *pair) for pair in more]
            print(times(f"after {len(system.learnt):,} pairs", milliseconds[-_SAMPLE:]))
            print(recalled(system))


if __name__ == "__main__":
    main()
