"""The optimiser: Muon for the hidden layers' matrices, and Adam for the rest.

Muon makes each update's singular values about equal, and here learns more from a game than Adam
does. torch's own Muon works in bfloat16, which most CPUs emulate, several times slower.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_MOMENTUM = 0.95
_ADAM_SIZE = 0.2  # the size of Adam's updates, which Muon's are scaled to so as to share its rate


class MuonWithAdam(torch.optim.Adam):
    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        parameters = list(parameters)
        self.matrices = [p for p in parameters if p.ndim == 2 and min(p.shape) > 1]
        self.momenta = [torch.zeros_like(matrix) for matrix in self.matrices]
        self.decay = weight_decay
        others = [p for p in parameters if all(p is not matrix for matrix in self.matrices)]
        super().__init__(others, lr, betas=(0.9, 0.99), fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        super().step()
        rate = self.param_groups[0]["lr"]
        for matrix, momentum in zip(self.matrices, self.momenta, strict=True):
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            update = _orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM))
            matrix.mul_(1 - rate * self.decay)
            matrix.add_(update, alpha=-rate * _ADAM_SIZE * max(matrix.shape) ** 0.5)

    def zero_grad(self, set_to_none: bool = True) -> None:
        super().zero_grad()
        for matrix in self.matrices:
            matrix.grad = None

    def memory(self) -> dict[str, Tensor]:
        """All that the optimiser carries from step to step, by name."""
        memory = {f"muon.{index}": momentum for index, momentum in enumerate(self.momenta)}
        for index, state in self.state_dict()["state"].items():
            memory |= {f"adam.{index}.{name}": value for name, value in state.items()}
        return memory

    def recall(self, memory: dict[str, Tensor]) -> None:
        state: dict[int, dict[str, Tensor]] = {}
        for key, value in memory.items():
            kind, index, *name = key.split(".")
            if kind == "muon":
                self.momenta[int(index)].copy_(value)
            else:
                state.setdefault(int(index), {})[name[0]] = value
        self.load_state_dict(self.state_dict() | {"state": state})


def _orthogonalised(matrix: Tensor) -> Tensor:
    tall = matrix.shape[0] > matrix.shape[1]
    x = (matrix.T if tall else matrix) / (matrix.norm() + 1e-12)
    a, b, c = _NEWTON_SCHULZ
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.T if tall else x
