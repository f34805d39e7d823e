"""The command line. Each command is a module with `EXAMPLE`, `add_arguments` and `run`."""

import argparse
import gc
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType, TracebackType
from typing import TextIO

from jointdec.base.errors import Error
from jointdec.cli.parser import Parser
from jointdec.cli.text_files import prepare_text_files

COMMANDS = {
    "decode": "translate sentences or trees",
    "forest": "draw the derivations and alternatives behind a translation",
    "serve": "translate for editors and browsers, by LibreTranslate's protocol",
    "train": "make a system from a parallel corpus",
    "learn": "teach a system corrected translations, or list and forget them",
    "info": "describe a system",
    "import": "make a system from a Moses, cdec, Joshua or Travatar configuration",
    "export": "write a system's tables and language model as text",
    "pack": "write a system in the binary form that loads at once",
    "tune": "fit the weights to a development set",
    "score": "score translations against references, and test their differences",
    "imagine": "train and use the neural Imagination model",
    "combine": "combine several systems' n-best lists with confusion networks",
}

EXAMPLE = """\
echo "总统 在 北京 发表 了 演讲 。" | jointdec decode --models hiero
  jointdec train --help"""


def main(arguments: Sequence[str] | None = None) -> int:
    _reopen_closed_streams()
    _exit_on_signals()
    try:
        try:
            return _run(sys.argv[1:] if arguments is None else arguments)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        _drop_output(sys.stdout)
        _drop_output(sys.stderr)
        return 128 + signal.SIGPIPE
    except Error as error:
        message = str(error)
    except MemoryError:
        message = "out of memory; give less work at once, or lower --threads or --pop-limit"
    except OSError as error:
        _drop_output(sys.stdout)
        message = error.strerror or str(error)
        if error.filename:
            message = f"{error.filename}: {message}"
    try:
        print(f"jointdec: error: {message}", file=sys.stderr)
    except OSError:
        _drop_output(sys.stderr)
    return 2


def _run(arguments: Sequence[str]) -> int:
    parser = _parser(arguments[0] if arguments else "")
    if not arguments:
        parser.exit(2, parser.format_help())
    options = parser.parse_args(arguments)
    messages = _report_on_stderr()
    prepare_text_files(options)
    options.run(options)
    return int(messages.had_error)


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("jointdec", version("jointdec"))
        parser.exit()


def _parser(chosen: str) -> Parser:
    parser = Parser(
        prog="jointdec",
        description="Statistical machine translation with several models in one search.",
    )
    parser.set_example(EXAMPLE)
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
        )
        if name == chosen:  # importing the others would slow every start
            module = _import_command(name)
            module.add_arguments(command)
            command.set_example(module.EXAMPLE)
            command.set_defaults(run=module.run)
    return parser


def _import_command(name: str) -> ModuleType:
    """Import with the garbage collector off, since imports leave it nothing to collect."""
    gc.disable()
    try:
        return import_module(f"jointdec.cli.{name}")
    finally:
        gc.freeze()
        gc.enable()


def _exit_on_signals() -> None:
    """Turn a kill or a closed terminal into an exception, so that partial files are removed."""
    for kind in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(kind) != signal.SIG_IGN:  # as under nohup
            signal.signal(kind, lambda number, _: sys.exit(128 + number))
    if signal.getsignal(signal.SIGINT) == signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)


def _interrupt(*_: object) -> None:
    # A hook, because a library may turn the KeyboardInterrupt into an exception of another type.
    sys.excepthook = _end_by_sigint
    raise KeyboardInterrupt


def _end_by_sigint(_kind: object, _error: object, frames: TracebackType | None) -> None:
    """Die of the signal, since only that also stops a shell script which runs the command."""
    from traceback import clear_frames

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    clear_frames(frames)  # closes generators, and so their progress bars
    signal.raise_signal(signal.SIGINT)


def _report_on_stderr() -> "_StderrHandler":
    logger = logging.getLogger("jointdec")
    logger.handlers = [handler := _StderrHandler()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
    warnings.showwarning = lambda message, *_, **__: logger.warning("warning: %s", message)
    return handler


class _StderrHandler(logging.Handler):
    """Looks up sys.stderr for each message, because a progress bar swaps it."""

    had_error = False  # the fault of one sentence, after which the work went on

    def emit(self, record: logging.LogRecord) -> None:
        self.had_error |= record.levelno >= logging.ERROR
        print(f"jointdec: {record.getMessage()}", file=sys.stderr)


def _drop_output(stream: TextIO) -> None:
    """Keep Python from flushing to a broken stream again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _reopen_closed_streams() -> None:
    """After `2>&-`, Python has None for the stream, and would print messages among the results."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, errors="replace"))
