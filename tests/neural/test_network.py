"""The model's arithmetic, against loops over NumPy arrays, PyTorch's GRU and enumeration."""

import itertools
import math

import numpy as np
import pytest
import torch

from jointdec.neural.batches import padded
from jointdec.neural.losses import margin_loss, output_loss
from jointdec.neural.model import Model
from jointdec.neural.network import Network
from jointdec.neural.search import Ensemble
from jointdec.neural.settings import PRESETS, Settings
from jointdec.neural.vocabulary import END, PAD, Words

SOURCE, TARGET = Words(("a", "b", "c")), Words(("x", "y", "z"))
SENTENCES = [["a", "c", "b", "b"], ["b"], ["c", "unseen"]]


def random_model(seed):
    torch.manual_seed(seed)
    network = Network(Settings(embedding_size=4, hidden_size=5), len(SOURCE), len(TARGET), 6)
    for parameter in network.parameters():
        parameter.requires_grad_(False).normal_(0, 0.7)
    return Model(network.eval(), SOURCE, TARGET)


def gru_cell(input_layer, recurrent, rows=slice(None)):
    cell = torch.nn.GRUCell(input_layer.in_features, recurrent.shape[1]).requires_grad_(False)
    cell.weight_ih.copy_(input_layer.weight[rows])
    cell.bias_ih.copy_(input_layer.bias[rows])
    cell.weight_hh.copy_(recurrent)
    cell.bias_hh.zero_()
    return cell


def encoder_states(network, words):
    encoder = network.encoder
    embedded = list(2 * network.source_embedding[SOURCE.encode(words)])
    halves = []
    for side, step in enumerate((1, -1)):
        cell = gru_cell(encoder.input, encoder.recurrent[side].T, slice(15 * side, 15 * side + 15))
        state = encoder.initial[side, 0]
        halves.append(torch.stack([state := cell(e, state) for e in embedded[::step]][::step]))
    return torch.cat(halves, 1)


def context(attention, state, states):
    w, u, v = (layer.weight.numpy() for layer in (attention.query, attention.key, attention.energy))
    bias, state, states = attention.key.bias.numpy(), state.numpy(), states.numpy()
    weights = [math.exp(v[0] @ np.tanh(w @ state + u @ h + bias)) for h in states]
    return torch.tensor(sum(a * h for a, h in zip(weights, states, strict=True)) / sum(weights))


def token_probabilities(model, source, target):
    network, decoder = model.network, model.network.decoder
    states = encoder_states(network, source)
    first = gru_cell(decoder.token_input, decoder.token_recurrent.weight)
    second = gru_cell(decoder.context_input, decoder.context_recurrent.weight)
    state = torch.tanh(decoder.initial(states.mean(0)))
    for previous, token in itertools.pairwise([END, *TARGET.encode(target)]):
        embedded = 2 * network.target_embedding[previous]
        state = first(embedded, state)
        attended = context(decoder.attention, state, states)
        state = second(attended, state)
        hidden = torch.tanh(network.readout(torch.cat([embedded, state, attended])))
        yield torch.softmax(network.output @ hidden + network.output_bias, 0)[token].item()


def log_probability(models, source, target):
    each = [list(token_probabilities(model, source, target)) for model in models]
    return float(np.log(np.mean(each, 0)).sum())


def test_encoder_attention_and_imaginet_ignore_padding():
    network = random_model(1).network
    source = padded([SOURCE.encode(words) for words in SENTENCES], 4)
    state, memory = network.start(source)
    contexts, imagined = network.decoder.attention(state, memory), network.imagine(source)
    for row, words in enumerate(SENTENCES):
        states = encoder_states(network, words)
        torch.testing.assert_close(memory.states[row, : len(states)], states)
        expected = context(network.decoder.attention, state[row], states)
        torch.testing.assert_close(contexts[row], expected)
        vector = torch.tanh(network.imaginet.weight @ states.mean(0))
        torch.testing.assert_close(imagined[row], vector)


def test_margin_loss_equals_a_double_loop():
    predicted, vectors = np.random.default_rng(1).normal(size=(2, 6, 3))
    ids = [0, 1, 2, 1, 3, 4]

    def cosine(a, b):
        return a @ b / math.sqrt((a @ a) * (b @ b))

    expected = sum(
        max(0, 0.1 - cosine(guess, vectors[own]) + cosine(guess, vectors[other]))
        for guess, own in zip(predicted, ids, strict=True)
        for other in ids
        if other != own
    )
    loss = margin_loss(torch.tensor(predicted), torch.tensor(vectors[ids]), torch.tensor(ids), 0.1)
    assert loss.item() == pytest.approx(expected / 6)


def test_the_output_loss_has_pytorchs_value_and_gradients():
    torch.manual_seed(1)
    shapes = (150, 3), (20_000, 3), (20_000,)
    inputs = [torch.randn(shape, dtype=torch.double, requires_grad=True) for shape in shapes]
    tokens = torch.randint(9, (150,))
    ours = output_loss(*inputs, tokens, 0.1) / 7
    loss = torch.nn.CrossEntropyLoss(ignore_index=PAD, reduction="sum", label_smoothing=0.1)
    theirs = loss(torch.nn.functional.linear(*inputs), tokens) / 7
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(value, inputs) for value in (ours, theirs)))


def test_translation_loss_is_the_negative_log_probability():
    model, targets = random_model(2), [["x"], ["z", "y", "y"], ["y", "x"]]
    loss = model.network.translation_loss(
        padded([SOURCE.encode(words) for words in SENTENCES]),
        padded([TARGET.encode(words) for words in targets], 8),
    )
    expected = [log_probability([model], *pair) for pair in zip(SENTENCES, targets, strict=True)]
    assert loss.item() == pytest.approx(-np.mean(expected), abs=1e-4)


@pytest.mark.parametrize("seeds", [[3], [4, 5]])
def test_a_full_beam_and_the_prefix_tree_equal_enumeration(seeds):
    models = [random_model(seed) for seed in seeds]
    strings = [list(s) for n in range(4) for s in itertools.product(TARGET.words, repeat=n)]
    ensemble = Ensemble(models)
    beams = ensemble.translate(SENTENCES, len(strings), max_length=3)
    scored = ensemble.log_probabilities(SENTENCES, [strings] * 3)
    for source, beam, scores in zip(SENTENCES, beams, scored, strict=True):
        expected = [log_probability(models, source, target) for target in strings]
        assert scores == pytest.approx(expected, abs=1e-4)
        ranked = sorted(zip(expected, strings, strict=True), key=lambda p: -p[0] / (len(p[1]) + 1))
        assert [h.words for h in beam] == [words for _, words in ranked]
        assert [h.log_probability for h in beam] == pytest.approx([p for p, _ in ranked], abs=1e-4)


def test_a_narrow_beam_does_not_depend_on_the_batch():
    ensemble = Ensemble([random_model(6)])
    together = ensemble.translate(SENTENCES, 3)
    for words, beam in zip(SENTENCES, together, strict=True):
        assert len(beam) == 3
        assert [h.words for h in ensemble.translate([words], 3)[0]] == [h.words for h in beam]


def test_the_paper_preset_has_the_papers_imaginet_decoder():
    with torch.device("meta"):
        network = Network(PRESETS["paper"], 10_214, 16_022, 2048)
    assert network.imaginet.weight.shape == (2048, 2000)
