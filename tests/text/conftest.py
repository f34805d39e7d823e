import warnings
from itertools import permutations

import pytest

import jointdec


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """A quick system from pairs of lines.

    A pair may have a third part: for each source word, the position of its target word, or None
    if they are in order.
    """

    def make(pairs, source_lang, target_lang, *, units="word", models="hiero", **options):
        folder = tmp_path_factory.mktemp("trained")
        columns = {"source": [pair[0] for pair in pairs], "target": [pair[1] for pair in pairs]}
        if len(pairs[0]) > 2:
            orders = (order or range(len(source.split())) for source, _, order in pairs)
            columns["alignments"] = [" ".join(f"{i}-{j}" for i, j in enumerate(o)) for o in orders]
        for name, lines in columns.items():
            (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*(fixed discounts|hold the same text)")
            return jointdec.train(
                **{name: folder / name for name in columns},
                out=folder / "system",
                source_lang=source_lang,
                target_lang=target_lang,
                units=units,
                models=models,
                word_classes=0,
                threads=1,
                **options,
            )

    return make


_NOUNS = {"dog": "Hund", "park": "Park", "tree": "Baum", "ball": "Ball", "table": "Tisch"}


@pytest.fixture(scope="session")
def german_pairs():
    """Each pair with its links. After "today" the German verb goes last, and "with" swaps nouns."""
    pairs = []
    for (one, eins), (two, zwei) in permutations(_NOUNS.items(), 2):
        pairs += [
            (f"The {one} sees a {two} now.", f"Der {eins} sieht einen {zwei} jetzt.", None),
            (
                f"Today the {one} likes a {two}",
                f"Heute der {eins} einen {zwei} mag",
                [0, 1, 2, 5, 3, 4],
            ),
            (f"{one} with {two}", f"{zwei} samt {eins}", [2, 1, 0]),
        ]
    pairs += [("open the file", "öffne die Datei", None), ("We save it", "Wir sichern es", None)]
    pairs += [
        ("the man files it", "der Mann ordnet es", None),
        ("they tell us who", "sie sagen uns wer", None),
    ]
    pairs += [
        ("%s with %d", "%d samt %s", [2, 1, 0]),
        ("%1$s with %2$s", "%2$s samt %1$s", [2, 1, 0]),
    ]
    return pairs


@pytest.fixture(scope="session", params=["word", "subword"])
def german(request, train, german_pairs):
    return train(german_pairs, "en", "de", units=request.param)
