import warnings
from itertools import permutations

import pytest
from server.serving import serving

import jointdec

NOUNS = {"dog": "Hund", "park": "Park", "tree": "Baum", "ball": "Ball", "café": "Laden"}


@pytest.fixture(autouse=True)
def without_proxies(monkeypatch):
    """The clients must talk to our loopback server, whatever the environment says."""
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="session")
def systems(tmp_path_factory):
    """A folder with `en-de` and `de-en`. A dog has two translations, and "with" swaps nouns."""
    rows = [("Tom & Ann", "Tom & Ann", "012")]
    for (one, eins), (two, zwei) in [*permutations([*NOUNS.items(), ("dog", "Köter")], 2)]:
        rows += [
            (f"The {one} sees a {two} now.", f"Der {eins} sieht einen {zwei} jetzt.", "012345"),
            (f"{one} with {two}", f"{zwei} samt {eins}", "210"),
        ]
    rows += [("A dog runs.", "Ein Hund rennt.", "012")] * 2
    folder = tmp_path_factory.mktemp("systems")
    english, german, orders = zip(*rows, strict=True)
    links = [" ".join(f"{i}-{j}" for i, j in enumerate(order)) for order in orders]
    for name, lines in ("en", english), ("de", german), ("links", links):
        (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    for source, target in ("en", "de"), ("de", "en"):
        with warnings.catch_warnings(action="ignore", category=jointdec.JointdecWarning):
            jointdec.train(
                folder / source,
                folder / target,
                folder / f"{source}-{target}",
                alignments=folder / "links",
                source_lang=source,
                target_lang=target,
                units="word",
                models="hiero",
                word_classes=0,
                threads=1,
            )
    return folder


@pytest.fixture(scope="session")
def server(systems, pytestconfig):
    """It also has a tokenised system, from Chinese to English."""
    slides = f"zh:en={pytestconfig.rootpath / 'grammars' / 'slides'}"
    folders = systems / "en-de", systems / "de-en", slides
    with serving("--system", *folders, "--threads", 2) as running:
        yield running
