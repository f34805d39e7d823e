"""The folders of cpp/ include one way, as import-linter checks for the Python packages."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1] / "cpp"
# A folder may include itself and the folders of earlier layers.
LAYERS = [
    {"base"},
    {"grammar"},
    {"forest", "lm", "extraction"},
    {"features", "index"},
    {"models", "search", "combination", "training"},
    {"decoder", "learning"},
    {"tuning"},
    {"bindings"},
]


def test_folders_include_only_lower_layers():
    assert {path.name for path in ROOT.iterdir()} == set().union(*LAYERS)
    for number, layer in enumerate(LAYERS):
        for folder in layer:
            allowed = {folder}.union(*LAYERS[:number])
            for path in (ROOT / folder).rglob("*.*"):
                included = re.findall(r'^#include "(\w+)/', path.read_text("utf-8"), re.MULTILINE)
                assert set(included) <= allowed, path
