"""argparse, with errors that are one line and say what to do next."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn


class Parser(argparse.ArgumentParser):
    def __init__(self, **keywords: Any) -> None:
        super().__init__(
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,  # a later flag would break a script's abbreviation
            **keywords,
        )

    def set_example(self, example: str) -> None:
        self.epilog = f"example:\n  {example}"

    def parse_known_args(  # type: ignore[override]
        self, args: Sequence[str] | None = None, namespace: None = None
    ) -> tuple[argparse.Namespace, list[str]]:
        """Refuse unknown arguments here, so that the message names this command's own flags."""
        options, unknown = super().parse_known_args(args, namespace)
        if not unknown:
            return options, []
        flag = next((word.partition("=")[0] for word in unknown if word.startswith("-")), None)
        if flag is None:
            self.error(f"{unknown[0]} is one argument too many")
        from difflib import get_close_matches

        close = get_close_matches(flag, self._option_string_actions, n=1, cutoff=0.7)
        self.error(f"there is no option {flag}{f' (did you mean {close[0]}?)' if close else ''}")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"jointdec: error: {message}; see `{self.prog} --help`\n")
