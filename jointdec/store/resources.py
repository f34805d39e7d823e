"""A system folder's large parts, each loaded once, when a run first needs it."""

from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from jointdec import _core
from jointdec.base.paths import name_of
from jointdec.formats.arpa import load_lm
from jointdec.formats.lines import read_lines
from jointdec.neural import require_extra
from jointdec.store.config import FILE_NAME, ModelConfig, read_config
from jointdec.store.tables import load_table
from jointdec.store.weights import TUNED_FOLDER
from jointdec.text import TextPipeline, load_text_pipeline

if TYPE_CHECKING:
    from jointdec.neural.search import Ensemble

# The build installs the grammars beside the extension, also in an editable install.
DEMO_FOLDER = Path(_core.__file__).resolve().parent / "grammars" / "demo"
# A KenLM binary holds only hashes of its n-grams, so training leaves its text beside it.
ARPA_COPIES = {"lm.kenlm": "lm.arpa.gz", "classes.kenlm": "classes.arpa.gz"}


class Resources:
    def __init__(self, folder: Path) -> None:
        self.config = read_config(folder)
        self.folder = folder.resolve()
        self._tables: dict[ModelConfig, _core.Table] = {}
        self._ensembles: dict[str, Ensemble] = {}
        self._loading = Lock()

    @property
    def is_demo(self) -> bool:
        return self.folder == DEMO_FOLDER

    @property
    def files(self) -> list[Path]:
        """The files that make up the system, apart from its tuned weights."""
        copies = [ARPA_COPIES[name] for name in self.config.files if name in ARPA_COPIES]
        names = [FILE_NAME, *self.config.files, *copies, *self.text.files]
        return [self.folder / name for name in names]

    @property
    def tuned_files(self) -> list[Path]:
        return sorted((self.folder / TUNED_FOLDER).glob("*.toml"))

    @cached_property
    def text(self) -> TextPipeline:
        return load_text_pipeline(self.folder, self.config.text)

    @cached_property
    def lm(self) -> _core.LanguageModel | None:
        return load_lm(self.folder / self.config.lm) if self.config.lm else None

    @cached_property
    def class_lm(self) -> _core.LanguageModel | None:
        if not (self.config.class_lm and self.lm):
            return None
        classes, ngrams = (self.folder / file for file in self.config.class_lm)
        return self.lm.with_classes(load_lm(ngrams), list(read_lines(classes)), name_of(classes))

    def table(self, name: str) -> _core.Table:
        return self._load(self.config.models[name])

    def reordering(self, name: str) -> _core.Table | None:
        table = self.config.models[name].reordering_table
        return self._load(table) if table else None

    def _load(self, table: ModelConfig) -> _core.Table:
        with self._loading:
            if table not in self._tables:
                self._tables[table] = load_table(self.folder, table)
            return self._tables[table]

    def ensemble(self, name: str) -> "Ensemble":
        require_extra()
        from jointdec.neural.search import Ensemble

        with self._loading:
            if name not in self._ensembles:
                files = [self.folder / file for file in self.config.neural[name].networks]
                self._ensembles[name] = Ensemble.load_for_threads(files)
            return self._ensembles[name]
