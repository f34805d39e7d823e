from collections.abc import Callable, Sequence

from jointdec._core import Binarize, Escape, Index, Table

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
def align_by_sampling(
    bitext: Bitext, seed: int, threads: int, advance: Callable[[float], None], /
) -> list[str]: ...
def align_monotone(
    bitext: Bitext, max_runs: int, threads: int, advance: Callable[[float], None], /
) -> list[str]: ...
def mine_monotone(
    bitext: Bitext, seeds: int, max_runs: int, /
) -> tuple[list[float], list[list[int]]]:
    """Each pair's log odds of being a spelling, and the position that writes each target unit."""

class Extractor:
    def __init__(self, name: str, max_span: int, /) -> None: ...

class IndexLimits:
    listed_pairs: int
    rare_count: int
    kept_rules: int

def train_index(
    corpus: Corpus,
    extractor: Extractor,
    limits: IndexLimits,
    path: bytes,
    scratch_folder: bytes,
    threads: int,
    sort_bytes: int,
    advance: Callable[[float], None],
) -> int: ...
def write_whole_table(
    index: Index,
    path: bytes,
    scratch_folder: bytes,
    threads: int,
    sort_bytes: int,
    advance: Callable[[float], None],
) -> int: ...
def train_reordering(corpus: Corpus, max_span: int, path: bytes, /) -> int: ...
def train_joint_networks(
    corpus: Corpus,
    copies: int,
    steps: int,
    seed: int,
    threads: int,
    advance: Callable[[float], object],
    /,
) -> bytes: ...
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
