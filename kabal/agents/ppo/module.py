"""Calling a `torch.nn.Module` as the network, and saying so plainly when it misbehaves."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from kabal.agents.afterstates.features import VERSION, Graph, feature_shape
from kabal.agents.calling import described
from kabal.agents.ppo.network import Floats, Weights
from kabal.core.errors import InputError
from kabal.games.engine.observation import Observations
from kabal.games.layouts import Family


class Network(nn.Module):
    """What `factory(rank_features, table_features)` makes, with its answers checked."""

    def __init__(
        self, name: str, factory: Callable[..., nn.Module], family: Family, features: int = VERSION
    ) -> None:
        super().__init__()
        self.name, self.features = name, features
        if isinstance(factory, nn.Module):
            raise self.fault("is a network already; give its class, or a function that makes one")
        try:
            self.module = factory(*feature_shape(family, features)[1:])
        except Exception as error:
            call = "called with (rank_features, table_features)"
            raise self.fault(f"{described(error)}, when {call}") from error
        if not isinstance(self.module, nn.Module):
            raise self.fault(f"returned {type(self.module).__name__}, not a torch.nn.Module")

    def forward(self, graph: Graph, cells: Observations, device: torch.device) -> Tensor:
        heads = self._heads(graph, cells, device)
        if not heads.isfinite().all():
            raise self.fault("returned NaN or infinity")
        return heads.float()

    def _heads(self, graph: Graph, cells: Observations, device: torch.device) -> Tensor:
        inputs = [torch.as_tensor(array, device=device) for array in (*graph[:2], cells)]
        try:
            heads = self.module(inputs[0], inputs[1], inputs[2].long())
        except Exception as error:
            raise self.fault(described(error)) from error
        if not isinstance(heads, Tensor) or heads.shape != (len(cells), 2):
            gave = (
                f"shape {tuple(heads.shape)}" if isinstance(heads, Tensor) else type(heads).__name__
            )
            wanted = (
                f"a tensor of shape ({len(cells)}, 2): a value logit and a policy logit per row"
            )
            raise self.fault(f"returned {gave} instead of {wanted}")
        return heads

    @torch.no_grad()
    def play(self, graph: Graph, cells: Observations) -> Floats:
        device = next(self.parameters(), torch.empty(0)).device
        return self.eval()(graph, cells, device)[:, :2].cpu().numpy()

    def arrays(self) -> Weights:
        """Its `state_dict`, to be saved."""
        arrays = {n: t.detach().cpu().numpy().copy() for n, t in self.module.state_dict().items()}
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise self.fault("has weights that are NaN or infinite")
        return arrays

    def load_arrays(self, arrays: Weights, whose: object) -> None:
        try:
            self.module.load_state_dict({name: torch.tensor(a) for name, a in arrays.items()})
        except RuntimeError as error:
            cause = " ".join(str(error).split("\n\t")[1].split())
            raise self.fault(f"does not fit the weights in {whose}: {cause}") from error

    def fault(self, cause: str) -> InputError:
        return InputError(f"the network {self.name} {cause}")
