"""A measured figure beside its target, as a row of a Markdown table."""

from dataclasses import dataclass

HEADER = "| figure | measured | target | |\n| --- | --- | --- | --- |"


@dataclass(frozen=True)
class Figure:
    name: str
    measured: str
    target: str = ""
    met: bool | None = None  # None without a target

    def __str__(self) -> str:
        verdict = {True: "met", False: "MISSED", None: ""}[self.met]
        return f"| {self.name} | {self.measured} | {self.target} | {verdict} |"


def at_most(name: str, value: float, limit: float, unit: str, digits: int = 2) -> Figure:
    return Figure(name, f"{value:.{digits}f}{unit}", f"at most {limit:g}{unit}", value <= limit)


def at_least(name: str, value: float, limit: float, unit: str, digits: int = 2) -> Figure:
    return Figure(name, f"{value:.{digits}f}{unit}", f"at least {limit:g}{unit}", value >= limit)
