"""Gymnasium environments, single and batched. `import kabal` registers them."""

from kabal.envs.single import Snapshot, SolitaireEnv
from kabal.envs.vector import SolitaireVectorEnv
from kabal.envs.wrappers import MaskInObservation

__all__ = ["MaskInObservation", "Snapshot", "SolitaireEnv", "SolitaireVectorEnv"]
