"""Every speed ratio, each pair measured in one run, on one core, in CPU time.

    python -m benchmarks.speed [--peer PATH_OF_BLACK_HOLE_SOLVE]

The solvers' rows need Shlomi Fish's black-hole-solve, and are skipped without it.
"""

import argparse
import os
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import env_speed, golf_solver_speed, training_speed
from benchmarks.rows import Row
from kabal import GAMES, Game, solve
from kabal.evaluate import evaluate

PYRAMID_DEALS, PPO_DEALS, PLANNER_DEALS = 1000, 10_000, 100


def _pyramid_solver(peer: Path) -> Row:
    games = [Game(GAMES["pyramid"], deal) for deal in range(1, PYRAMID_DEALS + 1)]
    solve(games[0])
    start = time.process_time()
    for game in games:
        solve(game)
    ours = 1000 * (time.process_time() - start) / len(games)
    theirs = 1000 * golf_solver_speed.peer_golf_seconds(peer)
    name = f"Pyramid solver, deals 1-{PYRAMID_DEALS}, against the peer on Golf"
    return Row(name, ours, theirs, "ms per deal", theirs / ours, 10)


def _ppo(game: str) -> Row:
    ours, theirs = (
        1000 * evaluate(game, agent, f"1-{deals}").agents[agent].seconds / deals
        for agent, deals in (("ppo", PPO_DEALS), ("planner", PLANNER_DEALS))
    )
    return Row(f"{game}, ppo against planner", ours, theirs, "ms per deal", theirs / ours, 100)


def _rows(peer: Path | None) -> Iterator[Row]:
    yield from env_speed.rows()
    yield from training_speed.rows()
    yield from map(_ppo, ("golf", "pyramid"))
    if peer is not None:
        yield from golf_solver_speed.rows(peer)
        yield _pyramid_solver(peer)


def _figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help="the path of black-hole-solve")
    peer = parser.parse_args().peer
    if peer is not None and not os.access(peer, os.X_OK):
        parser.error(f"{peer} is not a program")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("| what | Kabal | yardstick | unit | times as fast | aim |\n|---|--:|--:|---|--:|--:|")
    for row in _rows(peer):
        ours, theirs, ratio, aim = map(_figure, (row.ours, row.theirs, row.ratio, row.target))
        missed = " (missed)" * bool(row.ratio < row.target)
        print(
            f"| {row.name} | {ours} | {theirs} | {row.unit} | {ratio} | {aim}{missed} |", flush=True
        )
    if peer is None:
        print("\nThe solvers' rows were skipped: give --peer.")


if __name__ == "__main__":
    main()
