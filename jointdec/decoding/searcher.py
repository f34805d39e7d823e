"""The C++ decoder, set up with the models, weights and limits of a plan."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from jointdec import _core
from jointdec.base.errors import LimitError, placing
from jointdec.decoding.features import make_reranker, rule_features
from jointdec.decoding.plan import Plan
from jointdec.learning.hosts import hosts_among, weights_for
from jointdec.learning.learner import Learnt
from jointdec.results.derivation import Names
from jointdec.store.consensus import consensus_weights, default_scale, with_consensus_weights
from jointdec.store.resources import Resources
from jointdec.store.weights import RESPELLING_FEATURES


class Searcher:
    """It works on the system's tokens, and knows nothing of files, raw text or threads."""

    def __init__(self, resources: Resources, plan: Plan, learnt: Learnt | None = None) -> None:
        config = resources.config
        models = {
            name: config.models[name] for name in plan.setting.models if name in config.models
        }
        binarize = [model.binarize for model in models.values() if model.reads_tree]
        specs = [
            _core.ModelSpec(
                name,
                model.kind,
                resources.table(name),
                0 if model.reads_tree else model.max_span,
                resources.reordering(name),
                _core.Conventions(**vars(model.conventions)),
                resources.context(name),
            )
            for name, model in models.items()
        ]
        if learnt and learnt.rules:
            hosts = hosts_among(models, plan.setting.sharing)
            for name, spec in zip(models, specs, strict=True):
                if name in hosts:
                    spec.add_learnt(learnt.rules)
                    added = weights_for(name, resources.table(name).features, plan.weights)
                    plan = replace(plan, weights=plan.weights | added)
        lm = learnt.lm if learnt else resources.lm
        self.plan = plan
        self.reads_trees = bool(binarize)
        respelling = [plan.weights[name] for name in RESPELLING_FEATURES if name in plan.weights]
        self.respells = any(respelling)  # Weights of 0 turn it off, as they do other features.
        options = _core.DecoderOptions(
            sharing=_core.Sharing.__members__[plan.setting.sharing],
            binarize=_core.Binarize.__members__[binarize[0] if binarize else "none"],
            table_limit=plan.table_limit,
            pop_limit=plan.pop_limit,
            copies_words=bool(resources.text.source.pieces),
            respells_words=bool(respelling),
            features=rule_features(resources, plan.weights) if models else [],
        )
        self.decoder = _core.Decoder(specs, lm, resources.class_lm, plan.weights, options)
        self._mode = _core.Mode.__members__[plan.setting.mode]
        by_consensus = plan.setting.mode == "mbr"
        weights = with_consensus_weights(plan.weights) if by_consensus else plan.weights
        tree_targeted = [name for name, model in models.items() if model.builds_tree]
        self._reranker = make_reranker(resources, weights) if models else None
        reranked = self._reranker.names if self._reranker else []
        self.names = Names(
            self.decoder.models, self.decoder.features, weights, tree_targeted, reranked
        )
        self._support_scale = default_scale(weights) if plan.confidence else None
        self._consensus = _core.ConsensusWeights(*consensus_weights(weights))

    def search(
        self, source: _core.Source, nbest: int, derivations: bool, stop: _core.Stop | None
    ) -> tuple[list[_core.Translation], dict[str, _core.WordSupport]]:
        """The best translations under the plan's mode, and what confidence is computed from."""
        return self.decoder.decide(source, self.request(nbest, derivations, self._reranker), stop)

    def request(
        self, nbest: int, derivations: bool, reranker: _core.Reranker | None
    ) -> _core.Request:
        return _core.Request(
            mode=self._mode,
            count=nbest,
            with_derivations=derivations or self.plan.confidence,
            rescore=self.plan.rescore,
            support_scale=self._support_scale,
            consensus=self._consensus,
            reranker=reranker,
        )

    def force(
        self,
        source: _core.Source,
        translations: Sequence[Sequence[str]],
        derivations: bool,
        stop: _core.Stop | None,
    ) -> list[tuple[_core.Translation, float] | None]:
        """For each translation, its best derivation and its exact score under the plan's mode.

        A translation that no derivation spells gives None.
        """
        by_sum = self._mode == _core.Mode.mtd
        return [
            found and (found[0], found[1] if by_sum else found[0].score)
            for found in self.decoder.force(source, translations, self._reranker, derivations, stop)
        ]

    def count_unknown(self, source: _core.Source) -> int:
        return self.decoder.count_unknown(source) if self.names.models else 0


@contextmanager
def searching(where: str) -> Iterator[None]:
    """Report a lack of memory as an error of this sentence alone.

    A search that fails frees its memory, so the other sentences can still be translated.
    """
    with placing(where):
        try:
            yield
        except MemoryError:
            advice = "lower the pop limit, the table limit, nbest or the number of threads"
            raise LimitError("the search ran out of memory", advice) from None
