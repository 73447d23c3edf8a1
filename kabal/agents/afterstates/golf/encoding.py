"""All the features of one position."""

from numpy.typing import NDArray

from kabal.agents.afterstates.golf.columns import DOWN, RANK_ROW, TABLE_ROW
from kabal.agents.afterstates.golf.counts import encode_counts
from kabal.agents.afterstates.golf.covering import encode_covering
from kabal.agents.afterstates.golf.last_run import encode_last_run
from kabal.agents.afterstates.golf.runs import encode_draws, encode_runs
from kabal.core.jit import Record, kernel
from kabal.games.cards import ACE
from kabal.games.engine.position import (
    Position,
)
from kabal.games.rules import Packed


@kernel(forceinline=True)
def encode(
    rules: Packed,
    cones: NDArray,
    position: Position,
    rank_features: NDArray,
    table_features: NDArray,
    relations: NDArray,
    scratch: Record,
) -> None:
    """The features and the relations start as zeros."""
    ranks, table = rank_features.view(RANK_ROW), table_features.view(TABLE_ROW)[0]
    encode_counts(rules, position, ranks, table, relations, scratch)
    encode_covering(rules, cones, position, ranks, table, relations, scratch)
    encode_runs(rules, position, ranks, table, scratch)
    encode_draws(rules, cones, position, ranks, relations, scratch)
    wraps = scratch.next_rank[ACE, DOWN] > 0
    if position.present and position.stock_size == 0 and wraps and not scratch.face_down:
        encode_last_run(cones, position, ranks, table, scratch)
