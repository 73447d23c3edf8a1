"""The tables of docs/results.md, but for that of regret, which `benchmarks.fair_optima` prints.

    python -m benchmarks.results [--out results] [--jobs N] [TABLE ...]

Evaluations are saved under --out as they go, so the command may be stopped and run again.
"""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import fisher_exact

from benchmarks.rows import Table, print_tables, spread
from kabal import GAMES
from kabal.evaluate import Result, Standing, evaluate
from kabal.evaluate.statistics import paired_interval, t_interval

DEALS = 10_000
PLANNER_DEALS = dict.fromkeys(GAMES, 500) | {"pyramid": 2000}


@dataclass
class Bench:
    out: Path
    jobs: int | None

    def play(self, folder: str, game: str, agents: str, deals: str, **more: Any) -> Result:
        result = evaluate(
            game, agents.split(","), deals, out=self.out / folder, jobs=self.jobs, **more
        )
        if result.failed:
            raise SystemExit(f"{folder}: {result.failed}")
        return result

    def fast(self, game: str) -> Result:
        return self.play(game, game, "random,greedy,ppo", f"1-{DEALS}")

    def planned(self, game: str) -> Result:
        deals = f"1-{PLANNER_DEALS[game]}"
        return self.play(f"{game}-planner", game, "greedy,planner", deals)

    def solved(self, game: str, *, fresh: bool = False) -> Result:
        folder, deals = ("fresh", f"fresh:{DEALS}") if fresh else ("solver", f"1-{DEALS}")
        return self.play(f"{game}-{folder}", game, "solver", deals)


def rate(standing: Standing) -> str:
    return spread(standing.win_rate, standing.interval)


def lead(result: Result, name: str) -> str:
    """Over greedy, on the same deals."""
    ours, theirs = result.won(name), result.won("greedy")
    only_ours, only_theirs = int((ours & ~theirs).sum()), int((theirs & ~ours).sum())
    interval = paired_interval(only_ours, only_theirs, len(ours))
    return spread((only_ours - only_theirs) / len(ours), interval, "+")


def wins(bench: Bench) -> Table:
    yield ["game", "random", "greedy", "ppo", "planner", "solver (ceiling)", "undecided"]
    for game in GAMES:
        fast, solver = bench.fast(game).agents, bench.solved(game).agents["solver"]
        standings = [fast[name] for name in ("random", "greedy", "ppo")]
        standings += [bench.planned(game).agents["planner"], solver]
        yield [f"`{game}`", *map(rate, standings), str(solver.undecided)]


def leads(bench: Bench) -> Table:
    yield ["game", "ppo over greedy", "planner over greedy"]
    for game in GAMES:
        yield [f"`{game}`", lead(bench.fast(game), "ppo"), lead(bench.planned(game), "planner")]


def share(bench: Bench) -> Table:
    result = bench.play("golf-reshuffles", "golf", "greedy,ppo", "1-1000", reshuffles=50)
    yield ["agent", "wins", "share of the optimum"]
    for name, standing in result.agents.items():
        of_optimum = spread(standing.share_of_optimum, standing.share_of_optimum_interval)
        yield [name, rate(standing), of_optimum]


def shufflers(bench: Bench) -> Table:
    yield ["game", "numbered deals", "fresh shuffles", "undecided", "p"]
    for game in GAMES:
        both = [bench.solved(game, fresh=fresh).agents["solver"] for fresh in (False, True)]
        p = fisher_exact([[standing.wins, DEALS - standing.wins] for standing in both]).pvalue
        undecided = " and ".join(str(standing.undecided) for standing in both)
        yield [f"`{game}`", *map(rate, both), undecided, f"{p:.2f}"]


def dead_stock(bench: Bench) -> Table:
    """The one claim of the guides that the other tables do not answer."""
    yield ["`pyramid-strict` with `stock_live=false`", "wins", "rate"]
    agents = "greedy,solver"
    result = bench.play("dead-stock", "pyramid-strict", agents, f"1-{DEALS}", stock_live=False)
    for name, standing in result.agents.items():
        yield [name, str(standing.wins), rate(standing)]


def strokes(bench: Bench) -> Table:
    yield ["strokes per hole", "random", "greedy", "ppo", "planner"]
    for game in ("golf-strict", "golf", "putt-putt"):
        bench.fast(game), bench.planned(game)
        cells = []
        for name in ("random", "greedy", "ppo", "planner"):
            folder = f"{game}-planner" if name == "planner" else game
            games = csv.DictReader((bench.out / folder / "games.csv").read_text().splitlines())
            scores = [int(row["score"]) for row in games if row["agent"] == name]
            low, high = t_interval(scores) or (0, 0)
            cells.append(f"{np.mean(scores):.2f} ± {(high - low) / 2:.2f}")
        yield [f"`{game}`", *cells]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("results"))
    parser.add_argument("--jobs", type=int)
    tables = [wins, leads, share, shufflers, dead_stock, strokes]
    print_tables(parser, tables, lambda given: Bench(given.out, given.jobs))
