"""How fast and how well `kabal train` learns: the tables of docs/training.md.

    python -m benchmarks.learning [--out runs/learning] [TABLE ...]

Runs are timed by the clock, so each needs a core to itself. Those already under --out are kept.
"""

import argparse
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO

from benchmarks.rows import Table, print_tables, spread
from examples.own_network import Network
from kabal.evaluate import Standing, evaluate
from kabal.evaluate.statistics import t_interval
from kabal.train import SolitaireVecEnv, train
from kabal.train.curves import draw_curves

GAMES, TEST_DEALS = ("golf", "pyramid"), "1-10000"
ABLATION_MINUTES = 0.75


def trained(folder: Path, game: str, deals: str = TEST_DEALS, **settings: Any) -> Standing:
    train(game, folder / "run", resume=True, **settings)
    own = {"network": settings["network"]} if "network" in settings else {}
    return evaluate(game, {"run": folder / "run"}, deals, out=folder / "result", **own).agents[
        "run"
    ]


def over_seeds(rates: list[float]) -> str:
    low, high = t_interval(rates) or (0, 0)
    return spread(float(np.mean(rates)), (max(low, 0), high))


def seeds(out: Path) -> Table:
    yield ["game", "card moves per run", "seed 0", "1", "2", "3", "4", "mean"]
    for game in GAMES:
        folders = [out / f"{game}-seed-{seed}" for seed in range(5)]
        rates = [trained(f, game, minutes=3, seed=s).win_rate for s, f in enumerate(folders)]
        runs = [train(game, folder / "run", resume=True) for folder in folders]
        draw_curves(
            out / f"{game}-seeds.png", game, {f"seed {s}": r.log for s, r in enumerate(runs)}
        )
        moves = f"{np.mean([run.steps for run in runs]) / 1e6:.1f} million"
        yield [f"`{game}`", moves, *(f"{100 * rate:.1f}" for rate in rates), over_seeds(rates)]


def stock_ppo(folder: Path, game: str, seed: int) -> float:
    """MaskablePPO's own MLP on the batched env, whose shaped reward and large batches suit it."""
    saved = folder.with_suffix(".json")
    if not saved.exists():
        torch.set_num_threads(1)
        envs = SolitaireVecEnv(game, 256)
        envs.reset()
        envs.step(envs.action_masks().argmax(1))  # compiles, off the clock
        settings: dict[str, Any] = {
            "n_steps": 16,
            "batch_size": 512,
            "n_epochs": 2,
            "learning_rate": 2e-3,
        }
        model = MaskablePPO("MlpPolicy", envs, seed=seed, device="cpu", **settings)
        end = time.process_time() + 60 * ABLATION_MINUTES
        model.learn(10**12, lambda *_: time.process_time() < end)

        def act(observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
            return model.predict(observations, action_masks=masks, deterministic=True)[0]

        saved.write_text(json.dumps(evaluate(game, act, TEST_DEALS).agents["act"].win_rate))
    return json.loads(saved.read_text())


def ideas(out: Path) -> Table:
    yield ["learner", *(f"`{game}`" for game in GAMES)]
    for name, label, changes in (
        ("ppo", "PPO over afterstates, as `kabal train` does it", {}),
        (
            "value",
            "The same with the policy loss off: `--set policy_weight=0`",
            {"policy_weight": 0},
        ),
        ("table", "PPO over afterstates with no memory: `--view table`", {"view": "table"}),
    ):
        settings = {"minutes": ABLATION_MINUTES, **changes}
        rates = [
            [trained(out / f"{g}-{name}-{s}", g, seed=s, **settings).win_rate for s in range(3)]
            for g in GAMES
        ]
        yield [label, *map(over_seeds, rates)]
    rates = [[stock_ppo(out / f"{g}-stock-{s}", g, s) for s in range(3)] for g in GAMES]
    yield ["Stock MaskablePPO with an MLP, on the env", *map(over_seeds, rates)]


def graph(out: Path) -> Table:
    """Each part is left out in a game that it is meant for."""
    games = ("golf", "tuts-tomb")
    yield ["one minute, seed 0", *(f"`{game}`" for game in games)]
    for name, label, where, changes in (
        ("all", "`rank-graph`", games, {}),
        ("mirror", "with `mirror=0`", games[:1], {"mirror": 0}),
        ("luck", "with `luck=0`", games[:1], {"luck": 0}),
        ("resign", "with `resign=0`", games, {"resign": 0}),
        ("long", "with `long_choices=0`", games[1:], {"long_choices": 0}),
        ("mixer", "`rank-mixer`, the default", games, {"architecture": "rank-mixer"}),
    ):
        settings = {"minutes": 1, "validation_deals": 1, "architecture": "rank-graph"} | changes
        found = {game: trained(out / f"{game}-graph-{name}", game, **settings) for game in where}
        cells = {game: spread(each.win_rate, each.interval) for game, each in found.items()}
        yield [label, *(cells.get(game, "") for game in games)]


def options(out: Path) -> Table:
    yield ["`golf`, two minutes, seed 0", "wins", "strokes"]
    for name, label, changes in (
        ("own", "The example's network", {"network": Network}),
        ("score", "`--objective score`", {"objective": "score"}),
    ):
        standing = trained(out / f"golf-{name}", "golf", minutes=2, **changes)
        yield [label, spread(standing.win_rate, standing.interval), f"{standing.score:.2f}"]


def _ladder(out: Path) -> Iterator[tuple[float, float]]:
    """The schedules follow a run's length, so each length is a run of its own."""
    for seconds in (30, 60, 120, 240):
        folders = [out / f"golf-{seconds}s-{seed}" for seed in range(2)]
        rates = [
            trained(folder, "golf", "fresh:15000", minutes=seconds / 60, seed=seed).win_rate
            for seed, folder in enumerate(folders)
        ]
        spent = [train("golf", folder / "run", resume=True).cpu_seconds for folder in folders]
        yield float(np.mean(spent)), float(np.mean(rates))


def to_fifteen(out: Path) -> Table:
    yield ["CPU seconds", "`golf` wins"]
    before = None
    for seconds, rate in _ladder(out):
        yield [f"{seconds:.0f}", f"{100 * rate:.1f}"]
        if rate >= 0.15:
            if before:
                logs = np.log([before[0], seconds])
                yield [
                    f"{np.exp(np.interp(0.15, [before[1], rate], logs)):.0f}, interpolated",
                    "15.0",
                ]
            return
        before = seconds, rate


def threads(out: Path) -> Table:
    """This one needs two idle cores."""
    yield ["`width=256`, `depth=2`", "card moves per second", "ratio"]
    speeds = []
    for count in (1, 2):
        settings = {"width": 256, "depth": 2, "steps": 40_000, "validation_deals": 1}
        run = train("golf", out / f"threads-{count}", overwrite=True, threads=count, **settings)
        speeds.append(run.steps / run.seconds)
        yield [f"`--threads {count}`", f"{speeds[-1]:,.0f}", f"{speeds[-1] / speeds[0]:.2f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/learning"))
    print_tables(
        parser, [seeds, ideas, graph, options, to_fifteen, threads], lambda given: given.out
    )
