"""Indexed citations without their text: a table of PMIDs and the UIs of their descriptors."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from meshtag.citation import AssignedHeading, Citation
from meshtag.errors import InputError
from meshtag.mesh.opening import text_of

_UI = re.compile(r"\bD\d{6}(?:\d{3})?\b", re.IGNORECASE)
_PMID = re.compile(r"\W*(\d+)\b")


class HeadingSets:
    """Each line that has UIs is a citation; a number at its start is the PMID. Read afresh on each pass."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = paths

    def __iter__(self) -> Iterator[Citation]:
        for path in self.paths:
            found = False
            for line in text_of(path).splitlines():
                if uis := _UI.findall(line):
                    found, pmid = True, _PMID.match(line)
                    yield Citation(
                        id=pmid[1] if pmid else None,
                        headings=tuple(AssignedHeading(ui.upper()) for ui in uis),
                    )
            if not found:
                raise InputError(path, "no line has the UI of a descriptor, such as D001249")
