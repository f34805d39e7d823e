"""Measure how well raw text survives translation.

copy      Train with one file as both sides, and count the unseen lines that come back unchanged.
catalogs  Train on compiled gettext catalogs, and check the placeholders of unseen messages.
case      Score a system on a test set as it is, in capitals, in Title Case and in paragraphs, and
          time its handling of text.
"""

import argparse
import gettext
import random
import re
import subprocess
import tempfile
import time
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import sacrebleu

import jointdec
from benchmarks.tables import print_table
from jointdec.decoding.options import Options
from jointdec.formats.inputs import Input
from jointdec.formats.lines import read_lines, split_words

# It is written from the C standard, apart from the patterns that it checks.
_CONVERSION = re.compile(r"%(?:\d+\$)?[-+#0']*[\d*]*(?:\.[\d*]*)?[hlLqjzt]*[diouxXeEfFgGaAcspm%]")
_PARAGRAPH_LINES = 20


def copy(options: argparse.Namespace, work: Path) -> None:
    lines = list(read_lines(options.train))[: options.first]
    system = _train([(line, line) for line in lines], options.lang, options.lang, options, work)
    seen = set(lines)
    unseen = [line for line in read_lines(options.test) if line not in seen]
    wanted = [" ".join(split_words(unicodedata.normalize("NFC", line))) for line in unseen]
    changed = [
        pair for pair in zip(wanted, _translate(system, unseen), strict=True) if len({*pair}) > 1
    ]
    _show(changed, options)
    print(f"{1 - len(changed) / len(unseen):.1%} of {len(unseen):,} unseen lines are unchanged")


def catalogs(options: argparse.Namespace, work: Path) -> None:
    messages: dict[str, str] = {}
    for path in options.catalogs:
        with path.open("rb") as stream:
            catalog = vars(gettext.GNUTranslations(stream))["_catalog"]
        for key, text in catalog.items():
            if isinstance(key, str) and key.strip() and "\n" not in key.strip() + text.strip():
                messages[key.rpartition("\x04")[2].strip()] = text.strip()
    pairs = sorted(pair for pair in messages.items() if all(pair))
    random.Random(1).shuffle(pairs)
    test, training = pairs[: options.test_size], pairs[options.test_size :][: options.first]
    system = _train(training, "en", options.lang, options, work)
    sources, references = zip(*test, strict=True)
    outputs = _translate(system, sources)
    found = [
        [Counter(_CONVERSION.findall(text)) for text in pair]
        for pair in zip(sources, outputs, strict=True)
    ]
    damaged = [at for at, (source, output) in enumerate(found) if source != output]
    # A compiled catalog has lost its flags. A message is c-format if its translator's passes.
    formats = [at for at in range(len(test)) if "%" in sources[at]]
    formats = [formats[at] for at in _passing([test[at] for at in formats], work)]
    passing = _passing([(sources[at], outputs[at]) for at in formats], work)
    failing = sorted(set(formats) - {formats[at] for at in passing})
    _show([(sources[at], outputs[at]) for at in sorted({*damaged, *failing})], options)
    print(f"{len(training):,} training and {len(test):,} unseen messages")
    print(f"{sum(source.total() for source, _ in found):,} placeholders")
    print(f"{len(damaged)} messages with one that is lost, doubled or changed")
    print(f"{len(failing)} of {len(formats)} c-format messages fail msgfmt --check")
    print(f"BLEU {sacrebleu.corpus_bleu(outputs, [references]).score:.2f}")


def case(options: argparse.Namespace, work: Path) -> None:
    system = jointdec.load(options.system)
    lines, references = list(read_lines(options.test)), list(read_lines(options.refs))
    plain = _translate(system, lines)
    rows = [
        [
            name,
            *(
                f"{sacrebleu.corpus_bleu(outputs, [refs], lowercase=lower).score:.2f}"
                for lower in (False, True)
            ),
        ]
        for name, outputs, refs in (
            ("as it is", plain, references),
            (
                "capitals",
                _translate(system, [line.upper() for line in lines]),
                [r.upper() for r in references],
            ),
            ("Title Case", _translate(system, _titles(lines)), _titles(references)),
            ("apart, scored as paragraphs", _paragraphs(plain), _paragraphs(references)),
            ("paragraphs", _translate(system, _paragraphs(lines)), _paragraphs(references)),
        )
    ]
    print_table(options.test.name, ["input", "BLEU", "lowercased"], rows)
    print(f"text handling takes {_share_of_text(system, lines):.1%} of decoding's CPU time")


