"""Positions as prompts with each move's exact value, for training a language model."""

import json
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from kabal.core.keys import keys_from
from kabal.games.engine.batch import observe_all
from kabal.games.engine.position import Positions
from kabal.games.game import Game
from kabal.games.rules import Rules
from kabal.regrets.decisions import Decisions, matters
from kabal.render.prompt import prompt_for

_DIGITS = 6


def prompt_rows(rules: Rules, positions: Positions, decisions: Decisions) -> Iterator[bytes]:
    """A line of JSON for each distinct position in which the choice matters."""
    rows = np.flatnonzero(matters(decisions))
    observations = observe_all(rules, positions[rows])[0]
    rows = rows[np.sort(np.unique(observations, axis=0, return_index=True)[1])]
    for row in rows[_in_turns(decisions["deal"][rows])]:
        game = Game.from_position(rules, positions[row : row + 1].copy())
        actions = game.legal_actions()
        values = decisions["values"][row, actions].astype(float).round(_DIGITS).tolist()
        moves = list(map(game.describe, actions))
        line = json.dumps({"prompt": prompt_for(game), "moves": moves, "values": values})
        yield f"{line}\n".encode()


def _in_turns(deals: NDArray) -> NDArray[np.int64]:
    """A row of each deal in turn, so that any first part of the file is spread over the deals."""
    deals = np.unique(deals, return_inverse=True)[1]
    order = np.lexsort((keys_from(np.arange(len(deals))), deals))
    turns = np.arange(len(order)) - deals[order].searchsorted(deals[order])
    return order[turns.argsort(kind="stable")]
