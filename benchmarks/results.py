"""Plays the reference agents, ships their results, and prints the tables of docs/results.md.

    python -m benchmarks.results [--out results] [--jobs N] [--agents A,B] [--games A,B] [TABLE ...]

Evaluations are saved under --out as they go, so the command may be stopped and run again.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import fisher_exact

from benchmarks.rows import Table, print_tables, regret_cells, spread
from kabal import GAMES
from kabal.agents.loading import SHIPPED
from kabal.agents.networks.weights import TENSORS, Shape, load_weights
from kabal.evaluate import Result, Standing, evaluate, regret
from kabal.evaluate.reports.comparing import compare
from kabal.evaluate.reports.reference import reference_samples, write_reference
from kabal.evaluate.reports.samples import samples_of, win_rate
from kabal.evaluate.statistics import paired_interval

DEALS, SLOW_DEALS = 10_000, 2000
AGENTS = ("random", "greedy", "ppo", "search", "planner", "solver")
SLOW = ("search", "planner")


@dataclass
class Bench:
    out: Path
    jobs: int | None
    agents: list[str]
    games: list[str]

    def play(self, folder: str, game: str, agents: str, deals: str, **more: Any) -> Result:
        result = evaluate(
            game, agents.split(","), deals, out=self.out / folder, jobs=self.jobs, **more
        )
        if result.failed:
            raise SystemExit(f"{folder}: {result.failed}")
        return result

    def standard(self, game: str, agent: str) -> Result:
        deals = SLOW_DEALS if agent in SLOW else DEALS
        return self.play(f"{game}-{agent}", game, agent, f"1-{deals}")


def rate(standing: Standing) -> str:
    return spread(standing.win_rate, standing.interval)


def reference(bench: Bench) -> Table:
    """Plays `--agents` in `--games`, and saves their results for `kabal report --reference`."""
    yield ["game", "games whose result has changed"]
    samples = []
    for game in GAMES:
        old = {sample.agent: sample for sample in reference_samples(game)}
        agents = bench.agents * (game in bench.games)
        new = {agent: samples_of(bench.standard(game, agent))[0] for agent in agents}
        samples += (old | new).values()
        yield [f"`{game}`", ", ".join(f"{n} {(new[n].won != old[n].won).sum()}" for n in new)]
    write_reference(samples)


def leads(_bench: Bench) -> Table:
    rivals = {"ppo": "greedy", "search": "ppo", "planner": "search"}
    yield ["game", *(f"{name} over {rival}" for name, rival in rivals.items())]
    for game in GAMES:
        won = {sample.agent: sample.won[:SLOW_DEALS] for sample in reference_samples(game)}
        yield [f"`{game}`", *(_lead(won[name], won[rival]) for name, rival in rivals.items())]


def _lead(ours: np.ndarray, theirs: np.ndarray) -> str:
    gained, lost = int((ours > theirs).sum()), int((ours < theirs).sum())
    return spread((gained - lost) / len(ours), paired_interval(gained, lost, len(ours)), "+")


def all_deals(_bench: Bench) -> Table:
    """From the results that `reference` shipped: the agents that played every deal."""
    games = {game: [s for s in reference_samples(game) if s.agent not in SLOW] for game in GAMES}
    yield ["game", *(s.agent + " (ceiling)" * s.ceiling for s in games["golf"])]
    for game, row in games.items():
        yield [f"`{game}`", *(spread(*win_rate([sample])) for sample in row)]
    columns = zip(*games.values(), strict=True)
    yield ["**mean**", *(spread(*win_rate(*([s] for s in column))) for column in columns)]


def costs(_bench: Bench) -> Table:
    """As each `weights.json` recorded it."""
    last = ["CPU minutes", "card moves"]
    yield ["weights", "network", "kB", *last, "earlier runs", "CPU minutes in all"]
    for name in (*GAMES, "golf-score"):
        trained = load_weights(SHIPPED / name)
        *earlier, run = runs = trained.runs
        assert isinstance(trained.network, Shape)
        yield [
            f"`{name}`",
            f"`{trained.network.architecture}`",
            f"{(SHIPPED / name / TENSORS).stat().st_size / 1e3:.0f}",
            f"{run['cpu_seconds'] / 60:.1f}",
            f"{run['steps'] / 1e6:.1f} million",
            ", ".join(f"`{each['command'].split()[2]}`" for each in earlier) or "none",
            f"{sum(each['cpu_seconds'] for each in runs) / 60:.0f}",
        ]


def regrets(bench: Bench) -> Table:
    """The search for exact values is nearly all the cost, so each tableau is played four times."""
    out = bench.out / "golf-agents-regret"
    agents = ["greedy", "ppo", "search", "planner"]
    found = regret("golf", agents, "1-150", reshuffles=4, out=out, jobs=bench.jobs)
    one = next(iter(found.agents.values()))
    parts = [*one.by_stage, *list(one.by_kind)[:-1]]
    yield ["game", "agent", "regret", "share of the optimum", "mistakes", *parts]
    yield from regret_cells("golf", found)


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
        both = [result.agents["solver"] for result in (bench.standard(game, "solver"), fresh)]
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
    names = ("random", "greedy", "ppo", "ppo-score")
    yield ["strokes per hole", *names]
    for game in ("golf-strict", "golf", "putt-putt"):
        played = {name: bench.standard(game, name) for name in names[: 3 + (game == "golf")]}
        cells = {
            name: f"{each['score']:.2f} ± {each['score_interval'][1] - each['score']:.2f}"
            for name, each in compare(played)["agents"].items()
        }
        yield [f"`{game}`", *(cells.get(name, "") for name in names)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("results"))
    parser.add_argument("--jobs", type=int)
    for flag, usual in (("--agents", AGENTS), ("--games", GAMES)):
        parser.add_argument(flag, type=lambda text: text.split(","), default=list(usual))
    tables = [reference, leads, all_deals, costs, regrets, share, shufflers, dead_stock, strokes]
    print_tables(parser, tables, lambda a: Bench(a.out, a.jobs, a.agents, a.games))
