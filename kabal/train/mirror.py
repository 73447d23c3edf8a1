"""Weight sharing under reflection: Golf is the same game with aces for kings, and so on inward.

Half of a layer's units come in pairs, which swap when the ranks are mirrored. The weights start
out symmetric under that swap and every gradient is made so, which the optimiser preserves.
"""

import math
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from kabal.agents.afterstates.features import RELATIONS, rows_of
from kabal.agents.networks.card_graph import EDGES, KING, MESSAGE
from kabal.games.layouts import Family

_REVERSED = ("nearby_in_tableau", "nearby_to_come")
_DOWN_THEN_UP = ["right_over", "anywhere_over", "right_under", "anywhere_under", "spare_leads"]
_DOWN_THEN_UP += ["end_rank", "mean_steps", "most_steps"]


def tie_to_mirror_image(network: Any) -> None:
    """For a new `rank-graph` or `card-graph` of the Golf family."""
    width = len(network.rank.bias)
    for name, layer in network.named_modules():
        if own := list(layer.parameters(recurse=False)):
            linear = isinstance(layer, nn.Linear)  # its matrix is outputs by inputs
            size, count = own[0].shape[::-1] if linear else own[0].shape
            inputs, units = _inputs(name, size, width, cards=linear), _paired(count)
            places = units[:, None] * size + inputs if linear else inputs[:, None] * count + units
            for tensor, images in zip(own, (places, units), strict=False):
                symmetric = partial(_symmetric, images.to(tensor.device))
                tensor.data = math.sqrt(2) * symmetric(tensor.data)
                tensor.register_hook(symmetric)


def _inputs(layer: str, size: int, width: int, cards: bool) -> Tensor:
    """The mirror image of each of a layer's inputs. Those after the last part are their own."""
    around = torch.arange(5).flip(0)  # the ranks from two below to two above
    if layer == "rank":
        features = _mirrored_features()
        raw = [*[around] * 3, torch.arange(4), torch.arange(KING).flip(0)] * cards
        parts = [*raw, torch.arange(size - sum(map(len, raw)) - len(features)), features]
    elif layer == "card":
        parts = [around] * EDGES
    elif layer == "table":
        parts = [_paired(width)] * (1 + cards)
    elif "receive" in layer:
        message = _paired(MESSAGE)
        if "cards" in layer:
            parts = [message] * EDGES
        else:  # the first two relations are the rank below and the rank above
            parts = [torch.cat([message + MESSAGE, message]), *[message] * (RELATIONS - 2)]
    else:
        parts = [_paired(size)]
    images, first = torch.arange(size), 0
    for part in parts:
        images[first : first + len(part)] = first + part
        first += len(part)
    return images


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
