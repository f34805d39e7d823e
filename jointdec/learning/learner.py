"""Keeping a system's learnt pairs on the disk, and in memory as the search needs them."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from jointdec import _core
from jointdec.base.errors import Error, LimitError, placing
from jointdec.base.forking import loading
from jointdec.base.paths import name_of
from jointdec.learning.hosts import guide_among
from jointdec.learning.pairs import NewPair, links_of, units_of
from jointdec.store.learnt_file import LearntFile, LearntPair, PairKey, read_learnt, source_key
from jointdec.store.resources import Resources

MAX_PAIRS = 100_000
# How much a learnt pair weighs: in pairs of the corpus, and as a share of the language model.
PAIR_WEIGHT, LM_SHARE = 100, 0.25


@dataclass(frozen=True, eq=False)
class Learnt:
    """What a system had learnt at one moment."""

    pairs: Mapping[str, Sequence[LearntPair]]  # by `source_key`, the latest first
    rules: _core.LearntRules | None  # None in a system that has only neural models
    lm: _core.LanguageModel | None  # the system's, with the learnt n-grams


class Learner:
    """Threads may share it. It notices what other processes learn and forget."""

    def __init__(self, resources: Resources) -> None:
        self._resources, self._file = resources, LearntFile(resources.folder)
        self._learnt: Learnt | None = None
        self._is_current = False  # whether `_learnt` has all that was read
        self._clear()

    def learnt(self) -> Learnt | None:
        """None if there is no pair. The result is the same object until the pairs change."""
        if self._is_current and not self._file.has_changed():
            return self._learnt
        with self._updating():
            if not self._is_current:
                self._learnt = self._snapshot() if self._pairs else None
                self._is_current = True
            return self._learnt

    def learn(self, pairs: Iterable[NewPair]) -> None:
        """Learn all of them or, if one is refused, none."""
        self._check_writable()
        new = [self._in_units(_unaligned(each), each.where) for each in pairs]
        with self._file.lock():
            with loading:
                self._catch_up()
                keys = {pair.key for pair in new}
                if len(self._pairs) + sum(key not in self._pairs for key in keys) > MAX_PAIRS:
                    cause = f"a system holds at most {MAX_PAIRS:,} learnt pairs"
                    raise LimitError(cause, "add them to its corpus, and train it again")
            if new:
                with self._updating():
                    self._file.append([self._add(self._aligned(pair)) for pair in new])

    def forget(self, sources: Iterable[str] | None, pairs: Collection[PairKey] = ()) -> int:
        """Remove the `pairs` and those of `sources`, where None is all. Gives how many went."""
        self._check_writable()
        with self._file.lock(), self._updating():
            keys = set(self._by_source if sources is None else map(source_key, sources))
            if unknown := sorted(keys.difference(self._by_source)):
                advice = "`jointdec learn --list` shows those that were"
                raise Error(f"the sentence {unknown[0][:80]!r} was not learnt; {advice}")
            # Written anew, the file no longer holds the text.
            gone = {key for key in self._pairs if key[0] in keys or key in pairs}
            kept = [pair for key, pair in self._pairs.items() if key not in gone]
            self._file.replace(kept)
            self._file.rewind()
            return len(gone)

    def realign(self) -> int:
        """Store the pairs as a newly trained system cuts and aligns them, and give their number."""
        if not self._file.path.exists():
            return 0
        with self._file.lock(), loading:
            try:
                self._clear()
                pairs = [
                    self._add(self._redone(pair)) for pair in read_learnt(self._file.path.parent)
                ]
                self._file.replace(pairs)
            finally:
                self._start_again()
            return len(pairs)

    @contextmanager
    def _updating(self) -> Iterator[None]:
        """Catch up with the file. After an error, all is read from it again."""
        with loading:
            self._catch_up()
            try:
                yield
            except BaseException:
                self._start_again()
                raise

    def _catch_up(self) -> None:
        if not self._file.has_changed():
            return
        # This comes first, or another thread could find the file unchanged and take the old pairs.
        self._is_current = False
        try:
            pairs, replace_all = self._file.read_on()
            if replace_all:
                self._clear()
            with placing(name_of(self._file.path)):
                for pair in pairs:
                    self._add(pair if pair.units_of == self._units_name else self._redone(pair))
        except BaseException:
            self._start_again()
            raise

    def _start_again(self) -> None:
        self._is_current = False
        self._file.rewind()

    def _clear(self) -> None:
        self._pairs: dict[PairKey, LearntPair] = {}
        self._by_source: dict[str, Sequence[LearntPair]] = {}
        self._numbers: dict[PairKey, int] = {}  # in the corpus
        for name in "_corpus", "_ngrams":
            vars(self).pop(name, None)

    @cached_property
    def _corpus(self) -> _core.LearntCorpus | None:
        return _core.LearntCorpus(self._guide, PAIR_WEIGHT) if self._guide else None

    @cached_property
    def _ngrams(self) -> _core.LearntNgrams | None:
        return _core.LearntNgrams(lm) if (lm := self._resources.lm) else None

    @cached_property
    def _guide(self) -> _core.Guide | None:
        models = self._resources.config.models
        return _core.Guide(self._resources.table(guide_among(models))) if models else None

    @property
    def _units_name(self) -> str:
        return self._resources.units_name

    def _in_units(self, pair: LearntPair, where: str = "") -> LearntPair:
        with placing(where):
            source, target = units_of(pair.source, pair.target, self._resources.text)
        return pair._replace(
            source=source[0],
            target=target[0],
            units_of=self._units_name,
            source_units=" ".join(source[1]),
            target_units=" ".join(target[1]),
        )

    def _aligned(self, pair: LearntPair) -> LearntPair:
        corpus = self._corpus
        return pair._replace(links=links_of(pair, self._resources.text, corpus)) if corpus else pair

    def _redone(self, pair: LearntPair) -> LearntPair:
        """A pair that the system's new units put past a limit gives no rules, but is recalled."""
        try:
            return self._aligned(self._in_units(pair))
        except Error:
            return pair._replace(
                units_of=self._units_name, source_units="", target_units="", links=""
            )

    def _add(self, pair: LearntPair) -> LearntPair:
        self._is_current = False
        key, corpus, ngrams = pair.key, self._corpus, self._ngrams
        earlier = self._pairs.pop(key, None)
        self._pairs[key] = pair
        others = (each for each in self._by_source.get(key[0], ()) if each is not earlier)
        self._by_source[key[0]] = (pair, *others)
        if corpus:
            if earlier:
                corpus.retire(self._numbers[key])
            self._numbers[key] = corpus.add(pair.source_units, pair.target_units, pair.links)
        if ngrams:
            if earlier:
                ngrams.add(earlier.target_units, -1)
            ngrams.add(pair.target_units, 1)
        return pair

    def _snapshot(self) -> Learnt:
        corpus, ngrams = self._corpus, self._ngrams
        rules = corpus.rules() if corpus else None
        return Learnt(dict(self._by_source), rules, ngrams.mixed(LM_SHARE) if ngrams else None)

    def _check_writable(self) -> None:
        folder = self._resources.folder
        if self._resources.is_demo:
            advice = "make a copy with `jointdec pack --out DIR`, and give that as the system"
            raise Error(f"the demo cannot learn, since it is part of the installation; {advice}")
        for path in folder, *folder.glob(self._file.path.name):
            # The second test is for the superuser, whom the first lets write anywhere.
            if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
                raise Error(f"{name_of(path)} is read-only, so the system cannot learn; copy it")


def _unaligned(pair: NewPair) -> LearntPair:
    source, target, _, context, number, laid_out = pair
    return LearntPair(source, target, context=context, number=number, laid_out=laid_out)
