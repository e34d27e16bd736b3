"""Where training runs: the device, its precision, and this process's place among those of `torchrun`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import Tensor, distributed, nn

from meshtag.arrays import Array
from meshtag.errors import MeshtagError, UsageError

_LONGEST_WAIT = timedelta(hours=12)  # the others wait while the first process encodes the corpus


@dataclass(frozen=True)
class Process:
    device: torch.device
    rank: int = 0
    count: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    @property
    def precision(self) -> torch.dtype:
        if self.device.type != "cuda":
            return torch.float32
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, self.precision, enabled=self.precision != torch.float32)

    def wait(self) -> None:
        if self.count > 1:
            distributed.barrier()

    @contextmanager
    def leader_first(self) -> Iterator[None]:
        """The others enter the block after the leader has left it, and so find the files that it wrote."""
        if not self.leads:
            self.wait()
        yield
        if self.leads:
            self.wait()

    def total(self, values: Tensor) -> Tensor:
        """The sum over all processes."""
        if self.count > 1:
            distributed.all_reduce(values)
        return values

    def share(self, rows: Array) -> tuple[Array, float]:
        """This process's part of a batch, and the factor of its summed loss that gives the batch's mean.

        Every process must take every step, so one that is left without a record takes any, at no weight.
        """
        own = rows[self.rank :: self.count]
        return (own, self.count / len(rows)) if len(own) else (rows[:1], 0.0)

    def synchronised(self, module: nn.Module) -> nn.Module:
        """`module`, with its gradients averaged over the processes."""
        return nn.parallel.DistributedDataParallel(module) if self.count > 1 else module


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise UsageError("option device=cuda: torch finds no CUDA device here; use device=cpu")
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))


@contextmanager
def training_process(device_name: str, threads: int) -> Iterator[Process]:
    """Set torch up for training, and give the caller back its threads and random state afterwards."""
    device = choose_device(device_name)
    on_gpu = device.type == "cuda"
    if on_gpu:
        torch.cuda.set_device(device)
    joins = distributed.is_torchelastic_launched() and not distributed.is_initialized()
    if joins:
        distributed.init_process_group("nccl" if on_gpu else "gloo", timeout=_LONGEST_WAIT)
    grouped = distributed.is_available() and distributed.is_initialized()
    threads_before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng(devices=[device] if on_gpu else []):
            yield (
                Process(device, distributed.get_rank(), distributed.get_world_size())
                if grouped
                else Process(device)
            )
    except RuntimeError as error:
        # Only a GPU's allocator has an error class of its own.
        if isinstance(error, torch.cuda.OutOfMemoryError) or "DefaultCPUAllocator" in str(error):
            raise MeshtagError("out of memory; lower batch_size, max_words or the network's sizes") from error
        raise
    finally:
        torch.set_num_threads(threads_before)
        if joins:
            distributed.destroy_process_group()
