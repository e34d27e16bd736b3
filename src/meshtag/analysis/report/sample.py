"""The records that the report lists behind each number: all of them, or as many as it has room for."""

from dataclasses import dataclass

import msgspec
import numpy as np

from meshtag.analysis.summary import Summary
from meshtag.arrays import Array, row_of_entries
from meshtag.formats.cleaning import one_line

LEAST_PROBABILITY = 0.1
_MOST_ENTRIES = 300_000
_ENTRY_BYTES = 12  # a record's number and its probability, in JSON
_ENTRY = np.dtype([("row", np.int32), ("cell", np.int32), ("probability", float), ("merit", float)])


def script_json(value: object) -> bytes:
    """JSON that cannot end the script element that it stands in."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")


@dataclass(frozen=True)
class Sample:
    records: list[tuple[str, str, int, float]]  # id, title, group, weight
    members: dict[int, list[int]]  # for each category: a record's number, its probability in percent, ...
    sizes: Array  # categories by groups: how many records there are to list


def _ranks(cells: Array, merits: Array) -> Array:
    """The place of each entry among those of its cell, from the best."""
    order = np.lexsort((-merits, cells))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
    return ranks


def _best(entries: Array) -> tuple[Array, Array]:
    """As many of each cell's best entries as there is room for, and their ranks."""
    ranks = _ranks(entries["cell"], entries["merit"])
    kept = ranks < np.searchsorted(np.bincount(ranks).cumsum(), _MOST_ENTRIES, "right")
    return entries[kept], ranks[kept]


def sample_of(summary: Summary, category_at: Array, group_at: Array, budget: int) -> Sample:
    """Each cell's records that add most to it, in at most `budget` bytes.

    `category_at` and `group_at` give the report's own numbers. A category at -1 is left out.
    """
    portfolio, height, width = summary.portfolio, category_at.max() + 1, group_at.max() + 1
    groups = group_at[portfolio.grouping.numbers]
    sizes = np.zeros(height * width, np.int64)
    floors = np.full(height * width, -np.inf)  # the merit that an entry needs to get into a full cell
    parts = [np.zeros(0, _ENTRY)]
    for part, found in summary.estimator.memberships(summary.records):
        categories = category_at[summary.estimator.chosen[found.indices]]
        kept = (categories >= 0) & (found.data >= LEAST_PROBABILITY)
        new = np.empty(kept.sum(), _ENTRY)
        new["row"], new["probability"] = row_of_entries(found)[kept] + part.start, found.data[kept]
        new["cell"] = categories[kept] * width + groups[new["row"]]
        new["merit"] = new["probability"] * np.abs(portfolio.weights[new["row"]])
        sizes += np.bincount(new["cell"], minlength=len(sizes))
        parts.append(new[new["merit"] > floors[new["cell"]]])
        if sum(map(len, parts)) > 2 * _MOST_ENTRIES:
            best, ranks = _best(np.concatenate(parts))
            last = best[ranks == ranks.max(initial=0)]
            parts, floors[last["cell"]] = [best], last["merit"]
    best, ranks = _best(np.concatenate(parts))

    # A record takes its room at the best rank that it has anywhere.
    best = best[np.argsort(ranks, kind="stable")]
    rows, cells, probabilities = best["row"], best["cell"], best["probability"]
    numbers: dict[int, int] = {}
    records: list[tuple[str, str, int, float]] = []
    members: dict[int, list[int]] = {}
    entries = zip(
        rows.tolist(), (cells // width).tolist(), (100 * probabilities).round().tolist(), strict=True
    )
    for row, category, percent in entries:
        if row not in numbers:
            identifier = one_line(portfolio.ids[row])[:60]
            record = (
                identifier,
                one_line(portfolio.titles[row]),
                int(groups[row]),
                float(portfolio.weights[row]),
            )
            numbers[row] = len(records)
            records.append(record)
            budget -= len(script_json(record)) + 1
        members.setdefault(category, []).extend((numbers[row], int(percent)))
        if (budget := budget - _ENTRY_BYTES) < 0:
            break
    return Sample(records, members, sizes.reshape(height, width))
