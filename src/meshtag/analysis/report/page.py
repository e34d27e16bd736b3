"""The report's page, and the data that its script draws."""

import base64
import hashlib
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, BinaryIO

import numpy as np

from meshtag.analysis.account import account, cautions
from meshtag.analysis.estimates import NO_CATEGORY
from meshtag.analysis.report.sample import LEAST_PROBABILITY, sample_of, script_json
from meshtag.analysis.summary import Summary
from meshtag.analysis.trends import trends_of
from meshtag.arrays import Array
from meshtag.formats.cleaning import one_line

MOST_CATEGORIES, MOST_GROUPS = 400, 60
_MOST_BYTES = 8_000_000
_SCRIPTS = ("elements.js", "treemap.js", "trends.js", "records.js", "report.js")


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _shown_groups(summary: Summary) -> Array:
    """The latest periods, or the largest groups."""
    size = len(summary.totals)
    if summary.portfolio.grouping.is_time:
        return np.arange(size)[-MOST_GROUPS:]
    return np.sort(np.argsort(-summary.totals, kind="stable")[:MOST_GROUPS])


def _label(value: object) -> str:
    return "(none)" if value is None else one_line(str(value))[:120]


def _categories(summary: Summary, cells: Array, group_at: Array, groups: int) -> list[dict[str, Any]]:
    """For these cells of the overall counts."""
    overall, counts, trends = summary.overall, summary.counts, trends_of(summary)
    totals, numbers = (np.column_stack(summary.rounded(each)).round(2) for each in (overall, counts))
    found: dict[int, dict[str, Any]] = {}
    for cell in cells:
        category = int(overall.categories[cell])
        is_rest = category == NO_CATEGORY
        rank, branch = (99, "") if is_rest else summary.choice.branch_of(category)
        found[category] = {
            "ui": None if is_rest else summary.categories.uis[category],
            "name": summary.name_of(category),
            "branch": branch,
            "rank": rank,
            "all": totals[cell].tolist(),
            "cells": [[0, 0, 0]] * groups,
        }
        if trends and not is_rest:
            found[category]["trend"] = {
                name: getattr(trends, name)[category].item()
                for name in ("earlier", "later", "strength", "is_clear")
            }
    for cell in np.flatnonzero(np.isin(counts.categories, list(found)) & (group_at[counts.groups] < groups)):
        found[counts.categories[cell]]["cells"][group_at[counts.groups[cell]]] = numbers[cell].tolist()
    return list(found.values())


def _data(summary: Summary) -> tuple[dict[str, Any], list[str]]:
    """The data, and sentences on what it leaves out."""
    portfolio, overall, trends = summary.portfolio, summary.overall, trends_of(summary)
    labels, groups = portfolio.grouping.labels, _shown_groups(summary)
    cells = np.argsort(-overall.count, kind="stable")[:MOST_CATEGORIES]
    group_at = np.full(len(labels), len(groups))
    group_at[groups] = np.arange(len(groups))
    category_at = np.full(len(summary.categories) + 1, -1)  # the last is `NO_CATEGORY`
    category_at[overall.categories[cells]] = np.arange(len(cells))
    periods = [_label(label) for label in labels if label is not None]
    halves = [periods[: trends.first_later], periods[trends.first_later :]] if trends else []
    data: dict[str, Any] = {
        "by": portfolio.by and _label(portfolio.by),
        "weight": portfolio.amounts and _label(portfolio.amounts.column),
        "isExact": summary.is_exact,
        "isWhole": summary.has_whole_numbers,
        "isFractional": summary.choice.fractional,
        "leastProbability": LEAST_PROBABILITY,
        "size": len(summary.records),
        "total": float(summary.totals.sum()),
        "halves": [" to ".join(dict.fromkeys((half[0], half[-1]))) for half in halves],
        "groups": [
            {
                "label": _label(labels[group]),
                "total": float(summary.totals[group]),
                "isPeriod": portfolio.grouping.is_time and labels[group] is not None,
            }
            for group in groups
        ],
        "categories": _categories(summary, cells, group_at, len(groups)),
    }
    sample = sample_of(summary, category_at, group_at, _MOST_BYTES - len(script_json(data)))
    for number, category in enumerate(data["categories"]):
        category |= {"members": sample.members.get(number, []), "sizes": sample.sizes[number].tolist()}
    cuts = (len(cells), len(overall.count), "categories"), (len(groups), len(labels), "groups")
    left_out = [
        f"This report shows {shown:,} of the {whole:,} {noun}; --format csv gives them all."
        for shown, whole, noun in cuts
        if shown < whole
    ]
    return data | {"records": sample.records}, left_out


def write_html(summary: Summary, stream: BinaryIO) -> None:
    data, left_out = _data(summary)
    names = [one_line(Path(file).name) for file in summary.portfolio.files]
    script = "\n".join(map(_resource, _SCRIPTS))
    page = Template(_resource("report.html")).substitute(
        title=escape(", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")),
        account=escape(" ".join(account(summary))),
        cautions="".join(f"<li>{escape(text)}</li>" for text in (*cautions(summary), *left_out)),
        plain_rows="".join(
            f"<tr><th>{escape(category['name'])}</th><td>{category['all'][0]:,.1f}</td></tr>"
            for category in data["categories"]
        ),
        style=_resource("report.css"),
        script=script,
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=script_json(data).decode(),
    )
    stream.write(page.encode())
