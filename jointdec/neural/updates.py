"""One step of the optimiser on one task's loss."""

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor

from jointdec.neural.network import Network
from jointdec.neural.processor import fast_products, product_type

_MAX_GRADIENT_NORM = 1.0
_MOMENTUM, _WEIGHT_DECAY, _LENGTH = 0.9, 0.1, 0.3  # of Muon
# The polynomial of Jordan et al. (2024), which drives a matrix's singular values towards 1.
_NEWTON_SCHULZ, _ROUNDS = (3.4445, -4.775, 2.0315), 4


def orthogonalized(matrix: Tensor) -> Tensor:
    """The matrix with its singular vectors as they are, and its singular values near 1."""
    if matrix.shape[-2] > matrix.shape[-1]:
        return orthogonalized(matrix.mT).mT
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrix = matrix / (torch.linalg.matrix_norm(matrix, keepdim=True) + 1e-7)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.mT
        matrix = torch.add((cubic * gram + quintic * gram @ gram) @ matrix, matrix, alpha=linear)
    return matrix


class Optimizer:
    """Adam, with Muon for the layers' matrices if the settings ask for it.

    Both tasks share it. A step leaves alone the parameters that its loss does not reach.
    PyTorch's own Muon is newer than the oldest release that we support, and always multiplies in
    bfloat16, which is very slow on a processor without it.
    """

    def __init__(self, network: Network) -> None:
        self._network = network
        # A tensor, so that a recorded GPU step sees its changes.
        self.rate = torch.tensor(network.settings.learning_rate, device=network.device)
        self._dense: dict[Tensor, Tensor] = {}  # room for the tables' sparse gradients
        matrices = network.matrices() if network.settings.muon else []
        self._momenta = {matrix: torch.zeros_like(matrix) for matrix in matrices}
        self._adam = torch.optim.Adam(
            [parameter for parameter in network.parameters() if parameter not in self._momenta],
            self.rate,
            betas=(0.9, 0.98 if network.settings.muon else 0.999),
            fused=True,
            capturable=network.device.type == "cuda",
        )

    def step(self, loss: Tensor) -> None:
        torch.autograd.backward(loss)
        for parameter in self._network.parameters():
            if parameter.grad is not None and parameter.grad.is_sparse:
                if parameter not in self._dense:
                    self._dense[parameter] = torch.empty_like(parameter)
                parameter.grad = self._dense[parameter].zero_().add_(parameter.grad)
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), _MAX_GRADIENT_NORM)
        self._adam.step()
        self._step_matrices()
        self._network.zero_grad()

    @torch.no_grad()
    def _step_matrices(self) -> None:
        for matrix, momentum in self._momenta.items():
            if matrix.grad is not None:
                ahead = matrix.grad.lerp_(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
                direction = orthogonalized(ahead.to(product_type(matrix.device)))
                # This makes a step about as long as one of Adam's, so that they share a rate.
                length = _LENGTH * max(matrix.shape) ** 0.5
                matrix.mul_(1 - _WEIGHT_DECAY * self.rate)
                matrix.addcmul_(direction, self.rate, value=-length)

    def tensors(self) -> dict[str, Tensor]:
        momenta = {f"muon.{index}": each for index, each in enumerate(self._momenta.values())}
        return momenta | {
            f"adam.{index}.{name}": tensor
            for index, state in self._adam.state_dict()["state"].items()
            for name, tensor in state.items()
        }

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        states: dict[int, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            if key.startswith("adam."):
                _, index, name = key.split(".")
                states.setdefault(int(index), {})[name] = tensor.clone()
        self._adam.load_state_dict(self._adam.state_dict() | {"state": states})
        self._adam.param_groups[0]["lr"] = self.rate  # Loading made a copy of it.
        for number, momentum in enumerate(self._momenta.values()):
            momentum.copy_(tensors[f"muon.{number}"])


class Task:
    def __init__(
        self, loss: Callable[..., Tensor], optimizer: Optimizer, device: torch.device
    ) -> None:
        self._loss, self._optimizer = loss, optimizer
        self._total = torch.zeros((), device=device)  # kept there, so no step waits for a GPU
        self._steps = 0

    def update(self, *batch: Tensor) -> None:
        self._steps += 1
        self._run(batch)

    def take_mean_loss(self) -> float:
        mean = float(self._total) / max(self._steps, 1)
        self._total.zero_()
        self._steps = 0
        return mean

    def _run(self, batch: Sequence[Tensor]) -> None:
        with fast_products(self._total.device):
            loss = self._loss(*batch)
        self._optimizer.step(loss)
        self._total += loss.detach()


class GraphedTask(Task):
    """On a GPU, a step is a thousand small kernels that take longer to launch than to run.

    So each shape of batch is recorded once as a CUDA graph, and then replayed.
    """

    def __init__(
        self, loss: Callable[..., Tensor], optimizer: Optimizer, device: torch.device
    ) -> None:
        super().__init__(loss, optimizer, device)
        self._inputs: dict[tuple[torch.Size, ...], list[Tensor]] = {}
        self._graphs: dict[tuple[torch.Size, ...], torch.cuda.CUDAGraph] = {}
        # Nothing made in a step outlives it, so all the graphs can use the same memory.
        self._pool = torch.cuda.graph_pool_handle()

    def _run(self, batch: Sequence[Tensor]) -> None:
        shape = tuple(part.shape for part in batch)
        if shape not in self._inputs:
            # An ordinary step comes first: Adam's state must exist before a recording.
            self._inputs[shape] = [part.to(self._total.device) for part in batch]
            super()._run(self._inputs[shape])
            return
        for fixed, part in zip(self._inputs[shape], batch, strict=True):
            fixed.copy_(part.pin_memory(), non_blocking=True)
        if shape not in self._graphs:
            self._graphs[shape] = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graphs[shape], pool=self._pool):
                super()._run(self._inputs[shape])
        self._graphs[shape].replay()
