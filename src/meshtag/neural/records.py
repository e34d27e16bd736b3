"""A corpus encoded once on disk, and the batches that are streamed from it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from meshtag.arrays import Array, ranges, row_of_entries
from meshtag.files import atomic_folder
from meshtag.neural.lexicon import Text

POOL = 50  # batches are cut from this many batches' worth of records, sorted by length


class Records:
    """Each record is a few lists of numbers: the words of each field, then its labels."""

    def __init__(self, folder: Path, fields: int, width: int) -> None:
        self._path = folder / "numbers"
        self._lengths = np.fromfile(folder / "lengths", np.int32).reshape(-1, fields + 1)
        self._starts = np.cumsum(self._lengths, dtype=np.int64).reshape(self._lengths.shape) - self._lengths
        self.fields, self.width = fields, width

    @classmethod
    def write(cls, folder: Path, encoded: Iterable[Sequence[list[int]]], fields: int, width: int) -> Self:
        """Store `encoded`, unless an earlier run did. Labels are below `width`."""
        if not folder.exists():
            with (
                atomic_folder(folder) as draft,
                (draft / "numbers").open("wb") as numbers,
                (draft / "lengths").open("wb") as lengths,
            ):
                for parts in encoded:
                    numbers.write(np.array([n for part in parts for n in part], np.int32).tobytes())
                    lengths.write(np.array([len(part) for part in parts], np.int32).tobytes())
                numbers.write(bytes(4))  # an empty file cannot be mapped
        return cls(folder, fields, width)

    def __len__(self) -> int:
        return len(self._lengths)

    @cached_property
    def sizes(self) -> Array:
        """Each record's number of words."""
        sizes: Array = self._lengths[:, :-1].sum(axis=1)
        return sizes

    def _part(self, rows: Array, part: int) -> tuple[Array, Array]:
        lengths = self._lengths[rows, part]
        numbers = np.memmap(self._path, np.int32, "r")[ranges(self._starts[rows, part], lengths)]
        return np.asarray(numbers), np.concatenate([[0], np.cumsum(lengths)])

    def texts(self, rows: Array) -> list[Text]:
        parts = (self._part(rows, field) for field in range(self.fields))
        return [Text.of(np.split(numbers, bounds[1:-1])) for numbers, bounds in parts]

    def labels(self, rows: Array) -> csr_array:
        numbers, bounds = self._part(rows, self.fields)
        return csr_array((np.ones(len(numbers), np.float32), numbers, bounds), shape=(len(rows), self.width))

    def label_blocks(self) -> Iterator[csr_array]:
        """The labels of all records, some thousands at a time."""
        return map(self.labels, _cut(np.arange(len(self)), 8192))

    def shuffled(self, size: int, rng: np.random.Generator) -> list[Array]:
        """The rows of each batch of one epoch. Records of like length go together, to save padding."""
        pools = _cut(rng.permutation(len(self)), POOL * size)
        batches = [rows for pool in pools for rows in _cut(pool[self.sizes[pool].argsort(stable=True)], size)]
        return [batches[number] for number in rng.permutation(len(batches))]

    def by_length(self, size: int) -> list[Array]:
        return _cut(self.sizes.argsort(stable=True), size)


def _cut(rows: Array, size: int) -> list[Array]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


class Examples(NamedTuple):
    """One batch, its targets still sparse."""

    texts: list[Text]
    rows: Tensor
    columns: Tensor

    def to(self, device: torch.device) -> "Examples":
        return Examples(
            [text.to(device) for text in self.texts], self.rows.to(device), self.columns.to(device)
        )

    def targets(self, width: int) -> Tensor:
        """Records x outputs, 0 or 1."""
        dense = torch.zeros(len(self.texts[0].lengths), width, device=self.rows.device)
        dense[self.rows, self.columns] = 1
        return dense


class _Batches(Dataset[Examples]):
    def __init__(self, records: Records, batches: Sequence[Array], outputs: csr_array) -> None:
        self.records, self.batches, self.outputs = records, batches, outputs

    def __len__(self) -> int:
        return len(self.batches)

    def __getitem__(self, index: int) -> Examples:
        rows = self.batches[index]
        active = self.records.labels(rows) @ self.outputs
        places = (torch.from_numpy(part).long() for part in (row_of_entries(active), active.indices))
        return Examples(self.records.texts(rows), *places)


def stream(
    records: Records, batches: Sequence[Array], outputs: csr_array, workers: int
) -> Iterable[Examples]:
    """Read `batches` in order. `outputs` is labels x outputs, nonzero where a label turns an output on."""
    return DataLoader(_Batches(records, batches, outputs), batch_size=None, num_workers=workers)
