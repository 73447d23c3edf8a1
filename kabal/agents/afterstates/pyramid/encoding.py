"""All the features of one position."""

from numpy.typing import NDArray

from kabal.agents.afterstates.pyramid.columns import RANK_ROW, TABLE_ROW
from kabal.agents.afterstates.pyramid.counts import encode_counts
from kabal.agents.afterstates.pyramid.piles import encode_piles, list_next_pass
from kabal.agents.afterstates.pyramid.tableau import encode_tableau
from kabal.agents.afterstates.pyramid.timing import encode_timing
from kabal.core.jit import Record, kernel
from kabal.games.engine.position import Position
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
    encode_counts(rules, position, ranks, table, scratch)
    encode_tableau(rules, cones, position, ranks, table, relations, scratch)
    count = list_next_pass(rules, position, scratch.next_pass)
    encode_piles(rules, position, count, ranks, table, scratch)
    encode_timing(rules, cones, position, count, ranks, table, scratch)
