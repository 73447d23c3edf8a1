"""Whole commands, each in a process of its own: how soon they start, and how they scale."""

import argparse
import os
import subprocess
import sys
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.rows import Table

GREEDY_DEALS, SOLVER_DEALS = (10_000, 100_000), 3000
_FIRST_STEP = "import gymnasium, kabal; e = gymnasium.make('kabal/Golf-v0'); e.reset(); e.step(0)"
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
# A child's peak memory begins at its parent's, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def _python(*arguments: str, **variables: str) -> Cost:
    command = [sys.executable, "-c", _MEASURE, sys.executable, *arguments]
    # An installed Kabal has its bytecode.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables
    ran = subprocess.run(command, capture_output=True, text=True, env=environment)
    if ran.returncode:
        raise SystemExit(f"{' '.join(arguments)} failed:\n{ran.stderr}")
    seconds, peak = ran.stdout.split()
    return Cost(float(seconds), int(peak) * _RSS_UNIT)


def _kabal(line: str, *more: str) -> Cost:
    return _python("-m", "kabal", *line.split(), *more)


def startup(_: argparse.Namespace) -> Table:
    yield ["what", "first run", "later runs"]
    _kabal("watch --help"), _kabal("evaluate --help")  # these write the bytecode
    yield ["`kabal --help`", "", f"{median(_kabal('--help').seconds for _ in range(5)):.2f} s"]
    lines = "watch pyramid", "evaluate golf --agents greedy,ppo"
    runs = {"`gymnasium.make`, `reset` and one `step`": ["-c", _FIRST_STEP]}
    runs |= {f"`kabal {line}`": ["-m", "kabal", *line.split()] for line in lines}
    for name, arguments in runs.items():
        with TemporaryDirectory() as cache:
            costs = [_python(*arguments, KABAL_CACHE_DIR=cache) for _ in range(2)]
        yield [name, *(f"{cost.seconds:.1f} s" for cost in costs)]


def deals(_: argparse.Namespace) -> Table:
    def greedy(count: int) -> Cost:
        with TemporaryDirectory() as folder:
            return _kabal(f"evaluate golf --agents greedy --deals 1-{count} --jobs 1 --out", folder)

    yield ["deals", "time", "peak memory"]
    greedy(100)  # compiles
    for count in GREEDY_DEALS:
        seconds, peak = greedy(count)
        yield [f"{count:,}", f"{seconds:.1f} s", f"{peak / 2**20:.0f} MB"]


def jobs(_: argparse.Namespace) -> Table:
    yield [f"command, on {SOLVER_DEALS:,} deals", "one job", "two jobs", "times as fast"]
    for line in ("evaluate golf --agents solver", "solve golf"):
        _kabal(f"{line} --deals 1-2")  # compiles
        one, two = (
            _kabal(f"{line} --deals 1-{SOLVER_DEALS} --json --jobs {count}").seconds
            for count in (1, 2)
        )
        yield [f"`kabal {line}`", f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}"]
