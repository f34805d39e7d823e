"""Opening somebody else's system runs none of their code."""

import shutil
import sys

import pytest

from jointdec import Error
from jointdec.text.parser import Parser

spacy = pytest.importorskip("spacy")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """An untrained parser, as `spacy train` would save it."""
    pipeline = spacy.blank("xx")
    pipeline.add_pipe("parser").add_label("dep")
    pipeline.initialize()
    pipeline.to_disk(path := tmp_path_factory.mktemp("parser"))
    return path


@pytest.fixture
def package(tmp_path, monkeypatch, folder):
    """The metadata's folder of an installed package `other`, which loads that parser."""
    (tmp_path / "other.py").write_text(
        f"import spacy\ndef load(**options): return spacy.load({str(folder)!r})"
    )
    (metadata := tmp_path / "other-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: other\nVersion: 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield metadata
    sys.modules.pop("other", None)


def test_a_folder_of_plain_data_parses(folder):
    (tree,) = Parser(str(folder)).parse([["one", "two"]])
    assert " one)" in tree and " two)" in tree


def test_only_a_package_that_is_a_spacy_model_is_imported(package):
    with pytest.raises(Error, match="cannot find the spaCy model other"):
        Parser("other").load()
    assert "other" not in sys.modules
    (package / "entry_points.txt").write_text("[spacy_models]\nother = other\n")
    assert Parser("other").load().pipe_names == ["parser"]


CALLBACK = '{"@callbacks":"spacy.copy_from_base_model.v1","tokenizer":"other","vocab":null}'


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('factory = "parser"', 'source = "other"', "source = other"),
        ('factory = "parser"', 'factory = "transformer"', "factory = transformer"),
        ("after_creation = null", f"after_creation = {CALLBACK}", "@callbacks = spacy.copy"),
        ("spacy.HashEmbedCNN", "spacy.TorchBiLSTMEncoder", "@architectures = spacy.Torch"),
    ],
)
def test_a_folder_that_could_run_code_is_refused(tmp_path, folder, package, old, new, cause):
    config = shutil.copytree(folder, tmp_path / "copy") / "config.cfg"
    config.write_text(config.read_text().replace(old, new))
    with pytest.raises(Error, match=f"its {cause}.* could run code"):
        Parser(str(config.parent)).load()
    assert "other" not in sys.modules
