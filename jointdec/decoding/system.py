"""A translation system, as programs use it."""

import math
import os
import warnings
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Unpack

from jointdec.base.checks import check_keywords
from jointdec.base.errors import Error, JointdecWarning, placed
from jointdec.base.forking import loading
from jointdec.base.paths import StrPath
from jointdec.decoding.decisions import check_forcing
from jointdec.decoding.dispatch import optional_cluster, translate_all
from jointdec.decoding.options import (
    ForestKeywords,
    Options,
    TranslateKeywords,
    search_thread_count,
)
from jointdec.decoding.plan import FORCING, Plan, make_plan
from jointdec.decoding.run import Run
from jointdec.formats.input_kinds import looks_like_tree
from jointdec.formats.inputs import Input
from jointdec.formats.lines import checked_line
from jointdec.formats.trees import fault_without_sentence, tree_text
from jointdec.learning.learner import Learner
from jointdec.learning.pairs import NewPair
from jointdec.results.translation import Translation, unscored
from jointdec.store.config import find_folder
from jointdec.store.learnt_file import read_learnt
from jointdec.store.resources import DEMO_FOLDER, Resources

if TYPE_CHECKING:
    import nltk
    from distributed import Client

    from jointdec.results.forest import Forest

TreeLike: TypeAlias = "str | nltk.Tree"

_KEPT_RUNS = 4  # a run caches the rules that it has scored, which makes its next call faster


def load(system: StrPath | None = None) -> "System":
    """Open a system. Its tables and language model are loaded when they are first needed.

    Args:
        system: The system's folder, or the path of its jointdec.toml. Without it, the bundled
            Chinese-English demo is opened.
    """
    return System(system)


