"""jointdec serve"""

import argparse
import logging
import os
import re
from pathlib import Path

from jointdec.base.checks import check_count
from jointdec.base.errors import Error
from jointdec.cli.decoding_flags import system_folder
from jointdec.cli.text_files import add_encoding_flag
from jointdec.decoding.options import thread_count
from jointdec.decoding.system import System
from jointdec.formats.lines import read_lines
from jointdec.server import require_extra
from jointdec.server.translator import Translator
from jointdec.text.glossary import read_glossary
from jointdec.text.languages import check_language

EXAMPLE = "jointdec serve --system en-de --learn"

_KEY_VARIABLE = "JOINTDEC_API_KEY"
_WITH_LANGUAGES = re.compile(r"([\w-]+):([\w-]+)=(.+)")

log = logging.getLogger("jointdec")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--system",
        metavar="DIR",
        nargs="+",
        action="extend",
        help="a system for each pair of languages; SOURCE:TARGET=DIR also names its languages"
        " (default: this folder if it is a system, else the demo)",
    )
    add("--learn", action="store_true", help="let /suggest and the page teach the systems")
    add("--glossary", metavar="FILE", help="terms for every request, if there is one system")
    add_encoding_flag(parser, "glossary")
    add("--threads", metavar="N", type=int, help="(default: all cores)")
    add = parser.add_argument_group("access").add_argument
    add(
        "--host",
        metavar="H",
        default="127.0.0.1",
        help="the address to listen on; any but loopback needs an API key (default: %(default)s)",
    )
    add("--port", metavar="N", type=int, default=5000, help="0 takes a free one (default: 5000)")
    add(
        "--api-key-file",
        metavar="FILE",
        help=f"holds the key that requests must give (default: the key in ${_KEY_VARIABLE})",
    )
    add(
        "--allow-origin",
        metavar="URL",
        nargs="+",
        action="extend",
        help="on loopback, also serve these web sites or browser extensions",
    )


def run(arguments: argparse.Namespace) -> None:
    require_extra()
    from jointdec.server.access import Access, checked_origin
    from jointdec.server.app import make_app
    from jointdec.server.directory import Directory
    from jointdec.server.listening import Address, serve, url_of

    check_count("--port", arguments.port, least=0, most=65535)
    threads, address = thread_count(arguments.threads), Address(arguments.host, arguments.port)
    origins = frozenset(map(checked_origin, arguments.allow_origin or ()))
    access = Access(arguments.host, address.is_loopback, _key(arguments), origins)
    directory = Directory(_translators(arguments))
    for each in directory.translators if arguments.learn else ():
        each.check_learning()
    app = make_app(directory, access, threads, learns=arguments.learn)
    with address.listen() as listener:
        for each in directory.translators:
            log.info("%s to %s: %s", each.source, each.target, each.system.folder)
        log.info("listening on %s", url_of(listener))
        serve(app, listener)


def _key(arguments: argparse.Namespace) -> str | None:
    """No flag takes the key itself, because every user of a machine can read its command lines."""
    if (path := arguments.api_key_file) is None:
        return os.environ.get(_KEY_VARIABLE, "").strip() or None
    keys = [line.strip() for line in read_lines(path) if line.strip()]
    if len(keys) != 1:
        raise Error(f"{path} must hold one key, but it has {len(keys)} lines of text")
    return keys[0]


def _translators(arguments: argparse.Namespace) -> list[Translator]:
    given = arguments.system or [str(system_folder(arguments))]
    glossary: dict[str, list[str]] = {}
    if arguments.glossary is not None:
        if len(given) > 1:
            raise Error("a glossary is for one pair of languages, so give only one --system")
        for term, translation in read_glossary(arguments.glossary):
            glossary.setdefault(term, []).append(translation)
    translators = []
    for folder in given:
        languages = []
        if (named := _WITH_LANGUAGES.fullmatch(folder)) and not Path(folder).exists():
            *languages, folder = named.groups()
        for code in languages:
            check_language("each language in --system", code)
        translators.append(Translator(System(folder), languages, glossary))
    return translators
