"""Growing a trained `rank-graph` into a `card-graph`, so that a long run need not start over."""

import numpy as np

from kabal.agents.networks.compiled_cards import CARDS
from kabal.agents.networks.compiled_ranks import GRAPH
from kabal.agents.networks.dense import Weights

GROWS = GRAPH, CARDS
"""The one change of architecture that `--init` can make: from, and to."""
_FAINT = 0.05  # of a new round's first weights; at zero, its ReLU would pass no gradient


def grown(ranks: Weights, cards: Weights) -> Weights:
    """`cards` is a new network of the same width. With the same depth, it plays as `ranks` does.

    All that the cards tell the ranks or the head starts at zero.
    """
    weights = {
        name: w * (0 if ".up." in name else _FAINT if ".ranks." in name else 1)
        for name, w in cards.items()
    }
    for index in range(sum(name.startswith("own") for name in ranks) // 2):
        ours = f"rounds.{index}.ranks"
        for name in ("send", "receive", "own"):
            weights[f"{ours}.{name}.weight"] = ranks[f"{name}{index}.weight"].T
        weights[f"{ours}.send.bias"] = ranks[f"send{index}.bias"]
        weights[f"{ours}.own.bias"] = ranks[f"own{index}.bias"] + ranks[f"receive{index}.bias"]
    width = len(ranks["rank.bias"])
    for name in ("rank", "table", "summary", "critic", "actor"):
        theirs = ranks[f"{name}.weight"].T
        new = cards[f"{name}.weight"].shape[1] - theirs.shape[1]
        at = width if name == "table" else 0  # the features come last among a layer's inputs
        weights[f"{name}.weight"] = np.insert(theirs, [at] * new, 0, axis=1)
        weights[f"{name}.bias"] = ranks[f"{name}.bias"]
    return weights
