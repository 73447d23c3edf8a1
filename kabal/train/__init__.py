"""Training with PPO, and the batched env for Stable-Baselines3.

Both need torch, which takes seconds to import, so they are loaded when they are first named.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kabal.train.run import train
    from kabal.train.vec_env import SolitaireVecEnv

__all__ = ["SolitaireVecEnv", "train"]

_MODULES = {"SolitaireVecEnv": "vec_env", "train": "run"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
