"""Pyramid and Golf solitaire: environments, agents, exact solvers and a benchmark.

Importing this registers the Gymnasium ids. Everything else is loaded when it is first named.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium

from kabal.core.errors import InputError
from kabal.games.catalogue import GAMES, env_id, rules_for
from kabal.games.rules import Rules

if TYPE_CHECKING:
    from kabal.agents.afterstates.agent import afterstate_agent
    from kabal.agents.afterstates.listing import Afterstates, afterstates
    from kabal.agents.loading import load_agent
    from kabal.games.game import Game
    from kabal.language.rewards import reply_regret
    from kabal.solvers.fair.optimum import fair_optimum
    from kabal.solvers.solution import Budget
    from kabal.solvers.solve import solve

__all__ = [
    "GAMES",
    "Afterstates",
    "Budget",
    "Game",
    "InputError",
    "Rules",
    "afterstate_agent",
    "afterstates",
    "fair_optimum",
    "load_agent",
    "reply_regret",
    "rules_for",
    "solve",
]

_MODULES = {
    "Afterstates": "agents.afterstates.listing",
    "Budget": "solvers.solution",
    "Game": "games.game",
    "afterstate_agent": "agents.afterstates.agent",
    "afterstates": "agents.afterstates.listing",
    "fair_optimum": "solvers.fair.optimum",
    "load_agent": "agents.loading",
    "reply_regret": "language.rewards",
    "solve": "solvers.solve",
}
_PACKAGES = ("envs", "evaluate", "replay", "train")

for _game in GAMES:
    gymnasium.register(
        env_id(_game),
        entry_point="kabal.envs:SolitaireEnv",
        vector_entry_point="kabal.envs:SolitaireVectorEnv",
        kwargs={"game": _game},
    )
gymnasium.register("kabal/Text-v0", entry_point="kabal.envs.text:TextEnv")


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return import_module(f"kabal.{name}")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"kabal.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, *_PACKAGES]
