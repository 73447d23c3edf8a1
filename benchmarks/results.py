"""Plays the reference agents, ships their results, and prints the tables of docs/results.md.

    python -m benchmarks.results [--out results] [--jobs N] [TABLE ...]

Evaluations are saved under --out as they go, so the command may be stopped and run again.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scipy.stats import fisher_exact

from benchmarks.rows import Table, print_tables, spread
from kabal import GAMES
from kabal.evaluate import Result, Standing, evaluate
from kabal.evaluate.comparing import compare
from kabal.evaluate.reports.samples import samples_of, write_reference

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
        return self.play(game, game, "random,greedy,ppo,solver", f"1-{DEALS}")

    def planned(self, game: str) -> Result:
        return self.play(f"{game}-planner", game, "planner", f"1-{PLANNER_DEALS[game]}")


def rate(standing: Standing) -> str:
    return spread(standing.win_rate, standing.interval)


def leads(bench: Bench) -> Table:
    """This one also writes what `kabal report --reference` reads."""
    yield ["game", "ppo over greedy", "planner over greedy"]
    samples = []
    for game in GAMES:
        fast, planned = bench.fast(game), bench.planned(game)
        samples += sorted(samples_of(fast) + samples_of(planned), key=lambda each: each.ceiling)
        cells = []
        for name, results in {"ppo": {"": fast}, "planner": {"": fast, "+": planned}}.items():
            pairs = {(pair["first"], pair["second"]): pair for pair in compare(results)["pairs"]}
            lead = pairs[name, "greedy"]
            cells.append(spread(lead["difference"], lead["interval"], "+"))
        yield [f"`{game}`", *cells]
    write_reference(samples)


def share(bench: Bench) -> Table:
    result = bench.play("golf-reshuffles", "golf", "greedy,ppo", "1-1000", reshuffles=50)
    yield ["agent", "wins", "share of the optimum"]
    for name, standing in result.agents.items():
        of_optimum = spread(standing.share_of_optimum, standing.share_of_optimum_interval)
        yield [name, rate(standing), of_optimum]


def shufflers(bench: Bench) -> Table:
    yield ["game", "numbered deals", "fresh shuffles", "undecided", "p"]
    for game in GAMES:
        fresh = bench.play(f"{game}-fresh", game, "solver", f"fresh:{DEALS}")
        both = [result.agents["solver"] for result in (bench.fast(game), fresh)]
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
        fast, planned = bench.fast(game), bench.planned(game)
        agents = compare({"": fast, "+": planned})["agents"] | compare({"": fast})["agents"]
        scores = (agents[name] for name in ("random", "greedy", "ppo", "planner"))
        cells = (f"{s['score']:.2f} ± {s['score_interval'][1] - s['score']:.2f}" for s in scores)
        yield [f"`{game}`", *cells]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("results"))
    parser.add_argument("--jobs", type=int)
    tables = [leads, share, shufflers, dead_stock, strokes]
    print_tables(parser, tables, lambda given: Bench(given.out, given.jobs))
