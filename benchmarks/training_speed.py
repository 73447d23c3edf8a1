"""The trainer's speed against that of the last release. It needs two idle cores.

python -m benchmarks.training_speed [--out runs/learning] [--rows target moves threads]
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.learning import released_runs, runs, wins
from benchmarks.release import in_release, in_today
from benchmarks.rows import Row, print_speeds

SEEDS, DEALS, TARGET = range(2), "fresh:10000", 15
SECONDS = (7.5, 15, 30, 60, 120)
"""The schedules follow a run's length, so each length is a run of its own."""

_MOVES_PER_SECOND = """
import tempfile, time, kabal.train.runs.run as run
with tempfile.TemporaryDirectory() as folder:
    status = run.train({game!r}, folder, minutes=0.4, threads=1, validation_deals=1, **{settings})
print(status.steps / status.cpu_seconds)
"""


def _seconds_to_target(out: Path, trained: Callable[..., list[Path]], shortest: float) -> float:
    """Interpolated in the logarithm of the time, between the two lengths on either side."""
    rates: dict[float, float] = {}
    for seconds in (each for each in SECONDS if each >= shortest):
        folders = trained(out, "golf", SEEDS, minutes=seconds / 60)
        rates[seconds] = float(np.mean(wins("golf", folders, DEALS)))
        if rates[seconds] >= TARGET:
            return float(
                np.exp(np.interp(TARGET, list(rates.values())[-2:], np.log([*rates][-2:])))
            )
    raise SystemExit(f"no run won {TARGET}%: {rates}")


def _by_the_clock(game: str, threads: int) -> float:
    from kabal.train import train

    with TemporaryDirectory() as folder:
        status = train(game, folder, steps=200_000, threads=threads, validation_deals=1)
    return status.steps / status.seconds


def target(out: Path) -> Iterator[Row]:
    ours, theirs = _seconds_to_target(out, runs, 0), _seconds_to_target(out, released_runs, 30)
    yield Row(f"golf, default settings, to win {TARGET}%", ours, theirs, "CPU s", theirs / ours)


def moves(_out: Path) -> Iterator[Row]:
    for game in ("golf", "pyramid"):
        ours = float(in_today(_MOVES_PER_SECOND.format(game=game, settings={})))
        graph = {"architecture": "rank-graph"}
        theirs = float(in_release(_MOVES_PER_SECOND.format(game=game, settings=graph)))
        yield Row(f"{game}, rank-graph", ours, theirs, "card moves per CPU s", ours / theirs)


def threads(_out: Path) -> Iterator[Row]:
    for game in ("golf", "pyramid"):
        rounds = [[_by_the_clock(game, count) for count in (2, 1)] for _ in range(3)]
        ours, theirs = map(median, zip(*rounds, strict=True))
        yield Row(f"{game}, two threads against one", ours, theirs, "card moves/s", ours / theirs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/learning"))
    parts = {part.__name__: part for part in (target, moves, threads)}
    parser.add_argument("--rows", nargs="+", choices=parts, default=list(parts))
    given = parser.parse_args()
    print_speeds(row for name in given.rows for row in parts[name](given.out))
