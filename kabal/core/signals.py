"""Stopping cleanly: Ctrl-C, SIGTERM and a closed terminal."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any


def interrupted_by(*names: str) -> AbstractContextManager[None]:
    """Make these signals raise KeyboardInterrupt, as Ctrl-C does, so that the work can save."""
    return _handled(names, signal.default_int_handler)


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Note Ctrl-C and SIGTERM in the list given, and deliver the first of them afterwards."""
    caught: list[int] = []
    with _handled(("SIGINT", "SIGTERM"), lambda number, _: caught.append(number)):
        yield caught
    if caught:
        signal.raise_signal(caught[0])


@contextmanager
def _handled(names: tuple[str, ...], handler: Callable[[int, Any], Any]) -> Iterator[None]:
    """Only the main thread may handle signals, and Windows lacks some of them."""
    in_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in names if in_main and hasattr(signal, name)]
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)
