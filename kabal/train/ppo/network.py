"""The built-in architectures in torch. `kabal.agents.ppo.network` describes and plays them."""

import math

import torch
from torch import Tensor, nn

from kabal.agents.afterstates.features import Graph
from kabal.agents.ppo.module import Network
from kabal.agents.ppo.network import GraphShape, Shape
from kabal.games.engine.observation import Observations
from kabal.games.layouts import Family
from kabal.train.ppo.mirror import tie_to_mirror_image

_GAINS = {"actor": 0.0, "luck": 0.1, "own": 0.7}
"""The size of a layer's first weights, where it is not 1."""


def built_in(shape: Shape, mirror: bool) -> Network:
    if not isinstance(shape, GraphShape):
        return Network(shape.name, lambda *_: RankMixer(shape), shape.family, shape.features)
    network = _GraphNetwork(shape.name, lambda *_: RankGraph(shape), shape.family, shape.features)
    if mirror and shape.family == Family.GOLF:
        tie_to_mirror_image(network.module)
    return network


class _RankNetwork(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, self.layers = shape, {}
        for name, (inputs, outputs) in shape.layers().items():
            self.layers[name] = _Dense(inputs, outputs, _GAINS.get(name.rstrip("0123456789"), 1))
            self.add_module(name, self.layers[name])

    def logits(self, units: Tensor, table: Tensor) -> list[Tensor]:
        layers = self.layers
        pooled = units.view(len(table), -1, self.shape.width).sum(1) * self.shape.sum_scale
        summary = layers["summary"](layers["table"](torch.cat([pooled, table], 1)).relu_()).relu_()
        return [layers["critic"](summary), layers["actor"](summary)]


class RankMixer(_RankNetwork):
    def forward(self, ranks: Tensor, table: Tensor, _cells: Tensor) -> Tensor:
        units = self.layers["rank"](ranks.flatten(0, 1)).relu_()
        for index in range(self.shape.depth):
            rows = units.view(len(ranks), -1, self.shape.width)
            golf = self.shape.family == Family.GOLF
            seen = [rows.roll(1, 1), rows, rows.roll(-1, 1)] if golf else [rows, rows.flip(1)]
            mixed = self.layers[f"mix{index}"](torch.cat(seen, 2).flatten(0, 1)).relu_()
            units = units + mixed if index else mixed
        return torch.cat(self.logits(units, table), 1)


class RankGraph(_RankNetwork):
    """After the two logits comes one per rank: how the value logit would move if it turned up."""

    def forward(self, ranks: Tensor, table: Tensor, relations: Tensor) -> Tensor:
        layers, rows, edges = self.layers, ranks.shape[:2], relations.flatten(1, 2)
        units = layers["rank"](ranks.flatten(0, 1)).relu_()
        for index in range(self.shape.depth):
            messages = edges.bmm(layers[f"send{index}"](units).unflatten(0, rows))
            own, receive = layers[f"own{index}"], layers[f"receive{index}"]
            update = torch.addmm(own.bias + receive.bias, units, own.weight)
            units = units + update.addmm_(messages.view(len(units), -1), receive.weight).relu_()
        return torch.cat([*self.logits(units, table), layers["luck"](units).view(rows)], 1)


class _GraphNetwork(Network):
    def _heads(self, graph: Graph, _cells: Observations, device: torch.device) -> Tensor:
        return self.module(*(torch.as_tensor(array, device=device) for array in graph))


class _Dense(nn.Module):
    """`nn.Linear` with its weight as the weights format has it: inputs by outputs."""

    def __init__(self, inputs: int, outputs: int, gain: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(gain * (2 * torch.rand(inputs, outputs) - 1) / math.sqrt(inputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, inputs, self.weight)
