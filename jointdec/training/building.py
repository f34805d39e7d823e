"""Running the stages that turn a corpus into the files of an untuned system."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from jointdec.store.config import KINDS, SystemConfig
from jointdec.store.packing import PACKED_CLASS_LM, PACKED_LM
from jointdec.text import TextPipeline
from jointdec.training import stages
from jointdec.training.alignment import Linking
from jointdec.training.design import Design
from jointdec.training.inputs import CorpusFiles
from jointdec.training.options import TrainingOptions
from jointdec.training.preparation import prepare, text_pipeline_in
from jointdec.training.publishing import assemble
from jointdec.training.recipes import WORD_MODEL
from jointdec.training.workspace import Workspace

_SELECTED = "from the other pairs"


@dataclass(frozen=True)
class Build:
    config: SystemConfig
    files: list[Path]  # in the workspace, under the names that they have in the system
    prepared: Path  # the folder of the corpus as units
    text: TextPipeline
    selection: (
        Path | None
    )  # the folder of the pairs that are like the wanted text, if only some are

    def assemble(self, workspace: Workspace) -> Path:
        """A folder in the workspace that is a system of these files."""
        system = workspace.path_of("system", sorted(self.files))
        assemble(system, self.files, self.config)
        return system


@dataclass(frozen=True)
class Builder:
    corpus: CorpusFiles
    options: TrainingOptions
    design: Design
    threads: int
    memory: int
    # Target text of the kind to be translated. Pairs that are unlike it then reach only one model.
    wanted: Sequence[str] = ()

    def build(self, workspace: Workspace, leave_out: frozenset[int] = frozenset()) -> Build:
        """From all pairs but those whose numbers, from 0, are in `leave_out`."""
        design = self.design
        prepared = workspace.stage(
            "text",
            (self.corpus, design.text, sorted(leave_out)),
            partial(prepare, self.corpus, design.text, leave_out=leave_out),
        )
        text, selection = text_pipeline_in(prepared), None
        if self.wanted:
            selection = stages.selection_stage(workspace, text, prepared, self.wanted)
        lm_text = (selection or prepared) / "lm_text"
        for_lm = workspace.labelled(_SELECTED) if selection else workspace
        if self.options.lm is None:
            lm = stages.estimate_lm_stage(for_lm, lm_text, design.lm_order)
        else:
            lm = stages.given_lm_stage(workspace, Path(self.options.lm))
        class_files = stages.class_lm_stage(
            for_lm, lm_text, self.options.word_classes, is_lm_given=self.options.lm is not None
        )
        config = SystemConfig(
            {recipe.name: recipe.config() for recipe in design.recipes},
            PACKED_LM,
            design.starting_weights(
                has_classes=bool(class_files), has_pieces=bool(text.source.pieces)
            ),
            text.settings.to_table(),
            class_lm=PACKED_CLASS_LM if class_files else None,
            tuning_metric="cer" if design.is_spelling else None,
        )
        files = [*lm.glob("lm.*"), *class_files, *(prepared / name for name in text.files)]
        files += self._models(workspace, prepared, selection, text)
        return Build(config, files, prepared, text, selection)

    def _models(
        self, workspace: Workspace, prepared: Path, selection: Path | None, text: TextPipeline
    ) -> list[Path]:
        plain, seed = stages.Corpus(prepared / "source", prepared / "target"), self.options.seed

        @cache
        def links(linking: Linking) -> Path:
            return stages.alignment_stage(workspace, text, plain, linking, seed, self.threads)

        @cache
        def source_trees() -> Path:
            if self.corpus.source_trees:
                return prepared / "source_trees"
            return stages.parse_stage(workspace, text, plain.source)

        files = []
        for recipe in self.design.recipes:
            corpus = replace(
                plain,
                source_trees=source_trees() if KINDS[recipe.kind].reads_tree else None,
                target_trees=prepared / "target_trees" if KINDS[recipe.kind].builds_tree else None,
                links=list(map(links, recipe.linkings)) or [prepared / "links"],
            )
            own = workspace
            if selection and recipe.name != WORD_MODEL:
                own, corpus = (
                    workspace.labelled(_SELECTED),
                    replace(corpus, source=selection / "source"),
                )
            files.append(stages.rules_stage(own, recipe, corpus, self.threads, self.memory))
            if recipe.kind == "phrase":
                files.append(stages.reordering_stage(own, recipe, corpus))
            if recipe.context_window:
                files.append(stages.context_stage(own, recipe, corpus, seed))
        return files
