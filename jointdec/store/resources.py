"""A system folder's large parts, each loaded once, when a run first needs it."""

import zlib
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from jointdec import _core
from jointdec.base.errors import Error
from jointdec.base.forking import loading
from jointdec.base.paths import name_of
from jointdec.formats.arpa import load_lm
from jointdec.formats.lines import read_lines
from jointdec.neural import require_extra
from jointdec.store.checksums import text_checksum
from jointdec.store.config import FILE_NAME, ModelConfig, read_config
from jointdec.store.context_networks import load_context_network
from jointdec.store.features import load_feature
from jointdec.store.learnt_file import LEARNT_FILE
from jointdec.store.memory import MEMORY_FILE, Memory, read_memory
from jointdec.store.tables import load_table
from jointdec.store.weights import TUNED_FOLDER
from jointdec.text import TextPipeline, load_text_pipeline
from jointdec.text.pipeline import TEXT_FILES

if TYPE_CHECKING:
    from jointdec.neural.search import Ensemble

Part = TypeVar("Part")

# The build installs the grammars beside the extension, also in an editable install.
DEMO_FOLDER = Path(_core.__file__).resolve().parent / "grammars" / "demo"
# A KenLM binary holds only hashes of its n-grams. So that it can be exported, the text that it was
# estimated from stands beside it, or else the ARPA file that it was made from.
LM_TEXTS = {"lm.kenlm": "lm.text.gz", "classes.kenlm": "classes.text.gz"}
ARPA_COPIES = {"lm.kenlm": "lm.arpa.gz", "classes.kenlm": "classes.arpa.gz"}


class Resources:
    def __init__(self, folder: Path) -> None:
        self.config = read_config(folder)
        self.folder = folder.resolve()
        self._parts: dict[Hashable, Any] = {}
        names = [*self.config.files, *TEXT_FILES]
        self._stamps = {name: _stamp(self.folder / name) for name in names}

    @property
    def is_demo(self) -> bool:
        return self.folder == DEMO_FOLDER

    @property
    def files(self) -> list[Path]:
        """The files that make up the system, apart from its tuned weights."""
        copies = [
            each[name]
            for each in (LM_TEXTS, ARPA_COPIES)
            for name in self.config.files
            if name in each
        ]
        names = [FILE_NAME, *self.config.files, *copies, *self.text.files, LEARNT_FILE, MEMORY_FILE]
        return [self.folder / name for name in names]

    @property
    def tuned_files(self) -> list[Path]:
        return sorted((self.folder / TUNED_FOLDER).glob("*.toml"))

    @property
    def text(self) -> TextPipeline:
        return self._text[0]

    @property
    def units_name(self) -> str:
        """Two systems have the same only if they cut all text into the same units."""
        return self._text[1]

    @property
    def _text(self) -> tuple[TextPipeline, str]:
        def load() -> tuple[TextPipeline, str]:
            text = load_text_pipeline(self.folder, self.config.text)
            # This is done now, since training may replace the files while the system is open.
            checksum = zlib.crc32(repr(sorted(self.config.text.items())).encode())
            for name in text.files:
                checksum = zlib.crc32((self.folder / name).read_bytes(), checksum)
            return text, f"{checksum:08x}"

        return self._once("text", TEXT_FILES, load)

    @property
    def memory(self) -> Memory:
        return self._once("memory", [], lambda: read_memory(self.folder))

    @property
    def lm(self) -> _core.LanguageModel | None:
        name = self.config.lm
        return self._once("lm", [name], lambda: load_lm(self.folder / name)) if name else None

    @property
    def class_lm(self) -> _core.LanguageModel | None:
        files = self.config.class_lm
        if not (files and (words := self.lm)):
            return None

        def load() -> _core.LanguageModel:
            ngrams, name = load_lm(self.folder / files.ngrams), name_of(self.folder / files.classes)
            return words.with_classes(ngrams, self.checked_lines(files.classes), name)

        return self._once("class_lm", files, load)

    def checked_lines(self, name: str) -> list[str]:
        """The lines of one of the system's text files. They must have the recorded checksum."""
        lines = list(read_lines(self.folder / name))
        if name in self.config.checksums and text_checksum(lines) != self.config.checksums[name]:
            raise Error(
                f"{name_of(self.folder / name)}: the file is damaged or cut off; copy it again,"
                f" or if you edited it, remove its line from [checksums] in {FILE_NAME}"
            )
        return lines

    def table(self, name: str) -> _core.PackedRules:
        return self._table(self.config.models[name])

    def reordering(self, name: str) -> _core.Table | None:
        if not (model := self.config.models[name].reordering_table):
            return None
        if not isinstance(table := self._table(model), _core.Table):
            raise Error(f"{name_of(self.folder / model.rules)} is no table of reordering scores")
        return table

    def context(self, name: str) -> _core.ContextNetwork | None:
        if not (file := self.config.models[name].context):
            return None
        return self._once(
            ("context", file), [file], lambda: load_context_network(self.folder / file)
        )

    def feature(self, name: str) -> _core.Feature:
        config = self.config.features[name]
        files = filter(None, [config.file])
        return self._once(config, files, lambda: load_feature(self.folder, config))

    def ensemble(self, name: str) -> "Ensemble":
        files = self.config.neural[name].networks

        def load() -> "Ensemble":
            require_extra()
            from jointdec.neural.search import Ensemble

            return Ensemble.load_for_threads([self.folder / file for file in files])

        return self._once(("ensemble", name), files, load)

    def shared(self, make: Callable[["Resources"], Part]) -> Part:
        """The one `make(self)` of this opened system, for a part that a higher layer defines."""
        return self._once(make, [], lambda: make(self))

    def _table(self, model: ModelConfig) -> _core.PackedRules:
        return self._once(model, [model.rules], lambda: load_table(self.folder, model))

    def _once(self, key: Hashable, files: Iterable[str], load: Callable[[], Part]) -> Part:
        """Load a part from `files`, unless that was done under this `key` already."""
        if key not in self._parts:
            with loading:
                if key not in self._parts:
                    part = load()
                    self._check_unchanged(files)
                    self._parts[key] = part
        return cast(Part, self._parts[key])

    def _check_unchanged(self, files: Iterable[str]) -> None:
        """A file that is newer than the opened system need not fit its other parts or weights."""
        for name in files:
            if self._stamps.get(name) not in (None, _stamp(self.folder / name)):
                cause = "the file was written to while it was in use; open the system again"
                raise Error(f"{name_of(self.folder / name)}: {cause}")


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None  # loading reports it, if a run needs this file
    return status.st_size, status.st_mtime_ns
