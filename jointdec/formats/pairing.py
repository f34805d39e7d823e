"""Pairing the segments of two files, by their ids or by position."""

from collections.abc import Iterable, Sequence

from jointdec.base.errors import Error
from jointdec.base.paths import StrPath, name_of, place
from jointdec.formats.blank_ends import length_of
from jointdec.formats.sgml import Segment


def pair_up(
    segments: Sequence[Segment], path: StrPath, model: Sequence[Segment], model_path: StrPath
) -> list[Segment]:
    """`segments` in the order of `model`: by document and id if both have them."""
    segments, faults = without_blank_end(segments, [model]), []
    if len(segments) != len(model):
        faults.append(
            f"{name_of(path)} has {_count(segments)}, but {name_of(model_path)} has {_count(model)}"
        )
    by_id = have_ids(segments) and have_ids(model)
    if by_id and (
        stray := _first_stray(model, model_path, segments, path)
        or _first_stray(segments, path, model, model_path)
    ):
        faults.append(stray)
    if faults:
        raise Error("; ".join([*faults, "give two files with the same segments"]))
    if not by_id:
        return list(segments)
    by_key = {segment.key: segment for segment in segments}
    return [by_key[segment.key] for segment in model]


def without_blank_end(
    segments: Sequence[Segment], others: Iterable[Sequence[Segment]]
) -> Sequence[Segment]:
    """Plain lines cut to the length of the shortest of `others`, if only blanks are lost."""
    length = min(map(len, others), default=len(segments))
    is_spare = not have_ids(segments) and length_of(each.text for each in segments).filled <= length
    return segments[:length] if is_spare else segments


def _first_stray(
    segments: Sequence[Segment], path: StrPath, others: Sequence[Segment], others_path: StrPath
) -> str | None:
    keys = {segment.key for segment in others}
    for segment in segments:
        if segment.key not in keys:
            where = place(path, segment.line)
            return f"{name_of(others_path)} lacks {describe(segment)} ({where})"
    return None


def have_ids(segments: Sequence[Segment]) -> bool:
    return bool(segments) and segments[0].document is not None


def describe(segment: Segment) -> str:
    return f"segment {segment.id!r} of document {segment.key[0]!r}"


def _count(segments: Sequence[Segment]) -> str:
    are_lines = not have_ids(segments) and (not segments or segments[-1].line == len(segments))
    unit = "line" if are_lines else "segment"
    blank_end = " (the last is blank)" if segments and not segments[-1].text else ""
    return f"{len(segments)} {unit}{'' if len(segments) == 1 else 's'}{blank_end}"
