"""Compare a trained system with a copy that has whole tables: size, BLEU, speed and start.

    python -m benchmarks.index SYSTEM --source test.en --refs test.de

Both decode the same input on one thread, by turns, and the least of their times counts.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import jointdec
from benchmarks.measure import measure
from benchmarks.tables import print_table
from benchmarks.workload import JOINTDEC
from jointdec.formats.lines import read_lines

_STARTS = 7


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("system", type=Path)
    parser.add_argument("--source", type=Path, required=True, help="sentences or trees")
    parser.add_argument("--refs", type=Path, nargs="+", required=True)
    parser.add_argument("--tokenize", help="as for `jointdec score`")
    parser.add_argument("--runs", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        whole, first, output = (Path(scratch, name) for name in ("whole", "first", "output"))
        measure([*JOINTDEC, "pack", arguments.system, "--out", whole, "--without-text"])
        for feature in arguments.system.glob("*.feature"):  # That flag empties one of them.
            shutil.copyfile(feature, whole / feature.name)
        first.write_text(f"{next(read_lines(arguments.source))}\n", encoding="utf-8")
        systems = {"index": arguments.system, "whole tables": whole}

        def decode(name: str) -> list[str | Path]:
            return [*JOINTDEC, "decode", "--threads", "1", "--system", systems[name]]

        runs = [
            {name: measure([*decode(name), arguments.source]) for name in systems}
            for _ in range(arguments.runs)
        ]
        rows = []
        for name, folder in systems.items():
            output.write_bytes(runs[0][name].output)
            bleu = jointdec.score(output, arguments.refs, tokenize=arguments.tokenize)[0]["bleu"]
            starts = (measure([*decode(name), first]) for _ in range(_STARTS))
            figures = [
                f"{megabytes(folder):.1f}",
                f"{bleu.score:.2f}",
                f"{min(run[name].cpu_seconds for run in runs):.1f}",
                f"{runs[0][name].peak_mb:.0f}",
                f"{min(start.first_line_seconds for start in starts):.2f}",
            ]
            rows.append([name, *figures])
    header = ["rules", "MB", "BLEU", "CPU s", "memory, MB", "first translation, s"]
    print_table(str(arguments.system), header, rows)


if __name__ == "__main__":
    main()
