"""The shared encoder and its two decoders. Equation numbers are the paper's."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from jointdec.neural.losses import margin_loss, output_loss
from jointdec.neural.settings import Settings
from jointdec.neural.vocabulary import END, PAD


class Memory(NamedTuple):
    """What the decoder attends to, for each row of a batch."""

    states: Tensor  # (rows, source length, 2 * hidden)
    keys: Tensor  # (rows, source length, hidden): U_a h_i, which is the same at every step
    padding: Tensor  # (rows, source length): 0 at tokens, -inf past the end

    def select(self, rows: Tensor) -> "Memory":
        return Memory(*(part.index_select(0, rows) for part in self))


def _gru(from_input: Tensor, from_state: Tensor, state: Tensor) -> Tensor:
    """A GRU step, given both projections.

    PyTorch's own GRU can neither drop recurrent connections nor take inputs that were projected
    for all positions in one product.
    """
    sizes = [2 * state.shape[-1], state.shape[-1]]
    input_gates, input_new = from_input.split(sizes, -1)
    state_gates, state_new = from_state.split(sizes, -1)
    reset, update = torch.sigmoid(input_gates + state_gates).chunk(2, -1)
    return torch.lerp(torch.tanh(torch.addcmul(input_new, reset, state_new)), state, update)


class _SequenceDropout(nn.Dropout):
    """One mask for all the steps of a sentence (Gal and Ghahramani 2016)."""

    def mask(self, like: Tensor) -> Tensor | None:
        return self.forward(torch.ones_like(like)) if self.training and self.p else None


def _masked(values: Tensor, mask: Tensor | None) -> Tensor:
    return values if mask is None else values * mask


class Encoder(nn.Module):
    """Equations 3 to 5. The two directions advance together, as a batch of two."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        size = settings.hidden_size
        self.input = nn.Linear(settings.embedding_size, 2 * 3 * size)
        self.recurrent = nn.Parameter(torch.empty(2, size, 3 * size).uniform_(-1, 1) / size**0.5)
        self.initial = nn.Parameter(torch.zeros(2, 1, size))
        self.dropout = _SequenceDropout(settings.recurrent_dropout)

    def forward(self, embedded: Tensor, lengths: Tensor) -> Tensor:
        rows, width, _ = embedded.shape
        places = torch.arange(width, device=embedded.device)
        # Each sentence is mirrored within its own length, so padding comes last both ways.
        mirror = torch.where(places < lengths, lengths - 1 - places, places)[..., None]

        def mirrored(values: Tensor) -> Tensor:
            return values.gather(1, mirror.expand_as(values))

        rightward, leftward = self.input(embedded).chunk(2, -1)
        state = self.initial.expand(-1, rows, -1)
        mask = self.dropout.mask(state)
        states = []
        for step in torch.stack([rightward, mirrored(leftward)]).unbind(2):
            state = _gru(step, torch.bmm(_masked(state, mask), self.recurrent), state)
            states.append(state)
        rightward, leftward = torch.stack(states, 2)
        return torch.cat([rightward, mirrored(leftward)], -1)


