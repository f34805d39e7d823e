"""One step of Adam on one task's loss."""

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor

from jointdec.neural.network import Network

_MAX_GRADIENT_NORM = 1.0


class Optimizer:
    """Both tasks share it. A step leaves alone the parameters that its loss does not reach."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._adam = torch.optim.Adam(
            network.parameters(),
            network.settings.learning_rate,
            fused=True,
            capturable=network.device.type == "cuda",
        )

    def step(self, loss: Tensor) -> None:
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), _MAX_GRADIENT_NORM)
        self._adam.step()
        self._adam.zero_grad()

    def tensors(self) -> dict[str, Tensor]:
        return {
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
