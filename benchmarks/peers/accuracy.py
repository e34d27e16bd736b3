"""Every system scored in the same way: its first 100 candidates, cut at one threshold."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import bootstrap

from benchmarks.measure import meshtag_command
from benchmarks.peers.data import SCORED, VALIDATION, Data
from benchmarks.peers.records import read_records

Figures = dict[str, Any]
Counts = list[tuple[int, int]]  # For each record: its hits, and its assigned plus its predicted headings.

RESAMPLES = 10_000


def evaluate(gold: Path, *options: object) -> Figures:
    command = meshtag_command("evaluate", gold, "--json", *options)
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} ended with {done.returncode}:\n{done.stderr}")
    figures: Figures = json.loads(done.stdout)
    return figures


def counts(gold: Path, predictions: Path, threshold: float) -> Counts:
    chosen = {
        line["id"]: {heading["ui"] for heading in line["headings"] if heading["score"] >= threshold}
        for line in read_records(predictions)
    }
    pairs = (({h["ui"] for h in record["headings"]}, chosen[record["id"]]) for record in read_records(gold))
    return [(len(assigned & predicted), len(assigned) + len(predicted)) for assigned, predicted in pairs]


def accuracy(data: Data, predictions: Path) -> dict[str, Figures]:
    """The figures on each scored split, at the threshold that is best on all the validation records."""
    # The best threshold does not depend on the one given, and a high one leaves little else to compute.
    tuned = evaluate(data.joined(VALIDATION), "--predictions", predictions, "--threshold", 1)
    threshold = tuned["best_threshold"]
    return {
        split: evaluate(data.split(split), "--predictions", predictions, "--threshold", threshold)
        | {"counts": counts(data.split(split), predictions, threshold)}
        for split in SCORED
    }


def micro_f_interval(counted: Counts, minus: Counts | None = None) -> tuple[float, float, float]:
    """Micro-F, or its difference from another system's, and the two ends of its 95% bootstrap interval.

    Records are resampled, and both systems are scored on the same resample.
    """

    def statistic(*columns: np.ndarray, axis: int = -1) -> np.ndarray:
        sums = [column.sum(axis) for column in columns]
        return 2 * sums[0] / sums[1] - (2 * sums[2] / sums[3] if minus else 0)

    columns = [*np.transpose(counted), *(np.transpose(minus) if minus else ())]
    resampled = bootstrap(
        columns, statistic, paired=True, n_resamples=RESAMPLES, batch=500, method="percentile", random_state=0
    )
    low, high = resampled.confidence_interval
    return float(statistic(*columns)), float(low), float(high)
