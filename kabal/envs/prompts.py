"""A space of prompts that `AsyncVectorEnv` can hold in shared memory.

That class reads the memory once, and expects a view that follows it. For `Text` Gymnasium gives
strings, which stay as they were before any env was reset.
"""

import multiprocessing
from collections.abc import Sequence
from typing import Any

from gymnasium import spaces
from gymnasium.vector.utils import (
    create_shared_memory,
    read_from_shared_memory,
    write_to_shared_memory,
)


class Prompts(spaces.Text):
    """Text in ASCII."""


class _View(Sequence[str]):
    def __init__(self, buffers: list[Any]) -> None:
        self._buffers = buffers

    def __len__(self) -> int:
        return len(self._buffers)

    def __getitem__(self, index: Any) -> Any:
        return tuple(buffer.value.decode() for buffer in self._buffers)[index]

    def __deepcopy__(self, _memo: Any) -> tuple[str, ...]:
        """What `reset` and `step` return, unless they are told not to copy."""
        return self[:]


@create_shared_memory.register
def _create(space: Prompts, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return [ctx.Array("c", space.max_length) for _ in range(n)]


@read_from_shared_memory.register
def _read(space: Prompts, shared_memory: list[Any], n: int = 1) -> Any:
    return _View(shared_memory)


@write_to_shared_memory.register
def _write(space: Prompts, index: int, prompt: str, shared_memory: list[Any]) -> None:
    shared_memory[index].value = prompt.encode()
