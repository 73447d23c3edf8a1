"""`card-graph`: a graph network with a node for each card and for each rank, in any game.

It is also the example of a network of your own, so it reads nothing but the cells and the rules.

A card hears from the cards over and under it. In the Pyramid family the piles' cards are nodes too,
in the order of the next pass, and hear from those before and after them. A rank gathers its cards,
hears from the ranks that it plays with, and answers its cards. Going through the ranks spares a
message between every two cards.
"""

import math
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import one_hot, pad

from kabal.agents.afterstates.listing import Afterstates
from kabal.games.rules import Rules

KING, UNSEEN = 13, 14
EDGES, MESSAGE = 4, 16
LEVELS = (0, 1, 2, 3, 5, 9)
"""A card is told whether more than so many lie over it, and under it."""


class CardGraph(nn.Module):
    """With `features`, each rank also reads Kabal's features of it, and their relations."""

    edges: Tensor
    kin: Tensor
    akin: Tensor
    reach: Tensor
    levels: Tensor

    def __init__(
        self,
        rank_features: int,
        table_features: int,
        rules: Rules,
        width: int = 32,
        depth: int = 2,
        features: bool = True,
    ) -> None:
        super().__init__()
        layout, self.features = rules.layout, features
        self.pyramid, self.draw = rules.kings is None, rules.draw or layout.wastes or 1
        self.sizes = len(layout.slots), layout.wastes * layout.waste_size, layout.stock_size
        self.waste_size = layout.waste_size or 1
        edges, kin = _edges(rules), _kin(rules)
        reach = (edges[:, :2] + edges[:, 2:] > 0).float()
        # For each value of a cell, the rank of each kind that is akin to it, or else a spare one.
        akin = torch.full((UNSEEN + 1, kin.shape[1]), len(kin))
        akin[1 : len(kin) + 1] = torch.where(kin.any(2), kin.argmax(2), len(kin))
        constants = {"edges": edges, "kin": kin, "akin": akin, "reach": reach}
        constants["levels"] = torch.tensor(LEVELS)
        for name, constant in constants.items():  # unsaved, so that the weights fit any size
            self.register_buffer(name, constant, persistent=False)

        ranks, kinds, _ = kin.shape
        whole = 28
        self.rank = _dense(3 * kinds + 4 + ranks + whole + features * rank_features, width)
        self.card = _dense(EDGES * kinds + 2 * len(LEVELS) + 14, width)
        self.down = _dense(width, width)
        self.rounds = nn.ModuleList(_Round(width, 5 if features else kinds) for _ in range(depth))
        self.table = _dense(2 * width + whole + features * table_features, 2 * width)
        self.summary = _dense(2 * width, 32)
        self.critic, self.actor = _dense(32, 1), _dense(32, 1, gain=0)

    def forward(self, ranks: Any, table: Any, cells: Any, relations: Any) -> Tensor:
        """From tensors or from `Afterstates.inputs()`: a value logit and a policy logit per row."""
        ranks, table, cells, relations = (
            torch.as_tensor(given, device=self.kin.device)
            for given in (ranks, table, cells, relations)
        )
        members, here, card_inputs, rank_inputs, whole = self._read(cells.long())
        if self.features:
            rank_inputs, whole = torch.cat([rank_inputs, ranks], 2), torch.cat([whole, table], 1)
        relations = (relations if self.features else self.kin).flatten(-3, -2)

        ranks = self.rank(rank_inputs).relu_()
        cards = (self.card(card_inputs) + members @ self.down(ranks)).relu_() * here
        for one in self.rounds:
            ranks, cards = one(ranks, cards, members, here, relations, self.edges.flatten(0, 1))
        pooled = torch.cat([0.15 * ranks.sum(1), 0.08 * cards.sum(1), whole], 1)
        summary = self.summary(self.table(pooled).relu_()).relu_()
        return torch.cat([self.critic(summary), self.actor(summary)], 1)

    @torch.no_grad()
    def predict(self, after: Afterstates) -> NDArray:
        """What `forward` gives for every choice, in NumPy and without gradients."""
        return self(*after.inputs()).cpu().numpy()

    def _read(self, cells: Tensor) -> tuple[Tensor, ...]:
        """Each node's rank, whether it holds a card, and the inputs of cards, ranks and table."""
        tableau, waste, stock, unseen, passes = cells.split([*self.sizes, KING, 3], 1)
        count, (rows, kinds, _) = len(cells), self.kin.shape
        numbers = torch.arange(max(cells.shape[1], 17), device=cells.device)
        nodes, places = tableau, cells.new_zeros((*tableau.shape, 11))
        if self.pyramid:
            piles, in_piles = self._piles(waste, stock, numbers)
            nodes, places = torch.cat([nodes, piles], 1), torch.cat([places, in_piles], 1)
        here = (nodes > 0).float()[..., None]
        members = (nodes[..., None] == numbers[1 : rows + 1]).float()

        # Where the two graphs meet: how many of a card's neighbours are of each rank akin to it.
        # The positions lie side by side, so that one product serves them all.
        by_card = pad(members.transpose(0, 1), (0, 1)).flatten(1)
        near = (self.edges.flatten(0, 1) @ by_card).view(-1, EDGES, count, rows + 1)
        meetings = near.gather(3, self.akin[nodes.T][:, None].expand(-1, EDGES, -1, -1))
        meetings = meetings.permute(2, 0, 1, 3).flatten(2)
        buried = (here[..., 0] @ self.reach.flatten(0, 1).T).view(count, -1, 2, 1) > self.levels
        flags = [nodes == KING, nodes == UNSEEN, places[..., :2].sum(2) == 0]
        card_inputs = torch.cat([meetings, buried.flatten(2), torch.stack(flags, 2), places], 2)

        top, left = waste[:, :1].sum(1, keepdim=True), (stock > 0).sum(1, keepdim=True)
        sizes = torch.cat([left, unseen.sum(1, keepdim=True), here.sum(1)], 1)
        whole = [0.5 * (left > numbers[:17]), sizes / 24, passes[:, :1] > numbers[:3]]
        whole += [left % self.draw == numbers[1:3], top == UNSEEN, passes[:, 1:] * self.pyramid]
        table = torch.cat(whole, 1)

        counts = torch.stack([unseen[:, :rows] / 2, members.sum(1) / 2, top == numbers[1:][:rows]])
        rank_inputs = [
            *(counts @ self.kin.flatten(0, 1).T).unflatten(2, (rows, kinds)),
            unseen[:, :rows, None] > numbers[:4],
            (numbers[:rows, None] == numbers[:rows]).expand(count, rows, rows),
            table[:, None].expand(count, rows, -1),
        ]
        return members, here, card_inputs, torch.cat(rank_inputs, 2), table

    def _piles(self, waste: Tensor, stock: Tensor, numbers: Tensor) -> tuple[Tensor, Tensor]:
        """The piles' cards in the order of the next pass, and where each of them lies."""
        wasted, room = self.sizes[1:]
        in_order = torch.cat([waste.flip(1), stock], 1)
        depths = torch.cat([numbers[:wasted].flip(0) % self.waste_size, numbers[:room]])
        source = (in_order == 0).byte().argsort(dim=1, stable=True)[:, :room]
        depth, turn = depths[source], (numbers[:room] % self.draw).expand_as(source)
        places = [
            one_hot((source >= wasted).long(), 2),
            depth[..., None] == numbers[:3],
            one_hot(depth % self.draw, 3),
            one_hot(turn, 3),
        ]
        return in_order.gather(1, source), torch.cat(places, 2)


