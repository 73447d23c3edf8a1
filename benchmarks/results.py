"""Every table of docs/results.md.

    python -m benchmarks.results [--out results] [--jobs N] [TABLE ...]

Evaluations are saved under --out as they go, so the command may be stopped and run again.
"""

import argparse
import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import fisher_exact

from kabal import GAMES
from kabal.evaluate import Result, Standing, evaluate
from kabal.evaluate.statistics import paired_interval, t_interval
from kabal.solvers.fair.optimum import known_optimum

Table = Iterator[list[str]]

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


def spread(middle: float, interval: tuple[float, float] | None, sign: str = "") -> str:
    assert interval is not None
    low, high = (f"{100 * end:{sign}.1f}" for end in interval)
    return f"{100 * middle:{sign}.1f} ({low}{' to ' if sign else '–'}{high})"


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


def optimum(bench: Bench) -> Table:
    result = bench.play("golf-reshuffles", "golf", "greedy,planner,ppo", "1-200", reshuffles=10)
    yield ["agent", "wins", "share of the optimum"]
    for name in ("greedy", "ppo", "planner"):
        standing = result.agents[name]
        assert standing.share_of_optimum is not None
        share = spread(standing.share_of_optimum, standing.share_of_optimum_interval)
        yield [name, rate(standing), share]
    optima = [known_optimum(GAMES["golf"], deal) for deal in range(1, 201)]
    yield ["fair-play optimum", spread(np.mean(optima), t_interval(optima)), "100"]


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


TABLES = {table.__name__: table for table in (wins, leads, optimum, shufflers, dead_stock, strokes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--out", type=Path, default=Path("results"))
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    if strange := set(arguments.tables) - set(TABLES):
        parser.error(f"unknown table {strange.pop()}; choose from {', '.join(TABLES)}")
    for name in arguments.tables or TABLES:
        print(f"\n{name}\n")
        for index, row in enumerate(TABLES[name](Bench(arguments.out, arguments.jobs))):
            print(f"| {' | '.join(row)} |", flush=True)
            if index == 0:
                print("|---" + "|--:" * (len(row) - 1) + "|")


if __name__ == "__main__":
    main()
