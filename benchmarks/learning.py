"""How well `kabal train` learns: the tables of docs/results.md, and docs/golf-seeds.png.

    python -m benchmarks.learning [--out runs/learning] [TABLE ...]

Each run has one thread, and its minutes are CPU time. Whatever is already under --out is kept.
"""

import argparse
import json
import time
import warnings
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from torch import Tensor, nn

from benchmarks.rows import Table, print_tables, spread
from examples import afterstate_q_learning
from kabal import load_agent
from kabal.core.keys import keys_from
from kabal.evaluate import Standing, dataset, evaluate, regret
from kabal.evaluate.statistics import t_interval
from kabal.games.engine.batch import resample_all
from kabal.games.engine.observation import observation_size
from kabal.games.rules import Rules
from kabal.train import AfterstateVectorEnv, SolitaireVecEnv, train
from kabal.train.runs.curves import draw_curves

GAMES, SEEDS = ("golf", "pyramid", "tuts-tomb"), range(5)
TEST_DEALS, VALIDATION_TABLEAUX = "1-10000", "1000001-1000160"


def runs(out: Path, game: str, seeds: Any = SEEDS, **settings: Any) -> list[Path]:
    """One minute for each seed, unless the settings say otherwise."""
    settings = {"minutes": 1} | settings
    folders = _folders(out, game, seeds, settings)
    with patch("kabal.train.ppo.perf_counter", time.process_time):
        for seed, folder in zip(seeds, folders, strict=True):
            train(game, folder, resume=True, seed=seed, threads=1, **_QUIET | settings)
    return folders


_QUIET = {"validation_deals": 1}  # validation is off the clock, and only makes this take longer


def _folders(out: Path, game: str, seeds: Any, settings: dict[str, Any]) -> list[Path]:
    words = [f"{name}={value}" for name, value in settings.items()]
    return [out / "_".join([game, *sorted(words)]) / f"seed-{seed}" for seed in seeds]


def standing(game: str, folder: Path, deals: str = TEST_DEALS, **more: Any) -> Standing:
    out = folder.with_name(f"{folder.name}-on-{deals}")
    return evaluate(game, {"run": folder}, deals, out=out, **more).agents["run"]


def wins(game: str, folders: list[Path], deals: str = TEST_DEALS, **more: Any) -> list[float]:
    return [100 * standing(game, folder, deals, **more).win_rate for folder in folders]


def regrets(folders: list[Path]) -> list[float]:
    """In Golf, per 1,000 of the shipped positions."""
    found = regret("golf", {str(folder): folder for folder in folders})
    return [1000 * agent.regret for agent in found.agents.values()]


def over_seeds(figures: Any, digits: int = 1, sign: str = "") -> str:
    low, high = (f"{end:{sign}.{digits}f}" for end in t_interval(list(figures)) or ())
    return f"{np.mean(figures):{sign}.{digits}f} ({low}{' to ' if sign else '–'}{high})"


def one_minute(out: Path) -> Table:
    yield ["learner", *(f"`{game}`" for game in GAMES), "regret in `golf`"]
    learners = {
        "PPO, with the default settings": lambda game: runs(out, game),
        "The same with `policy_weight=0`": lambda game: runs(out, game, policy_weight=0),
    }
    found = {}
    for name, trained in learners.items():
        found[name] = [wins(game, trained(game)) for game in GAMES] + [regrets(trained("golf"))]
        yield [name, *map(over_seeds, found[name], (1, 1, 1, 2))]
    ours, theirs = np.array(list(found.values()))
    yield ["The gain from the policy loss", *map(over_seeds, ours - theirs, (1, 1, 1, 2), "++++")]


def five_minutes(out: Path) -> Table:
    yield ["`golf`", "card moves", "wins", "regret"]
    folders = runs(out, "golf", minutes=5, validation_deals=1000)
    statuses = [train("golf", folder, resume=True) for folder in folders]
    logs = {f"seed {seed}": status.log for seed, status in zip(SEEDS, statuses, strict=True)}
    draw_curves(out / "golf-seeds.png", "golf", logs)
    moves = f"{np.mean([status.steps for status in statuses]) / 1e6:.1f} million"
    yield [
        "five minutes",
        moves,
        over_seeds(wins("golf", folders)),
        over_seeds(regrets(folders), 2),
    ]


def fine_tuning(out: Path) -> Table:
    game, rules = "golf", {"columns": 6}
    yield [f"`{game}` with `columns=6`", "wins"]
    with warnings.catch_warnings(action="ignore"):  # that ppo was trained under other rules
        begun = evaluate(game, "ppo", TEST_DEALS, out=out / "changed-ppo", **rules).agents["ppo"]
    yield ["`ppo` as it is shipped", spread(begun.win_rate, begun.interval)]
    for name, init in (
        ("A minute of `--init ppo`", {"init": "ppo"}),
        ("A minute from nothing", {}),
    ):
        yield [name, over_seeds(wins(game, runs(out, game, **init, **rules), **rules))]


