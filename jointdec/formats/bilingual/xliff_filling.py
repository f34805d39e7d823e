"""Writing translations into the untranslated segments of an XLIFF file."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.bilingual.codes import STAND_IN, Coded, Content, has_text
from jointdec.formats.bilingual.language_tags import check_direction, is_near, tag_of
from jointdec.formats.bilingual.records import UNTRANSLATED, Filling, Message
from jointdec.formats.bilingual.whole_files import Edit, edited, line_end_of
from jointdec.formats.bilingual.xliff import OUR_SUBSTATE, Segment, XliffFile
from jointdec.formats.bilingual.xml_files import (
    Element,
    Layout,
    enclosed,
    line_of,
    sibling_tag,
    with_attributes,
)
from jointdec.formats.markup import escape


class _Gap(NamedTuple):
    file: Element
    segment: Segment
    coded: Coded


class XliffCatalog:
    def __init__(self, path: StrPath, source_lang: str | None, target_lang: str | None) -> None:
        self._xliff = xliff = XliffFile(path)
        self._layout, self._line_end = Layout(xliff), line_end_of(xliff.text)
        self._language = tag_of(target_lang)
        # XLIFF 1.2 may hold files for several languages, and only ours are filled.
        self._stated = {file: self._languages_of(file) for file in xliff.files}
        files = [file for file in xliff.files if is_near(self._language, self._stated[file][1])]
        for languages in dict.fromkeys(self._stated[file] for file in files or xliff.files):
            check_direction(name_of(path), (tag_of(source_lang), self._language), languages)
        self._gaps = [
            _Gap(file, segment, Coded(segment.source))
            for file in files
            for segment in xliff.segments(file, self._layout)
            if segment.status == UNTRANSLATED
        ]
        self.messages = [
            Message(
                coded.text,
                place(path, line_of(segment.own.source)),
                coded.fits,
                STAND_IN,
                name=segment.name,
                anchors=coded.anchors(),
            )
            for _, segment, coded in self._gaps
        ]

    def filled(self, fillings: Sequence[Filling | None]) -> bytes:
        edits, files = list[Edit](), set[Element]()
        both = zip(self._gaps, fillings, strict=True)
        for _, group in groupby(both, lambda each: each[0].segment.outer):
            own = list(group)
            if any(filling for _, filling in own):
                edits += self._fill_target(own)
                files.add(own[0][0].file)
        return self._xliff.with_edits([*edits, *self._name_language(files)])

    def _languages_of(self, file: Element) -> tuple[str | None, str | None]:
        """A template may give its source language for both, and then has no target language."""
        source, target = self._xliff.languages(file)
        is_template = source == target and not any(map(has_text, self._targets_in(file)))
        return source, None if is_template else target

    def _targets_in(self, file: Element) -> Iterator[Content]:
        return (each.target for each in self._xliff.segments(file) if each.status != UNTRANSLATED)

    def _fill_target(self, gaps: Sequence[tuple[_Gap, Filling | None]]) -> Iterator[Edit]:
        """The gaps are all in one `<target>`, which need not exist yet."""
        layout, (source, target) = self._layout, gaps[0][0].segment.outer
        contents = {gap.segment.own: self._markup(gap, filling) for gap, filling in gaps}
        state = {}
        if not self._xliff.is_version_2:
            is_recalled = all(filling.recalled for _, filling in gaps if filling)
            qualifier = "leveraged-tm" if is_recalled else "mt-suggestion"
            state = {"state": "needs-review-translation", "state-qualifier": qualifier}
        elif (segment := source.getparent()) is not None:
            yield layout.set_attributes(segment, {"state": "initial", "subState": OUR_SUBSTATE})

        marks = {own.target: text for own, text in contents.items() if own.target is not None}
        if gaps[0][0].segment.outer in contents:
            (content,) = contents.values()
        elif target is not None and len(marks) == len(contents):
            yield layout.set_attributes(target, state)
            yield from (layout.set_content(mark, text, {}) for mark, text in marks.items() if text)
            return
        else:
            inner = [layout.set_content(own.source, text, {}) for own, text in contents.items()]
            content = edited(self._xliff.text, inner, *layout.extents[source][1:3])
        if target is not None:
            yield layout.set_content(target, content, state)
        else:
            tag = with_attributes(sibling_tag(layout.start_tag(source), "target"), state)
            end = layout.extents[source].end
            yield Edit(end, end, layout.indentation(source) + enclosed(content, tag))

    def _markup(self, gap: _Gap, filling: Filling | None) -> str:
        return "".join(
            escape(part).replace("\r", "&#13;").replace("\n", self._line_end)
            if isinstance(part, str)
            else part.markup
            for part in gap.coded.parts(filling.text if filling else "")
        )

    def _name_language(self, files: set[Element]) -> Iterator[Edit]:
        """Editors need a target language, and XLIFF 2 requires one of a file that has targets."""
        unnamed = [file for file in files if not self._stated[file][1]]
        if self._language and unnamed and self._xliff.is_version_2:
            yield self._layout.set_attributes(self._xliff.root, {"trgLang": self._language})
        elif self._language:
            for file in unnamed:
                yield self._layout.set_attributes(file, {"target-language": self._language})
