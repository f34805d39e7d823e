"""The model's arithmetic, against loops over NumPy arrays, PyTorch's GRU and enumeration."""

import itertools
import math
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from jointdec.neural.batches import padded, shuffled
from jointdec.neural.losses import OutputSampler, margin_loss, output_loss
from jointdec.neural.model import Model
from jointdec.neural.network import Network, _Dropout
from jointdec.neural.processor import fast_products
from jointdec.neural.recurrence import Attention, DecoderLoop, EncoderLoop
from jointdec.neural.search import Ensemble, _largest
from jointdec.neural.settings import PRESETS, Settings
from jointdec.neural.updates import orthogonalized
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
    query, energy = network.decoder.attention.query.weight, network.decoder.attention.energy.weight
    contexts, imagined = Attention(query.T, energy[0], memory).step(state), network.imagine(source)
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


def test_a_sample_of_tokens_holds_the_batchs_own_and_stands_for_the_rest():
    torch.manual_seed(1)
    sampler, values = OutputSampler(torch.arange(500) ** 2, 100), torch.rand(500)
    target, sums = torch.tensor([[7, 499, PAD]]), []
    for _ in range(300):
        tokens, stands_for = sampler.draw(target)
        assert len(set(tokens.tolist())) == 128
        assert stands_for[torch.isin(tokens, target)].tolist() == [1, 1, 1]
        sums.append(values[tokens] @ stands_for)
    assert np.mean(sums) == pytest.approx(values.sum().item(), rel=0.02)


def test_a_sampled_token_counts_as_the_equal_ones_that_it_stands_for():
    torch.manual_seed(1)
    hidden, tokens = torch.randn(4, 3), torch.tensor([1, 5, PAD, 5])
    copies = [0, 1, 2, 2, 2, 3]
    weight, bias = torch.randn(4, 3)[copies], torch.randn(4)[copies]
    sample = torch.tensor([0, 1, 3, 5]), torch.tensor([1.0, 1, 3, 1])
    loss = torch.nn.CrossEntropyLoss(ignore_index=PAD, reduction="sum")
    expected = loss(hidden @ weight.T + bias, tokens)
    torch.testing.assert_close(output_loss(hidden, weight, bias, tokens, 0, *sample), expected)


def gradients(network):
    torch.manual_seed(1)  # for the same dropout
    source = padded([SOURCE.encode(words) for words in SENTENCES])
    target = padded([TARGET.encode(words) for words in (["x"], ["z", "y", "y"], ["y", "x"])])
    named = {k: v for k, v in network.named_parameters() if not k.startswith("imaginet")}
    found = torch.autograd.grad(network.translation_loss(source, target), list(named.values()))
    return {name: each.to_dense() for name, each in zip(named, found, strict=True)}


@pytest.mark.parametrize("with_dropout", [False, True])
def test_the_written_backward_passes_equal_autograd(monkeypatch, with_dropout):
    network = random_model(7).network.double().requires_grad_().train(with_dropout)
    written = gradients(network)
    for loop in EncoderLoop, DecoderLoop:
        monkeypatch.setattr(loop, "apply", partial(loop.forward, SimpleNamespace()))
    torch.testing.assert_close(written, gradients(network))
    assert all(each.any() for each in written.values())


def test_bfloat16_gives_nearly_the_same_gradients(monkeypatch):
    monkeypatch.setattr("jointdec.neural.processor.product_type", lambda _: torch.bfloat16)
    network = random_model(7).network.requires_grad_()
    exact = gradients(network)
    with fast_products(network.device):
        rough = gradients(network)
    for name, gradient in exact.items():
        assert 0 < (rough[name] - gradient).norm() < 0.25 * gradient.norm(), name


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(1)
    kept = _Dropout(0.3)(torch.ones(20_001, 4))
    assert (kept == 0).float().mean(0).tolist() == pytest.approx([0.3] * 4, abs=0.01)
    assert kept.mean().item() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("shape", [(6, 20), (2, 20, 6)])
def test_muons_direction_is_near_the_orthogonal_factor(shape):
    torch.manual_seed(1)
    left, _, right = torch.linalg.svd(matrix := torch.randn(shape), full_matrices=False)
    middle = left.mT @ orthogonalized(matrix) @ right.mT
    values = middle.diagonal(dim1=-2, dim2=-1)
    torch.testing.assert_close(middle, values.diag_embed(), atol=1e-4, rtol=0)
    assert 0.65 < values.min() < values.max() < 1.25


def test_batches_hold_each_pair_once_with_little_padding():
    random = np.random.default_rng(1)
    pairs = [([1] * n, [1] * (n + random.integers(3))) for n in random.integers(5, 20, 2000)]
    batches = shuffled(pairs, 32, random)
    assert sorted(itertools.chain(*batches)) == list(range(2000))
    room = sum(len(batch) * max(len(pairs[at][1]) for at in batch) for batch in batches)
    assert room < 1.03 * sum(len(target) for _, target in pairs)


@pytest.mark.parametrize("columns", [1024, 1087])
def test_the_largest_scores_are_those_of_topk(columns):
    scores = torch.randperm(50 * columns).view(50, columns).float()
    torch.testing.assert_close(_largest(scores, 5), tuple(scores.topk(5)))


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
