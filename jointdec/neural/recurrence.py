"""The loops over a sentence's positions, with their backward passes written out.

Autograd would compute a weight's gradient at every position and add them up. Here the backward
loop carries only the state's gradient, and each weight gets one large product after the loop.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

# Each multiplies a gradient by the function's slope, given the function's value.
_through_sigmoid = torch.ops.aten.sigmoid_backward
_through_tanh = torch.ops.aten.tanh_backward


class Memory(NamedTuple):
    """What the decoder attends to, for each row of a batch."""

    states: Tensor  # (rows, source length, 2 * hidden)
    keys: Tensor  # (rows, source length, hidden): U_a h_i, which is the same at every step
    padding: Tensor  # (rows, source length): 0 at tokens, -inf past the end

    def select(self, rows: Tensor) -> "Memory":
        return Memory(*(part.index_select(0, rows) for part in self))


class DecoderWeights(NamedTuple):
    """What the decoder's loop reads. Each matrix has a row for each input."""

    token_recurrent: Tensor
    query: Tensor  # W_a
    energy: Tensor  # v_a
    context_input: Tensor
    context_bias: Tensor
    context_recurrent: Tensor


def _weight_gradient(inputs: list[Tensor], to_outputs: list[Tensor]) -> Tensor:
    """The gradient of a matrix that was applied at each position."""
    return torch.cat(inputs).mT @ torch.cat(to_outputs)


class _Gru:
    """PyTorch's own GRU can neither drop recurrent connections nor take projected inputs.

    Each call of `back` undoes the last `step` that is not yet undone.
    """

    def __init__(self, recurrent: Tensor, mask: Tensor | None) -> None:
        self._recurrent, self._mask = recurrent, mask
        self._steps: list[tuple[Tensor, ...]] = []
        self._masked: list[Tensor] = []
        self._to_products: list[Tensor] = []

    def step(self, from_input: Tensor, state: Tensor) -> Tensor:
        masked = state if self._mask is None else state * self._mask
        sizes = [2 * state.shape[-1], state.shape[-1]]
        input_gates, input_new = from_input.split(sizes, -1)
        state_gates, state_new = (masked @ self._recurrent).split(sizes, -1)
        reset, update = (input_gates + state_gates).sigmoid_().chunk(2, -1)
        new = torch.addcmul(input_new, reset, state_new).tanh_()
        change = state - new
        self._steps.append((reset, update, new, state_new, change))
        self._masked.append(masked)
        return torch.addcmul(new, update, change)

    def back(self, to_next: Tensor) -> tuple[Tensor, Tensor]:
        """The gradients of the step's two arguments, given that of its result."""
        reset, update, new, state_new, change = self._steps.pop()
        kept = to_next * update
        to_new = _through_tanh(to_next - kept, new)
        to_reset = _through_sigmoid(to_new * state_new, reset)
        to_update = _through_sigmoid(to_next * change, update)
        self._to_products.append(torch.cat([to_reset, to_update, to_new * reset], -1))
        to_masked = self._to_products[-1] @ self._recurrent.mT
        to_state = kept + to_masked if self._mask is None else kept.addcmul_(to_masked, self._mask)
        return torch.cat([to_reset, to_update, to_new], -1), to_state

    def to_recurrent(self) -> Tensor:
        return _weight_gradient(self._masked, self._to_products[::-1])


