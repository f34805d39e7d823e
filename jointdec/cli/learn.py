"""jointdec learn"""

import argparse
import logging
from collections.abc import Iterator

from jointdec.base.errors import Error
from jointdec.base.files import write_lines
from jointdec.base.overwriting import STDOUT, check_outputs
from jointdec.base.paths import StrPath, name_of, place
from jointdec.cli.text_files import add_encoding_flag
from jointdec.formats.blank_ends import without_blank_ends
from jointdec.formats.lines import check_stdin_once, read_lines
from jointdec.learning.learner import Learner
from jointdec.learning.pairs import NewPair
from jointdec.store.config import find_folder
from jointdec.store.learnt_file import LearntPair, PairKey, read_learnt, source_key
from jointdec.store.resources import DEMO_FOLDER, Resources

EXAMPLE = "jointdec learn --system en-de --source val.en --target val.de"

log = logging.getLogger("jointdec")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--system", metavar="DIR", help="the system that is to learn")
    parser.add_argument("--source", metavar="FILE", help="sentences or terms, one on each line")
    parser.add_argument("--target", metavar="FILE", help="their translations")
    parser.add_argument(
        "--corpus",
        metavar="FILE",
        nargs="+",
        action="extend",
        default=[],
        help="TMX, XLIFF, PO, TSV or CSV files, or folders",
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--list", action="store_true", help="print each learnt pair, with its number")
    add(
        "--forget",
        metavar="PAIR",
        nargs="*",
        help="undo pairs, given by their sentences or numbers, or those of --source or --corpus",
    )
    add("--forget-all", action="store_true", help="undo every pair")
    add_encoding_flag(parser, "source", "target", "corpus")


def run(arguments: argparse.Namespace) -> None:
    resources = Resources(find_folder(arguments.system or DEMO_FOLDER))
    source, target = arguments.source, arguments.target
    if (arguments.list or arguments.forget_all) and (source or target):
        raise Error("--list and --forget-all take neither --source nor --target")
    if arguments.corpus and (arguments.list or arguments.forget_all):
        raise Error("--list and --forget-all take no --corpus")
    if arguments.list:
        check_outputs([STDOUT], [resources.files])
        pairs = enumerate(read_learnt(resources.folder), 1)
        write_lines((_row(at, pair) for at, pair in pairs), STDOUT)
    elif arguments.forget_all or arguments.forget is not None:
        sentences, keys = (None, ()) if arguments.forget_all else _to_forget(arguments, resources)
        log.info("forgot %s", _pairs(Learner(resources).forget(sentences, keys)))
    elif (source and target) or (arguments.corpus and not (source or target)):
        new = [
            *_corpus_pairs(arguments, resources),
            *(_read_pairs(source, target) if source else ()),
        ]
        Learner(resources).learn(new)
        log.info("learnt %s", _pairs(len(set(map(_key_of, new)))))
    else:
        raise Error("give --source and --target, or --corpus, or --list, or --forget")


def _corpus_pairs(arguments: argparse.Namespace, resources: Resources) -> list[NewPair]:
    if not arguments.corpus:
        return []
    from jointdec.learning.bilingual_files import new_pairs_in  # Its libraries take time to load.

    return list(new_pairs_in(arguments.corpus, resources.text))


def _read_pairs(source: StrPath, target: StrPath) -> Iterator[NewPair]:
    """A line that is blank in both files is no pair."""
    check_stdin_once(source, target)
    sides = without_blank_ends(list(read_lines(source)), list(read_lines(target)), text=str.strip)
    if len(sides[0]) != len(sides[1]):
        raise Error(
            f"{name_of(source)} and {name_of(target)} have {len(sides[0])} and {len(sides[1])}"
            " lines; give one translation for each sentence"
        )
    for number, pair in enumerate(zip(*sides, strict=True), 1):
        if "".join(pair).strip():
            yield NewPair(pair[0], pair[1], f"{place(source, number)} and {name_of(target)}")


def _to_forget(
    arguments: argparse.Namespace, resources: Resources
) -> tuple[list[str], set[PairKey]]:
    """Sentences, which go in all their contexts, and single pairs.

    A number stands for a row of `--list`, unless that very text was learnt.
    """
    if not (arguments.forget or arguments.source or arguments.corpus):
        raise Error("say what to forget: sentences, their numbers in --list, or --source FILE")
    learnt = read_learnt(resources.folder)
    sources = {pair.source for pair in learnt}
    rows = {str(at): pair.key for at, pair in enumerate(learnt, 1) if str(at) not in sources}
    sentences = [each for each in arguments.forget if each not in rows]
    if arguments.source:
        sentences += filter(str.strip, read_lines(arguments.source))
    keys = {rows[each] for each in arguments.forget if each in rows}
    return sentences, keys.union(map(_key_of, _corpus_pairs(arguments, resources)))


def _key_of(pair: NewPair) -> PairKey:
    return source_key(pair.source), pair.context, pair.number


def _row(number: int, pair: LearntPair) -> str:
    """A fourth cell tells apart the pairs that a catalog has for one source."""
    notes = [pair.context, "" if pair.number is None else f"(n={pair.number})"]
    note = " ".join(" ".join(notes).split())
    cells = [str(number), pair.source, pair.target, *[note] * bool(note)]
    return "\t".join(cell.replace("\t", " ") for cell in cells)


def _pairs(count: int) -> str:
    return f"{count:,} pair{'' if count == 1 else 's'}"
