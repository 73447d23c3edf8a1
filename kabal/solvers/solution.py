"""What a solver may spend, and what it answers."""

from dataclasses import dataclass
from typing import Literal

from kabal.core.errors import InputError, whole_number

Verdict = Literal["win", "loss", "undecided"]

MIN_MEMORY = 2**20


@dataclass(frozen=True)
class Budget:
    """A search that would pass either limit answers `undecided`."""

    nodes: int = 200_000_000
    memory: int = 2**30
    """Bytes, for each worker."""

    def __post_init__(self) -> None:
        for name in ("nodes", "memory"):  # 1e6 is as good as 1000000
            object.__setattr__(self, name, min(whole_number(name, getattr(self, name)), 2**62))
        if self.nodes < 1:
            raise InputError(f"a budget needs at least 1 node, not {self.nodes}")
        if self.memory < MIN_MEMORY:
            raise InputError(f"a budget needs at least 1 MB of memory, not {self.memory} bytes")


@dataclass(frozen=True)
class Solution:
    verdict: Verdict
    actions: tuple[int, ...]
    """A winning line, or else the best line met, played on to the end of the game."""
    nodes: int
