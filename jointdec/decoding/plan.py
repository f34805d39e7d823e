"""From a caller's options to the models, weights and limits of a run."""

import warnings
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from jointdec.base.errors import Error, JointdecWarning
from jointdec.base.paths import StrPath, name_of
from jointdec.decoding.options import (
    DEFAULT_MODE,
    DEFAULT_POP_LIMIT,
    DEFAULT_SHARING,
    DEFAULT_TABLE_LIMIT,
    Options,
)
from jointdec.decoding.rescoring import PREFIX, Function
from jointdec.formats.encodings import encoded
from jointdec.formats.lines import bytes_to_compare
from jointdec.store.config import FILE_NAME
from jointdec.store.resources import Resources
from jointdec.store.weights import Setting, flatten_weights, read_weights
from jointdec.text.glossary import Entries, read_glossary

FORCING = "forced decoding"  # one of the tasks that `make_plan` is told of

_recent_weights = deque[tuple[bytes, dict[str, float]]](maxlen=8)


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
    functions: Mapping[str, Function] = field(default_factory=dict)  # by their weights' names


def make_plan(
    resources: Resources, options: Options, *, has_trees: bool, rules_for: str | None = None
) -> Plan:
    """`rules_for` names a task that only models with rules can do."""
    models = _choose_models(resources, options, has_trees or resources.text.has_parser)
    models = _fit_neural(resources, options, models, rules_for)
    setting = _choose_setting(resources, options, models, rules_for)
    given = options.weights
    if isinstance(given, Mapping):
        weights, origin = flatten_weights(given), "the caller"
    elif (path := setting.find_tuned(resources.folder) if given is None else given) is not None:
        weights, origin = _weights_in(path), name_of(path)
    else:
        weights, origin = _untuned_weights(resources, setting)
    defaults = resources.config.defaults
    pop_limit = _first(options.pop_limit, defaults.pop_limit, DEFAULT_POP_LIMIT)
    table_limit = _first(options.table_limit, defaults.table_limit, DEFAULT_TABLE_LIMIT)
    glossary: Entries = ()
    if options.glossary is not None:
        glossary = read_glossary(encoded(options.glossary, options.encoding))
    return Plan(
        setting,
        weights,
        origin,
        pop_limit,
        table_limit,
        glossary,
        options.rescore,
        options.confidence,
        {PREFIX + name: function for name, function in (options.features or {}).items()},
    )


def of_grammars(resources: Resources, setting: Setting) -> Setting:
    """The setting without its neural model."""
    return replace(setting, models=tuple(m for m in setting.models if m in resources.config.models))


def _untuned_weights(resources: Resources, setting: Setting) -> tuple[dict[str, float], str]:
    """Adding a neural model makes a new setting, which must not cost the grammars their tuning."""
    config, origin = resources.config, f"[weights] in {FILE_NAME}"
    if path := of_grammars(resources, setting).find_tuned(resources.folder):
        neural = config.neural.keys() & setting.models
        own = {name: w for name, w in config.weights.items() if name.partition(".")[0] in neural}
        return _weights_in(path) | own, f"{name_of(path)} and {origin}"
    return dict(config.weights), origin


def _weights_in(path: StrPath) -> dict[str, float]:
    """Each call makes a plan, and parsing many sparse weights takes as long as a search."""
    contents = bytes_to_compare(path)
    weights = next((found for known, found in list(_recent_weights) if known == contents), None)
    if weights is None:
        weights = read_weights(path)
        # The file may have been replaced between the two readings.
        if contents is not None and contents == bytes_to_compare(path):
            _recent_weights.append((contents, weights))
    return dict(weights)


def named_models(resources: Resources, options: Options) -> list[str]:
    known = resources.config.names
    asked = (
        (resources.config.defaults.models or known) if options.models is None else options.models
    )
    if isinstance(asked, str):
        asked = [name.strip() for name in asked.split(",")]
    asked = list(asked)
    for name in asked or [""]:
        if name not in known:
            raise Error(f"the system has no model {name!r}; its models are {', '.join(known)}")
    return sorted(set(asked))


def _choose_setting(
    resources: Resources, options: Options, models: tuple[str, ...], task: str | None
) -> Setting:
    defaults = resources.config.defaults_for(models)
    mode = options.mode or defaults.mode or DEFAULT_MODE
    if task == FORCING and options.mode is None and mode == "mbr":
        mode = DEFAULT_MODE  # Consensus needs a search, which forced decoding does not make.
    if options.rescore and mode != "mtd":
        raise Error("rescore makes the sums of the mode mtd exact, so it needs that mode")
    return Setting(models, options.sharing or defaults.sharing or DEFAULT_SHARING, mode)


def _first(*limits: int | None) -> int:
    return next(limit for limit in limits if limit is not None)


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
        "the mode mbr": options.mode == "mbr" and not rest,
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
