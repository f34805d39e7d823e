"""The keys of a model that give it the search space of another toolkit's decoder."""

from dataclasses import dataclass
from typing import Any

from jointdec.base.checks import check_count
from jointdec.base.errors import Error


@dataclass(frozen=True, kw_only=True)
class Conventions:
    """`jointdec import` sets these. None leaves jointdec's own behaviour."""

    # Whether a word or a tree node that a rule matches also gets a copy or a fallback.
    copy_matched: bool | None = None
    copy_label: str | None = None  # the target label of a copied word
    glue_labels: tuple[str, ...] | None = None  # the target labels that the glue takes
    max_gap: int | None = None  # the most words that one gap covers
    max_join: int | None = None  # the most words that a join of phrases covers
    match_entities: bool | None = None  # whether ' and &apos; in the input match the same rules


_FOR_EVERY_KIND = ["copy_matched", "match_entities"]
_BY_KIND = {
    "phrase": ["max_join"],
    "hiero": ["max_gap"],
    "s2t": ["max_gap", "copy_label", "glue_labels"],
}


def convention_keys(kind: str | None = None) -> list[str]:
    """The keys that a model of this kind may have, or without a kind all of them."""
    return [*_FOR_EVERY_KIND, *_BY_KIND.get(kind, ())] if kind else list(vars(Conventions()))


def take_conventions(where: str, table: dict[str, Any]) -> Conventions:
    """Remove these keys from a model's table, and check their values."""
    given = {key: table.pop(key) for key in convention_keys() if key in table}
    for key, value in given.items():
        what = f"{key} in {where}"
        if key in ("max_gap", "max_join"):
            check_count(what, value, least=1)
        elif key == "copy_label":
            _check_label(what, value)
        elif key == "glue_labels":
            if not value or not isinstance(value, list):
                raise Error(f'{what} must be a list of labels, such as ["S", "X"]')
            for label in value:
                _check_label(f"each of {what}", label)
            given[key] = tuple(value)
        elif not isinstance(value, bool):
            raise Error(f"{what} must be true or false, not {value!r}")
    return Conventions(**given)


def _check_label(what: str, value: object) -> None:
    if not isinstance(value, str) or not value or " " in value:
        raise Error(f'{what} must be a label in quotes, such as "X"')
