"""The report's plots. Needs matplotlib."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from meshtag.evaluation.sets import PRF, by_record, correct, ratio, select
from meshtag.evaluation.summary import Evaluation


def _ranks(axes: Axes, evaluation: Evaluation) -> None:
    ranking = evaluation.ranking
    ranks = range(1, ranking.depth + 1)
    for label, metric in (("P@k", ranking.precision), ("R@k", ranking.recall), ("nDCG@k", ranking.ndcg)):
        axes.plot(ranks, [metric(k).mean() for k in ranks], label=label)
    axes.set_xlabel("k")


def _thresholds(axes: Axes, evaluation: Evaluation) -> None:
    gold, scores = evaluation.comparison.gold, evaluation.comparison.scores
    thresholds = np.linspace(0, scores.data.max(initial=0), 50)  # above that, precision is undefined
    figures: list[PRF] = [by_record(gold, select(scores, threshold)).micro() for threshold in thresholds]
    axes.plot(thresholds, figures, label=["Precision", "Recall", "F"])
    axes.axvline(evaluation.threshold, color="grey", linestyle=":", label="Threshold in use")
    axes.set_xlabel("Threshold")


def _calibration(axes: Axes, evaluation: Evaluation) -> None:
    bins = evaluation.calibration
    filled = bins.candidates > 0
    axes.plot([0, 1], [0, 1], color="grey", linestyle=":", label="Perfect")
    axes.plot(bins.mean_score[filled], bins.share_correct[filled], marker="o", label="Measured")
    axes.set(xlabel="Mean score", ylabel="Share that is correct")


def _confidence(axes: Axes, evaluation: Evaluation) -> None:
    gold, scores = evaluation.comparison.gold, evaluation.comparison.scores
    # An assigned heading that was no candidate has scored 0.
    totals = np.bincount(scores.indices, scores.data * correct(gold, scores), minlength=gold.shape[1])
    assigned = np.bincount(gold.indices, minlength=gold.shape[1])
    counts, confidence = evaluation.training_counts[assigned > 0], ratio(totals, assigned)[assigned > 0]
    axes.scatter(counts, confidence, s=6, alpha=0.3, linewidths=0, rasterized=True, label="A heading")
    axes.set_xscale("symlog", linthresh=1)
    axes.set(xlabel="Training records", ylabel="Mean score where it was assigned")


_PLOTS: dict[str, Callable[[Axes, Evaluation], None]] = {
    "Ranking by depth": _ranks,
    "Micro figures by threshold": _thresholds,
    "Calibration": _calibration,
    "Training frequency against confidence": _confidence,
}


def plots(evaluation: Evaluation) -> dict[str, Figure]:
    """Each plot by its title."""
    figures = {}
    for title, draw in _PLOTS.items():
        figures[title] = Figure(figsize=(5, 3.6), layout="constrained")
        axes = figures[title].subplots()
        draw(axes, evaluation)
        axes.set(title=title, ylim=(-0.02, 1.02))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(fontsize="small")
    return figures
