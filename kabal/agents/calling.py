"""What an agent is, and how to call one."""

import inspect
import os
import sysconfig
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from kabal.core.errors import InputError
from kabal.core.keys import Keys, keys_from
from kabal.games.engine.batch import Actions
from kabal.games.engine.observation import Observations
from kabal.games.engine.position import Mask
from kabal.games.game import Game

Agent = Callable[..., Any]
"""`agent(observations, masks) -> actions`, a batch in and a batch out.

One that needs randomness also takes `keys=`, a uint64 per row. One that can say why may offer
`explain(observations, masks) -> (move probabilities, win probability)`.
"""

_LIBRARIES = (
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    "<frozen",
)


class AgentError(InputError):
    """An agent raised, or answered with something other than one action per row."""


def described(error: BaseException) -> str:
    """An exception from a user's code, with the last line of their own that it came through."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)]
    where = "".join(f" ({frame.filename}, line {frame.lineno})" for frame in theirs[-1:])
    return f"raised {type(error).__name__}: {error}{where}"


def ask(agent: Agent, observations: Observations, masks: Mask, keys: Keys) -> Actions:
    """The agent's actions, checked for shape and type but not for legality.

    The agent is given copies, so it cannot change what the caller goes on to check against.
    """
    randomness = {"keys": keys} if _takes_keys(agent) else {}
    try:
        actions = np.asarray(agent(observations.copy(), masks.copy(), **randomness))
    except (Exception, SystemExit) as error:
        raise AgentError(described(error)) from error
    if actions.shape != (len(masks),):
        raise AgentError(f"returned shape {actions.shape} instead of ({len(masks)},)")
    if actions.dtype.kind not in "iu":
        raise AgentError(f"returned {actions.dtype} values instead of whole numbers")
    return actions.astype(np.int64)


def choose(agent: Agent, game: Game, *, seed: int = 0, deal: int = 0, repeat: int = 0) -> int:
    """The agent's next action in one game, with the key that an evaluation would give it."""
    keys = keys_from(seed, deal, repeat, len(game.actions))
    return int(ask(agent, game.observation()[None], game.mask()[None], keys)[0])


def play_game(agent: Agent, game: Game, *, seed: int = 0, deal: int = 0, repeat: int = 0) -> Game:
    """Play `game` on until it ends, or until the agent picks an illegal action."""
    while legal := game.legal_actions():
        action = choose(agent, game, seed=seed, deal=deal, repeat=repeat)
        if action not in legal:
            break
        game.step(action)
    return game


def _takes_keys(agent: Agent) -> bool:
    try:
        return "keys" in inspect.signature(agent).parameters
    except (TypeError, ValueError):  # some built-in callables have no signature
        return False
