"""Training with PPO, and the parts for a learner of your own.

Most of them need torch, which takes seconds to import, so each is loaded when it is first named.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kabal.agents.networks.card_graph import CardGraph
    from kabal.agents.networks.rank_graph import RankGraph
    from kabal.train.afterstate_env import AfterstateVectorEnv
    from kabal.train.muon import Muon
    from kabal.train.runs.run import train
    from kabal.train.vec_env import SolitaireVecEnv

__all__ = ["AfterstateVectorEnv", "CardGraph", "Muon", "RankGraph", "SolitaireVecEnv", "train"]

_MODULES = {
    "AfterstateVectorEnv": "train.afterstate_env",
    "CardGraph": "agents.networks.card_graph",
    "Muon": "train.muon",
    "RankGraph": "agents.networks.rank_graph",
    "SolitaireVecEnv": "train.vec_env",
    "train": "train.runs.run",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"kabal.{_MODULES[name]}"), name)
