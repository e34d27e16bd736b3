"""Plots that compare runs (Bhat 2019, figures 11 to 16). Needs matplotlib."""

from collections.abc import Iterator, Mapping
from itertools import cycle
from math import ceil

import numpy as np
from matplotlib.figure import Figure

from meshtag.arrays import Array
from meshtag.corpus.plots import canvas
from meshtag.evaluation.ranking import DEPTH, Ranking
from meshtag.evaluation.sets import ratio
from meshtag.experiments.figures import RunScores

_STYLES = ("-", "--", "-.", ":")  # so that curves that coincide can still be told apart
_LEGEND_ROW = 0.2  # inches


def ranks(results: Mapping[str, RunScores]) -> Iterator[tuple[str, Figure]]:
    depths = range(1, DEPTH + 1)
    for title, metric in (("Precision at k", Ranking.precision), ("Recall at k", Ranking.recall)):
        curves = {
            label: (np.array(depths), np.array([metric(result.ranking, k).mean() for k in depths]))
            for label, result in results.items()
        }
        yield title, _lines(title, "k", f"{title[0]}@k", curves, "linear")


def confidence(results: Mapping[str, RunScores]) -> Iterator[tuple[str, Figure]]:
    """The mean score of predicted headings, grouped by the power of two of their training records."""
    curves = {}
    for label, result in results.items():
        counts = np.maximum(result.counts[result.ranked.indices], 1)
        band = np.log2(counts).astype(int)
        sizes = np.bincount(band)
        x, y = (ratio(np.bincount(band, values), sizes)[sizes > 0] for values in (counts, result.ranked.data))
        curves[label] = x, y
    title = "Heading frequency against confidence"
    yield title, _lines(title, "Training records", f"Mean score among the first {DEPTH}", curves, "log")


def _lines(
    title: str, xlabel: str, ylabel: str, curves: Mapping[str, tuple[Array, Array]], scale: str
) -> Figure:
    figure, axes = canvas(title, xlabel, ylabel)
    lines = [axes.plot(x, y, style)[0] for (x, y), style in zip(curves.values(), cycle(_STYLES))]
    axes.set_xscale(scale)
    axes.set_ylim(bottom=0)
    figure.set_figheight(figure.get_figheight() + _LEGEND_ROW * ceil(len(curves) / 2))
    legend = figure.legend(lines, list(curves), loc="outside lower center", ncols=2, fontsize="x-small")
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure


PLOTS = {"ranks": ranks, "confidence": confidence}
