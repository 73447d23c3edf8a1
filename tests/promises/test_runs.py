"""Every run that a release saved still plays and resumes. Add samples; never change them."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from stable_baselines3.common.callbacks import BaseCallback

from kabal import Game, afterstates, load_agent
from kabal.train import train
from kabal.train.runs.folder import read_run
from kabal.train.runs.migration import migrated_settings

HERE = Path(__file__).parent
RUNS = sorted(HERE.glob("format-*/*-run"))
OLD_CAP = 32  # formats 1 and 2 were played without the choices past this many

every_run = pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run.parent.name}/{run.name}")


@pytest.fixture(autouse=True)
def own_network_on_the_path(monkeypatch):
    monkeypatch.syspath_prepend(HERE / "format-2")


def game_and_network(run):
    saved = json.loads((run / "run.json").read_text())
    return saved["game"], saved.get("network")


@every_run
def test_it_plays_its_saved_actions(run):
    name, network = game_and_network(run)
    with (run.parent / f"{name}-result/games.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["agent"] == run.name]
    observations, masks, actions = [], [], []
    for row in rows:
        game = Game(name, int(row["deal"]))
        for action in map(int, row["actions"].split()):
            observations.append(game.observation())
            masks.append(game.mask())
            actions.append(action)
            game.step(action)
    agent = load_agent(run, name, network=network)
    listed = afterstates(name, observations, max_choices=OLD_CAP, long_choices=agent.long_choices)
    same = agent(observations, masks) == actions
    assert len(same) > 1000 and listed.capped.mean() < 0.05
    assert same[~listed.capped].all()


@every_run
def test_none_of_its_settings_follows_todays_defaults(run):
    saved, settings = json.loads((run / "run.json").read_text()), vars(read_run(run)[1])
    pinned = migrated_settings(saved["settings"], saved["format"])
    assert {name for name, value in settings.items() if value is not None} <= pinned.keys()
    assert saved["format"] > 3 or settings["shaping_wins"] == settings["resign_ratio"] == 0


class Start(BaseCallback):
    """Notes the weights and the optimiser's state before the first update."""

    def _on_training_start(self):
        weights = self.model.policy.network.parameters()
        self.weights = {name: weight.detach().clone() for name, weight in weights.items()}
        self.states = {
            name: {key: value.clone() for key, value in self.model.optimizer.state[weight].items()}
            for name, weight in weights.items()
        }

    def _on_step(self):
        return True


@every_run
@pytest.mark.filterwarnings("ignore:.*curve.png may hold work of yours")
def test_it_resumes_with_its_weights_its_optimiser_and_its_log(run, tmp_path):
    name, network = game_and_network(run)
    folder, start = shutil.copytree(run, tmp_path / "run"), Start()
    steps = json.loads((run / "weights.json").read_text())["training"]["steps"]
    longer = max(steps + 2000, json.loads((run / "run.json").read_text())["settings"]["steps"])
    status = train(name, folder, resume=True, steps=longer, network=network, callback=start)
    assert status.finished and status.steps >= longer

    before = load_agent(run, name, network=network).trained.weights
    after = load_agent(folder, name, network=network).trained.weights
    saved = list(load_file(run / "checkpoint.safetensors").values())
    for layer, weight in start.weights.items():
        assert np.array_equal(weight, before[layer])
        assert layer.endswith("bias") or not np.array_equal(weight, after[layer])
        moments = [value for key, value in start.states[layer].items() if key != "step"]
        assert moments, layer
        for moment in moments:
            assert moment.shape == weight.shape
            assert any(np.array_equal(moment, array) for array in saved)
    assert torch.cat(
        [s["momentum"].flatten() for s in start.states.values() if "momentum" in s]
    ).any()
    log, longer_log = ((each / "log.csv").read_text() for each in (run, folder))
    assert longer_log.startswith(log) and longer_log != log
