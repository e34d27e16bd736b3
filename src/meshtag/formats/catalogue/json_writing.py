"""Writing JSON records inside the text that the first of them came in, or else in a list."""

import json
from collections.abc import Callable
from itertools import chain, islice
from typing import Any

from meshtag.citation import Citation, Headings
from meshtag.formats.catalogue.json_records import parsed
from meshtag.formats.json.results import without_results
from meshtag.formats.output import Output
from meshtag.formats.record import Original, Results

_LIST = "[\n", "]"


def _envelope(original: Original | None, count: int, stands_alone: bool) -> tuple[str, str]:
    """The text before the records, and the brackets that it leaves open."""
    if original is None or len(original.before) != 2:
        return ("", "") if stands_alone and count == 1 else _LIST
    head, closers = original.before
    is_lines = not closers and not original.after and "\n" not in original.text
    return (head, closers) if count == 1 or closers.startswith("]") or is_lines else _LIST


def write_records(
    results: Results,
    output: Output,
    own: Callable[[Citation], Original | None],
    converted: Callable[[Citation], dict[str, Any]],
    edit: Callable[[dict[str, Any], Citation, Headings], None],
    *,
    stands_alone: bool = False,
) -> None:
    """`own` gives a record's original if it is of this format, `converted` describes any other, and `edit`
    gives each its subjects. With `stands_alone`, a single new record is not put in a list.
    """
    results = iter(results)
    first = list(islice(results, 2))
    head, closers = _envelope(own(first[0][0]) if first else None, len(first), stands_alone)
    output.write(head.encode())
    tail = f"\n{closers}\n" if closers else "\n"
    for number, (citation, headings) in enumerate(chain(first, results)):
        original = own(citation)
        record = without_results(parsed(original.text)) if original else converted(citation)
        edit(record, citation, headings)
        is_flat = "\n" not in original.text if original else not closers and len(first) > 1
        text = json.dumps(record, ensure_ascii=False, indent=None if is_flat else 2)
        joint = "" if not number else ",\n" if closers else "\n"
        output.write((joint + text).encode(errors="backslashreplace"))
        if original and original.after and original.before == (head, closers) and (closers or not number):
            tail = original.after[0]
    output.write(tail.encode())
