"""A summary as a table to read."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from rich.cells import cell_len, set_cell_size

from meshtag.analysis.estimates import NO_CATEGORY, CategoryCounts
from meshtag.analysis.summary import Summary
from meshtag.formats.cleaning import one_line

_SIDE_BY_SIDE = 12  # groups
_LONGEST_NAME = 50


def _number(value: float, scale: float, is_whole: bool) -> str:
    return f"{value:,.0f}" if is_whole or scale >= 10_000 else f"{value:,.{1 if scale >= 20 else 2}f}"


def _sections(summary: Summary, counts: CategoryCounts, cells: list[int]) -> Iterator[str | int]:
    """The cells from the largest down, under the name of their branch unless the user chose them."""
    choice = summary.choice

    def branch(cell: int) -> tuple[int, str]:
        category = int(counts.categories[cell])
        return (99, "") if category == NO_CATEGORY else choice.branch_of(category)

    title = ""
    for cell in sorted(cells, key=lambda cell: (branch(cell), -counts.count[cell])):
        if branch(cell)[1] != title:
            title = branch(cell)[1]
            yield title
        yield cell


def _table(
    summary: Summary, counts: CategoryCounts, cells: list[int], total: float, across: bool
) -> list[str]:
    """With `across`, each group has a column before those of all together."""
    labels = summary.portfolio.grouping.labels if across else []
    count, low, high = summary.rounded(counts)
    is_whole = summary.has_whole_numbers
    scale, amounts = abs(total), summary.portfolio.amounts
    by_group = summary.counts
    grouped = (
        dict(zip(zip(by_group.groups, by_group.categories, strict=True), by_group.count, strict=True))
        if across
        else {}
    )

    def shown(value: float) -> str:
        return _number(value, scale, is_whole and (summary.is_exact or scale >= 100))

    def end(value: float) -> str:
        return _number(value, scale, is_whole and (not amounts or scale >= 100))

    names = ["(none)" if label is None else one_line(str(label))[:16] for label in labels]
    measure = "All" if across else one_line(amounts.column)[:30] if amounts else "Records"
    rows: list[list[str] | str] = [["Category", "UI", *names, measure, "Share"]]
    for cell in _sections(summary, counts, cells):
        if isinstance(cell, str):
            rows.append(cell)
            continue
        category = int(counts.categories[cell])
        name = summary.name_of(category)
        row = [f"  {name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + '…'}"]
        row.append("" if category == NO_CATEGORY else summary.categories.uis[category])
        row += [shown(grouped.get((group, category), 0)) for group in range(len(labels))]
        row += [shown(count[cell]), f"{count[cell] / total:.1%}" if total else ""]
        rows.append(row if summary.is_exact else [*row, f"{end(low[cell])} to {end(high[cell])}"])
    rows += ["", ["All records", "", *map(end, summary.totals[: len(labels)]), end(total)]]
    if not summary.is_exact and isinstance(rows[0], list):
        rows[0].append("90% interval")
    return _aligned(rows)


def _aligned(rows: list[list[str] | str]) -> list[str]:
    widths: dict[int, int] = {}
    for row in rows:
        for place, text in enumerate(row if isinstance(row, list) else ()):
            widths[place] = max(widths.get(place, 0), cell_len(text))

    def padded(place: int, text: str) -> str:
        return (
            set_cell_size(text, widths[place]) if place < 2 else " " * (widths[place] - cell_len(text)) + text
        )

    return [
        row if isinstance(row, str) else "  ".join(padded(*cell) for cell in enumerate(row)).rstrip()
        for row in rows
    ]


def write_table(summary: Summary, stream: BinaryIO) -> None:
    labels, counts = summary.portfolio.grouping.labels, summary.counts
    if len(labels) <= _SIDE_BY_SIDE:
        cells, total = list(range(len(summary.overall.count))), float(summary.totals.sum())
        lines = _table(summary, summary.overall, cells, total, across=summary.portfolio.by is not None)
        stream.write("".join(f"{line}\n" for line in lines).encode())
        return
    order = np.argsort(counts.groups, kind="stable")
    ends = np.searchsorted(counts.groups[order], np.arange(1, len(labels)))
    for label, total, found in zip(labels, summary.totals, np.split(order, ends), strict=True):
        title = one_line(f"{summary.portfolio.by}: {'(none)' if label is None else label}")
        lines = [title, *_table(summary, counts[found], list(range(len(found))), total, across=False), ""]
        stream.write("".join(f"{line}\n" for line in lines).encode())
