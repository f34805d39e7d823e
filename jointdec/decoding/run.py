"""A run: some of a system's models under one set of weights and limits."""

from collections import deque
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from jointdec import _core
from jointdec.base.errors import Error, LimitError, placed
from jointdec.base.forking import loading
from jointdec.decoding.composing import compose, needs_derivations
from jointdec.decoding.decisions import decide, usable
from jointdec.decoding.forcing import force
from jointdec.decoding.plan import Plan
from jointdec.decoding.recalling import (
    Recalled,
    has_terms,
    recall,
    text_to_recall,
    with_learnt_sentences,
    with_recalled,
)
from jointdec.decoding.rescoring import CANDIDATES, rescore
from jointdec.decoding.run_models import RunModels, make_models
from jointdec.decoding.searcher import searching
from jointdec.decoding.sources import Segment, SourceReader
from jointdec.decoding.unknowns import (
    chosen_copies,
    copied_words,
    lost_words,
)
from jointdec.formats.bilingual.records import Message, one_line
from jointdec.formats.inputs import Input
from jointdec.learning.hosts import LEARNT_FEATURE
from jointdec.learning.learner import Learner, Learnt
from jointdec.results.translation import Translation
from jointdec.store.resources import Resources
from jointdec.store.weights import CONSENSUS_FEATURES, CONSENSUS_SCALE, warn_of_mismatch
from jointdec.text.glossary import Entries, Glossary
from jointdec.text.reading import Sentence

if TYPE_CHECKING:
    from jointdec.results.forest import Forest

_KEPT_GLOSSARIES = 8


