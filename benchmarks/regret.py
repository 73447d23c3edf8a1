"""Where the built-in agents lose their wins in each game, and what it costs to find that out.

    python -m benchmarks.regret losses [--games A,B] [--deals N] [--out results] [--jobs N]
    python -m benchmarks.regret cost

`losses` saves under --out, so it may be stopped and run again. `cost` is CPU time on one core.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import numpy as np

from benchmarks.rows import Table, print_tables
from kabal import GAMES
from kabal.evaluate import dataset, evaluate, regret

AGENTS = ("greedy", "ppo", "search")
DEALS = dict.fromkeys(GAMES, 300) | {"golf": 50, "golf-strict": 50, "putt-putt": 15}
DEALS["double-pyramid"] = 60
BUDGETS: dict[str, Any] = {"double-pyramid": {"nodes": 1_000_000}}
"""Its lost positions often outlast the usual budget too, and are far quicker to give up on."""
GOLF_RESHUFFLES = 4
"""The search for exact values is nearly all the cost, so each tableau is played several times."""
TIMED_GAMES, TIMED_DATASETS = 2000, {"pyramid": 400, "giza": 100, "black-hole": 100}


def losses(given: argparse.Namespace) -> Table:
    """In wins lost per 100 games."""
    yield [
        *("game", "deals", "agent", "wins", "regret", "95% interval"),
        *("costliest kind", "costliest stage", "costliest unproven kind"),
    ]
    for game in given.games:
        deals, golf = given.deals or DEALS[game], game in ("golf", "golf-strict", "putt-putt")
        found = regret(
            game,
            AGENTS,
            f"1-{deals}",
            reshuffles=GOLF_RESHUFFLES if golf else None,
            out=given.out / f"{game}-losses",
            jobs=given.jobs,
            **BUDGETS.get(game, {}),
        )
        for name, agent in found.agents.items():
            assert agent.win_rate is not None
            yield [
                *(f"`{game}`", f"{deals:,}{f' × {GOLF_RESHUFFLES}' * golf}", name),
                f"{100 * agent.win_rate:.1f}",
                " to ".join(f"{100 * end:.1f}" for end in agent.bounds[: 2 - found.exact]),
                "–".join(f"{100 * end:.1f}" for end in agent.bounds_interval),
                *map(_costliest, (agent.by_kind, agent.by_stage)),
                _costliest(agent.unproven_by_kind) if found.has_luck else "",
            ]


def _costliest(split: dict[str, float]) -> str:
    part = max(split, key=split.__getitem__)
    return f"{part.replace('_', ' ')} ({100 * split[part]:.1f})" if split[part] else ""


def cost(_: argparse.Namespace) -> Table:
    """Everything is saved, charts included, and a first small run does the compiling."""
    yield ["what", "CPU seconds", "figure"]
    with TemporaryDirectory() as name:
        folder = Path(name)
        regret("pyramid", "ppo", "1-100", out=folder / "first")
        deals, out = f"1-{TIMED_GAMES}", folder / "games"
        playing = _seconds(evaluate, "pyramid", "ppo", deals, out=out)
        yield [f"`evaluate pyramid --agents ppo --deals {deals}`", f"{playing:.1f}", ""]
        judging = _seconds(regret, out)
        yield ["`regret` of that folder", f"{judging:.1f}", f"{judging / playing:.2f} of that"]
        for game, count in TIMED_DATASETS.items():
            dataset(game, "train:8", folder / f"first-{game}")
            seconds = _seconds(dataset, game, f"train:{count}", folder / game)
            with np.load(folder / game / "dataset.npz") as saved:
                values = saved["action_values"]
            useful = np.count_nonzero((values == 0).any(axis=1) & (values == 1).any(axis=1))
            rate = f"{useful / seconds:.0f} useful positions a second"
            yield [f"`dataset {game} --deals train:{count}`", f"{seconds:.1f}", rate]


def _seconds(function: Callable[..., object], *arguments: object, **keywords: object) -> float:
    start = process_time()
    function(*arguments, **keywords)
    return process_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=lambda text: text.split(","), default=list(GAMES))
    parser.add_argument("--deals", type=int, help="in each game; by default, as `DEALS` has it")
    parser.add_argument("--out", type=Path, default=Path("results"))
    parser.add_argument("--jobs", type=int)
    print_tables(parser, [losses, cost], lambda given: given)
