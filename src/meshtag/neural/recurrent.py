"""A bidirectional GRU over padded batches."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class _Recurrence(torch.autograd.Function):
    """The steps of both directions at once, with the backward pass written out.

    On a CPU, `nn.GRU` records a dozen small operations a word and a direction for autograd, which costs
    more than its arithmetic. Here all that does not depend on the step before is done outside the loop.
    """

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        """From directions x places x records x 3 size, to places x directions x records x size."""
        directions, places, records, _ = inputs.shape
        size = weight.shape[2]
        states = inputs.new_zeros(places + 1, directions, records, size)
        recurrent = inputs.new_empty(places, directions, records, 3 * size)
        new = torch.empty_like(states[1:])
        transposed, bias = weight.mT.contiguous(), bias[:, None]
        steps = zip(
            *(part.unbind(1) for part in torch.split(inputs, 2 * size, dim=3)),
            *(part.unbind() for part in (recurrent, recurrent[..., : 2 * size], *recurrent.chunk(3, dim=3))),
            *(part.unbind() for part in (new, states[:-1], states[1:])),
            strict=True,
        )
        for gates_in, new_in, product, gates, reset, update, carried, candidate, before, after in steps:
            torch.baddbmm(bias, before, transposed, out=product)
            gates.add_(gates_in).sigmoid_()
            torch.addcmul(new_in, reset, carried, out=candidate).tanh_()
            torch.lerp(candidate, before, update, out=after)
        ctx.save_for_backward(weight, states, recurrent, new)
        return states[1:]

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        weight, states, recurrent, new = ctx.saved_tensors
        places, directions, records, size = new.shape
        reset, update, carried = recurrent.split(size, dim=3)
        # How a state changes with each part of the recurrent product; the loop scales these to gradients.
        slopes = new.new_empty(directions, places, records, 3, size)
        by_reset, by_update, by_carried = slopes.transpose(0, 1).unbind(3)
        kept = 1 - update
        by_new = torch.addcmul(kept, kept * new, new, value=-1)
        torch.mul(by_new, reset, out=by_carried)
        torch.mul(by_carried, torch.addcmul(carried, carried, reset, value=-1), out=by_reset)
        torch.mul((states[:-1] - new).mul_(update), kept, out=by_update)

        total = outer.clone(memory_format=torch.contiguous_format)
        products = slopes.flatten(3)
        at, spread, updates = total.unbind(), total[:, :, :, None].unbind(), update.unbind()
        for place in reversed(range(places)):
            slopes[:, place].mul_(spread[place])
            if place:
                at[place - 1].addcmul_(at[place], updates[place]).baddbmm_(products[:, place], weight)
        weight_gradient = products.flatten(1, 2).mT @ states[:-1].transpose(0, 1).flatten(1, 2)
        bias_gradient = products.sum(dim=(1, 2))
        torch.mul(total, by_new, out=by_carried)  # the inputs' gradient differs in this third only
        return products, weight_gradient, bias_gradient


class BiGru(nn.Module):
    """Takes records x places x size; gives records x places x 2 size, of no meaning beyond each length."""

    def __init__(self, size: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.gru = nn.GRU(size, size, layers, dropout=dropout if layers > 1 else 0, bidirectional=True)
        # The backward half of a state meets a heading's name in attention. It starts out close to the word
        # itself, so a heading attends to its own name before anything is learned.
        for layer in range(layers):
            self.gru.get_parameter(f"weight_ih_l{layer}_reverse").data[-size:, -size:] += torch.eye(size)
            self.gru.get_parameter(f"bias_ih_l{layer}_reverse").data[size : 2 * size] -= 1

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        return self.packed(vectors, lengths) if vectors.is_cuda else self.unrolled(vectors, lengths)

    def packed(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """By torch's own GRU, which is cuDNN's on a GPU.

        It keeps to full precision: autocast would give cuDNN float16 even where the rest has bfloat16, and so
        no loss scaling.
        """
        words = pack_padded_sequence(vectors, lengths.cpu(), True, enforce_sorted=False)
        with torch.autocast(vectors.device.type, enabled=False):
            states, _ = self.gru(words.to(self.gru.get_parameter("weight_ih_l0").dtype))
        return pad_packed_sequence(states, True, total_length=vectors.shape[1])[0]

    def unrolled(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """The same states, several times faster on a CPU."""
        records, places, _ = vectors.shape
        place, record = torch.arange(places)[:, None], torch.arange(records)
        mirrored = torch.where(place < lengths, lengths - 1 - place, place)  # padding stays at the end
        order = torch.stack([place.expand(-1, records), mirrored])  # directions x places x records
        reading = (record * places + order).flatten()
        writing = ((2 * order + torch.arange(2)[:, None, None]) * records + record).permute(2, 1, 0).flatten()
        for layer in range(self.gru.num_layers):
            if layer:
                vectors = nn.functional.dropout(vectors, self.gru.dropout, self.training)
            both = vectors.flatten(0, 1).index_select(0, reading).view(2, places * records, -1)
            weight_in, bias_in, weight, bias = (
                torch.stack([self.gru.get_parameter(f"{name}_l{layer}{end}") for end in ("", "_reverse")])
                for name in ("weight_ih", "bias_ih", "weight_hh", "bias_hh")
            )
            inputs = torch.baddbmm(bias_in[:, None], both, weight_in.mT).view(2, places, records, -1)
            states = _Recurrence.apply(inputs, weight, bias)  # type: ignore[no-untyped-call]
            vectors = states.flatten(0, 2).index_select(0, writing).view(records, places, -1)
        return vectors