def _share_of_text(system: jointdec.System, lines: Sequence[str]) -> float:
    """All that `decode` does with a line outside the search, once the system is warm."""
    run, searching = system._run(Options(), has_trees=False), 0.0
    search = run.searcher.search

    def timed(*arguments: Any) -> Any:
        nonlocal searching
        begin = time.process_time()
        found = search(*arguments)
        searching += time.process_time() - begin
        return found

    vars(run.searcher)["search"] = timed
    start = time.process_time()
    for line in lines:
        run.translate(Input(line), nbest=1, derivations=False)
    return 1 - searching / (time.process_time() - start)


def _train(
    pairs: Sequence[tuple[str, str]],
    source: str,
    target: str,
    options: argparse.Namespace,
    work: Path,
) -> jointdec.System:
    for name, lines in zip(("source", "target"), zip(*pairs, strict=True), strict=True):
        (work / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    chosen = {
        name: value for name in ("models", "units", "aligner") if (value := vars(options)[name])
    }
    files = work / "source", work / "target", work / "system"
    return jointdec.train(*files, source_lang=source, target_lang=target, threads=1, **chosen)


def _translate(system: jointdec.System, lines: Sequence[str]) -> list[str]:
    return [each.translation for each in system.translate_batch(lines, threads=1)]


def _titles(lines: Sequence[str]) -> list[str]:
    return [re.sub(r"(?<!\S)\w", lambda first: first[0].upper(), line) for line in lines]


def _paragraphs(lines: Sequence[str]) -> list[str]:
    starts = range(0, len(lines), _PARAGRAPH_LINES)
    return [" ".join(lines[at : at + _PARAGRAPH_LINES]) for at in starts]


def _passing(pairs: Sequence[tuple[str, str]], work: Path) -> list[int]:
    """The positions of the pairs that `msgfmt --check` accepts as C format strings."""

    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'

    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n\n'
    entries = (f"#, c-format\nmsgid {quoted(a)}\nmsgstr {quoted(b)}\n\n" for a, b in pairs)
    (work / "check.po").write_text(header + "".join(entries), "utf-8")
    command = ["msgfmt", "--check", "-o", "check.mo", "check.po"]
    report = subprocess.run(command, cwd=work, capture_output=True, text=True).stderr
    lines = re.findall(r"^check\.po:(\d+):(?!.*warning)", report, re.MULTILINE)
    failing = {(int(line) - 1) // 4 - 1 for line in lines}  # Each entry takes four lines.
    return [at for at in range(len(pairs)) if at not in failing]


def _show(pairs: Sequence[tuple[str, str]], options: argparse.Namespace) -> None:
    for given, output in pairs[: options.show]:
        print(f"< {given}\n> {output}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    copying, checking, casing = (commands.add_parser(f.__name__) for f in (copy, catalogs, case))
    for command, work in (copying, copy), (checking, catalogs), (casing, case):
        command.set_defaults(work=work)
    copying.add_argument("train", type=Path)
    copying.add_argument("test", type=Path)
    checking.add_argument("catalogs", type=Path, nargs="+", help=".mo files from English")
    checking.add_argument("--test-size", type=int, default=2000)
    for command in copying, checking:
        command.add_argument("--lang", required=True)
        command.add_argument("--first", type=int, help="train on only so many lines")
        command.add_argument("--show", type=int, default=0, help="print so many faults")
        for flag in "--models", "--units", "--aligner":
            command.add_argument(flag, help="as for `jointdec train`")
    casing.add_argument("test", type=Path)
    casing.add_argument("--refs", type=Path, required=True)
    casing.add_argument("--system", type=Path, required=True)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.work(options, Path(folder))


if __name__ == "__main__":
    main()