class _Round(nn.Module):
    """From the cards up to their ranks, between the ranks, and down again between the cards."""

    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        self.up, self.down = _dense(width, width, 0.5), _dense(width, width, 0.5)
        self.ranks = _Messages(width, relations, bias=True)
        # Without a bias, a place that has no card, and so has zeros for units, sends nothing.
        self.cards = _Messages(width, EDGES, bias=False)

    def forward(
        self, ranks: Tensor, cards: Tensor, members: Tensor, here: Tensor, *edges: Tensor
    ) -> tuple[Tensor, Tensor]:
        ranks = ranks + self.up(members.mT @ cards)
        ranks = ranks + self.ranks(ranks, edges[0]).relu_()
        heard = self.cards(cards, edges[1]).baddbmm(members, self.down(ranks))
        return ranks, cards.addcmul(heard.relu_(), here)


class _Messages(nn.Module):
    """What a node makes of itself, and of the sum of what is sent along each kind of edge."""

    def __init__(self, width: int, kinds: int, bias: bool) -> None:
        super().__init__()
        self.send = _dense(width, MESSAGE, bias=bias)
        self.receive = _dense(kinds * MESSAGE, width, bias=False)
        self.own = _dense(width, width, 0.7)

    def forward(self, units: Tensor, edges: Tensor) -> Tensor:
        rows = units.flatten(0, 1)
        messages = edges.expand(len(units), -1, -1).bmm(self.send(units)).view(len(rows), -1)
        return self.own(rows).addmm_(messages, self.receive.weight.T).view_as(units)


def _edges(rules: Rules) -> Tensor:
    """[card, kind, other card]: right over it, right under it, further over and further under."""
    right = torch.tensor(rules.layout.covered_by).float()
    if rules.kings is None:  # in the piles, a card is covered by the one before it
        right = torch.block_diag(right, torch.eye(rules.layout.stock_size + 1)[:-1, 1:])
    further, reached = torch.zeros_like(right), right
    for steps in range(2, len(right)):
        reached = (reached @ right).clamp(max=1)
        further += reached / steps
    return torch.stack([right, right.T, further, further.T], 1)


def _kin(rules: Rules) -> Tensor:
    """[rank, kind, other rank]: its own and its partner, or in Golf the five around it."""
    if rules.kings is None:  # kings go alone, so they need no node
        return torch.stack([torch.eye(KING - 1), torch.eye(KING - 1).flip(0)], 1)
    apart = torch.arange(KING) - torch.arange(KING)[:, None]
    if rules.kings == "wrap":
        apart = (apart + 6) % KING - 6
    return torch.stack([apart == step for step in range(-2, 3)], 1).float()


def _dense(inputs: int, outputs: int, gain: float = 1, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.uniform_(layer.weight, -gain / math.sqrt(inputs), gain / math.sqrt(inputs))
    if bias:
        nn.init.zeros_(layer.bias)
    return layer
