"""An experiment's results as one HTML page, and as JSON. Needs matplotlib."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

import msgspec

from meshtag.corpus import plots as corpus_plots
from meshtag.evaluation.report import document, image
from meshtag.experiments.experiment import FORMAT_VERSION, Experiment
from meshtag.experiments.figures import REPLICATES, Estimate, difference, estimates, metric_label, verdict
from meshtag.experiments.plots import PLOTS
from meshtag.experiments.recipe import Finding, TableSpec
from meshtag.files import atomic_file

_WAITING = "not run"
_STYLE = """
section { margin-bottom: 1.5rem }
th, td { vertical-align: top }
small { color: #595959 }
td small { white-space: nowrap }
"""


def _interval(gain: Estimate) -> str:
    return f"{gain.low:+.3f} to {gain.high:+.3f}"


def _as_published(figure: float) -> str:
    """To two decimals if it has no more, and otherwise to three."""
    return f"{figure:.{2 if round(figure, 2) == figure else 3}f}"


def _small(text: str) -> str:
    return f"<br><small>{escape(text)}</small>"


def _grid(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table from plain column names and rows of HTML, each led by its own name."""
    top = "".join(f'<th scope="col">{escape(name)}</th>' for name in header)
    body = "\n".join(
        f'<tr><th scope="row">{first}</th>{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'
        for first, *cells in rows
    )
    return f"<section><table><tr><td></td>{top}</tr>\n{body}</table></section>"


class Report:
    """The figures of the runs that have finished."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.recipe = experiment, experiment.recipe
        self.results = {name: result for name in self.recipe.runs if (result := experiment.result(name))}
        self.figures = {
            name: estimates(result, self.recipe.metrics(name)) for name, result in self.results.items()
        }
        self.differences = [(finding, self._difference(finding)) for finding in self.recipe.findings]

    def write(self) -> Path:
        """Write `results.json` and `report.html`, and return the latter."""
        page = document(self.recipe.title, self._body(), self.experiment.vocabulary.year)
        path = self.experiment.folder / "report.html"
        with atomic_file(path.with_name("results.json")) as stream:
            stream.write(msgspec.json.format(msgspec.json.encode(self._json())) + b"\n")
        with atomic_file(path) as stream:
            stream.write(page.encode())
        return path

    def markdown(self) -> str:
        """The tables, with published figures in brackets and no intervals, and then the findings."""
        lines = []
        for table in self.recipe.tables:
            rows = [
                [self.recipe.label(name), *(self._brief(name, metric) for metric in table.metrics)]
                for name in table.runs
                if name in self.results
            ]
            lines += _markdown([table.title, *map(metric_label, table.metrics)], rows)
        rows = [
            [f.claim, metric_label(f.metric), f"{d.value:+.3f}", _interval(d), verdict(d, f.margin)]
            for f, d in self.differences
            if d
        ]
        lines += _markdown(["Claim", "Metric", "Difference", "95% interval", "Verdict"], rows)
        return "\n".join(lines)

    def _brief(self, name: str, metric: str) -> str:
        ours, published = f"{self.figures[name][metric].value:.3f}", self.recipe.runs[name].published
        return f"{ours} ({_as_published(published[metric])})" if metric in published else ours

    def _difference(self, finding: Finding) -> Estimate | None:
        if finding.run not in self.results or finding.against not in self.results:
            return None
        return difference(self.results[finding.run], self.results[finding.against], finding.metric)

    def _json(self) -> dict[str, Any]:
        runs = {
            name: {
                "training_records": result.records,
                "test_records": result.gold.shape[0],
                "threshold": result.threshold,
                "figures": {metric: figure._asdict() for metric, figure in self.figures[name].items()},
            }
            for name, result in self.results.items()
        }
        findings = [
            msgspec.to_builtins(finding) | found._asdict() | {"verdict": verdict(found, finding.margin)}
            for finding, found in self.differences
            if found
        ]
        return {"format_version": FORMAT_VERSION, "runs": runs, "findings": findings}

    def _body(self) -> Iterator[str]:
        experiment = self.experiment
        yield f"<style>{_STYLE}</style><p>{escape(self.recipe.note)}</p>"
        yield (
            f"<p>{len(self.results)} of {len(self.recipe.runs)} runs have finished, and are scored on "
            f"{len(experiment.test_citations):,} records of {escape(experiment.test.path.name)}. "
            f"Under each figure is its 95% interval from {REPLICATES:,} bootstrap samples of those records. "
            "It does not cover the variation between training seeds.</p>"
        )
        if self.differences:
            yield "<h2>Findings</h2>"
            yield "<p>A claim holds if the whole interval of the paired difference lies above its margin.</p>"
            yield _grid(["Metric", "Difference", "Margin", "Verdict"], self._finding_rows())
        for table in self.recipe.tables:
            yield from self._table(table)
        statistics = experiment.subset(self.recipe.data).statistics
        summary = statistics.summary(experiment.vocabulary)
        yield "<h2>Training data</h2>"
        yield (
            f"<p>{summary['records']:,} records of {escape(experiment.train.path.name)}, with "
            f"{summary['headings_per_record']:.1f} headings each. Of {summary['distinct_headings']:,} "
            f"distinct headings, {summary['headings_on_10_or_more']:,} are on 10 records or more, and "
            f"{summary['head_headings']} (the head) on over 5%.</p>"
        )
        yield from (image(*plot) for plot in corpus_plots.plots(statistics).items())
        yield "<h2>Runs</h2>"
        yield _grid(["Method", "Records", "Headings", "Threshold"], self._run_rows())

    def _finding_rows(self) -> Iterator[list[str]]:
        for finding, found in self.differences:
            pair = _small(f"{finding.run} minus {finding.against}")
            figure = f"{found.value:+.3f}{_small(_interval(found))}" if found else ""
            outcome = f"<b>{verdict(found, finding.margin)}</b>" if found else _WAITING
            yield [
                escape(finding.claim) + pair,
                metric_label(finding.metric),
                figure,
                f"{finding.margin:g}",
                outcome,
            ]

    def _table(self, table: TableSpec) -> Iterator[str]:
        yield f"<h2>{escape(table.title)}</h2><p>{escape(table.note)}</p>"
        rows = (
            [escape(self.recipe.label(name)), *(self._cell(name, metric) for metric in table.metrics)]
            for name in table.runs
        )
        yield _grid([metric_label(metric) for metric in table.metrics], rows)
        if finished := {
            self.recipe.label(name): self.results[name] for name in table.runs if name in self.results
        }:
            yield from (image(*plot) for kind in table.plots for plot in PLOTS[kind](finished))

    def _cell(self, name: str, metric: str) -> str:
        found, published = (
            self.figures.get(name, {}).get(metric),
            self.recipe.runs[name].published.get(metric),
        )
        ours = f"{found.value:.3f}{_small(f'{found.low:.3f}–{found.high:.3f}')}" if found else _WAITING
        return ours if published is None else ours + _small(f"published {_as_published(published)}")

    def _run_rows(self) -> Iterator[list[str]]:
        for name, result in self.results.items():
            if method := self.recipe.runs[name].method:
                settings = " ".join(f"{key}={value}" for key, value in self.recipe.settings(name).items())
                sizes = result.records, int((result.counts > 0).sum())
                lead = escape(name) + _small(settings)
                yield [lead, escape(method), *(f"{size:,}" for size in sizes), f"{result.threshold:.3f}"]


def _markdown(header: list[str], rows: list[list[str]]) -> list[str]:
    if not rows:
        return []
    table = [header, ["---"] * len(header), *rows]
    return [*("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in table), ""]
