"""The stages' figures as Markdown."""

from collections.abc import Iterator
from functools import partial

from benchmarks.measure import markdown_table
from benchmarks.peers.accuracy import Counts, Figures, micro_f_interval
from benchmarks.peers.data import SCORED

Results = dict[str, dict[str, Figures]]  # by stage, then by system
Rows = Iterator[dict[str, str]]

OURS = {"meshtag": "meshtag", "meshtag-text": "meshtag, from title and abstract alone"}
PEERS = {"pecos": "PECOS XR-Linear", "omikuji": "Omikuji", "annif": "Annif's ensemble"}
SCORES = {
    "macro_f1": "Macro-F",
    "lca_f1": "LCA-F",
    "p@5": "P@5",
    "ndcg@5": "nDCG@5",
    "r@100": "R@100",
    "ece": "Calibration error",
}


def _measured(results: Results, stage: str) -> Iterator[tuple[str, Figures]]:
    found = results.get(stage, {})
    return ((label, found[name]) for name, label in (OURS | PEERS).items() if found.get(name))


def _interval(counted: Counts, minus: Counts | None = None) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(*micro_f_interval(counted, minus))


def _scores(split: str, results: Results) -> Rows:
    for label, splits in _measured(results, "accuracy"):
        figures = splits[split]
        yield {
            "System": label,
            "Threshold": f"{figures['threshold']:.3f}",
            "Micro-F (95% interval)": _interval(figures["counts"]),
        } | {column: f"{figures[key]:.3f}" for key, column in SCORES.items()}


def _differences(results: Results) -> Rows:
    found = results.get("accuracy", {})
    for ours in filter(found.get, OURS):
        for peer in filter(found.get, PEERS):
            yield {"System": OURS[ours], "Minus": PEERS[peer]} | {
                f"On `{split}`": _interval(found[ours][split]["counts"], found[peer][split]["counts"])
                for split in SCORED
            }


def _speed(results: Results) -> Rows:
    ours = results.get("speed", {}).get("meshtag")
    for label, figures in _measured(results, "speed"):
        projected = " (projected)" if figures["timed"] < figures["records"] else ""
        yield {
            "System": label,
            "Records timed": f"{figures['timed']:,}",
            "Seconds": f"{figures['seconds']:.1f}",
            "Of which loading": f"{figures['loading']:.1f}",
            "Records a second once loaded": f"{figures['loaded_rate']:,.0f}",
            "Records a second over the whole file": f"{figures['rate']:,.0f}{projected}",
            "Times meshtag's time": f"{ours['rate'] / figures['rate']:.1f}{projected}" if ours else "",
        }


def _processes(results: Results) -> Rows:
    for _, figures in _measured(results, "processes"):
        jobs, records = figures["jobs"], figures["records"]
        ways = {"together": f"One command with `--jobs {jobs}`", "apart": f"{jobs} commands with `--jobs 1`"}
        for key, label in ways.items():
            yield {
                "Run as": label,
                "Seconds": f"{figures[key]:.1f}",
                "Records a second": f"{records / figures[key]:,.0f}",
                "Times the separate commands' time": f"{figures[key] / figures['apart']:.2f}",
            }


def _modes(results: Results) -> Rows:
    for _, modes in _measured(results, "modes"):
        for label, figures in modes.items():
            yield {
                "Mode": label,
                "Records timed": f"{figures['timed']:,}",
                "Seconds loading": f"{figures['loading']:.1f}",
                "Records a second once loaded": f"{figures['loaded_rate']:,.0f}",
            }


def _cold(results: Results) -> Rows:
    ours = results.get("cold", {}).get("meshtag")
    for label, figures in _measured(results, "cold"):
        yield {
            "System": label,
            "Seconds": f"{figures['seconds']:.2f}",
            "Runs": str(figures["runs"]),
            "Times meshtag's time": f"{figures['seconds'] / ours['seconds']:.1f}" if ours else "",
        }


def _memory(results: Results) -> Rows:
    for label, peaks in _measured(results, "memory"):
        for records, peak in peaks.items():
            yield {"System": label, "Records": records, "Peak MB": f"{peak:,.0f}"}


SECTIONS = {
    **{f"Accuracy on `{split}`": partial(_scores, split) for split in SCORED},
    "Paired differences in micro-F, with 95% intervals": _differences,
    "Indexing `unlabelled`, file to file": _speed,
    "meshtag's jobs against separate processes": _processes,
    "meshtag's own modes": _modes,
    "One abstract from a cold process": _cold,
    "Peak memory": _memory,
}


def markdown(results: Results) -> str:
    tables = {title: list(rows(results)) for title, rows in SECTIONS.items()}
    return "\n\n".join(
        f"### {title}\n\n{markdown_table(list(rows[0]), (list(row.values()) for row in rows))}"
        for title, rows in tables.items()
        if rows
    )
