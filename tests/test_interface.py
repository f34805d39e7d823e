"""The public interface is what stored/interface.txt lists: no less, and by no accident more.

`python tests/test_interface.py` prints today's list.
"""

import argparse
import dataclasses
import inspect
import json
import typing
from itertools import count
from pathlib import Path

import pytest

import jointdec
from jointdec import cli as command_line

RELEASED = Path(__file__).parent / "stored" / "interface.txt"
SLIDES = Path(__file__).parents[1] / "grammars" / "slides"
TREE = "(VP (VV fabiao) (NN yanjiang))"


def parameters(function):
    """Each after its position, unless it is a keyword alone. `?` marks an optional one."""
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is each.VAR_KEYWORD:
            (keywords,) = typing.get_args(each.annotation)
            yield from (f"{name}?" for name in keywords.__annotations__)
        else:
            place = "" if each.kind is each.KEYWORD_ONLY else f"{position}:"
            yield f"{place}{each.name}{'' if each.default is each.empty else '?'}"


def results():
    """An object of each class that the API gives out."""
    system = jointdec.load(SLIDES)
    best, forest = system.translate(tree=TREE), system.forest(tree=TREE)
    packed, why = forest.packed(), best.explain()
    yield from (system, best, best.derivation, why, why.parts[0], best.derivation.draw())
    yield from (forest, forest.nodes[0], forest.edges[0], forest.arrays, forest.posteriors())
    yield from (packed, packed.nodes[0], packed.edges[0])
    for record in jointdec.Score, jointdec.TuningResult:
        yield record(**dict.fromkeys(field.name for field in dataclasses.fields(record)))


def python_interface():
    yield "jointdec", jointdec.__all__
    for name in jointdec.__all__:
        if inspect.isfunction(function := getattr(jointdec, name)):
            yield f"jointdec.{name}()", list(parameters(function))
    for result in results():
        owner, inherited = type(result).__name__, dir(tuple) if isinstance(result, tuple) else ()
        names = [name for name in dir(result) if name[0] != "_" and name not in inherited]
        yield owner, names
        for name in names:
            if inspect.isroutine(method := getattr(result, name)):
                yield f"{owner}.{name}()", list(parameters(method))


def arguments(command, parser):
    """`=` marks a flag that takes a value, and `...` one that takes several."""
    words, positions = [], count(1)
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from arguments(f"{command} {name}", inner)
        elif action.dest != "help":
            takes = "" if action.nargs == 0 else "=..." if action.nargs in ("+", "*") else "="
            optional = not action.required or action.nargs == "*"
            for name in action.option_strings or [f"argument{next(positions)}"]:
                words.append(f"{name}{takes}{'?' * optional}")
                words += [f"{name}={choice}" for choice in action.choices or ()]
    yield command, words


def command_interface():
    for name in command_line.COMMANDS:
        everything = arguments("jointdec", command_line._parser(name))
        yield from (pair for pair in everything if pair[0].split()[1:2] == [name])


def items(interface):
    return {f"{owner}: {word}" for owner, words in interface for word in ["", *words]}


@pytest.fixture(scope="module")
def today():
    return items([*python_interface(), *command_interface()])


@pytest.fixture(scope="module")
def released():
    lines = (line.partition(" | ") for line in RELEASED.read_text().splitlines())
    return items((owner.removesuffix(" |"), words.split()) for owner, _, words in lines)


def test_nothing_that_was_released_is_gone(today, released):
    assert sorted(released - today) == []


def test_all_that_is_public_is_listed(today, released):
    assert sorted(today - released) == [], f"make it private, or add it to {RELEASED.name}"


@pytest.mark.parametrize(
    "call",
    [
        lambda system: system.translate(tree=TREE, threads=1),
        lambda system: system.translate_batch(trees=[TREE], n_best=2),
        lambda system: system.forest(tree=TREE, nbest=2),
        lambda system: system.force(tree=TREE, translation="a", confidence=True),
        lambda system: system.forest(tree=TREE).draw(ids=[0]),
        lambda system: jointdec.tune(system, "source", "refs", glossary={}),
        lambda system: jointdec.combine([["a"], ["a"]], format="text"),
    ],
)
def test_an_option_that_is_not_listed_is_refused(call):
    with pytest.raises(TypeError, match=r"^\w+\(\) got an unexpected keyword argument"):
        call(jointdec.load(SLIDES))


def test_the_keys_of_machine_readable_output(cli, tmp_path):
    options = ["--format", "jsonl", "--nbest", 2, "--alignments", "--confidence"]
    done = cli("decode", "--system", SLIDES, *options, stdin=f"{TREE}\n(((\n", status=1)
    good, faulty = map(json.loads, done.stdout.splitlines())
    entry = {"translation", "score", "features", "source", "words", "alignment", "confidence"}
    entry |= {"source_offsets", "offsets"}
    assert (good.keys(), good["nbest"][0].keys()) == ({"id", *entry, "nbest"}, entry)
    assert faulty.keys() == {"id", "translation", "score", "features", "error", "nbest"}

    (tmp_path / "text").write_text("a b c d\n")
    done = cli("score", "text", "--refs", "text", "--metrics", "bleu", "--format", "json")
    keys = {"output", "metric", "score", "signature", "details", "interval", "p_value"}
    assert json.loads(done.stdout)[0]["bleu"].keys() == keys


if __name__ == "__main__":
    for owner, words in [*python_interface(), *command_interface()]:
        print(owner, "|", *words)