def parts(out: Path) -> Table:
    """These decide what the trainer keeps, so they never see a test deal."""
    labelled = out / "validation-positions"
    if not (labelled / "dataset.npz").exists():
        dataset("golf", VALIDATION_TABLEAUX, labelled, reshuffles=8)
    with np.load(labelled / "dataset.npz") as saved:
        observations, masks, values = saved["observations"], saved["masks"], saved["action_values"]
    open_ = masks.sum(1) > 1
    observations, masks, values = observations[open_], masks[open_], values[open_]

    def regret_of(folder: Path) -> float:
        actions = load_agent(folder, "golf")(observations, masks)
        return 1000 * np.mean(np.nanmax(values, 1) - values[np.arange(len(values)), actions])

    with patch.object(AfterstateVectorEnv, "peek", _peek_at_other_cards):
        unpaired = runs(out / "unpaired", "golf")
    usual = np.array([regret_of(folder) for folder in runs(out, "golf")])
    yield ["one minute of `golf`", "regret", "more than the default's"]
    yield ["The default settings", over_seeds(usual, 2), ""]
    for name, folders in (
        ("The copy meets other cards", unpaired),
        ("`mirror=0`", runs(out, "golf", mirror=0)),
        ("`resign=0`", runs(out, "golf", resign=0)),
    ):
        found = [regret_of(folder) for folder in folders]
        yield [name, over_seeds(found, 2), over_seeds(found - usual, 2, "+")]


class Plain(nn.Module):
    """An MLP on the raw cells of Golf: a network that learns slowly."""

    def __init__(self, rank_features: int, table_features: int, rules: Rules) -> None:
        super().__init__()
        self.offsets = 15 * torch.arange(observation_size(rules.layout))
        self.cells = nn.EmbeddingBag(15 * len(self.offsets), 128, mode="sum")
        nn.init.normal_(self.cells.weight, std=0.05)
        self.head = nn.Sequential(nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 2))

    def forward(self, ranks: Tensor, table: Tensor, cells: Tensor) -> Tensor:
        return self.head(self.cells(cells + self.offsets))


def slow_learner(out: Path) -> Table:
    """What it is worth that the shaping and the resigning follow what the agent achieves."""
    yield ["a plain MLP, 200,000 moves of `golf`", "training games", "cards left"]
    for name, settings in (
        ("The default settings", {}),
        ("`shaping_wins=0 resign_ratio=0`", {"shaping_wins": 0, "resign_ratio": 0}),
    ):
        seeds, games, left = range(3), [], []
        for seed, folder in enumerate(_folders(out / "plain", "golf", seeds, settings)):
            more = {"seed": seed, "steps": 200_000} | _QUIET | settings
            games.append(train("golf", folder, network=Plain, resume=True, **more).games)
            left.append(standing("golf", folder, "1000001-1000500", network=Plain).cards_left)
        yield [name, f"{np.mean(games):,.0f}", over_seeds(left)]


def _peek_at_other_cards(envs: AfterstateVectorEnv, choices: np.ndarray) -> Any:
    """`peek`, with the unseen cards shuffled."""
    owners = envs._owners[choices]
    copies = envs._positions.take(owners)
    resample_all(envs.rules, copies, keys_from(envs.moves, owners))
    return envs._play(copies, envs._dealt[owners], np.asarray(choices), np.False_)


def _stock_ppo(seed: int) -> Any:
    """MaskablePPO's own MLP on the batched env, whose shaped reward and large batches suit it."""
    envs = SolitaireVecEnv("golf", 256)
    envs.reset()
    envs.step(envs.action_masks().argmax(1))  # compiles, off the clock
    settings: dict[str, Any] = {"n_steps": 16, "batch_size": 512, "n_epochs": 2}
    model = MaskablePPO("MlpPolicy", envs, 2e-3, seed=seed, device="cpu", **settings)
    end = time.process_time() + 60
    model.learn(10**12, lambda *_: time.process_time() < end)
    return lambda cells, masks: model.predict(cells, action_masks=masks, deterministic=True)[0]


def others(out: Path) -> Table:
    yield ["`golf`, one minute, seed 0", "wins", "strokes"]
    for name, settings in (("The default settings", {}), ("`--view table`", {"view": "table"})):
        found = standing("golf", runs(out, "golf", [0], **settings)[0])
        yield [name, spread(found.win_rate, found.interval), f"{found.score:.2f}"]
    torch.set_num_threads(1)
    for name, learner in (
        ("The example's Q-learning, for a million moves", afterstate_q_learning.train),
        ("Stock `MaskablePPO` with an MLP, on the env", _stock_ppo),
    ):
        saved = out / f"{learner.__name__}.json"
        if not saved.exists():
            found = evaluate("golf", {"it": learner(seed=0)}, TEST_DEALS).agents["it"]
            saved.write_text(json.dumps([spread(found.win_rate, found.interval), found.score]))
        won, strokes = json.loads(saved.read_text())
        yield [name, won, f"{strokes:.2f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/learning"))
    tables = [one_minute, five_minutes, fine_tuning, parts, slow_learner, others]
    print_tables(parser, tables, lambda given: given.out)
