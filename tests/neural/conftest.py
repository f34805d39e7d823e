import random
from importlib.util import find_spec

import numpy as np
import pytest
from support import run_command

if find_spec("torch") is None:
    collect_ignore = ["test_network.py", "test_imagine.py", "test_joint.py"]

COLORS = {"red": "rot", "blue": "blau", "green": "grün", "[X,1]": "|||"}
THINGS = {"dog": "hund", "cat": "katze", "<s>": "</s>", "<script>": "<unk>"}


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A task with a known answer: translate each word, and put each colour after its thing.

    An image is the sum of its words' vectors.
    """
    folder = tmp_path_factory.mktemp("toy")
    chance = random.Random(1)
    phrases = [(color, thing) for color in COLORS for thing in THINGS]
    doubles = [[first, second] for first in phrases for second in phrases]
    chance.shuffle(doubles)
    singles = [[phrase] for phrase in phrases]
    for name, sentences in {"train": doubles[20:] + singles * 2, "dev": doubles[:20]}.items():
        source = [" ".join(f"{color} {thing}" for color, thing in s) for s in sentences]
        target = [" ".join(f"{THINGS[t]} {COLORS[c]}" for c, t in s) for s in sentences]
        (folder / f"{name}.en").write_text("\n".join(source) + "\n")
        (folder / f"{name}.de").write_text("\n".join(target) + "\n", encoding="utf-8")
    vectors = dict(zip([*COLORS, *THINGS], np.eye(8), strict=True))
    (folder / "captions.en").write_text("".join(f"{c} {t}\n" for c, t in phrases))
    np.save(folder / "images.npy", [vectors[c] + vectors[t] for c, t in phrases])
    return folder


@pytest.fixture(scope="session")
def train_toy(toy):
    def train(out, *options, images=True):
        described = ["--captions", toy / "captions.en", "--features", toy / "images.npy"]
        arguments = [
            *("imagine", "train", "--source", toy / "train.en", "--target", toy / "train.de"),
            *("--dev-source", toy / "dev.en", "--dev-refs", toy / "dev.de", "--out", out),
            *("--embedding-size", 32, "--hidden-size", 32, "--batch-size", 32, "--threads", 1),
            *("--learning-rate", 0.01, "--device", "cpu", *(described if images else []), *options),
        ]
        return run_command(arguments)

    return train


@pytest.fixture(scope="session")
def toy_model(toy, train_toy):
    assert train_toy(toy / "model", "--epochs", 40, "--batch-size", 16, "--patience", 9) == 0
    return toy / "model"
