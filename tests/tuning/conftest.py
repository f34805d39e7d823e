import random

import pytest

import jointdec
from jointdec.training.language_model import estimate_lm

CONFIG = """format = 1
lm = "lm.arpa"
[models.hiero]
kind = "hiero"
rules = "hiero.rules"
dialect = "cdec"
[models.t2s]
kind = "t2s"
rules = "t2s.rules"
dialect = "travatar"
[weights]
lm = 0.2
lm_oov = -1
words = 0
glue = 0
hiero = { p = 0.1, q = 1, rules = 0, unknown = -9 }
t2s = { p = 0.1, q = 1, rules = 0, unknown = -9 }
"""
HIDDEN = {"lm": 1, "lm_oov": -1, "words": 1.3, "glue": 0.2}
for model in ("hiero", "t2s"):
    HIDDEN |= {f"{model}.p": 1, f"{model}.q": -1, f"{model}.rules": 0, f"{model}.unknown": -9}


@pytest.fixture
def toy(tmp_path):
    """A random system, and a development set that it gets all right with hidden weights."""
    draw = random.Random(1)
    folder = tmp_path / "toy"
    folder.mkdir()

    def phrase(*lengths):
        return draw.choices("ABCDEFGH", k=draw.choice(lengths))

    def values():
        return f"p={draw.uniform(-2, 0):.3f} q={draw.uniform(-2, 0):.3f}"

    def write(path, lines):
        path.write_text("".join(f"{line}\n" for line in lines))

    hiero, t2s = [], []
    for word in "abcdef":
        targets = [phrase(1, 2) for _ in range(2)]
        hiero += [f"[X] ||| {word} ||| {' '.join(words)} ||| {values()}" for words in targets]
        hiero.append(f"[X] ||| {word} [X,1] ||| [X,1] {targets[0][0]} ||| {values()}")
        for words in (targets[0], phrase(1)):
            quoted = " ".join(f'"{target}"' for target in words)
            t2s.append(f'N ( "{word}" ) ||| {quoted} ||| {values()}')
    for tail in "NS":
        t2s += [f"S ( x0:N x1:{tail} ) ||| {order} ||| {values()}" for order in ("x0 x1", "x1 x0")]
    write(folder / "hiero.rules", hiero)
    write(folder / "t2s.rules", t2s)
    (folder / "jointdec.toml").write_text(CONFIG)
    estimate_lm([phrase(4, 8) for _ in range(30)], 2, folder / "lm.arpa")

    def tree(first, *rest):
        return f"(S (N {first}) {tree(*rest)})" if rest else f"(N {first})"

    sentences = [draw.choices("abcdef", k=draw.randint(3, 6)) for _ in range(40)]
    trees = [tree(*words) for words in sentences]
    found = jointdec.load(folder).translate_batch(trees=trees, weights=HIDDEN)
    write(tmp_path / "dev.src", map(" ".join, sentences))
    write(tmp_path / "dev.tree", trees)
    write(tmp_path / "dev.ref", (each.translation for each in found))
    return folder
