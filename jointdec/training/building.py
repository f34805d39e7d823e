"""Running the stages that turn a corpus into the files of an untuned system."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from jointdec.store.config import KINDS, SystemConfig
from jointdec.store.packing import PACKED_CLASS_LM, PACKED_LM
from jointdec.text import TextPipeline
from jointdec.training import stages
from jointdec.training.alignment import Linking
from jointdec.training.design import Design
from jointdec.training.holding_out import TuningData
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
    # The folder of the pairs that are like the wanted text, if only some are.
    selection: Path | None
    links: Mapping[Linking, Path]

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

    def build(self, workspace: Workspace, tuning: TuningData | None = None) -> Build:
        """From all the text, or else from all that does not give the answers to `tuning`."""
        design, leave_out = self.design, tuning.leave_out if tuning else frozenset()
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
        if tuning and tuning.in_lm_text:
            lm_text = stages.lm_text_stage(for_lm, text, lm_text, tuning.in_lm_text)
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
            design.starting_weights(text, has_classes=bool(class_files)),
            text.settings.to_table(),
            class_lm=PACKED_CLASS_LM if class_files else None,
            tuning_metric="cer" if design.is_spelling else None,
        )
        files = [*lm.glob("lm.*"), *class_files, *(prepared / name for name in text.files)]
        links = self._links(workspace, prepared, text)
        files += self._models(workspace, prepared, selection, text, links)
        return Build(config, files, prepared, text, selection, links)

    def _links(
        self, workspace: Workspace, prepared: Path, text: TextPipeline
    ) -> dict[Linking, Path]:
        plain, seed = stages.Corpus(prepared / "source", prepared / "target"), self.options.seed
        linkings = dict.fromkeys(each for recipe in self.design.recipes for each in recipe.linkings)
        return {
            linking: stages.alignment_stage(workspace, text, plain, linking, seed, self.threads)
            for linking in linkings
        }

    def _models(
        self,
        workspace: Workspace,
        prepared: Path,
        selection: Path | None,
        text: TextPipeline,
        links: Mapping[Linking, Path],
    ) -> list[Path]:
        plain, seed = stages.Corpus(prepared / "source", prepared / "target"), self.options.seed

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
                links=[links[each] for each in recipe.linkings] or [prepared / "links"],
            )
            own = workspace
            if selection and recipe.name != WORD_MODEL:
                own = workspace.labelled(_SELECTED)
                corpus = replace(corpus, source=selection / "source")
            files.append(
                stages.rules_stage(
                    own,
                    recipe,
                    corpus,
                    self.threads,
                    self.memory,
                    has_pieces=bool(text.source.pieces),
                )
            )
            if recipe.kind == "phrase":
                files.append(stages.reordering_stage(own, recipe, corpus))
            if recipe.context_window:
                files.append(stages.context_stage(own, recipe, corpus, seed))
        return files
