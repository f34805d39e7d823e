"""Keeping a new term whole in a target without spaces, where it is only a row of subwords."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from jointdec.text.copying import script_of
from jointdec.text.words import is_unspaced

Link = tuple[int, int]  # from a source word to a piece of the target


def with_loanwords_joined(spans: Sequence[range], pieces: Sequence[str]) -> list[range]:
    """A run of katakana that falls into single letters is one new word, and no known compound."""
    joined: list[range] = []
    for script, run in groupby(zip(spans, pieces, strict=True), lambda each: _script(each[1])):
        own, spellings = zip(*run, strict=True)
        is_new = script == "KATAKANA" and min(map(len, spellings)) == 1
        joined += [range(own[0].start, own[-1].stop)] if is_new else own
    return joined


def with_whole_terms(
    links: Iterable[Link], is_new: Sequence[bool], pieces: Sequence[str]
) -> list[Link]:
    """A new word also takes the unlinked pieces beside its own, as far as their script goes.

    The aligner gives it only one or two, and the rules would then write a part of the term.
    """
    found = list(links)
    taken = {piece for _, piece in found}
    for word, piece in sorted(found):
        if not (is_new[word] and is_unspaced(pieces[piece])):
            continue
        for beside in range(piece - 1, -1, -1), range(piece + 1, len(pieces)):
            for at in beside:
                if at in taken or _script(pieces[at]) != _script(pieces[piece]):
                    break
                found.append((word, at))
                taken.add(at)
    return sorted(found)


def _script(piece: str) -> str:
    # Unicode calls the sign for a long vowel KATAKANA-HIRAGANA.
    return script_of(piece).partition("-")[0]
