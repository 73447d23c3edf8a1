"""Sharing a few milliseconds of work between the caller and a pool of threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any


class Threads(ThreadPoolExecutor):
    """`count` includes the caller, which takes the first part itself and so spares a wake-up."""

    def __init__(self, count: int) -> None:
        super().__init__(max(count - 1, 1))
        self.count = count

    def share(self, work: Callable[[Any], Any], parts: Sequence[Any]) -> list[Any]:
        own = parts if self.count == 1 else parts[:1]
        others = self.map(work, parts[len(own) :])
        return [*map(work, own), *others]


ALONE = Threads(1)
