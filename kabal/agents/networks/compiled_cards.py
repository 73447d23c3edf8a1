"""`card-graph` in compiled code, for play and for rollouts. `card_graph.py` describes it.

This twin needs no torch, and works only on the cards that are left.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.agents.afterstates.features import RELATIONS, feature_shape, network_inputs
from kabal.agents.networks.dense import (
    AT_ONCE,
    Floats,
    add,
    add_rows,
    applied,
    apply,
    dense,
    padded,
)
from kabal.core.jit import kernel
from kabal.core.vectors import CELLS, add_product, load, store, zeros
from kabal.core.vectors import add as vector_sum
from kabal.games.cards import KING
from kabal.games.engine.observation import UNSEEN, Observations
from kabal.games.layouts import Family
from kabal.games.rules import Rules

CARDS, RAW_CARDS = "card-graph", "raw-card-graph"
"""With the features, and without."""
_EDGES, _MESSAGE, _SUMMARY, _WHOLE = 4, 16, 32, 28
_LEVELS = (0, 1, 2, 3, 5, 9)
_FLAGS, _PLACES = 2 * len(_LEVELS), 2 * len(_LEVELS) + 3  # in a card's inputs, after the meetings
_ROUND = (
    *("up", "ranks.send", "ranks.own", "ranks.receive"),
    *("down", "cards.send", "cards.own", "cards.receive"),
)

Ints = NDArray[np.int64]


def card_tensors(family: Family, width: int, depth: int, features: bool) -> dict[str, tuple]:
    """The shape of each weight, as torch has it."""
    rows, rank_features, table_features = feature_shape(family)
    kinds = 5 if family == Family.GOLF else 2
    layers = {
        "rank": (width, 3 * kinds + 4 + rows + _WHOLE + features * rank_features),
        "card": (width, _EDGES * kinds + _PLACES + 11),
        "down": (width, width),
        "table": (2 * width, 2 * width + _WHOLE + features * table_features),
        "summary": (_SUMMARY, 2 * width),
        "critic": (1, _SUMMARY),
        "actor": (1, _SUMMARY),
    }
    for index in range(depth):
        for name in _ROUND:
            edges = _EDGES if name.startswith("cards") else RELATIONS if features else kinds
            shapes = {"send": (_MESSAGE, width), "receive": (width, edges * _MESSAGE)}
            layers[f"rounds.{index}.{name}"] = shapes.get(name.split(".")[-1], (width, width))
    biased = [name for name in layers if not name.endswith(("cards.send", "receive"))]
    weights = {f"{name}.weight": shape for name, shape in layers.items()}
    return weights | {f"{name}.bias": layers[name][:1] for name in biased}


class CompiledCards:
    """Each layer is a matrix, with its bias as a last row. The rounds' are stacked by depth."""

    def __init__(self, weights: dict[str, Any], features: bool) -> None:
        def layer(name: str) -> NDArray:
            matrix = weights[f"{name}.weight"].T
            return np.vstack([matrix, weights.get(f"{name}.bias", 0 * matrix[0])])

        depth = range(sum(name.endswith("up.bias") for name in weights))
        self._features = features
        self._first = [padded(layer(name)) for name in ("rank", "card", "down")]
        self._rounds = [
            np.stack([padded(layer(f"rounds.{index}.{name}")) for index in depth])
            for name in _ROUND
        ]
        heads = np.hstack([layer("critic"), layer("actor")])
        self._last = [padded(each) for each in (layer("table"), layer("summary"), heads)]

    def __call__(self, rules: Rules, cells: Observations) -> Floats:
        """The two heads' outputs for afterstates that are known to be sound: shape (n, 2)."""
        graph, units = _graph(rules), np.zeros((len(cells), len(self._last[0]) - 1), np.float32)
        scratch, width = self._scratch(graph), len(self._first[2]) - 1
        for first in range(0, len(cells), AT_ONCE):
            some, pooled = np.ascontiguousarray(cells[first:][:AT_ONCE]), units[first:][:AT_ONCE]
            if self._features:
                ranks, pooled[:, 2 * width + _WHOLE :], _, relations = network_inputs(rules, some)
            else:
                ranks = np.empty((len(some), len(graph.kin), 0), np.float32)
                relations = np.repeat(graph.kin[None], len(some), 0)
            edges = relations.reshape(len(some), -1, len(graph.kin))
            _pool(*graph, some, ranks, edges, *self._first, *self._rounds, *scratch, pooled)
        return applied(self._last, units)[:, :2]

    def _scratch(self, graph: "_Graph") -> list[NDArray]:
        """`_pool`'s arrays, from `nodes` on. Compiled code that allocates is slow to compile."""
        most, rows, (rank, card, _) = len(graph.edges), len(graph.kin), self._first
        room, relations = rank.shape[1], self._rounds[3].shape[1] // _MESSAGE
        lists = [np.empty((2, size), np.int64) for size in (most, most * (most + _EDGES))]
        shapes = [(most * most,), (rows, len(rank) - 1), (most, len(card) - 1), (3, rows, room)]
        shapes += [(2, most, room), (most + rows, _MESSAGE), (most, _EDGES * _MESSAGE)]
        messages = np.empty((rows * relations, _MESSAGE), np.float32)
        floats = [np.empty(shape, np.float32) for shape in shapes]
        return [*lists, *floats, messages, messages.reshape(rows, -1)]


