"""Watching a game again: its frames, where it was lost, and the exact odds along it."""

from kabal.replay.notebook import show_replay
from kabal.replay.saving import save_replay

__all__ = ["save_replay", "show_replay"]
