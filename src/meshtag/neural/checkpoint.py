"""All that a killed run needs to go on, in one safetensors file that is replaced atomically."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from meshtag.errors import InputError
from meshtag.files import atomic_file

FORMAT_VERSION = 1


class Position(msgspec.Struct):
    """How far training has come. Random numbers follow from `epoch` and `step`, so none are stored."""

    format_version: int = FORMAT_VERSION
    epoch: int = 0
    step: int = 0
    losses: list[float] = []  # on the validation records, after each epoch
    scaler: dict[str, float | int] = {}

    def has_stalled(self, patience: int, min_delta: float) -> bool:
        """Whether `patience` epochs have passed since the loss last fell by more than `min_delta`."""
        reference, waited = math.inf, 0
        for loss in self.losses:
            reference, waited = (loss, 0) if loss < reference - min_delta else (reference, waited + 1)
        return waited >= patience


@dataclass
class State:
    module: nn.Module
    optimiser: torch.optim.Optimizer
    scaler: torch.amp.GradScaler
    position: Position = field(default_factory=Position)
    best: dict[str, Tensor] = field(default_factory=dict)  # the network after its best epoch

    def save(self, path: Path) -> None:
        groups = {"module": self.module.state_dict(), "best": self.best}
        groups |= {str(number): moments for number, moments in self.optimiser.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": tensor.cpu().contiguous()
            for group, named in groups.items()
            for name, tensor in named.items()
        }
        self.position.scaler = self.scaler.state_dict()
        with atomic_file(path) as stream:
            stream.write(save(tensors, {"position": msgspec.json.encode(self.position).decode()}))

    def restore(self, path: Path) -> None:
        try:
            with safe_open(path, "pt") as file:
                self.position = msgspec.json.decode(file.metadata()["position"], type=Position)
            if self.position.format_version > FORMAT_VERSION:
                raise ValueError(f"format {self.position.format_version} needs a newer meshtag")
            groups: dict[str, dict[str, Tensor]] = {"module": {}, "best": {}}
            for key, tensor in load_file(path).items():
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = tensor.clone()
            self.module.load_state_dict(groups.pop("module"))
        except (SafetensorError, ValueError, RuntimeError) as error:
            cause = " ".join(str(error).split())
            raise InputError(path, f"unusable checkpoint ({cause}); delete it to start afresh") from error
        self.best = groups.pop("best")
        moments = {int(number): named for number, named in groups.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        if self.position.scaler:
            self.scaler.load_state_dict(self.position.scaler)