class _Graph(NamedTuple):
    edges: Floats
    """Between the cards."""
    kin: Floats
    """Between the ranks."""
    sizes: Ints
    """Of the tableau, the wastes, one waste, the stock and a draw; and 1 in the Pyramid family."""


@cache
def _graph(rules: Rules) -> _Graph:
    layout, pyramid = rules.layout, rules.layout.family == Family.PYRAMID
    slots, piles = len(layout.slots), layout.stock_size * pyramid
    right = np.eye(slots + piles, k=-1)
    right[:, :slots], right[:slots, :slots] = 0, layout.covered_by
    steps = range(2, len(right))
    further = sum(((np.linalg.matrix_power(right, n) > 0) / n for n in steps), 0 * right)
    ranks = np.arange(feature_shape(layout.family)[0])
    apart = ranks - ranks[:, None]
    if pyramid:
        kin = [apart == 0, (apart == 0)[::-1]]
    else:
        apart = (apart + 6) % KING - 6 if rules.kings == "wrap" else apart
        kin = [apart == step for step in range(-2, 3)]
    sizes = slots, layout.wastes * layout.waste_size, layout.waste_size or 1, layout.stock_size
    return _Graph(
        np.ascontiguousarray(np.stack([right, right.T, further, further.T], 1), np.float32),
        np.ascontiguousarray(np.stack(kin, 1), np.float32),
        np.array([*sizes, rules.draw or layout.wastes or 1, pyramid], np.int64),
    )