class Attention:
    """Equations 9 to 11, with `step` and `back` as in the GRU.

    A CPU computes a sigmoid several times as fast as tanh. Since tanh(x) = 2 sigmoid(2x) - 1, and
    the softmax ignores a constant, the energies can be 2 v_a sigmoid(2x).
    """

    def __init__(self, query: Tensor, energy: Tensor, memory: Memory) -> None:
        self._query, self._energy, self._memory = query, 2 * energy, memory
        self._states: list[Tensor] = []
        self._activations: list[Tensor] = []
        self._weights: list[Tensor] = []
        self._to_queries: list[Tensor] = []
        self._to_contexts: list[Tensor] = []
        self._to_keys = self._to_energy = energy.new_zeros(())

    def step(self, state: Tensor) -> Tensor:
        memory = self._memory
        query = 2 * (state @ self._query)
        activations = torch.add(query[:, None], memory.keys, alpha=2).sigmoid_()
        weights = torch.softmax(activations @ self._energy + memory.padding, -1)[:, None]
        self._states.append(state)
        self._activations.append(activations)
        self._weights.append(weights)
        return torch.bmm(weights, memory.states)[:, 0]

    def back(self, to_context: Tensor) -> Tensor:
        activations = self._activations.pop()
        weights = self._weights[len(self._activations)]
        weighted = weights * torch.bmm(to_context[:, None], self._memory.states.mT)
        to_energies = weighted - weights * weighted.sum(-1, keepdim=True)
        # The factor that all positions share, 4 v_a, is applied after the sums.
        to_sums = _through_sigmoid(to_energies.mT, activations)
        self._to_keys = self._to_keys + to_sums
        # The energies' gradients add up to 0 but for rounding, which the sigmoid's 1/2 would keep.
        to_energy = to_energies.view(1, -1) @ activations.flatten(0, 1) - to_energies.sum() / 2
        self._to_energy = self._to_energy + to_energy
        self._to_contexts.append(to_context)
        self._to_queries.append(to_sums.sum(1) * (2 * self._energy))
        return self._to_queries[-1] @ self._query.mT

    def gradients(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Those of W_a, v_a, the encoder's states and the keys."""
        return (
            _weight_gradient(self._states, self._to_queries[::-1]),
            2 * self._to_energy[0],
            torch.cat(self._weights, 1).mT @ torch.stack(self._to_contexts[::-1], 1),
            self._to_keys * (2 * self._energy),
        )


class EncoderLoop(torch.autograd.Function):
    """The states of a GRU, as (rows, positions, hidden)."""

    @staticmethod
    def forward(
        context: Any, inputs: Tensor, state: Tensor, recurrent: Tensor, mask: Tensor | None
    ) -> Tensor:
        context.gru = gru = _Gru(recurrent, mask)
        return torch.stack([state := gru.step(step, state) for step in inputs.unbind(1)], 1)

    @staticmethod
    def backward(context: Any, to_states: Tensor) -> tuple[Tensor | None, ...]:
        to_state, to_inputs = to_states.new_zeros(()), []
        for to_step in reversed(to_states.unbind(1)):
            to_input, to_state = context.gru.back(to_state + to_step)
            to_inputs.append(to_input)
        return torch.stack(to_inputs[::-1], 1), to_state, context.gru.to_recurrent(), None


class DecoderLoop(torch.autograd.Function):
    """The state and the context after each token, as (rows, positions, size).

    The last arguments are the fields of a `Memory` and then those of `DecoderWeights`, because
    autograd does not look into tuples.
    """

    @staticmethod
    def forward(
        context: Any,
        inputs: Tensor,
        state: Tensor,
        masks: tuple[Tensor | None, Tensor | None],
        *parts: Tensor,
    ) -> tuple[Tensor, Tensor]:
        memory, weights = Memory(*parts[:3]), DecoderWeights(*parts[3:])
        first = _Gru(weights.token_recurrent, masks[0])
        attention = Attention(weights.query, weights.energy, memory)
        second = _Gru(weights.context_recurrent, masks[1])
        states, contexts = [], []
        for step in inputs.unbind(1):
            state = first.step(step, state)
            contexts.append(attention.step(state))
            projected = torch.addmm(weights.context_bias, contexts[-1], weights.context_input)
            states.append(state := second.step(projected, state))
        context.parts = first, attention, second, contexts, weights.context_input
        return torch.stack(states, 1), torch.stack(contexts, 1)

    @staticmethod
    def backward(context: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        first, attention, second, contexts, context_input = context.parts
        to_states, to_contexts = outer
        to_state, to_inputs, to_projections = to_states.new_zeros(()), [], []
        for at in reversed(range(len(contexts))):
            to_projected, to_state = second.back(to_state + to_states[:, at])
            to_context = to_projected @ context_input.mT + to_contexts[:, at]
            to_input, to_state = first.back(to_state + attention.back(to_context))
            to_projections.append(to_projected)
            to_inputs.append(to_input)
        to_query, to_energy, to_memory, to_keys = attention.gradients()
        to_projected = torch.cat(to_projections[::-1])
        to_weights = DecoderWeights(
            token_recurrent=first.to_recurrent(),
            query=to_query,
            energy=to_energy,
            context_input=torch.cat(contexts).mT @ to_projected,
            context_bias=to_projected.sum(0),
            context_recurrent=second.to_recurrent(),
        )
        to_arguments = torch.stack(to_inputs[::-1], 1), to_state, None
        return *to_arguments, to_memory, to_keys, None, *to_weights
