"""The loop of gradient descent that every network trains with."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import torch

from meshtag.progress import Progress

B = TypeVar("B")
Schedule = Callable[[int], float]  # the learning rate at each step
Update = Callable[[B, float], None]  # one step on a batch, at a learning rate


def linear_decay(rate: float, steps: int, warm_up: float = 1) -> Schedule:
    """Rises to `rate` over `warm_up` steps, while falling to 0 over all `steps`."""
    return lambda step: rate * min((step + 1) / warm_up, 1.0) * (1 - step / steps)


def descend(
    update: Update[B],
    batches: Iterable[B],
    schedule: Schedule,
    progress: Progress,
    description: str,
    steps: range,
) -> None:
    """Take `steps`, one on each batch."""
    for batch, step in zip(progress.track(batches, description, len(steps)), steps, strict=True):
        update(batch, schedule(step))


def minimising(loss_of: Callable[[B], torch.Tensor], optimiser: torch.optim.Optimizer) -> Update[B]:
    """The update that lowers a batch's loss."""

    def update(batch: B, rate: float) -> None:
        optimiser.param_groups[0]["lr"] = rate
        optimiser.zero_grad()
        loss_of(batch).backward()  # type: ignore[no-untyped-call]
        optimiser.step()

    return update
