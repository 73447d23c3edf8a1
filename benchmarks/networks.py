"""Regret in Golf against card moves and CPU time, for each built-in network: docs/networks.md.

    python -m benchmarks.networks [--out runs/networks] [TABLE ...]

Each point is a run of its own, on one thread and with the default settings, since the learning rate
falls to zero over a run. Whatever is already under --out is kept.
"""

import argparse
from pathlib import Path

from benchmarks.rows import Table, print_tables, spread
from kabal.core.figures import EngFormatter, drawing
from kabal.evaluate import evaluate, regret
from kabal.train import train
from kabal.train.runs.folder import Status

NETWORKS = {
    "rank-graph": "rank-graph",
    "raw-card-graph": "raw cards",
    "card-graph": "cards with features",
}
MOVES = (250_000, 1_000_000, 4_000_000)
TEST_DEALS = "1-2000"


def _run(out: Path, game: str, network: str, moves: int) -> tuple[Path, Status]:
    folder = out / game / f"{network}-{moves}"
    quiet = {"validation_deals": 1, "threads": 1}
    return folder, train(game, folder, resume=True, steps=moves, architecture=network, **quiet)


def _wins(game: str, agent: Path | str) -> str:
    standing = evaluate(game, {"it": agent}, TEST_DEALS).agents["it"]
    return spread(standing.win_rate, standing.interval)


def golf(out: Path) -> Table:
    """It also draws networks.png, under --out."""
    yield ["network", "card moves", "CPU seconds", "regret", "games won"]
    runs = {(name, moves): _run(out, "golf", name, moves) for moves in MOVES for name in NETWORKS}
    found = regret("golf", {str(folder): folder for folder, _ in runs.values()} | {"ppo": "ppo"})
    with drawing(out / "networks.png", (8, 3.4)) as figure:
        by_moves, by_time = figure.subplots(1, 2, sharey=True)
        for name, words in NETWORKS.items():
            folders, statuses = zip(*(runs[name, moves] for moves in MOVES), strict=True)
            regrets, lows, highs = (
                [1000 * figure for figure in figures]
                for figures in zip(
                    *((it.regret, *it.interval) for it in (found.agents[str(f)] for f in folders)),
                    strict=True,
                )
            )
            seconds = [status.cpu_seconds for status in statuses]
            for axes, costs in ((by_moves, MOVES), (by_time, seconds)):
                axes.plot(costs, regrets, "o-", label=words)
                axes.fill_between(costs, lows, highs, alpha=0.15)
            for at, moves in enumerate(MOVES):
                given_up = f"{regrets[at]:.2f} ({lows[at]:.2f}–{highs[at]:.2f})"
                won = _wins("golf", folders[at])
                yield [f"`{name}`", f"{moves:,}", f"{seconds[at]:.0f}", given_up, won]
        for axes, cost in ((by_moves, "card moves"), (by_time, "CPU seconds")):
            shipped = 1000 * found.agents["ppo"].regret
            axes.axhline(shipped, color="0.4", linestyle=":", label="the shipped ppo")
            axes.set(xscale="log", xlabel=f"{cost} of training", ylim=(0, None))
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.minorticks_off()
        by_moves.set_xticks(MOVES)
        by_time.set_xticks([10, 30, 100, 300, 1000])
        by_moves.set(ylabel="wins lost per 1,000 decisions", title="Regret in Golf, by experience")
        by_time.set(title="and by cost")
        by_moves.legend(frameon=False, loc="upper right", fontsize="small")


def pyramid(out: Path) -> Table:
    yield ["`pyramid`", "games won"]
    yield ["`greedy`", _wins("pyramid", "greedy")]
    folder, _ = _run(out, "pyramid", "raw-card-graph", MOVES[0])
    yield [f"`raw-card-graph`, after {MOVES[0]:,} moves", _wins("pyramid", folder)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/networks"))
    print_tables(parser, [pyramid, golf], lambda given: given.out)
