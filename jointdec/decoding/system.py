"""A translation system, as programs use it."""

import math
import warnings
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Unpack

from jointdec.base.checks import check_keywords
from jointdec.base.errors import Error, JointdecWarning, placed
from jointdec.base.paths import StrPath
from jointdec.decoding.decisions import check_forcing
from jointdec.decoding.dispatch import optional_cluster, translate_all
from jointdec.decoding.options import (
    ForestKeywords,
    Options,
    TranslateKeywords,
    search_thread_count,
)
from jointdec.decoding.plan import make_plan
from jointdec.decoding.run import Run
from jointdec.formats.inputs import Input
from jointdec.formats.lines import checked_line
from jointdec.formats.trees import is_tree, tree_text
from jointdec.results.translation import Translation, unscored
from jointdec.store.config import find_folder
from jointdec.store.resources import DEMO_FOLDER, Resources

if TYPE_CHECKING:
    import nltk
    from distributed import Client

    from jointdec.results.forest import Forest

TreeLike: TypeAlias = "str | nltk.Tree"

_FORCING = "forced decoding"
_KEPT_RUNS = 4  # each keeps the rules that it has sorted


def load(system: StrPath | None = None) -> "System":
    """Open the system in a folder, or without one, the bundled demo."""
    return System(system)


class System:
    """Models, a language model and weights. Threads may share it.

    The methods take the options of `jointdec decode` as keywords: `models`, `sharing`, `mode`,
    `weights` (a file or a mapping), `pop_limit`, `table_limit` and `glossary` (likewise).
    """

    def __init__(self, folder: StrPath | None = None) -> None:
        self._resources = Resources(find_folder(DEMO_FOLDER if folder is None else folder))
        self._runs = deque[Run](maxlen=_KEPT_RUNS)

    @property
    def folder(self) -> Path:
        return self._resources.folder

    @property
    def models(self) -> tuple[str, ...]:
        """The names of its models."""
        return self._resources.config.names

    def translate(
        self,
        text: str | None = None,
        *,
        tree: "TreeLike | None" = None,
        **options: Unpack[TranslateKeywords],
    ) -> Translation:
        """Translate a sentence, a tree, or a sentence with its tree."""
        check_keywords("translate", options, TranslateKeywords)
        chosen, item = Options(**options), _to_input(text, tree)
        run = self._run(chosen, has_trees=tree is not None)
        return run.translate(item, nbest=chosen.nbest, derivations=True)

    def translate_batch(
        self,
        sentences: Iterable[str] | None = None,
        *,
        trees: "Iterable[TreeLike | None] | None" = None,
        threads: int | None = None,
        cluster: "Client | str | None" = None,
        **options: Unpack[TranslateKeywords],
    ) -> list[Translation]:
        """Translate on `threads` threads (default: all cores), and give the results in order.

        With `cluster`, a Dask client or a scheduler's address, its workers translate instead.
        A tree that is None is a failed parse. A faulty sentence costs itself alone: its result
        is blank, with the cause in `error`, and a warning counts such sentences.
        """
        check_keywords("translate_batch", options, TranslateKeywords)
        chosen, items = Options(**options), _to_inputs(sentences, trees)
        return self._batch(items, chosen, trees is not None, threads, cluster)

    def force(
        self,
        text: str | None = None,
        *,
        translation: str | Sequence[str],
        tree: "TreeLike | None" = None,
        **options: Unpack[ForestKeywords],
    ) -> Translation | None:
        """A given translation (text or tokens) with its exact score; None if it is out of reach."""
        check_keywords("force", options, ForestKeywords)
        chosen, item = Options(**options), replace(_to_input(text, tree), forced=[translation])
        check_forcing(chosen)
        run = self._run(chosen, has_trees=tree is not None, rules_for=_FORCING)
        return _if_reached(run.translate(item, nbest=1, derivations=True))

    def force_batch(
        self,
        sentences: Iterable[str] | None = None,
        *,
        translations: Iterable[str | Sequence[str]],
        trees: "Iterable[TreeLike | None] | None" = None,
        threads: int | None = None,
        cluster: "Client | str | None" = None,
        **options: Unpack[ForestKeywords],
    ) -> list[Translation | None]:
        """`force` with one translation for each sentence, run as `translate_batch` is."""
        check_keywords("force_batch", options, ForestKeywords)
        if isinstance(translations, str):
            raise Error("force_batch takes lists; for one sentence, use force")
        chosen, items, given = Options(**options), _to_inputs(sentences, trees), list(translations)
        check_forcing(chosen)
        if len(given) != len(items):
            raise Error(f"there are {len(items)} sentences, but {len(given)} translations")
        items = [replace(item, forced=[each]) for item, each in zip(items, given, strict=True)]
        found = self._batch(items, chosen, trees is not None, threads, cluster, _FORCING)
        return list(map(_if_reached, found))

    def forest(
        self,
        text: str | None = None,
        *,
        tree: "TreeLike | None" = None,
        lm: bool = False,
        **options: Unpack[ForestKeywords],
    ) -> "Forest":
        """All that the models match, before `lm` and `lm_oov`; with `lm`, the pruned search."""
        check_keywords("forest", options, ForestKeywords)
        item = _to_input(text, tree)
        run = self._run(Options(**options), has_trees=tree is not None, rules_for="a forest")
        return run.forest(item, lm=lm)

    def __fspath__(self) -> str:
        """So it can stand wherever a system's folder is asked for."""
        return str(self.folder)

    def __reduce__(self) -> tuple[type["System"], tuple[Path]]:
        """Another process opens the same folder."""
        return System, (self.folder,)

    def __repr__(self) -> str:
        return f"<System {str(self.folder)!r} with {', '.join(self.models)}>"

    def _batch(
        self,
        items: list[Input],
        options: Options,
        has_trees: bool,
        threads: int | None,
        cluster: "Client | str | None",
        rules_for: str | None = None,
    ) -> list[Translation]:
        run = self._run(options, has_trees=has_trees, rules_for=rules_for)
        with optional_cluster(cluster) as opened:
            results = translate_all(
                run,
                items,
                search_thread_count(threads, options),
                nbest=options.nbest,
                derivations=True,
                cluster=opened,
                may_wait=True,
            )
            with closing(results):
                translations = [
                    unscored("", error=str(result)) if isinstance(result, Error) else result
                    for _, result in results
                ]
        if errors := [each.error for each in translations if each.error]:
            lost = f"{len(errors):,} of {len(items):,} sentences got a blank result with an `error`"
            warnings.warn(f"{lost}; the first is {errors[0]}", JointdecWarning, stacklevel=3)
        return translations

    def _run(self, options: Options, *, has_trees: bool, rules_for: str | None = None) -> Run:
        plan = make_plan(self._resources, options, has_trees=has_trees, rules_for=rules_for)
        for run in list(self._runs):
            if run.plan == plan:
                run.reader.load_parser(has_trees=has_trees)
                return run
        run = Run(self._resources, plan)
        run.check(has_trees=has_trees)
        self._runs.append(run)
        return run