class System:
    """Translation models, a language model and their weights. Threads may share a system.

    The methods take these options of `jointdec decode` as keywords:

        models: The names of the models to use, as a list or one string with commas.
        sharing: "edge" lets one derivation mix the models' rules, and "node" keeps them apart.
        mode: Whether a translation is judged by its best derivation ("mdd"), by the sum of all
            its derivations ("mtd"), or by its agreement with the other translations ("mbr").
        weights: A TOML file, or a mapping from features to weights, in place of the system's.
        pop_limit: The most hypotheses to try at a node of the forest. 0 is no limit.
        table_limit: The most rules to use for one source side. 0 is no limit.
        glossary: A file, or a mapping from terms to the translations that they must get.
        encoding: The encoding of the glossary's file (default: UTF-8).
    """

    def __init__(self, folder: StrPath | None = None) -> None:
        self._resources = Resources(find_folder(DEMO_FOLDER if folder is None else folder))
        self._runs = deque[tuple[int, Run]](maxlen=_KEPT_RUNS)  # each with its process's id

    @property
    def folder(self) -> Path:
        """The absolute path of the system's folder."""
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
        """Translate a sentence, a tree, or a sentence with its tree.

        Args:
            text: The sentence. Without it, the leaves of `tree` are the sentence.
            tree: Its source tree: bracketed text, Moses's XML or an `nltk.Tree`.
            **options: `models`, `sharing`, `mode`, `weights`, `pop_limit`, `table_limit`,
                `glossary` and `encoding`, which `System` explains, and these:
                nbest: How many distinct translations to list in the result's `nbest`.
                rescore: Under "mtd", how many of the best translations get their exact sums.
                confidence: Whether to estimate each output word's confidence.
                features: Functions by name. Each takes a segment's best translations as a list,
                    and gives a number for each. Its weight is called `python.NAME`.
        """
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
        """Translate many sentences at once, and give the results in their order.

        A faulty sentence does not stop the others: its result is blank, with the cause in
        `error`, and a warning counts such sentences.

        Args:
            sentences: The sentences. Without them, the leaves of `trees` are the sentences.
            trees: A source tree for each sentence, where None is a failed parse.
            threads: How many threads to use (default: one for each core).
            cluster: A Dask client or a scheduler's address. Its workers then do the work.
            **options: `models`, `sharing`, `mode`, `weights`, `pop_limit`, `table_limit`,
                `glossary` and `encoding`, which `System` explains, and these:
                nbest: How many distinct translations to list in the result's `nbest`.
                rescore: Under "mtd", how many of the best translations get their exact sums.
                confidence: Whether to estimate each output word's confidence.
                features: Functions by name. Each takes a segment's best translations as a list,
                    and gives a number for each. Its weight is called `python.NAME`.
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
        """Score a given translation exactly. The result is None if no derivation spells it.

        Args:
            text: The sentence. Without it, the leaves of `tree` are the sentence.
            translation: The translation to score, as text or as a list of the system's tokens.
            tree: Its source tree: bracketed text, Moses's XML or an `nltk.Tree`.
            **options: `models`, `sharing`, `mode`, `weights`, `pop_limit`, `table_limit`,
                `glossary` and `encoding`, which `System` explains.
        """
        check_keywords("force", options, ForestKeywords)
        chosen, item = Options(**options), replace(_to_input(text, tree), forced=[translation])
        check_forcing(chosen)
        run = self._run(chosen, has_trees=tree is not None, rules_for=FORCING)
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
        """Do `force` for many sentences, with faults handled as in `translate_batch`.

        Args:
            sentences: The sentences. Without them, the leaves of `trees` are the sentences.
            translations: One translation to score for each sentence.
            trees: A source tree for each sentence, where None is a failed parse.
            threads: How many threads to use (default: one for each core).
            cluster: A Dask client or a scheduler's address. Its workers then do the work.
            **options: `models`, `sharing`, `mode`, `weights`, `pop_limit`, `table_limit`,
                `glossary` and `encoding`, which `System` explains.
        """
        check_keywords("force_batch", options, ForestKeywords)
        if isinstance(translations, str):
            raise Error("force_batch takes lists; for one sentence, use force")
        chosen, items, given = Options(**options), _to_inputs(sentences, trees), list(translations)
        check_forcing(chosen)
        if len(given) != len(items):
            raise Error(f"there are {len(items)} sentences, but {len(given)} translations")
        items = [replace(item, forced=[each]) for item, each in zip(items, given, strict=True)]
        found = self._batch(items, chosen, trees is not None, threads, cluster, FORCING)
        return list(map(_if_reached, found))

    def forest(
        self,
        text: str | None = None,
        *,
        tree: "TreeLike | None" = None,
        lm: bool = False,
        **options: Unpack[ForestKeywords],
    ) -> "Forest":
        """The forest of a sentence's derivations, to inspect, sample from or draw.

        Args:
            text: The sentence. Without it, the leaves of `tree` are the sentence.
            tree: Its source tree: bracketed text, Moses's XML or an `nltk.Tree`.
            lm: If false, the forest has every derivation that the models match, scored without
                the language model. If true, it is the pruned search graph, with all scores.
            **options: `models`, `sharing`, `mode`, `weights`, `pop_limit`, `table_limit`,
                `glossary` and `encoding`, which `System` explains.
        """
        check_keywords("forest", options, ForestKeywords)
        item = _to_input(text, tree)
        run = self._run(Options(**options), has_trees=tree is not None, rules_for="a forest")
        return run.forest(item, lm=lm)

    def learn(self, source: str, target: str) -> None:
        """Learn a translation. It is on the disk when this returns, and counts from then on.

        The sentence will come back with this translation, which replaces any that was learnt for
        it before. The pair's words, phrases and n-grams are used in other sentences too.

        Args:
            source: A sentence or a term, as it would be given to `translate`.
            target: Its translation.
        """
        self._resources.shared(Learner).learn([NewPair(source, target)])

    def forget(self, source: str) -> None:
        """Undo all that was learnt from the pair of this sentence.

        Args:
            source: The sentence, as it was given to `learn`.
        """
        self._resources.shared(Learner).forget([checked_line(source)])

    @property
    def learnt(self) -> list[tuple[str, str]]:
        """The learnt sentences with their translations, the oldest first."""
        return [(pair.source, pair.target) for pair in read_learnt(self.folder)]

    def __fspath__(self) -> str:
        """A system can be given wherever a system's folder is asked for."""
        return str(self.folder)

    def __reduce__(self) -> tuple[type["System"], tuple[Path]]:
        """A pickled system is only its folder, which the other process opens anew."""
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
        glossary, plan = plan.glossary, replace(plan, glossary=())
        run = self._kept_run(plan)
        if not (run and (has_trees or run.reader.needs_parser or not run.text.parser)):
            with loading:
                if run := self._kept_run(plan):
                    run.reader.load_parser(has_trees=has_trees)
                else:
                    run = Run(self._resources, plan, learns=True)
                    run.check(has_trees=has_trees)
                    self._runs.append((os.getpid(), run))
        return run.with_glossary(glossary) if glossary else run

    def _kept_run(self, plan: Plan) -> Run | None:
        """A forked child takes none of its parent's, whose locks a lost thread may have held."""
        own = (run for process, run in list(self._runs) if process == os.getpid())
        return next((run for run in own if run.plan == plan), None)


def _if_reached(forced: Translation) -> Translation | None:
    return forced if forced.error or math.isfinite(forced.score) else None


def _to_input(text: str | None, tree: "TreeLike | None", where: str = "") -> Input:
    if text is None and tree is None:
        raise Error("give a sentence, a tree or both")
    sentence = None if text is None else checked_line(text)
    if tree is None and sentence and sentence.count("(") > 1 and looks_like_tree(sentence):
        message = "a sentence looks like a tree, but is read as text; give it as tree= or trees="
        warnings.warn(message, JointdecWarning, stacklevel=3)
    parse = None if tree is None else tree_text(tree)
    if sentence is None and (fault := fault_without_sentence(parse or "")):
        raise fault
    return Input(sentence, parse, where, where)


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
