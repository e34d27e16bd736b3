"""The two plots that describe a corpus (Bhat 2019, 3.2). Needs matplotlib."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from meshtag.corpus.statistics import Statistics


def canvas(title: str, xlabel: str, ylabel: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(5, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.set(title=title, xlabel=xlabel, ylabel=ylabel)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def plots(statistics: Statistics) -> dict[str, Figure]:
    """Each plot by its title."""
    frequency, axes = canvas("Heading frequency", "Headings, commonest first", "Records")
    counts = sorted(statistics.headings.values(), reverse=True)
    axes.loglog(range(1, len(counts) + 1), counts)
    sizes, axes = canvas("Headings per record", "Headings", "Records")
    axes.bar(list(statistics.sizes), list(statistics.sizes.values()))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return {"Heading frequency": frequency, "Headings per record": sizes}
