import warnings

import pytest

import jointdec


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """A quick system from pairs of lines. With `in_order`, the nth words are linked."""

    def make(pairs, source_lang, target_lang, *, units="word", in_order=False, **options):
        folder = tmp_path_factory.mktemp("trained")
        columns = {"source": [pair[0] for pair in pairs], "target": [pair[1] for pair in pairs]}
        if in_order:
            counts = (len(line.split(" ")) for line in columns["source"])
            columns["alignments"] = [" ".join(f"{i}-{i}" for i in range(n)) for n in counts]
        for name, lines in columns.items():
            (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*fixed discounts")
            return jointdec.train(
                **{name: folder / name for name in columns},
                out=folder / "system",
                source_lang=source_lang,
                target_lang=target_lang,
                units=units,
                models="hiero",
                aligner="fast_align",
                word_classes=0,
                threads=1,
                **options,
            )

    return make