class Attention(nn.Module):
    """Equations 9 to 11."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(size, size, bias=False)  # W_a
        self.key = nn.Linear(2 * size, size)  # U_a
        self.energy = nn.Linear(size, 1, bias=False)  # v_a

    def forward(self, state: Tensor, memory: Memory) -> Tensor:
        energies = self.energy(torch.tanh(self.query(state)[:, None] + memory.keys))[..., 0]
        weights = torch.softmax(energies + memory.padding, -1)
        return (weights[..., None] * memory.states).sum(1)


class Decoder(nn.Module):
    """Equations 7 and 8, as the conditional GRU of Nematus, which the paper's section 5.1 cites.

    One transition reads the previous token, attention follows, and another reads the context.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        size = settings.hidden_size
        self.initial = nn.Linear(2 * size, size)
        self.token_input = nn.Linear(settings.embedding_size, 3 * size)
        self.token_recurrent = nn.Linear(size, 3 * size, bias=False)
        self.attention = Attention(size)
        self.context_input = nn.Linear(2 * size, 3 * size)
        self.context_recurrent = nn.Linear(size, 3 * size, bias=False)
        self.dropout = _SequenceDropout(settings.recurrent_dropout)

    def forward(self, embedded: Tensor, state: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """The state and the context after each of the given tokens."""
        first, second = self.dropout.mask(state), self.dropout.mask(state)
        states, contexts = [], []
        for step in self.token_input(embedded).unbind(1):
            state = _gru(step, self.token_recurrent(_masked(state, first)), state)
            context = self.attention(state, memory)
            recurrent = self.context_recurrent(_masked(state, second))
            state = _gru(self.context_input(context), recurrent, state)
            states.append(state)
            contexts.append(context)
        return torch.stack(states, 1), torch.stack(contexts, 1)


class Network(nn.Module):
    image_mean: Tensor

    def __init__(
        self, settings: Settings, source_types: int, target_types: int, image_size: int
    ) -> None:
        super().__init__()
        self.settings = settings
        width, size = settings.embedding_size, settings.hidden_size

        def table(types: int) -> nn.Parameter:
            return nn.Parameter(torch.randn(types, width) / math.sqrt(width))

        shared = settings.tied_embeddings and settings.subwords > 0
        self.target_embedding = table(target_types)
        self.source_embedding = self.target_embedding if shared else table(source_types)
        self.output = self.target_embedding if settings.tied_embeddings else table(target_types)
        self.output_bias = nn.Parameter(torch.zeros(target_types))
        self.embedding_dropout = nn.Dropout(settings.embedding_dropout)
        self.output_dropout = nn.Dropout(settings.output_dropout)
        self.encoder = Encoder(settings)
        self.decoder = Decoder(settings)
        self.readout = nn.Linear(width + 3 * size, width)
        self.imaginet = nn.Linear(2 * size, image_size, bias=False) if image_size else None
        self.register_buffer("image_mean", torch.zeros(image_size))

    @property
    def device(self) -> torch.device:
        return self.output_bias.device

    def tensors(self) -> dict[str, Tensor]:
        """Everything that is learnt. A tied table comes once."""
        return {**dict(self.named_parameters()), **dict(self.named_buffers())}

    def start(self, source: Tensor) -> tuple[Tensor, Memory]:
        """The decoder's first state, and what it attends to."""
        states, mean = self._encode(source)
        padding = torch.zeros_like(source, dtype=states.dtype).masked_fill(source == PAD, -math.inf)
        memory = Memory(states, self.decoder.attention.key(states), padding)
        return torch.tanh(self.decoder.initial(mean)), memory

    def step(self, previous: Tensor, state: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """Read a token in each row. Give the next token's log probabilities, and the new state."""
        hidden, state = self._decode(previous[:, None], state, memory)
        return functional.linear(hidden, self.output, self.output_bias).log_softmax(1), state

    def imagine(self, source: Tensor) -> Tensor:
        """Equation 14."""
        assert self.imaginet is not None
        return torch.tanh(self.imaginet(self._encode(source)[1]))

    def translation_loss(self, source: Tensor, target: Tensor) -> Tensor:
        """Equation 13, as a mean over sentences."""
        previous = functional.pad(target[:, :-1], (1, 0), value=END)
        hidden, _ = self._decode(previous, *self.start(source))
        smoothing = self.settings.label_smoothing
        loss = output_loss(hidden, self.output, self.output_bias, target.flatten(), smoothing)
        return loss / len(source)

    def image_loss(self, source: Tensor, images: Tensor, image_ids: Tensor) -> Tensor:
        centered = images - self.image_mean
        return margin_loss(self.imagine(source), centered, image_ids, self.settings.margin)

    def _embed(self, tokens: Tensor, table: Tensor) -> Tensor:
        embedded = functional.embedding(tokens, table) * math.sqrt(table.shape[1])
        return self.embedding_dropout.forward(embedded)

    def _encode(self, source: Tensor) -> tuple[Tensor, Tensor]:
        present = source != PAD
        lengths = present.sum(1, keepdim=True)
        states = self.encoder(self._embed(source, self.source_embedding), lengths)
        states = self.output_dropout(states) * present[..., None]
        return states, states.sum(1) / lengths

    def _decode(self, previous: Tensor, state: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """The output layer's input (equation 12) after each token, and the last state."""
        embedded = self._embed(previous, self.target_embedding)
        states, contexts = self.decoder(embedded, state, memory)
        hidden = torch.tanh(self.readout(torch.cat([embedded, states, contexts], -1)))
        return self.output_dropout(hidden).flatten(0, 1), states[:, -1]
