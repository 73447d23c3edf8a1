"""The networks over ranks in torch, for training. `compiled_ranks.py` describes `rank-graph`."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from kabal.agents.afterstates.features import feature_shape
from kabal.agents.afterstates.listing import Afterstates
from kabal.agents.networks.compiled_ranks import (
    SUM_SCALE,
    CompiledGraph,
    Layers,
    graph_layers,
)
from kabal.agents.networks.dense import Floats
from kabal.agents.networks.mixer import mixer_forward, mixer_layers
from kabal.core.errors import InputError, whole_number
from kabal.games.catalogue import rules_for
from kabal.games.layouts import Family
from kabal.games.rules import Rules

_GAINS = {"actor": 0.0, "own": 0.7}
"""The size of a layer's first weights, where it is not 1."""


class _Network(nn.Module):
    def __init__(self, layers: Layers) -> None:
        super().__init__()
        for name, (inputs, outputs) in layers.items():
            self.add_module(name, _Dense(inputs, outputs, _GAINS.get(name.rstrip("0123456789"), 1)))


class RankGraph(_Network):
    """A relational graph network over the ranks. It gives two logits for each afterstate."""

    def __init__(
        self, rank_features: int, table_features: int, width: int = 32, depth: int = 2
    ) -> None:
        width, depth = whole_number("width", width, 1), whole_number("depth", depth, 1)
        super().__init__(graph_layers(rank_features, table_features, width, depth))
        self.features, self.depth = (rank_features, table_features), depth

    @classmethod
    def for_game(cls, game: str | Rules, width: int = 32, depth: int = 2) -> "RankGraph":
        return cls(*feature_shape(rules_for(game).layout.family)[1:], width, depth)

    def forward(self, ranks: Any, table: Any, cells: Any, relations: Any) -> Tensor:
        """From tensors or from `Afterstates.inputs()`: a value logit and a policy logit per row."""
        layers: Any = self._modules
        ranks, table, relations = (
            torch.as_tensor(given, device=layers["rank"].bias.device)
            for given in (ranks, table, relations)
        )
        rows, edges = ranks.shape[:2], relations.flatten(1, 2)
        units = layers["rank"](ranks.flatten(0, 1)).relu_()
        for index in range(self.depth):
            send, own, receive = (layers[f"{name}{index}"] for name in ("send", "own", "receive"))
            messages = edges.bmm(send(units).unflatten(0, rows))
            update = torch.addmm(own.bias + receive.bias, units, own.weight)
            update.addmm_(messages.view(len(units), len(receive.weight)), receive.weight)
            units = units + update.relu_()
        whole = torch.cat([units.unflatten(0, rows).sum(1) * SUM_SCALE, table], 1)
        summary = layers["summary"](layers["table"](whole).relu_()).relu_()
        return torch.cat([layers["critic"](summary), layers["actor"](summary)], 1)

    def predict(self, after: Afterstates) -> Floats:
        """What `forward` gives for every choice, in NumPy and without gradients, but faster."""
        if feature_shape(after.rules.layout.family)[1:] != self.features:
            raise InputError("these afterstates are of another family of games than this network")
        compiled = CompiledGraph({n: w.cpu().numpy() for n, w in self.state_dict().items()})
        return compiled(after.rules, after.checked_cells())


class RankMixer(_Network):
    def __init__(self, family: Family, width: int, depth: int) -> None:
        super().__init__(mixer_layers(family, width, depth))
        self.family = family

    def forward(self, ranks: Tensor, table: Tensor, cells: Tensor) -> Tensor:
        return mixer_forward(torch, self.family, dict(self.named_parameters()), ranks, table)


class _Dense(nn.Module):
    """`nn.Linear` with its weight as the weights format has it: inputs by outputs."""

    def __init__(self, inputs: int, outputs: int, gain: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(gain * (2 * torch.rand(inputs, outputs) - 1) / math.sqrt(inputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, inputs, self.weight)
