"""The options of decoding, for the API and the command line alike."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from jointdec import _core
from jointdec.base.checks import check_choice, check_count
from jointdec.base.errors import Error
from jointdec.base.paths import StrPath
from jointdec.decoding.rescoring import Function, check_functions
from jointdec.store.weights import Weights
from jointdec.text.glossary import GlossaryLike

MODES = tuple(_core.Mode.__members__)
SHARINGS = tuple(_core.Sharing.__members__)
DEFAULT_SHARING, DEFAULT_MODE = "edge", "mdd"
DEFAULT_POP_LIMIT, DEFAULT_TABLE_LIMIT = 100, 30
MAX_THREADS = 1024
_SEARCH_BYTES = 2 << 30  # what the limits of cpp/base/limits.h come to


@dataclass(frozen=True, kw_only=True)
class Options:
    """None stands for the system's `[defaults]`, or else for the defaults above and all models."""

    models: Sequence[str] | str | None = None  # names, or one string with commas
    sharing: str | None = None
    mode: str | None = None
    weights: Weights | StrPath | None = None  # in place of all the system's
    pop_limit: int | None = None  # 0 is none
    table_limit: int | None = None  # 0 is none
    nbest: int = 1
    glossary: GlossaryLike | None = None
    encoding: str | None = None  # of the glossary's file
    rescore: int = 0  # how many of the best translations get their exact sums
    confidence: bool = False
    features: Mapping[str, Function] | None = None

    def __post_init__(self) -> None:
        if self.sharing is not None:
            check_choice("sharing", self.sharing, SHARINGS)
        if self.mode is not None:
            check_choice("mode", self.mode, MODES)
        if not isinstance(self.weights, Mapping | str | os.PathLike | None):
            raise Error(f"weights must be a mapping or a file, not {type(self.weights).__name__}")
        for name, limit in ("pop", self.pop_limit), ("table", self.table_limit):
            if limit is not None:
                check_count(f"the {name} limit", limit, least=0)
        check_count("nbest", self.nbest, least=1, most=_core.MAX_NBEST)
        if self.features is not None:
            check_functions(self.features)
        check_count("rescore", self.rescore, least=0, most=_core.MAX_NBEST)


class SearchKeywords(TypedDict, total=False):
    models: Sequence[str] | str | None
    sharing: str
    mode: str
    weights: Weights | StrPath | None
    pop_limit: int
    table_limit: int


class ForestKeywords(SearchKeywords, total=False):
    glossary: GlossaryLike | None
    encoding: str | None


class TranslateKeywords(ForestKeywords, total=False):
    nbest: int
    rescore: int
    confidence: bool
    features: Mapping[str, Function] | None


def search_thread_count(threads: int | None, options: Options) -> int:
    """Each thread's exact search may grow to the limit, so by default all must fit at once."""
    count = thread_count(threads)
    if threads is not None or options.pop_limit != 0:
        return count
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return max(1, min(count, memory // _SEARCH_BYTES - 1))


def thread_count(threads: int | None) -> int:
    """None is one thread for each core that this process may use."""
    if threads is not None:
        check_count("threads", threads, least=1, most=MAX_THREADS)
        return threads
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
