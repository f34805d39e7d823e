"""A run: some of a system's models under one set of weights and limits."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from jointdec import _core
from jointdec.consensus import consensus_weights, default_scale, with_consensus_weights
from jointdec.decisions import decide, force
from jointdec.derivation import Names
from jointdec.errors import Error, placed, placing
from jointdec.formats.inputs import Input
from jointdec.formats.trees import parse_tree
from jointdec.glossary import Glossary
from jointdec.neural import require_extra
from jointdec.parallel import map_batches_in_order, map_in_order
from jointdec.plan import Plan
from jointdec.resources import Resources
from jointdec.translation import Translation
from jointdec.weights import (
    CONSENSUS_FEATURES,
    CONSENSUS_SCALE,
    warn_of_mismatch,
)

if TYPE_CHECKING:
    from jointdec.cluster import Cluster
    from jointdec.forest import Forest


class Run:
    """Threads may share it. It is cheap to make, once the system's parts are loaded."""

    def __init__(self, resources: Resources, plan: Plan) -> None:
        self.resources, self.plan, self.text = resources, plan, resources.text
        config, chosen = resources.config, plan.setting.models
        models = {name: config.models[name] for name in chosen if name in config.models}
        binarize = [model.binarize for model in models.values() if model.reads_tree]
        self.reads_trees = bool(binarize)
        self.needs_parser = False  # as `load_parser` finds
        specs = [
            _core.ModelSpec(
                name,
                m.kind,
                resources.table(name),
                0 if m.reads_tree else m.max_span,
                resources.reordering(name),
            )
            for name, m in models.items()
        ]
        self.decoder = _core.Decoder(
            specs,
            resources.lm,
            resources.class_lm,
            plan.weights,
            _core.Sharing.__members__[plan.setting.sharing],
            _core.Binarize.__members__[binarize[0] if binarize else "none"],
            plan.table_limit,
            plan.pop_limit,
        )
        self.mode = _core.Mode.__members__[plan.setting.mode]
        by_consensus = plan.setting.mode == "mbr"
        weights = with_consensus_weights(plan.weights) if by_consensus else plan.weights
        tree_targeted = [name for name, model in models.items() if model.builds_tree]
        self.names = Names(self.decoder.models, self.decoder.features, weights, tree_targeted)
        # What each search is asked for beside its mode: exact sums, words' support, consensus.
        support_scale = default_scale(weights) if plan.confidence else None
        self.request = plan.rescore, support_scale, *consensus_weights(weights)
        self._glossary = Glossary(plan.glossary, self.text) if plan.glossary else None
        self.voter = None
        for name in config.neural.keys() & chosen:
            require_extra()
            from jointdec.neural.voting import Voter

            self.voter = Voter(self, name)

    def check(self, *, has_trees: bool) -> None:
        """Report, before the first sentence, what the user would otherwise meet late or never."""
        idle = set(self.resources.config.names).difference(self.plan.setting.models)
        own = CONSENSUS_FEATURES if self.plan.setting.mode == "mbr" else ()
        unchecked = {CONSENSUS_SCALE, *CONSENSUS_FEATURES}.difference(own)
        weights = {name: w for name, w in self.names.weights.items() if name not in unchecked}
        voted = self.voter.features if self.voter else ()
        warn_of_mismatch(weights, [*self.names.features, *own, *voted], idle)
        self.load_parser(has_trees=has_trees)

    def load_parser(self, *, has_trees: bool) -> None:
        """If the input needs one. Else each sentence would fail for want of it."""
        if self.reads_trees and not has_trees and self.text.parser:
            self.text.parser.load()
            self.needs_parser = True

    def source(self, item: Input) -> _core.Source:
        """Tokenise and parse. An Error says where the input stands."""
        if item.fault:
            raise item.fault
        where = item.tree_where
        try:
            tree = None if item.tree is None else parse_tree(item.tree)
            where = item.where
            if item.text is not None:
                words = self.text.tokenize(item.text)
            else:
                words = self.text.source.tokenize_leaves(tree.words() if tree else [])
            if len(words) > _core.MAX_SENTENCE_WORDS:
                limit = _core.MAX_SENTENCE_WORDS
                raise Error(
                    f"the sentence has {len(words)} words, and the limit is {limit}; split it"
                )
            if tree is None and words and self.reads_trees and self.text.has_parser:
                tree = parse_tree(self.text.parse(words))
            where = item.tree_where or where
            if tree:
                tree = self.text.source.tree_over(tree, words)
        except Error as error:
            raise placed(error, where) from None
        source = _core.Source(words, tree)
        if self._glossary:
            self._glossary.mark(source)
        return source

    def translate(
        self, item: Input, stop: _core.Stop | None = None, *, nbest: int, derivations: bool
    ) -> Translation:
        """Without a `stop`, Ctrl-C stops it."""
        source = self.source(item)
        with _searching(item.where):
            if item.forced is not None:
                entries = force(self, source, item.forced, derivations, stop)[:nbest]
            elif self.voter:
                (voted,) = self.voter.translate([source], nbest, derivations, stop)
                if isinstance(voted, Error):
                    raise voted
                entries = voted
            else:
                entries = decide(self, source, nbest, derivations, stop)
        return self._result(item, source, entries)

    def forest(self, item: Input, *, lm: bool) -> "Forest":
        from jointdec.forest import Forest

        source = self.source(item)
        with _searching(item.where):
            graph = self.decoder.forest(source, lm)
        return Forest(graph, self.text.target, self.names.tree_targeted)

    def _result(self, item: Input, source: _core.Source, entries: list[Translation]) -> Translation:
        failed = self.reads_trees and not source.tree and bool(item.tree or source.words)
        unknown = self.decoder.count_unknown(source) if self.names.models else 0
        return replace(
            entries[0],
            nbest=entries,
            _parse_failed=failed,
            _unknown_words=unknown,
            _terms=source.term_count,
        )

    def translator(
        self, *, nbest: int, derivations: bool
    ) -> Callable[[Input, _core.Stop | None], tuple[Input, Translation | Error]]:
        """Like `translate`, but the fault of a sentence is a result."""

        def work(item: Input, stop: _core.Stop | None) -> tuple[Input, Translation | Error]:
            try:
                return item, self.translate(item, stop, nbest=nbest, derivations=derivations)
            except Error as fault:
                return item, fault

        return work

    def translate_all(
        self,
        items: Iterable[Input],
        threads: int,
        *,
        nbest: int,
        derivations: bool,
        cluster: "Cluster | None" = None,
        may_wait: bool = False,
    ) -> Generator[tuple[Input, Translation | Error], None, None]:
        """With `may_wait`, a result need not come before later items have been read."""
        if self.voter and may_wait and not cluster:
            work = partial(self._vote, nbest, derivations)
            return map_batches_in_order(work, items, self.voter.batch_size, threads)
        make_work = partial(Run.translator, nbest=nbest, derivations=derivations)
        if cluster:
            return cluster.map(self, make_work, items)
        return map_in_order(make_work(self), items, threads)

    def _vote(
        self, nbest: int, derivations: bool, items: list[Input], stop: _core.Stop
    ) -> list[tuple[Input, Translation | Error]]:
        assert self.voter
        sources: dict[int, _core.Source] = {}
        results: dict[int, Translation | Error] = {}
        for at, item in enumerate(items):
            try:
                sources[at] = self.source(item)
            except Error as fault:
                results[at] = fault
        voted = self.voter.translate(list(sources.values()), nbest, derivations, stop)
        for (at, source), found in zip(sources.items(), voted, strict=True):
            if isinstance(found, Error):
                results[at] = placed(found, items[at].where)
            else:
                results[at] = self._result(items[at], source, found)
        return [(item, results[at]) for at, item in enumerate(items)]


@contextmanager
def _searching(where: str) -> Iterator[None]:
    """A search frees its memory when it fails, so the next sentence may still fit."""
    with placing(where):
        try:
            yield
        except MemoryError:
            advice = "lower the pop limit, the table limit, nbest or the number of threads"
            raise Error(f"the search ran out of memory; {advice}") from None
