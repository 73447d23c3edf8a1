"""Weight sharing under reflection: Golf is the same game with aces for kings, and so on inward.

Half of a layer's units come in pairs, which swap when the ranks are mirrored. The weights start
out symmetric under that swap and every gradient is made so, which the optimiser preserves.
"""

import math
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from kabal.agents.afterstates.features import RELATIONS, rows_of
from kabal.games.layouts import Family

_REVERSED = ("nearby_in_tableau", "nearby_to_come")
_DOWN_THEN_UP = ["right_over", "anywhere_over", "right_under", "anywhere_under", "spare_leads"]
_DOWN_THEN_UP += ["end_rank", "mean_steps", "most_steps"]


def tie_to_mirror_image(network: nn.Module) -> None:
    """For a new `rank-graph` of the Golf family."""
    layers = {name: list(layer.parameters()) for name, layer in network.named_children()}
    units = {name: _paired(len(bias)) for name, (_, bias) in layers.items()}
    relations = torch.tensor([1, 0, *range(2, RELATIONS)])
    for name, (weight, bias) in layers.items():
        inputs = _paired(len(weight))
        if name == "rank":
            inputs = _mirrored_features()
        elif name == "table":
            inputs = torch.cat([units["rank"], torch.arange(len(units["rank"]), len(weight))])
        elif name.startswith("receive"):
            inputs = (relations[:, None] * len(units["send0"]) + units["send0"]).flatten()
        places = inputs[:, None] * len(bias) + units[name]
        for tensor, images in ((weight, places), (bias, units[name])):
            symmetric = partial(_symmetric, images.to(tensor.device))
            tensor.data = math.sqrt(2) * symmetric(tensor.data)
            tensor.register_hook(symmetric)


def _symmetric(images: Tensor, tensor: Tensor) -> Tensor:
    return (tensor + tensor.take(images)) / 2


def _paired(count: int) -> Tensor:
    """Each unit's mirror image."""
    images = torch.arange(count)
    images[: count // 4 * 2] ^= 1
    return images


def _mirrored_features() -> Tensor:
    row = rows_of(Family.GOLF)[0]
    images = np.arange(row.itemsize // 4, dtype=np.float32)
    fields = images.view(row)[0]
    for name in _REVERSED:
        fields[name] = fields[name][::-1].copy()
    for name in _DOWN_THEN_UP:
        fields[name][:2] = fields[name][1::-1].copy()
    return torch.from_numpy(images).long()
