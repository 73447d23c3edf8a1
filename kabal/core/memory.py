"""How much memory this process may take, and large blocks of it that are used again."""

from collections.abc import Iterator
from contextlib import suppress
from math import prod
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike, NDArray

_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_CACHE_LINE = 64
_SPARE_ADDRESSES = 2**28  # for threads' stacks and heaps, and for compiled code


class Buffers:
    """Named blocks of memory, for one thread. A fresh block costs a page fault for each page."""

    def __init__(self) -> None:
        self._blocks: dict[str, NDArray[np.uint8]] = {}

    @property
    def nbytes(self) -> int:
        return sum(map(len, self._blocks.values()))

    def take(self, name: str, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray:
        """An array that starts on a cache line, holding whatever was last left under this name."""
        size = prod(shape) * np.dtype(dtype).itemsize
        if name not in self._blocks or len(self._blocks[name]) < size:
            self._blocks.pop(name, None)
            block = np.empty(size + _CACHE_LINE, np.uint8)
            self._blocks[name] = block[-block.ctypes.data % _CACHE_LINE :][:size]
        return self._blocks[name][:size].view(dtype).reshape(shape)

    def clear(self) -> None:
        self._blocks.clear()


def memory_limits(held: int = 0) -> Iterator[tuple[int, str]]:
    """Each bound on the bytes that a task may take, with words for whose it is.

    `held` is what the task has taken already.
    """
    import psutil

    yield psutil.virtual_memory().total, "this machine has"
    process = psutil.Process()
    used = process.memory_info()
    for limit in _cgroup_limits():
        yield max(0, limit - max(0, used.rss - held)), "this container's limit leaves"
    if hasattr(psutil, "RLIMIT_AS"):
        limit = process.rlimit(psutil.RLIMIT_AS)[0]
        if limit != psutil.RLIM_INFINITY:
            left = limit - (used.vms - held) - _SPARE_ADDRESSES
            yield max(0, left), "the address-space limit (ulimit -v) leaves"


def _cgroup_limits() -> Iterator[int]:
    """Of this process's control groups and those above them, in versions 1 and 2."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controller, group = line.split(":", 2)
        if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller):
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):  # not mounted here, or "max"
                    yield int((_CGROUPS / controller / folder / name).read_text())


def size_in_words(size: int) -> str:
    return f"{size / 2**30:.2f} GB" if size >= 2**30 else f"{size / 2**20:.1f} MB"
