from collections.abc import Callable

class Corpus:
    def __init__(self, binarize: str, /) -> None: ...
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
def write_rules(
    path: bytes,
    inputs: list[str] | None,
    max_span: int,
    binarize: str,
    escape: bool,
    write: Callable[[bytes], object],
) -> int: ...
