"""Training a paper's network: epochs, validation, early stopping and checkpoints."""

import math
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch

from meshtag.arrays import Array
from meshtag.errors import MeshtagError
from meshtag.models.common.descent import Schedule, descend, linear_decay
from meshtag.neural.checkpoint import State
from meshtag.neural.objective import Objective
from meshtag.neural.options import NetworkOptions
from meshtag.neural.processes import Process
from meshtag.neural.records import Examples, Records, stream
from meshtag.progress import Progress

CHECKPOINT_FILE = "checkpoint.safetensors"
CHECKPOINT_SECONDS = 600.0  # within an epoch; there is also one after each
WARM_UP = 0.03  # the share of all steps over which the linear schedule rises


def schedule(options: NetworkOptions, steps: int) -> Schedule:
    if options.schedule == "constant":
        return lambda step: options.learning_rate
    return linear_decay(options.learning_rate, steps, WARM_UP * steps)


class Trainer:
    """Fits an objective's network with Adam, and leaves it as it was after its best epoch."""

    def __init__(
        self,
        objective: Objective,
        options: NetworkOptions,
        process: Process,
        progress: Progress,
        workers: int = 0,
    ) -> None:
        self.objective = objective.to(process.device)
        self.options, self.process, self.progress, self.workers = options, process, progress, workers
        self.state = State(
            objective,
            torch.optim.Adam(objective.parameters(), options.learning_rate, fused=True),
            torch.amp.GradScaler(enabled=process.precision == torch.float16),
        )
        self._synchronised = process.synchronised(objective)

    def fit(self, train: Records, valid: Records, workspace: Path) -> None:
        options, state, path = self.options, self.state, workspace / CHECKPOINT_FILE
        if path.exists():
            state.restore(path)
            self.progress.note(
                f"resuming at epoch {state.position.epoch + 1}, step {state.position.step + 1}"
            )
        position = state.position
        while position.epoch < options.epochs and not position.has_stalled(
            options.patience, options.min_delta
        ):
            self._epoch(train, path)
            loss, precision = self._validate(valid)
            position.epoch, position.step = position.epoch + 1, 0
            self.progress.note(f"epoch {position.epoch}: validation loss {loss:.5f}, P@5 {precision:.3f}")
            if not math.isfinite(loss):
                break
            if loss < min(position.losses, default=math.inf):
                weights = self.objective.network.state_dict()
                state.best = {name: tensor.to("cpu", copy=True) for name, tensor in weights.items()}
            position.losses.append(loss)
            if self.process.leads:
                state.save(path)
        if not state.best:
            raise MeshtagError(f"training diverged; set learning_rate below {options.learning_rate:g}")
        self.objective.network.load_state_dict(state.best)
        self.progress.note(f"kept epoch {np.argmin(position.losses) + 1}")
        self.process.wait()

    def backward(self, examples: Examples, factor: float) -> None:
        """Leave the batch's gradients in the parameters. `factor` comes from `Process.share`."""
        self.state.optimiser.zero_grad()
        with self.process.autocast():
            loss = self._synchronised(examples) * factor
        self.state.scaler.scale(loss).backward()

    def _epoch(self, records: Records, path: Path) -> None:
        options, state, position = self.options, self.state, self.state.position
        plan = records.shuffled(options.batch_size, np.random.default_rng([options.seed, position.epoch]))
        shares = [self.process.share(rows) for rows in plan[position.step :]]
        batches = zip(self._stream(records, [rows for rows, _ in shares]), shares, strict=True)
        self.objective.train()
        saved = time.monotonic()
        first = position.epoch * len(plan)

        def update(batch: tuple[Examples, tuple[Array, float]], rate: float) -> None:
            nonlocal saved
            examples, (_, factor) = batch
            seeds = np.random.SeedSequence([options.seed, first + position.step, self.process.rank])
            torch.manual_seed(int(seeds.generate_state(1)[0]))
            state.optimiser.param_groups[0]["lr"] = rate
            self.backward(examples, factor)
            state.scaler.step(state.optimiser)
            state.scaler.update()
            position.step += 1
            if self.process.leads and time.monotonic() - saved >= CHECKPOINT_SECONDS:
                state.save(path)
                saved = time.monotonic()

        rates, steps = (
            schedule(options, options.epochs * len(plan)),
            range(first + position.step, first + len(plan)),
        )
        descend(update, batches, rates, self.progress, f"epoch {position.epoch + 1}", steps)

    @torch.no_grad()
    def _validate(self, records: Records) -> tuple[float, float]:
        """The mean loss of an output, and P@5."""
        objective, process = self.objective.eval(), self.process
        sums = torch.zeros(2, dtype=torch.float64, device=process.device)
        own = records.by_length(self.options.batch_size)[process.rank :: process.count]
        for examples in self._stream(records, own):
            with process.autocast():
                sums[0] += objective(examples)
                logits = objective.network(examples.texts)
            first = logits.topk(min(5, logits.shape[1])).indices
            sums[1] += examples.targets(objective.outputs.shape[1]).gather(1, first).sum()
        loss, hits = (process.total(sums) / len(records)).tolist()
        return loss / objective.total_weight, hits / 5

    def _stream(self, records: Records, batches: Sequence[Array]) -> Iterable[Examples]:
        read = stream(records, batches, self.objective.outputs, self.workers)
        return (examples.to(self.process.device) for examples in read)
