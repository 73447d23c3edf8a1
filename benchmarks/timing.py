"""Timing rivals against each other."""

from collections.abc import Callable
from time import perf_counter

import numpy as np


def in_turns(*rivals: Callable[[], object], rounds: int) -> list[float]:
    """Each one's median seconds, after a first round that compiles.

    They take turns, so that a drift in the machine's speed cancels.
    """
    times = [[seconds(rival) for rival in rivals] for _ in range(1 + rounds)]
    return np.median(times[1:], axis=0).tolist()


def seconds(work: Callable[[], object], clock: Callable[[], float] = perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


def figure(number: float) -> str:
    """To three significant digits."""
    return f"{float(f'{number:.3g}'):,.10g}"