@kernel
def _pool(
    edges: Floats,
    kin: Floats,
    sizes: Ints,
    cells: Observations,
    features: Floats,
    relations: Floats,
    rank: Floats,
    card: Floats,
    first_down: Floats,
    up: Floats,
    rank_send: Floats,
    rank_own: Floats,
    rank_receive: Floats,
    down: Floats,
    card_send: Floats,
    card_own: Floats,
    card_receive: Floats,
    nodes: Ints,
    ends: Ints,
    weights: Floats,
    rank_inputs: Floats,
    card_inputs: Floats,
    by_rank: Floats,
    by_card: Floats,
    sent: Floats,
    from_cards: Floats,
    along_relations: Floats,
    from_ranks: Floats,
    pooled: Floats,
) -> None:
    """All but the head: fill in `pooled` with the sums over the nodes, and the table's inputs."""
    rows, width, nothing = len(kin), len(first_down) - 1, card_send[0][-1:]
    ranks, told, gathered = by_rank[0], by_rank[1], by_rank[2]
    for at in range(len(cells)):
        count = _read_cards(sizes, cells[at], nodes, card_inputs, _EDGES * kin.shape[1])
        cards, heard, of = by_card[0][:count], by_card[1][:count], nodes[1][:count]
        _link(edges, kin, nodes, count, ends, weights, card_inputs)
        _read_ranks(sizes, kin, cells[at], of, features[at], pooled[at][2 * width :], rank_inputs)
        apply(rank, rank_inputs, ranks, True)
        apply(first_down, ranks, told, False)
        _hand_down(told, of, card, cards)
        dense(card_inputs, card[:-1], cards, cards, True)
        for n in range(len(up)):
            _gather(cards, of, gathered)
            apply(up[n], gathered, told, False)
            add(ranks, told)
            apply(rank_send[n], ranks, sent[:rows], False)
            dense(relations[at], sent[:rows], nothing, along_relations, False)
            apply(rank_own[n], ranks, told, False)
            dense(from_ranks, rank_receive[n][:-1], told, told, True)
            add(ranks, told)

            apply(down[n], ranks, told, False)
            _hand_down(told, of, card_own[n], heard)
            apply(card_send[n], cards, sent[:count], False)
            _pass_on(sent, ends, weights, _EDGES * count, from_cards)
            dense(cards, card_own[n][:-1], heard, heard, False)
            dense(from_cards, card_receive[n][:-1], heard, heard, True)
            add(cards, heard)
        add_rows(pooled[at][:width], ranks, 0.15)
        add_rows(pooled[at][width : 2 * width], cards, 0.08)


@kernel
def _read_cards(sizes: Ints, cells: Observations, nodes: Ints, inputs: Floats, after: int) -> int:
    """List the cards as (node, rank), with their inputs less those of `_link`, and count them."""
    slots, wasted, waste_size, room, draw = sizes[0], sizes[1], sizes[2], sizes[3], sizes[4]
    count = in_piles = 0
    _clear(inputs)
    for index in range(slots + (wasted + room) * sizes[5]):
        in_waste = slots <= index < slots + wasted
        place = 2 * slots + wasted - 1 - index if in_waste else index
        if cells[place] == 0 or (index >= slots and in_piles == room):
            continue
        nodes[0, count], nodes[1, count] = min(index, slots) + in_piles, cells[place]
        flags, places = after + _FLAGS, after + _PLACES
        inputs[count, flags], inputs[count, flags + 1] = (
            cells[place] == KING,
            cells[place] == UNSEEN,
        )
        inputs[count, flags + 2] = index < slots
        if index >= slots:
            depth = (place - slots) % waste_size if in_waste else place - slots - wasted
            inputs[count, places + 1 - in_waste] = 1
            inputs[count, places + 2 + min(depth, 2)] = depth < 3
            inputs[count, places + 5 + depth % draw] = 1
            inputs[count, places + 8 + in_piles % draw] = 1
            in_piles += 1
        count += 1
    return count


@kernel
def _link(
    edges: Floats, kin: Floats, nodes: Ints, count: int, ends: Ints, weights: Floats, inputs: Floats
) -> None:
    """List the edges between the cards: `ends[0]` has where each list ends, `ends[1]` the cards."""
    found, rows, kinds = 0, len(kin), kin.shape[1]
    for card in range(count):
        over = under = 0
        for edge in range(_EDGES):
            first = found
            for other in range(count):
                weight = edges[nodes[0, card], edge, nodes[0, other]]
                ends[1, found], weights[found] = other, weight
                found += weight != 0
            ends[0, card * _EDGES + edge] = found
            over, under = (
                over + (found - first) * (1 - edge % 2),
                under + (found - first) * (edge % 2),
            )
            for index in range(first, found):
                ours, theirs = nodes[1, card] - 1, nodes[1, ends[1, index]] - 1
                for kind in range(kinds if max(ours, theirs) < rows else 0):
                    inputs[card, edge * kinds + kind] += weights[index] * kin[ours, kind, theirs]
        for level in range(len(_LEVELS)):
            inputs[card, _EDGES * kinds + level] = over > _LEVELS[level]
            inputs[card, _EDGES * kinds + len(_LEVELS) + level] = under > _LEVELS[level]