def _if_reached(forced: Translation) -> Translation | None:
    return forced if forced.error or math.isfinite(forced.score) else None


def _to_input(text: str | None, tree: "TreeLike | None", where: str = "") -> Input:
    if text is None and tree is None:
        raise Error("give a sentence, a tree or both")
    sentence = None if text is None else checked_line(text)
    if tree is None and sentence and sentence.count("(") > 1 and is_tree(sentence):
        message = "a sentence looks like a tree, but is read as text; give it as tree= or trees="
        warnings.warn(message, JointdecWarning, stacklevel=3)
    return Input(sentence, None if tree is None else tree_text(tree), where, where)


def _to_inputs(
    sentences: Iterable[str] | None, trees: "Iterable[TreeLike | None] | None"
) -> list[Input]:
    if isinstance(sentences, str) or isinstance(trees, str) or hasattr(trees, "label"):
        raise Error("translate_batch takes lists; for one sentence, use translate")
    if sentences is None and trees is None:
        raise Error("give sentences, trees or both")
    texts = None if sentences is None else list(sentences)
    parses = None if trees is None else ["" if tree is None else tree for tree in trees]
    if texts is not None and parses is not None and len(texts) != len(parses):
        raise Error(f"there are {len(texts)} sentences, but {len(parses)} trees")

    def item(at: int) -> Input:
        where = f"item {at}"
        try:
            return _to_input(texts[at] if texts else None, parses[at] if parses else None, where)
        except Error as error:
            return Input(where=where, fault=placed(error, where))

    return list(map(item, range(len(texts or parses or []))))
