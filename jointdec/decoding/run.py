"""A run: some of a system's models under one set of weights and limits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from jointdec import _core
from jointdec.base.errors import Error, placed
from jointdec.decoding.decisions import decide, force
from jointdec.decoding.plan import Plan
from jointdec.decoding.searcher import Searcher, searching
from jointdec.decoding.sources import SourceReader
from jointdec.formats.inputs import Input
from jointdec.neural import require_extra
from jointdec.results.translation import Translation
from jointdec.store.resources import Resources
from jointdec.store.weights import CONSENSUS_FEATURES, CONSENSUS_SCALE, warn_of_mismatch

if TYPE_CHECKING:
    from jointdec.results.forest import Forest


class Run:
    """Passes a segment from the `reader` to the `searcher`, and to a neural `voter` if it has one.

    Threads may share it. It is cheap to make, once the system's parts are loaded.
    """

    def __init__(self, resources: Resources, plan: Plan) -> None:
        self.resources, self.plan, self.text = resources, plan, resources.text
        self.searcher = Searcher(resources, plan)
        self.names = self.searcher.names
        self.reader = SourceReader(self.text, plan.glossary, reads_trees=self.searcher.reads_trees)
        self.voter = None
        for name in resources.config.neural.keys() & plan.setting.models:
            require_extra()
            from jointdec.decoding.voting import Voter

            self.voter = Voter(self.searcher, resources, name)

    def check(self, *, has_trees: bool) -> None:
        """Report, before the first sentence, what the user would otherwise meet late or never."""
        idle = set(self.resources.config.names).difference(self.plan.setting.models)
        own = CONSENSUS_FEATURES if self.plan.setting.mode == "mbr" else ()
        unchecked = {CONSENSUS_SCALE, *CONSENSUS_FEATURES}.difference(own)
        weights = {name: w for name, w in self.names.weights.items() if name not in unchecked}
        voted = self.voter.features if self.voter else ()
        warn_of_mismatch(weights, [*self.names.features, *own, *voted], idle)
        self.reader.load_parser(has_trees=has_trees)

    def translate(
        self, item: Input, stop: _core.Stop | None = None, *, nbest: int, derivations: bool
    ) -> Translation:
        """Without a `stop`, Ctrl-C stops it."""
        source, target = self.reader.read(item), self.text.target
        with searching(item.where):
            if item.forced is not None:
                entries = force(self.searcher, target, source, item.forced, derivations, stop)
            elif self.voter:
                (voted,) = self.voter.translate([source], nbest, derivations, stop)
                if isinstance(voted, Error):
                    raise voted
                entries = voted
            else:
                entries = decide(self.searcher, target, source, nbest, derivations, stop)
        return self._result(item, source, entries[:nbest])

    def translate_together(
        self, items: Sequence[Input], stop: _core.Stop, *, nbest: int, derivations: bool
    ) -> list[Translation | Error]:
        """For a run with a neural model, which is much faster on several sentences at once."""
        assert self.voter
        sources: dict[int, _core.Source] = {}
        results: dict[int, Translation | Error] = {}
        for at, item in enumerate(items):
            try:
                sources[at] = self.reader.read(item)
            except Error as fault:
                results[at] = fault
        voted = self.voter.translate(list(sources.values()), nbest, derivations, stop)
        for (at, source), found in zip(sources.items(), voted, strict=True):
            if isinstance(found, Error):
                results[at] = placed(found, items[at].where)
            else:
                results[at] = self._result(items[at], source, found)
        return [results[at] for at in range(len(items))]

    def forest(self, item: Input, *, lm: bool) -> "Forest":
        from jointdec.results.forest import Forest

        source = self.reader.read(item)
        with searching(item.where):
            graph = self.searcher.decoder.forest(source, lm)
        return Forest(graph, self.text.target, self.names.tree_targeted)

    def _result(self, item: Input, source: _core.Source, entries: list[Translation]) -> Translation:
        failed = self.searcher.reads_trees and not source.tree and bool(item.tree or source.words)
        return replace(
            entries[0],
            nbest=entries,
            _parse_failed=failed,
            _unknown_words=self.searcher.count_unknown(source),
            _terms=source.term_count,
        )
