"""The shipped architecture in torch. `kabal.agents.ppo.network` describes it, and plays it."""

import math

import torch
from torch import Tensor, nn

from kabal.agents.ppo.network import SUM_SCALE, Shape
from kabal.games.layouts import Family


class RankMixer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        for name, (inputs, outputs) in shape.layers().items():
            self.add_module(name, _Dense(inputs, outputs, 0 if name == "actor" else 1))

    def forward(self, ranks: Tensor, table: Tensor, _cells: Tensor) -> Tensor:
        layers = dict(self.named_children())
        units = layers["rank"](ranks.flatten(0, 1)).relu_()
        for index in range(self.shape.depth):
            rows = units.view(len(ranks), -1, self.shape.width)
            golf = self.shape.family == Family.GOLF
            seen = [rows.roll(1, 1), rows, rows.roll(-1, 1)] if golf else [rows, rows.flip(1)]
            mixed = layers[f"mix{index}"](torch.cat(seen, 2).flatten(0, 1)).relu_()
            units = units + mixed if index else mixed
        pooled = units.view(len(ranks), -1, self.shape.width).sum(1) * SUM_SCALE
        summary = layers["summary"](layers["table"](torch.cat([pooled, table], 1)).relu_()).relu_()
        return torch.cat([layers["critic"](summary), layers["actor"](summary)], 1)


class _Dense(nn.Module):
    """`nn.Linear` with its weight as the weights format has it: inputs by outputs."""

    def __init__(self, inputs: int, outputs: int, gain: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(gain * (2 * torch.rand(inputs, outputs) - 1) / math.sqrt(inputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addmm(self.bias, inputs, self.weight)
