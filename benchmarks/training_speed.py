"""The trainer's speed, on one thread and on two. It needs two idle cores, and about a minute.

python -m benchmarks.training_speed
"""

from collections.abc import Iterator
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.rows import Row, print_speeds
from kabal.train import train

MOVES, ROUNDS = 80_000, 3


def _moves_per_second(game: str, threads: int) -> float:
    with TemporaryDirectory() as folder:
        status = train(game, folder, steps=MOVES, threads=threads, validation_deals=1)
    return status.steps / status.seconds


def threads() -> Iterator[Row]:
    for game in ("golf", "pyramid"):
        rounds = [[_moves_per_second(game, count) for count in (2, 1)] for _ in range(ROUNDS)]
        two, one = map(median, zip(*rounds, strict=True))
        yield Row(f"{game}, two threads against one", two, one, "card moves/s", two / one)


if __name__ == "__main__":
    print_speeds(threads())