@kernel
def _read_ranks(
    sizes: Ints,
    kin: Floats,
    cells: Observations,
    of: Ints,
    features: Floats,
    whole: Floats,
    inputs: Floats,
) -> None:
    """The table's inputs into `whole`, and the ranks'. `of` has the rank of each card."""
    slots, wasted, room, draw, pyramid = sizes[0], sizes[1], sizes[3], sizes[4], sizes[5]
    rows, kinds, counts = len(kin), kin.shape[1], slots + wasted + room
    top, left, unseen = cells[slots] * (wasted > 0), 0, 0
    for depth in range(room):
        left += cells[slots + wasted + depth] > 0
    for rank in range(KING):
        unseen += cells[counts + rank]
    for level in range(17):
        whole[level] = 0.5 * (left > level)
    whole[17], whole[18], whole[19] = left / 24, unseen / 24, len(of) / 24
    for level in range(3):
        whole[20 + level] = cells[counts + KING] > level
    whole[23], whole[24], whole[25] = left % draw == 1, left % draw == 2, top == UNSEEN
    whole[26], whole[27] = cells[counts + KING + 1] * pyramid, cells[counts + KING + 2] * pyramid

    _clear(inputs)
    for other in range(rows):
        held = 0
        for card in range(len(of)):
            held += of[card] == other + 1
        for row in range(rows):
            for kind in range(kinds):
                if kin[row, kind, other]:
                    inputs[row, kind], inputs[row, kinds + kind] = (
                        cells[counts + other] / 2,
                        held / 2,
                    )
                    inputs[row, 2 * kinds + kind] = top == other + 1
        for level in range(4):
            inputs[other, 3 * kinds + level] = cells[counts + other] > level
        inputs[other, 3 * kinds + 4 + other] = 1
        for index in range(_WHOLE):
            inputs[other, 3 * kinds + 4 + rows + index] = whole[index]
        for index in range(features.shape[1]):
            inputs[other, 3 * kinds + 4 + rows + _WHOLE + index] = features[other, index]


@kernel
def _clear(array: Floats) -> None:
    for row in range(len(array)):
        for column in range(array.shape[1]):
            array[row, column] = 0


@kernel
def _gather(cards: Floats, of: Ints, sums: Floats) -> None:
    """Sum the cards of each rank."""
    vectors = sums.shape[1] // CELLS
    for at in range(len(sums) * vectors):
        store(sums, at, zeros())
    for card in range(len(cards)):
        for column in range(vectors * (of[card] <= len(sums))):
            at = (of[card] - 1) * vectors + column
            store(sums, at, vector_sum(load(sums, at), load(cards, card * vectors + column)))


@kernel
def _hand_down(told: Floats, of: Ints, layer: Floats, cards: Floats) -> None:
    """Give each card the layer's bias, and what its rank tells it."""
    vectors = cards.shape[1] // CELLS
    for card in range(len(cards)):
        for column in range(vectors):
            total = load(layer, (len(layer) - 1) * vectors + column)
            if of[card] <= len(told):
                total = vector_sum(total, load(told, (of[card] - 1) * vectors + column))
            store(cards, card * vectors + column, total)


@kernel
def _pass_on(sent: Floats, ends: Ints, weights: Floats, lists: int, messages: Floats) -> None:
    """Sum what was sent along each list of edges. A message is two vectors."""
    first = 0
    for each in range(lists):
        low = high = zeros()
        for index in range(first, ends[0, each]):
            low = add_product(low, weights[index], load(sent, 2 * ends[1, index]))
            high = add_product(high, weights[index], load(sent, 2 * ends[1, index] + 1))
        store(messages, 2 * each, low)
        store(messages, 2 * each + 1, high)
        first = ends[0, each]
