"""The stages' figures as Markdown."""

from collections.abc import Callable, Iterator

from benchmarks.measure import markdown_table
from benchmarks.peers.stages import Figures

Results = dict[str, dict[str, Figures]]  # by stage, then by system

LABELS = {"meshtag": "meshtag", "omikuji": "Omikuji", "annif": "Annif ensemble"}
SCORES = {
    "threshold": "Threshold",
    "micro_f1": "Micro-F",
    "macro_f1": "Macro-F",
    "lca_f1": "LCA-F",
    "p@5": "P@5",
    "ndcg@5": "nDCG@5",
    "r@100": "R@100",
    "ece": "Calibration error",
}


def _scores(figures: Figures, ours: Figures | None) -> dict[str, str]:
    return {label: f"{figures[key]:.3f}" for key, label in SCORES.items()}


def _speed(figures: Figures, ours: Figures | None) -> dict[str, str]:
    projected = figures["timed"] < figures["records"]
    return {
        "Records": f"{figures['records']:,}",
        "Seconds": f"{figures['seconds']:.1f}"
        + (f" (projected from the first {figures['timed']:,})" if projected else ""),
        "Of which loading": f"{figures['loading']:.1f}",
        "Records a second": f"{figures['rate']:,.0f}",
        "Times meshtag's time": f"{ours['rate'] / figures['rate']:.1f}" if ours else "",
    }


def _cold(figures: Figures, ours: Figures | None) -> dict[str, str]:
    return {
        "Seconds": f"{figures['seconds']:.2f}",
        "Times meshtag's time": f"{figures['seconds'] / ours['seconds']:.1f}" if ours else "",
    }


def _memory(figures: Figures, ours: Figures | None) -> dict[str, str]:
    return {
        "Records": f"{figures['records']:,}",
        "Peak MB": f"{figures['once']:,.0f}",
        "Peak MB on ten times as many": f"{figures['tenfold']:,.0f}",
    }


SECTIONS: dict[str, tuple[str, Callable[[Figures, Figures | None], dict[str, str]]]] = {
    "accuracy": ("Accuracy on `test`", _scores),
    "left-out": ("Accuracy on a source left out of training", _scores),
    "speed": ("Indexing `unlabelled`, file to file", _speed),
    "cold": ("One abstract from a cold process", _cold),
    "memory": ("Peak memory", _memory),
}


def _economy(figures: Figures) -> str:
    if figures.get("borrowed"):
        return " (on Omikuji's trees)"
    return " (one tree, three times)" if figures.get("trees") == 1 else ""


def _sections(results: Results) -> Iterator[str]:
    for stage, (title, cells) in SECTIONS.items():
        found = results.get(stage, {})
        rows = {
            label + _economy(found[name]): cells(found[name], found.get("meshtag"))
            for name, label in LABELS.items()
            if found.get(name)
        }
        if rows:
            header = ["System", *next(iter(rows.values()))]
            table = markdown_table(header, ([label, *row.values()] for label, row in rows.items()))
            yield f"### {title}\n\n{table}"


def markdown(results: Results) -> str:
    return "\n\n".join(_sections(results))
