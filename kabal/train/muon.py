"""The optimiser: Muon for the hidden layers' matrices, and Adam for the rest.

Muon makes each update's singular values about equal, and here learns more from a game than Adam
does. torch's own Muon works in bfloat16, which most CPUs emulate, several times slower.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_MOMENTUM = 0.9
_ADAM_SIZE = 0.2  # the size of Adam's updates, which Muon's are scaled to so as to share its rate
_ADAM: dict[str, Any] = {"beta1": 0.9, "beta2": 0.99, "eps": 1e-8, "weight_decay": 0, "fused": True}
_ADAM |= {"amsgrad": False, "maximize": False}


class Muon(torch.optim.Optimizer):
    """It takes all of a network's parameters. Only those that get Muon's update decay."""

    def __init__(
        self, parameters: Iterable[Any], lr: float = 8e-3, weight_decay: float = 0.01
    ) -> None:
        # Only for a `fused` optimiser does `load_state_dict` move Adam's counters to a GPU.
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay, "fused": True})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        loss = closure and torch.enable_grad()(closure)()
        for group in self.param_groups:
            learning = [weight for weight in group["params"] if weight.grad is not None]
            for weight in learning:
                weight.grad = weight.grad.to_dense()
            alike = defaultdict(list)
            for matrix in filter(_takes_muon, learning):
                alike[matrix.shape, matrix.dtype, matrix.device].append(matrix)
            for matrices in alike.values():
                self._muon(matrices, group["lr"], group["weight_decay"])
            self._adam([weight for weight in learning if not _takes_muon(weight)], group["lr"])
        return loss

    def _muon(self, weights: list[Any], rate: float, decay: float) -> None:
        """Matrices of one shape go together, since on a GPU a call costs more than its work."""
        for weight in weights:
            if not (state := self.state[weight]):
                state["momentum"] = torch.zeros_like(weight)
        momenta, gradients = [self.state[w]["momentum"] for w in weights], [w.grad for w in weights]
        torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
        ahead = torch.stack(gradients).lerp_(torch.stack(momenta), _MOMENTUM)
        updates = _orthogonalised(ahead.flatten(2))
        size = rate * _ADAM_SIZE * max(updates.shape[1:]) ** 0.5
        torch._foreach_mul_(weights, 1 - rate * decay)
        torch._foreach_add_(
            weights, updates.reshape(ahead.shape).contiguous().unbind(), alpha=-size
        )

    def _adam(self, weights: list[Any], rate: float) -> None:
        for weight in weights:
            if not (state := self.state[weight]):
                state["exp_avg"], state["exp_avg_sq"] = (
                    torch.zeros_like(weight),
                    torch.zeros_like(weight),
                )
                state["step"] = weight.new_zeros((), dtype=torch.float32)
        means, squares, steps = (
            [self.state[w][key] for w in weights] for key in ("exp_avg", "exp_avg_sq", "step")
        )
        gradients = [weight.grad for weight in weights]
        adam(weights, gradients, means, squares, [], steps, lr=rate, **_ADAM)


def _takes_muon(weight: Tensor) -> bool:
    """A matrix or a convolution's kernel, unless it is as narrow as an output layer."""
    return weight.ndim > 1 and min(len(weight), weight[0].numel()) > 2


def _orthogonalised(matrices: Tensor) -> Tensor:
    tall = matrices.shape[1] > matrices.shape[2]
    x = (matrices.mT if tall else matrices) / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    a, b, c = _NEWTON_SCHULZ
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.mT if tall else x
