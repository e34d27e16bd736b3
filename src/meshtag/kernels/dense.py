"""Small dense products."""

from collections.abc import Sequence

import numpy as np

from meshtag.kernels.library import Array, call, f32, i8, i64, within

_PANEL = 16
_WIDEST = 4096


def _widened(array: Array, multiple: int = _PANEL) -> Array:
    return np.pad(array, [(0, 0)] * (array.ndim - 1) + [(0, -array.shape[-1] % multiple)])


class PackedMLP:
    """A multilayer perceptron's parameters, laid out for the kernel."""

    def __init__(self, weights: Sequence[Array], biases: Sequence[Array], category_vectors: Array) -> None:
        parts, sizes = [], [len(weights[0])]
        for matrix, bias in zip(weights, biases, strict=True):
            padded = _widened(np.pad(matrix, [(0, sizes[-1] - len(matrix)), (0, 0)]))
            parts += [padded.reshape(sizes[-1], -1, _PANEL).swapaxes(0, 1).ravel()]
            parts += [_widened(bias).reshape(padded.shape[1])]
            sizes.append(padded.shape[1])
        self._vectors = f32(_widened(category_vectors).reshape(len(category_vectors), sizes[1]))
        self._layers = f32(np.concatenate(parts)), np.array(sizes, np.int64), len(weights)
        self._inputs, self._outputs = sizes[0], weights[-1].shape[1]

    def __call__(self, inputs: Array, categories: Array) -> Array:
        """`inputs` has two or three dimensions, in any layout."""
        values = inputs.astype(np.float32, copy=False)
        values = values[None] if values.ndim == 2 else values
        if values.shape[2] != self._inputs or categories.max(initial=0) >= len(self._vectors):
            raise ValueError("the inputs do not fit the network")
        outputs = np.empty((*inputs.shape[:-1], self._outputs), np.float32)
        records, candidates, _ = values.shape
        given = values, np.array(values.strides, np.int64) // 4, records, candidates, i64(categories)
        call("mlp", *given, self._vectors, *self._layers, self._outputs, outputs)
        return outputs


class PackedVectors:
    """Vectors of integers from -8 to 7, with a scale and a bias each, laid out for the kernel `nearest`."""

    def __init__(self, steps: Array, scales: Array, biases: Array) -> None:
        table = _widened(_widened(i8(steps), 32).T, 32).T + 8
        blocks = np.ascontiguousarray(table.reshape(len(table) // 16, 16, -1, 4).swapaxes(1, 2))
        scales, biases = (f32(_widened(own.reshape(len(steps)), 32)) for own in (scales, biases))
        self._table, self._shape = (
            (table.shape[1], blocks, scales, biases, len(table), len(steps)),
            steps.shape,
        )

    def nearest(self, vectors: Array, scales: Array, k: int) -> tuple[Array, Array]:
        (count, size), rows = self._shape, -(-len(vectors) // 8) * 8
        given, own = np.zeros((rows, self._table[0]), np.int8), np.zeros(rows, np.float32)
        given[: len(vectors), :size], own[: len(vectors)] = vectors, scales
        columns, values = (np.empty((rows, min(k, count)), kind) for kind in (np.int32, np.float32))
        call("nearest", given, own, rows, *self._table, min(k, count), columns, values)
        return columns[: len(vectors)], values[: len(vectors)]


def chosen_products(table: Array, chosen: Array, vectors: Array) -> Array:
    if chosen.max(initial=-1) >= len(table) or vectors.shape != (len(chosen), table.shape[1]):
        raise ValueError("the vectors do not fit the table")
    products = np.empty(chosen.shape, np.float32)
    call("chosen_products", i8(table), table.shape[1], i64(chosen), *chosen.shape, i8(vectors), products)
    return products


def mutual_products(table: Array, chosen: Array, leaders: int) -> Array:
    (records, count), rows = chosen.shape, within(chosen, len(table))
    products = np.empty((records, min(leaders, count), count), np.float32)
    call("mutual_products", i8(table), table.shape[1], rows, *products.shape, products)
    return products


def lifts_from_others(
    labels: Array, weights: Array, inputs: Array, outputs: Array, hidden: tuple[Array, Array, Array]
) -> Array:
    """`hidden` has each label's vectors to and from the hidden layer, and that layer's biases."""
    size, width = inputs.shape[1], len(hidden[2])
    if (size | width) % 8 or size + width > _WIDEST or labels.max(initial=-1) >= len(inputs):
        raise ValueError("the label network has an unusable shape")
    lifts = np.empty(labels.shape, np.float32)
    to_hidden, from_hidden = (f32(table.reshape(len(inputs), width)) for table in hidden[:2])
    tables = (
        i8(inputs),
        i8(outputs.reshape(inputs.shape)),
        size,
        to_hidden,
        from_hidden,
        f32(hidden[2]),
        width,
    )
    call("lifts_from_others", i64(labels), f32(weights), *labels.shape, *tables, lifts)
    return lifts
