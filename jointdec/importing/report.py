"""The account that an import gives of what did not carry over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from jointdec.importing.settings import Settings


def _by_name(groups: dict[str, str]) -> dict[str, str]:
    return {name: value for value, names in groups.items() for name in names.split()}


# Settings that steer a search or its report, and leave every derivation's score alone. Names are in
# lower case and without - and _, and each has the flag of `decode` that takes its place, if any.
_SEARCH_SETTINGS = _by_name(
    {
        "--pop-limit": "poplimit cubepruningpoplimit stack chartlimit beamthreshold beamprune"
        " densityprune intersectionstrategy search cubepruningdiversity stackdiversity"
        " earlydistortioncost",
        "--table-limit": "ttablelimit rulelimit numtranslationoptions",
        "--nbest": "nbest nbestlist nbestout nbestuniq kbest uniquekbest topn useuniquenbest",
        "--threads": "threads numparalleldecoders",
        "--format": "outputformat includesegmentationinnbest includealignindex",
        "": "quiet verbose v debug buffer traceout forestout",
    }
)


@dataclass
class Report:
    toolkit: str
    # Each reason why the system may score a sentence otherwise than its own decoder does.
    differences: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # these change no score

    def differs(self, how: str) -> None:
        if how not in self.differences:
            self.differences.append(how)

    def lacks(self, what: str, instead: str = "") -> None:
        self.differs(f"{what} has no equal here" + (f"; {instead}" if instead else ""))

    def add_unread(self, settings: Settings, of: str = "") -> None:
        """Report the settings that the import has not read. An unknown one may change scores."""
        for name, value in settings.rest().items():
            what = f"the setting {name}" + (f" = {value}" if value else "")
            flag = _SEARCH_SETTINGS.get(re.sub("[-_]", "", name).lower())
            if flag is None:
                self.lacks(what + (f" of {of}" if of else ""))
            elif flag:
                self.remarks.append(f"{what} is no part of a system; see decode's {flag}")

    def notes(self) -> Iterator[str]:
        return (f"note: {remark}" for remark in self.remarks)

    def verdict(self) -> str:
        if not self.differences:
            return (
                f"this system ranks translations as {self.toolkit} does;"
                " only pruning and ties can make the outputs differ"
            )
        heading = f"this system will not always translate as {self.toolkit} does:"
        return "\n".join([heading, *(f"  - {how}" for how in self.differences)])
