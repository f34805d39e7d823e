"""A system folder's large parts, each loaded once, when a run first needs it."""

from functools import cached_property
from pathlib import Path
from threading import Lock

from jointdec import _core
from jointdec.config import read_config
from jointdec.formats.arpa import load_lm
from jointdec.formats.tables import load_table
from jointdec.text import TextPipeline, load_text_pipeline

# The build installs the grammars beside the extension, also in an editable install.
DEMO_FOLDER = Path(_core.__file__).resolve().parent / "grammars" / "demo"


class Resources:
    def __init__(self, folder: Path) -> None:
        self.config = read_config(folder)
        self.folder = folder.resolve()
        self._tables: dict[str, _core.Table] = {}
        self._loading = Lock()

    @property
    def is_demo(self) -> bool:
        return self.folder == DEMO_FOLDER

    @cached_property
    def text(self) -> TextPipeline:
        return load_text_pipeline(self.folder, self.config.text)

    @cached_property
    def lm(self) -> _core.LanguageModel | None:
        return load_lm(self.folder / self.config.lm) if self.config.lm else None

    def table(self, name: str) -> _core.Table:
        with self._loading:
            if name not in self._tables:
                self._tables[name] = load_table(self.folder, self.config.models[name])
            return self._tables[name]
