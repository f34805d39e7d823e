from collections.abc import Callable

from jointdec._core import Binarize, Escape, Table

class Corpus:
    def __init__(self, binarize: Binarize, /) -> None: ...
    def add(
        self, source: str, target: str, links: str, source_tree: str, target_tree: str, /
    ) -> None: ...

class Extractor: ...

def hiero_extractor(max_span: int, /) -> Extractor: ...
def t2s_extractor() -> Extractor: ...
def train_table(
    corpus: Corpus,
    extractor: Extractor,
    path: bytes,
    scratch_folder: bytes,
    threads: int,
    sort_bytes: int,
    advance: Callable[[float], None],
) -> int: ...
def needs_escape(table: Table, /) -> bool: ...
def write_rules(
    table: Table,
    inputs: list[str] | None,
    max_span: int,
    binarize: Binarize,
    escape: Escape,
    write: Callable[[bytes], object],
) -> int: ...
