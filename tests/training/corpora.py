"""Small corpora for the tests of `train`, `info` and `export`."""

import random
from pathlib import Path

DEMO = Path(__file__).parents[2] / "grammars" / "demo" / "corpus"

# Adjectives follow their nouns on the target side.
TOY = {
    "source": ["a red house", "a blue car", "the red car", "the house"],
    "target": ["une maison rouge", "une voiture bleue", "la voiture rouge", "la maison"],
    "source_trees": [
        "(NP (DT a) (JJ red) (NN house))",
        "(NP (DT a) (JJ blue) (NN car))",
        "(NP (DT the) (JJ red) (NN car))",
        "(NP (DT the) (NN house))",
    ],
    "alignments": ["0-0 1-2 2-1"] * 3 + ["0-0 1-1"],
}


def write_corpus(folder, corpus=TOY, **changes):
    """The keywords of `train` for files with these lines. None leaves a file out."""
    paths = {}
    for name, lines in (corpus | changes).items():
        if lines is not None:
            paths[name] = folder / f"{name}.txt"
            paths[name].write_bytes("".join(f"{line}\n" for line in lines).encode())
    return paths


def as_flags(keywords):
    return [
        part for name, value in keywords.items() for part in (f"--{name.replace('_', '-')}", value)
    ]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def cipher_corpus(size, longest=9):
    """Random sentences, translated word by word with the first two swapped."""
    rng = random.Random(size)
    corpus = {"source": [], "target": [], "alignments": []}
    for _ in range(size):
        words = rng.sample(range(40), rng.randint(3, longest))
        order = [1, 0, *range(2, len(words))]
        corpus["source"].append(" ".join(f"f{word}" for word in words))
        corpus["target"].append(" ".join(f"e{words[i]}" for i in order))
        corpus["alignments"].append(" ".join(f"{i}-{j}" for i, j in enumerate(order)))
    return corpus
