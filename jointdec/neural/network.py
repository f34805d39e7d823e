"""The shared encoder and its two decoders. Equation numbers are the paper's."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from jointdec.neural.losses import margin_loss, output_loss, table_rows
from jointdec.neural.recurrence import DecoderLoop, DecoderWeights, EncoderLoop, Memory
from jointdec.neural.settings import Settings
from jointdec.neural.vocabulary import END, PAD


class _Dropout(nn.Dropout):
    def mask(self, like: Tensor) -> Tensor | None:
        if not (self.training and self.p):
            return None
        if like.device.type != "cpu":
            return super().forward(torch.ones_like(like))
        # A CPU draws random numbers slowly, so each draw of 64 bits decides for four values.
        draws = torch.empty(like.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.int16)[: like.numel()] >= round(self.p * 2**16) - 2**15
        return kept.view(torch.uint8).view(like.shape).to(like.dtype).div_(1 - self.p)

    def forward(self, input: Tensor) -> Tensor:
        return input if (mask := self.mask(input)) is None else input * mask


class Encoder(nn.Module):
    """Equations 3 to 5."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        size = settings.hidden_size
        self.input = nn.Linear(settings.embedding_size, 2 * 3 * size)
        self.recurrent = nn.Parameter(torch.empty(2, size, 3 * size).uniform_(-1, 1) / size**0.5)
        self.initial = nn.Parameter(torch.zeros(2, 1, size))
        self.dropout = _Dropout(settings.recurrent_dropout)

    def forward(self, embedded: Tensor, lengths: Tensor) -> Tensor:
        rows, width, _ = embedded.shape
        places = torch.arange(width, device=embedded.device)
        # Each sentence is mirrored within its own length, so padding comes last both ways.
        mirror = torch.where(places < lengths, lengths - 1 - places, places)
        mirror = mirror + width * torch.arange(rows, device=embedded.device)[:, None]

        def mirrored(values: Tensor) -> Tensor:
            return functional.embedding(mirror, values.flatten(0, 1))

        layers = zip(self.input.weight.chunk(2), self.input.bias.chunk(2), strict=True)
        inputs = [
            functional.linear(values, *layer)
            for values, layer in zip((embedded, mirrored(embedded)), layers, strict=True)
        ]
        states = []
        for steps, initial, recurrent in zip(inputs, self.initial, self.recurrent, strict=True):
            state = initial.to(steps.dtype).expand(rows, -1)
            # One mask serves all the steps of a sentence (Gal and Ghahramani 2016).
            mask = self.dropout.mask(state)
            states.append(EncoderLoop.apply(steps, state, recurrent.to(steps.dtype), mask))
        return torch.cat([states[0], mirrored(states[1])], -1)


class AttentionWeights(nn.Module):
    """Those of equations 9 to 11."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(size, size, bias=False)  # W_a
        self.key = nn.Linear(2 * size, size)  # U_a
        self.energy = nn.Linear(size, 1, bias=False)  # v_a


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
        self.attention = AttentionWeights(size)
        self.context_input = nn.Linear(2 * size, 3 * size)
        self.context_recurrent = nn.Linear(size, 3 * size, bias=False)
        self.dropout = _Dropout(settings.recurrent_dropout)

    def forward(self, embedded: Tensor, state: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """The state and the context after each of the given tokens."""
        masks = self.dropout.mask(state), self.dropout.mask(state)
        weights = DecoderWeights(
            token_recurrent=self.token_recurrent.weight.T,
            query=self.attention.query.weight.T,
            energy=self.attention.energy.weight[0],
            context_input=self.context_input.weight.T,
            context_bias=self.context_input.bias,
            context_recurrent=self.context_recurrent.weight.T,
        )
        parts = (part.to(state.dtype) for part in (*memory, *weights))
        states, contexts = DecoderLoop.apply(self.token_input(embedded), state, masks, *parts)
        return states, contexts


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
        self.embedding_dropout = _Dropout(settings.embedding_dropout)
        self.output_dropout = _Dropout(settings.output_dropout)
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

    def matrices(self) -> list[Tensor]:
        """The weights of the layers between the tables of tokens."""
        layers = self.encoder, self.decoder, self.readout
        weights = (parameter for layer in layers for parameter in layer.parameters())
        return [each for each in weights if each.ndim > 1 and min(each.shape[-2:]) > 1]

    def start(self, source: Tensor) -> tuple[Tensor, Memory]:
        """The decoder's first state, and what it attends to."""
        states, mean = self._encode(source)
        padding = torch.zeros_like(source, dtype=states.dtype).masked_fill(source == PAD, -math.inf)
        memory = Memory(states, self.decoder.attention.key(states), padding)
        return torch.tanh(self.decoder.initial(mean)), memory

    def step(self, previous: Tensor, state: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """Read a token in each row. Give the next token's log probabilities, and the new state."""
        hidden, state = self._decode(previous[:, None], state, memory)
        logits = functional.linear(hidden, self.output, self.output_bias)
        return logits.log_softmax(1, self.output.dtype), state

    def imagine(self, source: Tensor) -> Tensor:
        """Equation 14."""
        assert self.imaginet is not None
        return torch.tanh(self.imaginet(self._encode(source)[1]))

    def translation_loss(self, source: Tensor, target: Tensor, *sample: Tensor) -> Tensor:
        """Equation 13, as a mean over sentences. An `OutputSampler`'s draw may follow."""
        previous = functional.pad(target[:, :-1], (1, 0), value=END)
        hidden, _ = self._decode(previous, *self.start(source))
        smoothing = self.settings.label_smoothing
        layer = self.output, self.output_bias
        loss = output_loss(hidden, *layer, target.flatten(), smoothing, *sample)
        return loss / len(source)

    def image_loss(self, source: Tensor, images: Tensor, image_ids: Tensor) -> Tensor:
        centered = images - self.image_mean
        predicted = self.imagine(source).to(centered.dtype)
        return margin_loss(predicted, centered, image_ids, self.settings.margin)

    def _embed(self, tokens: Tensor, table: Tensor) -> Tensor:
        embedded = table_rows(table, tokens) * math.sqrt(table.shape[1])
        if torch.is_autocast_enabled(table.device.type):
            embedded = embedded.to(torch.get_autocast_dtype(table.device.type))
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
