"""`jointdec serve` beside `decode`: many clients at once, then one client alone.

Rules are loaded on first use, so each program first translates the input once, and that time is not
counted. Then `decode` translates the very sentences that the clients sent.
The clients run on the same machine. The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path

from benchmarks.figures import HEADER, Figure, at_least, at_most
from benchmarks.measure import Measurement, measure
from benchmarks.workload import JOINTDEC
from jointdec.decoding.options import Options, thread_count
from jointdec.decoding.plan import make_plan
from jointdec.decoding.run import Run
from jointdec.formats.inputs import Input
from jointdec.formats.lines import read_lines
from jointdec.store.resources import Resources

TRIES = 3  # Other load on a host only slows a call, so the fastest of these counts.
TERMS = 100
LIST = 20


@dataclass(frozen=True)
class Server:
    process: int
    port: int

    def connect(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.port)

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.process}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serving(system: Path, threads: int) -> Iterator[Server]:
    flags = "--system", f"xx:yy={system}", "--port", "0", "--threads", str(threads)
    command, environment = [*JOINTDEC, "serve", *flags], os.environ | {"JOINTDEC_API_KEY": ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            line = ""
            for line in process.stderr or ():
                if found := re.search(r"listening on .*:(\d+)/", line):
                    yield Server(process.pid, int(found[1]))
                    return
            raise SystemExit(line)
        finally:
            process.terminate()


def translate(
    connection: HTTPConnection, q: str | Sequence[str], glossary: Mapping[str, str] | None = None
) -> str | None:
    """None stands for any error."""
    body = json.dumps({"q": q, "source": "xx", "target": "yy", "glossary": glossary}).encode()
    try:
        connection.request("POST", "/translate", body, {"Content-Type": "application/json"})
        answer: dict[str, str] = json.load(connection.getresponse())
    except (OSError, HTTPException, ValueError):
        connection.close()
        return None
    return answer.get("translatedText")


def decode(system: Path, lines: Sequence[str], threads: int) -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "input")).write_text("".join(f"{x}\n" for x in lines), "utf-8")
        flags = "--input-format", "text", "--threads", str(threads)
        return measure([*JOINTDEC, "decode", path, "--system", system, *flags])


def many_clients(
    server: Server, lines: Sequence[str], arguments: argparse.Namespace
) -> Iterator[Figure]:
    at_start = server.megabytes()
    with closing(server.connect()) as connection:
        for begin in range(0, len(lines), LIST):
            translate(connection, lines[begin : begin + LIST])
    answers, turns, memory = dict[int, str | None](), count(), [server.megabytes()]
    cpu_before, start = server.cpu_seconds(), time.perf_counter()

    def client() -> None:
        with closing(server.connect()) as connection:
            while time.perf_counter() < start + arguments.seconds:
                turn = next(turns)
                answers[turn] = translate(connection, lines[turn % len(lines)])

    with ThreadPoolExecutor(arguments.clients) as pool:
        clients = [pool.submit(client) for _ in range(arguments.clients)]
        for _ in range(4):
            time.sleep(arguments.seconds / 4)
            memory.append(server.megabytes())
    seconds, cpu_seconds = time.perf_counter() - start, server.cpu_seconds() - cpu_before
    for each in clients:
        each.result()

    sent = [lines[turn % len(lines)] for turn in range(len(answers))]
    first = decode(arguments.system, lines, arguments.threads)
    whole = decode(arguments.system, [*lines, *sent], arguments.threads)
    expected = whole.output.decode().split("\n")[len(lines) :]
    errors = sum(answer is None for answer in answers.values())
    differing = sum(answer not in (None, expected[turn]) for turn, answer in answers.items())
    ours, theirs = len(sent) / seconds, len(sent) / (whole.wall_seconds - first.wall_seconds)
    cpu_ms = [1000 * s / len(sent) for s in (cpu_seconds, whole.cpu_seconds - first.cpu_seconds)]
    yield Figure(f"requests of {arguments.clients} clients in {seconds:.0f} s", f"{len(sent):,}")
    yield at_most("errors", errors, 0, "", digits=0)
    yield at_most("answers that differ from `decode`'s", differing, 0, "", digits=0)
    yield Figure("sentences a second: server; `decode`", f"{ours:.1f}; {theirs:.1f}")
    yield at_least("share of `decode`'s throughput", 100 * ours / theirs, 80, "%", digits=0)
    yield Figure("CPU for a sentence: server; `decode`", "; ".join(f"{t:.1f} ms" for t in cpu_ms))
    yield Figure("memory: at the start; after one pass", f"{at_start:.0f} MB; {memory[0]:.0f} MB")
    yield Figure("memory after each quarter", "; ".join(f"{each:.0f} MB" for each in memory[1:]))
    yield at_most(
        "its growth after the first quarter", 100 * (memory[4] / memory[1] - 1), 5, "%", 1
    )


def one_client(server: Server, lines: Sequence[str], system: Path) -> Iterator[Figure]:
    resources, new = Resources(system), count()
    run = Run(resources, make_plan(resources, Options(), has_trees=False), learns=True)
    run.check(has_trees=False)

    def with_glossary(connection: HTTPConnection, line: str) -> None:
        """The glossary is new each time. No term is in the line, so the search is the same."""
        number = next(new)
        translate(connection, line, {f"term{number} no{at}": f"word{at}" for at in range(TERMS)})

    waits, glossaries, searches = [], [], []
    with closing(server.connect()) as connection:
        for line in lines:
            search, served, with_terms = fastest(
                partial(run.translate, Input(line), nbest=1, derivations=False),
                partial(translate, connection, line),
                partial(with_glossary, connection, line),
            )
            searches.append(search)
            waits.append(served - search)
            glossaries.append(with_terms - served)
    yield Figure("a translation without a server, median", f"{statistics.median(searches):.1f} ms")
    yield at_most("one client's further wait, median", statistics.median(waits), 10, " ms", 1)
    slow = statistics.quantiles(waits, n=20)[-1]
    yield at_most("one client's further wait, 95th percentile", slow, 10, " ms", 1)
    yield at_most(f"a new glossary of {TERMS} terms", statistics.median(glossaries), 5, " ms", 1)


def fastest(*calls: Callable[[], object]) -> list[float]:
    """Each call's least time in milliseconds. The calls take turns."""

    def milliseconds(call: Callable[[], object]) -> float:
        start = time.perf_counter()
        call()
        return 1000 * (time.perf_counter() - start)

    rounds = [list(map(milliseconds, calls)) for _ in range(TRIES)]
    return list(map(min, zip(*rounds, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", type=Path)
    parser.add_argument("input", type=Path, help="sentences, which the clients send in a cycle")
    parser.add_argument("--sentences", type=int, default=300, help="how many of them to use")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--threads", type=int, default=thread_count(None))
    parser.add_argument("--alone", type=int, default=100, help="sentences for the single client")
    arguments = parser.parse_args()
    lines = [line for line in read_lines(arguments.input) if line.strip()][: arguments.sentences]
    with serving(arguments.system, arguments.threads) as server:
        figures = list(many_clients(server, lines, arguments))
        figures += one_client(server, lines[: arguments.alone], arguments.system)
    print(HEADER, *figures, sep="\n")
    raise SystemExit(any(figure.met is False for figure in figures))


if __name__ == "__main__":
    main()
