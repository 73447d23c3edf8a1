"""An exact reward for a language model's reply, with no env and no state."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from kabal.core.errors import InputError
from kabal.games.engine.checks import numbers
from kabal.games.moves import is_move
from kabal.games.replies import listed_move_in_reply


def reply_regret(reply: str, moves: Sequence[str], values: ArrayLike) -> float:
    """The best move's value less that of the reply's move. An unreadable reply is the worst move.

    `moves` and `values` are those of a row of `kabal dataset --prompts`.
    """
    if not isinstance(reply, str):
        raise InputError(
            f"a reply is text, not {type(reply).__name__}; of a chat message, give its content"
        )
    if not np.iterable(moves) or not all(map(is_move, moves)):
        raise InputError(f"moves must be a list such as ['draw', 'play 5H'], not {moves!r:.60}")
    values = numbers("values", values).astype(float)
    if not values.size or values.shape != (len(moves),) or not np.isfinite(values).all():
        raise InputError(f"values must be a number for each of the {len(moves)} moves")
    try:
        value = values[listed_move_in_reply(moves, reply)]
    except InputError:
        value = values.min()
    return float(values.max() - value)
