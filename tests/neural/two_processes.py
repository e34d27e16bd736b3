"""Run by `torchrun` as `two_processes FOLDER`: stores each process's gradients, then trains a model."""

import sys
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from meshtag.neural.loop import Trainer
from meshtag.neural.processes import training_process
from meshtag.neural.records import stream
from meshtag.progress import SILENT
from meshtag.training import train
from tests import toy
from tests.neural import small

SETTINGS = small.settings("textcnn", dropout=0)


def gradients(folder, process):
    """Of a batch that does not divide evenly, and of one that leaves a process without a record."""
    found = {}
    for method in ("hxml-cnn", "hgcn4mesh"):
        with process.leader_first():
            corpus, objective = small.prepared(method, small.task(folder / method), dropout=0)
        trainer = Trainer(objective, corpus.options, process, SILENT)
        for size in (7, 1):
            rows, factor = process.share(np.arange(size))
            trainer.backward(*stream(corpus.train, [rows], objective.outputs, 0), factor)
            found |= {f"{method} {size} {name}": p.grad.clone() for name, p in objective.named_parameters()}
    return found


def train_into(output):
    return train("textcnn", toy.citations(50), toy.citations(50), toy.VOCABULARY, output, settings=SETTINGS)


if __name__ == "__main__":
    root = Path(sys.argv[1])
    with training_process("cpu", 1) as own:
        save_file(gradients(root, own), root / f"gradients-{own.rank}")
        train_into(root / "model")
        torch.distributed.barrier()
