"""The fast layers against torch's own."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn.functional import adaptive_max_pool1d, conv1d, pad
from torch.testing import assert_close

from meshtag.neural.convolution import Convolution, pool_chunks
from meshtag.neural.lexicon import Text
from meshtag.neural.recurrent import BiGru

TEXTS = [[2, 3, 4, 2, 5, 6, 7, 3, 3], [5], [], [7, 6, 2, 4]]


def assert_same_with_gradients(ours, theirs, parameters):
    assert_close(ours, theirs)
    direction = torch.randn_like(ours)
    assert_close(*(torch.autograd.grad(result, parameters, direction) for result in (ours, theirs)))


def test_chunks_are_cut_from_the_records_own_length():
    values = torch.tensor([[1.0, 5, 2, 3, 99, 99], [1, 5, 2, 3, 0, 4]])[..., None]
    assert pool_chunks(values, torch.tensor([4, 6]), 2)[..., 0].tolist() == [[5, 3], [5, 4]]


@given(st.lists(st.integers(1, 40), min_size=1, max_size=4), st.integers(1, 12), st.integers(0, 9))
def test_pooling_ignores_padding_and_other_records(lengths, chunks, extra):
    values = torch.randn(len(lengths), max(lengths) + extra, 3, generator=torch.Generator().manual_seed(0))
    alone = [
        adaptive_max_pool1d(row[:length].T, chunks).T for row, length in zip(values, lengths, strict=True)
    ]
    assert torch.equal(pool_chunks(values, torch.tensor(lengths), chunks), torch.stack(alone))


def test_convolution_equals_conv1d_on_each_record_alone():
    torch.manual_seed(0)
    embedding, layer = nn.Embedding(8, 5, padding_idx=0).double(), Convolution(5, (1, 2, 4), 3, 2).double()
    nn.init.normal_(layer.bias)

    def alone(words):
        vectors = embedding(torch.tensor(words or [0])).T
        maps = [
            conv1d(pad(vectors, (0, len(taps) - 1)), taps.permute(2, 1, 0), bias).relu()
            for taps, bias in zip(layer.taps.split(layer.widths), layer.bias.split(3), strict=True)
        ]
        return adaptive_max_pool1d(torch.cat(maps), 2).T.flatten()

    expected = torch.stack([alone(words) for words in TEXTS])
    assert_same_with_gradients(
        layer(Text.of(TEXTS), embedding), expected, [embedding.weight, *layer.parameters()]
    )


@pytest.mark.parametrize("layers", [1, 2])
def test_unrolled_gru_equals_torchs_on_packed_sequences(layers):
    torch.manual_seed(0)
    text, gru = Text.of(TEXTS), BiGru(4, layers, dropout=0).double()
    vectors = torch.randn(*text.words.shape, 4, dtype=torch.float64, requires_grad=True)
    ours, theirs = (form(vectors, text.lengths)[text.mask] for form in (gru.unrolled, gru.packed))
    assert_same_with_gradients(ours, theirs, [vectors, *gru.parameters()])


def test_torchs_gru_keeps_full_precision_under_autocast():
    gru, vectors, lengths = BiGru(4, 1, dropout=0), torch.randn(2, 5, 4).bfloat16(), torch.tensor([5, 3])
    with torch.autocast("cpu", torch.bfloat16):
        states = gru.packed(vectors, lengths)
    assert torch.equal(states, gru.packed(vectors.float(), lengths))
