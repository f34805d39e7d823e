"""A run: some of a system's models under one set of weights and limits."""

import warnings
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from jointdec import _core
from jointdec.config import FILE_NAME
from jointdec.consensus import with_consensus_weights
from jointdec.decisions import decide, force
from jointdec.derivation import Names
from jointdec.errors import Error, JointdecWarning, placed
from jointdec.formats.inputs import Input
from jointdec.formats.lines import name_of
from jointdec.formats.trees import parse_tree, tree_over
from jointdec.glossary import Entries, Glossary, read_glossary
from jointdec.neural import require_extra
from jointdec.options import Options
from jointdec.parallel import map_batches_in_order, map_in_order
from jointdec.resources import Resources
from jointdec.translation import Translation, from_core
from jointdec.weights import (
    CONSENSUS_FEATURES,
    CONSENSUS_SCALE,
    Setting,
    flatten_weights,
    read_weights,
    warn_of_mismatch,
)

if TYPE_CHECKING:
    from jointdec.cluster import Cluster


@dataclass(frozen=True)
class Plan:
    """Options with nothing left to look up. It can be pickled."""

    setting: Setting
    weights: dict[str, float]
    weights_origin: str  # for the user
    pop_limit: int
    table_limit: int
    glossary: Entries = ()
    rescore: int = 0
    confidence: bool = False


def make_plan(
    resources: Resources, options: Options, *, has_trees: bool, rules_for: str | None = None
) -> Plan:
    """`rules_for` names a task that only models with rules can do."""
    models = _choose_models(resources, options, has_trees or resources.text.has_parser)
    models = _fit_neural(resources, options, models, rules_for)
    setting = Setting(models, options.sharing, options.mode)
    given = options.weights
    if isinstance(given, Mapping):
        weights, origin = flatten_weights(given), "the caller"
    elif (path := setting.find_tuned(resources.folder) if given is None else given) is not None:
        weights, origin = read_weights(path), name_of(path)
    else:
        weights, origin = dict(resources.config.weights), f"[weights] in {FILE_NAME}"
    plan = Plan(setting, weights, origin, options.pop_limit, options.table_limit)
    glossary = () if options.glossary is None else read_glossary(options.glossary)
    return replace(plan, glossary=glossary, rescore=options.rescore, confidence=options.confidence)


def named_models(resources: Resources, options: Options) -> list[str]:
    known = resources.config.names
    asked = known if options.models is None else options.models
    if isinstance(asked, str):
        asked = [name.strip() for name in asked.split(",")]
    for name in asked or [""]:
        if name not in known:
            raise Error(f"the system has no model {name!r}; its models are {', '.join(known)}")
    return sorted(set(asked))


def _choose_models(resources: Resources, options: Options, has_trees: bool) -> tuple[str, ...]:
    known, models = resources.config.models, named_models(resources, options)
    tree_models = [name for name in models if name in known and known[name].reads_tree]
    if tree_models and not has_trees:
        lack = f"there are no source trees for {', '.join(tree_models)}"
        if tree_models == models:
            raise Error(f"{lack}; give trees as the input, or beside it with --trees")
        models = [name for name in models if name not in tree_models]
        message = f"{lack}, so only {', '.join(models)} will translate"
        warnings.warn(message, JointdecWarning, stacklevel=2)
    elif len({known[name].binarize for name in tree_models}) > 1:
        raise Error(
            f"{', '.join(tree_models)} differ in `binarize`, so they cannot run together;"
            " choose among them with --models"
        )
    return tuple(models)


def _fit_neural(
    resources: Resources, options: Options, models: tuple[str, ...], task: str | None
) -> tuple[str, ...]:
    """Leave out an `imagination` model where it cannot take part, unless it was asked for."""
    neural = [name for name in models if name in resources.config.neural]
    rest = tuple(name for name in models if name not in neural)
    needs_rules = {
        "the mode mbr": options.mode == "mbr",
        "rescore": options.rescore,
        "confidence": options.confidence,
        "a glossary": options.glossary is not None and not rest,
    }
    task = task or next((name for name, is_asked in needs_rules.items() if is_asked), None)
    if neural and task:
        lack = f"{task} needs rules, which {neural[0]} does not have"
        if options.models is not None or not rest:
            raise Error(f"{lack}; choose other models")
        warnings.warn(f"{lack}, so the run is of {', '.join(rest)}", JointdecWarning, stacklevel=2)
        return rest
    if len(neural) > 1:
        raise Error(f"only one of {', '.join(neural)} can be in a run; choose it with --models")
    return models


class Run:
    """Threads may share it. It is cheap to make, once the system's parts are loaded."""

    def __init__(self, resources: Resources, plan: Plan) -> None:
        self.resources, self.plan, self.text = resources, plan, resources.text
        config, chosen = resources.config, plan.setting.models
        models = {name: config.models[name] for name in chosen if name in config.models}
        binarize = [model.binarize for model in models.values() if model.reads_tree]
        self.reads_trees = bool(binarize)
        self.needs_parser = False  # as `check` finds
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
        self._is_plain = not (by_consensus or plan.rescore or plan.confidence)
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
            if tree and tree.words() != words:
                tree = tree_over(parse_tree(self.text.source.fit_tree(str(tree), words)), words)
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
        try:
            if item.forced is not None:
                entries = force(self, source, item.forced, derivations, stop)[:nbest]
            elif self.voter:
                (voted,) = self.voter.translate([source], nbest, derivations, stop)
                if isinstance(voted, Error):
                    raise voted
                entries = voted
            elif self._is_plain:
                found = self.decoder.translate(source, self.mode, nbest, derivations, stop)
                words, detokenize = source.words if derivations else (), self.text.detokenize
                entries = [from_core(each, self.names, detokenize, words) for each in found]
            else:
                entries = decide(self, source, nbest, derivations, stop)
        except Error as error:
            raise placed(error, item.where) from None
        return self._result(item, source, entries)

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