class Run:
    """Passes a segment from the `reader` to the `searcher`, and to a neural `voter` if it has one.

    Threads may share it. It is cheap to make, once the system's parts are loaded.
    """

    def __init__(self, resources: Resources, plan: Plan, *, learns: bool = False) -> None:
        """With `learns`, each segment meets the pairs that the system has learnt by then.

        Only then is a translation recalled from the corpus. Tuning must see the models' own.
        """
        self.resources, self.plan, self.text = resources, plan, resources.text
        self.learns = learns
        self._memory = resources.memory if learns else {}
        self.splits_sentences = True  # A forest is of one search, so its pictures turn this off.
        self._take(make_models(resources, plan, None))
        self._taught: list[RunModels] = []  # the latest, which all copies of this run share
        self.reader = SourceReader(
            self.text,
            [resources.table(name) for name in self.names.models],
            reads_trees=self.searcher.reads_trees,
            respells=self.searcher.respells,
            trusts_rules=len(self.names.models) == len(plan.setting.models),
        )
        self._glossaries = deque[tuple[Entries, Glossary]](maxlen=_KEPT_GLOSSARIES)
        self.reader = self.reader.with_glossary(self._glossary(plan.glossary))

    def with_glossary(self, entries: Entries) -> "Run":
        """A run that shares all else with this one, and so the rules that it has scored."""
        run = copy(self)
        run.plan = replace(self.plan, glossary=entries)
        run.reader = self.reader.with_glossary(self._glossary(entries))
        return run

    def check(self, *, has_trees: bool) -> None:
        """Report, before the first sentence, what the user would otherwise meet late or never."""
        idle = set(self.resources.config.names).difference(self.plan.setting.models)
        own = CONSENSUS_FEATURES if self.plan.setting.mode == "mbr" else ()
        unchecked = {CONSENSUS_SCALE, *CONSENSUS_FEATURES}.difference(own)
        unchecked |= {f"{name}.{LEARNT_FEATURE}" for name in self.names.models}.difference(
            self.names.features
        )
        weights = {name: w for name, w in self.names.weights.items() if name not in unchecked}
        later = [*self.names.reranked, *self.plan.functions]
        voted = self.voter.features if self.voter else ()
        warn_of_mismatch(weights, [*self.names.features, *own, *later, *voted], idle)
        self.reader.load_parser(has_trees=has_trees)

    def translate(
        self, item: Input, stop: _core.Stop | None = None, *, nbest: int, derivations: bool
    ) -> Translation:
        """Without a `stop`, Ctrl-C stops it."""
        if not self.plan.functions:
            return self._as_taught()._translate(item, stop, nbest, derivations)
        found = self._as_taught()._translate(item, stop, max(nbest, CANDIDATES), derivations=True)
        return rescore(found, self.plan.functions, self.plan.weights, nbest)

    def translate_together(
        self, items: Sequence[Input], stop: _core.Stop, *, nbest: int, derivations: bool
    ) -> list[Translation | Error]:
        """For a run with a neural model, which is much faster on several sentences at once."""
        return self._as_taught()._translate_together(items, stop, nbest, derivations)

    def recall(self, message: Message) -> list[Recalled]:
        """The stored translations of a catalog's message that agree with the glossary."""
        learnt = self._learnt_until_now()
        found = recall(
            message.text, learnt, self._memory, message.context, message.number, message.name
        )
        if not (found and self.plan.glossary):
            return found
        try:
            line = self._read(Input(one_line(message.text))).line
        except LimitError:
            return []  # Translating it reports this.
        return [each for each in found if has_terms(each.as_line(), line, self.text)]

    def forest(self, item: Input, *, lm: bool) -> "Forest":
        """Of one search over the whole segment, without its inline tags."""
        from jointdec.decoding.forests import forest_of  # Most runs never load its libraries.

        run = self._as_taught()
        segment = run.reader.segment(item, split=False)
        with searching(item.where):
            return forest_of(segment, run.searcher, self.text, lm=lm)

    def _take(self, models: RunModels) -> None:
        self._learnt, self.searcher, self.voter, self._unknowns = models
        self.names = self.searcher.names

    def _learnt_until_now(self) -> Learnt | None:
        return self.resources.shared(Learner).learnt() if self.learns else None

    def _as_taught(self) -> "Run":
        """This run with the pairs that have been learnt until now."""
        learnt = self._learnt_until_now()
        if learnt is None:
            return self
        with loading:
            if not (self._taught and self._taught[0].learnt is learnt):
                self._taught[:] = [make_models(self.resources, self.plan, learnt)]
            models = self._taught[0]
        run = copy(self)
        run._take(models)
        run.reader = self.reader.with_learnt(learnt.rules)
        return run

    def _glossary(self, entries: Entries) -> Glossary | None:
        found = next((made for given, made in list(self._glossaries) if given is entries), None)
        if entries and not found:
            self._glossaries.append((entries, found := Glossary(entries, self.text)))
        return found

    def _translate(
        self, item: Input, stop: _core.Stop | None, nbest: int, derivations: bool
    ) -> Translation:
        segment = self._read(item)
        unknown = self._unknown_words(segment)
        with searching(item.where):
            if item.forced is not None:
                whole = cache(lambda: self.reader.segment(item, split=False))
                entries = force(
                    self.searcher, self.text, segment, whole, item.forced, derivations, stop
                )
                return self._result(item, segment, entries[:nbest], unknown)
            foreign = any(self._unknowns.has_foreign_labels(each.tree) for each in segment.sources)
            linked = derivations or foreign or needs_derivations(segment.line, self.text)
            lists = [
                self._search(*each, nbest, linked, stop)
                for each in zip(segment.line.sentences, segment.sources, unknown, strict=True)
            ]
        for at, sentence in enumerate(segment.line.sentences):
            best = lists[at][0]
            copied = copied_words(sentence, best) if foreign else set()
            copied |= chosen_copies(sentence, best) | lost_words(sentence, best)
            unknown[at] = list(copied.union(unknown[at]))
        detail = derivations or self.plan.confidence
        entries = compose(segment.line, lists, self.text, nbest, detail)
        return self._result(item, segment, self._recalling(item, segment, entries)[:nbest], unknown)

    def _translate_together(
        self, items: Sequence[Input], stop: _core.Stop, nbest: int, derivations: bool
    ) -> list[Translation | Error]:
        assert self.voter
        segments: dict[int, Segment] = {}
        results: dict[int, Translation | Error] = {}
        for at, item in enumerate(items):
            try:
                segments[at] = self._read(item)
            except Error as fault:
                results[at] = fault
        sources = [source for segment in segments.values() for source in segment.sources]
        linked = derivations or any(needs_derivations(s.line, self.text) for s in segments.values())
        voted = iter(self.voter.translate(sources, nbest, linked, stop))
        for at, segment in segments.items():
            lists = []
            for sentence in segment.line.sentences:
                if isinstance(found := next(voted), Error):
                    results[at] = placed(found, items[at].where)
                else:
                    lists.append(usable(found, sentence, self.text) or found)
            if at not in results:
                entries = compose(segment.line, lists, self.text, nbest, derivations)
                entries = self._recalling(items[at], segment, entries)[:nbest]
                results[at] = self._result(
                    items[at], segment, entries, self._unknown_words(segment)
                )
        return [results[at] for at in range(len(items))]

    def _read(self, item: Input) -> Segment:
        segment = self.reader.segment(item, split=self.splits_sentences)
        if self._learnt and item.forced is None:
            return with_learnt_sentences(segment, self._learnt, self.text)
        return segment

    def _search(
        self,
        sentence: Sentence,
        source: _core.Source,
        unknown: Sequence[int],
        nbest: int,
        derivations: bool,
        stop: _core.Stop | None,
    ) -> list[Translation]:
        if self.voter:
            (voted,) = self.voter.translate([source], nbest, derivations, stop)
            if isinstance(voted, Error):
                raise voted
            return usable(voted, sentence, self.text) or voted
        ceilings = self._unknowns.ceilings(sentence, unknown) if self.plan.confidence else {}
        return decide(
            self.searcher, self.text, sentence, source, ceilings, nbest, derivations, stop
        )

    def _unknown_words(self, segment: Segment) -> list[list[int]]:
        found = []
        for sentence, source in zip(segment.line.sentences, segment.sources, strict=True):
            found.append(self._unknowns.words_in(sentence, self.searcher.count_unknown(source)))
            self._unknowns.watch_for_raw_text(sentence, found[-1])
        return found

    def _recalling(
        self, item: Input, segment: Segment, entries: list[Translation]
    ) -> list[Translation]:
        text = text_to_recall(item, segment)
        if best := next(iter(recall(text, self._learnt, self._memory)), None):
            return with_recalled(entries, best.as_line(), best.origin, segment.line, self.text)
        return entries

    def _result(
        self, item: Input, segment: Segment, entries: list[Translation], unknown: list[list[int]]
    ) -> Translation:
        sentences = segment.line.sentences
        failed = self.searcher.reads_trees and any(
            not source.tree and bool(item.tree or sentence.units)
            for sentence, source in zip(sentences, segment.sources, strict=True)
        )
        return replace(
            entries[0],
            nbest=entries,
            _parse_failed=failed,
            _unknown_words=sum(map(len, unknown)),
            _terms=sum(term.origin == "glossary" for each in sentences for term in each.terms),
        )
