from collections.abc import Callable, Sequence

from jointdec._core import Binarize, Escape, Table

class Corpus:
    def __init__(self, binarize: Binarize, /) -> None: ...
    def add(
        self, source: str, target: str, links: str, source_tree: str, target_tree: str, /
    ) -> None: ...

class Bitext:
    def add(self, source: Sequence[str], target: Sequence[str], /) -> None: ...

def align_by_agreement(
    bitext: Bitext, threshold: float, threads: int, advance: Callable[[float], None], /
) -> list[str]: ...
def align_monotone(
    bitext: Bitext, max_runs: int, threads: int, advance: Callable[[float], None], /
) -> list[str]: ...

class Extractor:
    drops_single_gapped: bool

def monotone_extractor(max_span: int, /) -> Extractor: ...
def hiero_extractor(max_span: int, /) -> Extractor: ...
def phrase_extractor(max_span: int, /) -> Extractor: ...
def s2t_extractor() -> Extractor: ...
def t2t_extractor() -> Extractor: ...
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
def train_reordering(corpus: Corpus, max_span: int, path: bytes, /) -> int: ...
def train_context_network(
    corpus: Corpus,
    window: int,
    word_ends: Sequence[str],
    max_inputs: int,
    seed: int,
    advance: Callable[[float], None],
    /,
) -> bytes: ...
def needs_escape(table: Table, /) -> bool: ...
def write_rules(
    table: Table,
    inputs: list[str] | None,
    max_span: int,
    binarize: Binarize,
    escape: Escape,
    write: Callable[[bytes], object],
) -> int: ...
