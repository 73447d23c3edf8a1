"""A network of your own: one convolution over the ranks, their mean, and two dense layers.

From this folder:  kabal train golf --minutes 2 --network own_network:Network --out runs/own
                   kabal evaluate golf --agents greedy,runs/own --network own_network:Network
"""

import torch
from torch import Tensor, nn


class Network(nn.Module):
    def __init__(self, rank_features: int, table_features: int) -> None:
        super().__init__()
        self.ranks = nn.Conv1d(rank_features, 24, kernel_size=3, padding=1)
        self.head = nn.Sequential(nn.Linear(24 + table_features, 64), nn.ReLU(), nn.Linear(64, 2))

    def forward(self, ranks: Tensor, table: Tensor, cells: Tensor) -> Tensor:
        """For each afterstate, the value logit and the policy's own logit."""
        pooled = self.ranks(ranks.transpose(1, 2)).relu().mean(2)
        return self.head(torch.cat([pooled, table], 1))
