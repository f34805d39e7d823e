"""The options of a picture, for the API and the command line alike."""

from dataclasses import dataclass
from typing import TypedDict

from jointdec.base.checks import check_choice, check_count
from jointdec.base.errors import Error

FORMATS = ("html", "svg", "dot", "json")
SUBJECTS = ("forest", "derivation", "chart")
MAX_NBEST = 200
MAX_WORDS = 200
MAX_RULES = 2000  # of the best derivation; only long unary chains make so many
MAX_SENTENCES = 50  # in one HTML or SVG file


@dataclass(frozen=True, kw_only=True)
class PictureOptions:
    format: str = "html"
    show: str = "forest"  # what an SVG shows
    nbest: int = 10
    edges: int = 20  # hyperedges to draw beside the chosen derivation's

    def __post_init__(self) -> None:
        check_choice("the format", self.format, FORMATS)
        check_choice("what to show", self.show, SUBJECTS)
        check_count("nbest", self.nbest, least=1, most=MAX_NBEST)
        check_count("the number of edges", self.edges, least=0)
        if self.show != PictureOptions.show and self.format != "svg":
            raise Error(f"only the format svg can show the {self.show} alone; write a .svg file")


class PictureKeywords(TypedDict, total=False):
    show: str
    nbest: int
    edges: int


def check_length(words: int) -> None:
    if words > MAX_WORDS:
        raise Error(
            f"the sentence has {words} words, and a picture's limit is {MAX_WORDS}; split it"
        )
