"""The parts of a run that are made again when the system has learnt a pair."""

from typing import TYPE_CHECKING, NamedTuple

from jointdec.decoding.plan import Plan
from jointdec.decoding.searcher import Searcher
from jointdec.decoding.unknowns import Unknowns
from jointdec.learning.learner import Learnt
from jointdec.neural import require_extra
from jointdec.store.resources import Resources

if TYPE_CHECKING:
    from jointdec.decoding.voting import Voter


class RunModels(NamedTuple):
    learnt: Learnt | None
    searcher: Searcher
    voter: "Voter | None"
    unknowns: Unknowns


def make_models(resources: Resources, plan: Plan, learnt: Learnt | None) -> RunModels:
    config = resources.config
    searcher, voter = Searcher(resources, plan, learnt), None
    for name in config.neural.keys() & plan.setting.models:
        require_extra()
        from jointdec.decoding.voting import Voter

        voter = Voter(searcher, resources, name)
    tables = {name: resources.table(name) for name in searcher.names.models}
    tree_tables = [tables[name] for name in tables if config.models[name].reads_tree]
    own = [learnt.rules] if tables and learnt and learnt.rules else []
    unknowns = Unknowns(resources.text, [*tables.values(), *own], tree_tables)
    return RunModels(learnt, searcher, voter, unknowns)
