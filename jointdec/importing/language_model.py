"""An imported language model, spelt as the imported tables are."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import takewhile
from pathlib import Path

from jointdec import _core
from jointdec.base.files import write_text
from jointdec.formats.arpa import is_binary_lm, load_lm
from jointdec.formats.lines import read_lines, split_words
from jointdec.importing.conversion import Conversion
from jointdec.importing.survey import ESCAPED
from jointdec.store.packing import PACKED_LM
from jointdec.store.resources import ARPA_COPIES

# No word of a Moses table has a bare |, so a word with this ending is never looked up.
_UNUSED = "|unused"


def write_language_model(lm: Path, system: Conversion) -> None:
    packed, text = system.out / PACKED_LM, system.out / ARPA_COPIES[PACKED_LM]
    # The user's own file is read first, so that a fault is reported with its name and line.
    order = load_lm(lm, binary_out=packed).order
    if system.lm_order is not None and system.lm_order < order:
        system.report.lacks(f"the limit of the language model to order {system.lm_order}")
    if is_binary_lm(lm):
        shutil.copyfile(lm, packed)
        return
    changes = _respellings(lm, system.escaped_target) if system.escape == "xml" else {}
    write_text(text, _respelled(lm, changes) if changes else read_lines(lm))
    if changes:
        load_lm(text, binary_out=packed)


def _respellings(lm: Path, in_tables: Collection[str]) -> dict[str, str]:
    """The new spelling of each word that changes when entities become plain characters.

    A model may know both ' and &apos;. Moses looks up the spelling that its table has, and for a
    copied word that of its input, which has entities. The other spelling is put out of reach.
    """
    spellings = defaultdict[str, set[str]](set)
    for line in takewhile(lambda line: line.strip() != "\\2-grams:", read_lines(lm)):
        for word in filter(ESCAPED.search, split_words(line)[1:2]):
            spellings[_core.unescape_entities(word)].add(word)
    used = {_core.unescape_entities(word): word for word in in_tables}
    changes: dict[str, str] = {}
    for plain, words in spellings.items():
        kept = used.get(plain) or max(sorted(words), key=len)
        changes |= {word: plain if word == kept else word + _UNUSED for word in words}
    return {old: new for old, new in changes.items() if old != new}


def _respelled(lm: Path, changes: dict[str, str]) -> Iterator[str]:
    for line in read_lines(lm):
        fields = (field.split(" ") for field in line.split("\t"))
        yield "\t".join(" ".join(changes.get(word, word) for word in field) for field in fields)
