"""Each way in which Kabal shares work between two threads, against the plain ways to do so."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numba
import numpy as np

from benchmarks.env_speed import BATCH, batch_of, batched_replay
from benchmarks.rows import Table
from benchmarks.timing import in_turns
from kabal import Game, afterstates, fair_optimum, load_agent, solve
from kabal.agents.networks.agent import built_in_forward
from kabal.core.workers import ALONE, Threads, cores, ordered_map
from kabal.envs.stepping import entry, step_rows
from kabal.games.catalogue import env_id

ROUNDS, SCORED, SOLVED = 7, 256, 200
_POOL = ThreadPoolExecutor(2)

Rivals = list[Callable[[], object]]
"""One thread, Kabal's way, a plain pool and perhaps `prange`."""


class _PlainPool(Threads):
    def share(self, work: Any, parts: Any) -> list[Any]:
        return list(_POOL.map(work, parts))


@entry
@numba.njit(parallel=True, nogil=True)
def _step_by_prange(games: Any, actions: Any, anew: Any, step: Any, results: Any) -> None:
    for half in numba.prange(2):
        first = np.int64(half) * (BATCH // 2)
        step_rows(first, first + BATCH // 2, games, actions, anew, step, results)


def _env_steps() -> Rivals:
    rows = entry(step_rows)

    def by_pool(*arguments: Any) -> None:
        list(_POOL.map(lambda first: rows(first, first + BATCH // 2, *arguments), (0, BATCH // 2)))

    batches = [batch_of(env_id("golf"), threads=count) for count in (1, 2, 1, 1)]
    for envs, way in zip(batches[2:], (by_pool, _step_by_prange), strict=True):
        envs._batch._team = SimpleNamespace(run=lambda _, *arguments, way=way: way(*arguments))
    return list(map(batched_replay, batches))


def _scoring() -> Rivals:
    agent = load_agent("ppo", "golf")
    openings = np.array([Game("golf", deal).observation() for deal in range(1, SCORED)])
    halves = np.split(afterstates("golf", openings).cells[:SCORED], 2)
    forward = partial(built_in_forward(agent.trained), agent.rules)

    def score(threads: Threads) -> None:
        for _ in range(30):
            threads.share(forward, halves)

    return [partial(score, threads) for threads in (ALONE, Threads(2), _PlainPool(2))]


def _waves() -> Rivals:
    def search(threads: int, kind: type[Threads]) -> None:
        with patch("kabal.solvers.fair.search.Threads", kind):
            fair_optimum(Game("golf", 2, [0, 0]), threads=threads)

    return [partial(search, *way) for way in ((1, Threads), (2, Threads), (2, _PlainPool))]


def _deals() -> Rivals:
    games = [Game("golf", deal) for deal in range(1, SOLVED + 1)]
    maps = map, partial(ordered_map, jobs=2), _POOL.map
    return [lambda way=way: list(way(solve, games)) for way in maps]


def threads(_: argparse.Namespace) -> Table:
    yield ["work", "Kabal's way", "Kabal", "plain pool", "`numba.prange`"]
    for work, way, make in (
        (f"a step of {BATCH:,} Golf envs", "threads that spin", _env_steps),
        (f"scoring {SCORED} afterstates", "a pool, and the caller", _scoring),
        ("a fair optimum", "a pool, and the caller", _waves),
        (f"solving {SOLVED} Golf deals", "a pool with a window", _deals),
    ):
        alone, *shared = in_turns(*make(), rounds=ROUNDS)
        yield [work, way, *(f"{alone / took:.2f}" for took in shared), ""][:5]
    rivals = _env_steps()
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(cores())]
    try:
        alone, *shared = in_turns(*rivals, rounds=ROUNDS)
    finally:
        for process in busy:
            process.kill()
    work = "a step of the envs, with every core busy"
    yield [work, "threads that spin", *(f"{alone / took:.2f}" for took in shared)]
