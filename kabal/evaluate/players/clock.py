"""Timing an agent without charging it for Numba's compiling, or for loading compiled code."""

import threading
from collections.abc import Callable
from time import perf_counter
from typing import Any

from numba.core import event

Clock = Callable[[], float]


class _Running(threading.local):
    watch: "Stopwatch | None" = None


_running = _Running()


class Stopwatch:
    """Adds up the time spent inside `with` blocks, in one thread."""

    def __init__(self, clock: Clock = perf_counter) -> None:
        self.seconds = 0.0
        self._clock = clock
        self._pauses = 1
        self._since = 0.0

    def __enter__(self) -> None:
        _running.watch = self
        self.resume()

    def __exit__(self, *_error: object) -> None:
        self.pause()
        _running.watch = None

    def pause(self) -> None:
        if self._pauses == 0:
            self.seconds += self._clock() - self._since
        self._pauses += 1

    def resume(self) -> None:
        self._pauses -= 1
        self._since = self._clock()


class _PauseWhileCompiling(event.Listener):
    def on_start(self, _event: Any) -> None:
        if _running.watch:
            _running.watch.pause()

    def on_end(self, _event: Any) -> None:
        if _running.watch:
            _running.watch.resume()


# Numba holds this lock both to compile a function and to load one from its cache.
event.register("numba:compiler_lock", _PauseWhileCompiling())
