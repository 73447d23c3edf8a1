"""The three scoring systems: Golf strokes, Par Pyramid and Arcade."""

from kabal.core.bits import count_bits
from kabal.core.jit import kernel
from kabal.games.engine.position import Position
from kabal.games.engine.step import cards_left
from kabal.games.points import PAR_BONUS
from kabal.games.rules import GOLF_SCORING, PAR_SCORING, Packed


@kernel
def base_score(rules: Packed, position: Position) -> int:
    """The score if play stopped here, without time and round bonuses."""
    if rules.scoring == GOLF_SCORING:
        return count_bits(position.present) if position.present else -position.stock_size
    if rules.scoring == PAR_SCORING:
        return PAR_BONUS[position.cleared_in] - cards_left(rules, position)
    points = position.pairs * rules.pair_points + position.kings * rules.king_points
    return points + (rules.clear_points if position.cleared_in else 0)


@kernel
def score(rules: Packed, position: Position, ticks: int) -> int:
    """The score with what is left of the time bonus, which only a win earns."""
    bonus = max(0, rules.time_bonus - ticks) if cards_left(rules, position) == 0 else 0
    return base_score(rules, position) + bonus


@kernel
def signed_score(rules: Packed, position: Position) -> int:
    """The base score, signed so that more is better. No move ever lowers it."""
    points = base_score(rules, position)
    return -points if rules.scoring == GOLF_SCORING else points
