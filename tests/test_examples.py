import importlib
import re
from pathlib import Path

import pytest
from sb3_contrib import MaskablePPO

from kabal.evaluate import evaluate
from kabal.train import train


@pytest.fixture(autouse=True)
def examples_on_the_path(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "examples")
    monkeypatch.chdir(tmp_path)


def test_the_examples_in_the_training_guide_run(monkeypatch):
    def briefly(game, out, minutes, **more):
        return train(game, out, steps=600, envs=16, validation_deals=2, **more)

    monkeypatch.setattr("kabal.train.runs.run.train", briefly)
    page = (Path(__file__).parents[1] / "docs/training.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {"__name__": "guide"})
    assert {run.parent.name for run in Path("runs").glob("*/log.csv")} == {"curriculum", "mine"}


def test_the_numpy_policy_plays_legally_and_better_than_chance():
    name = "numpy_policy:tallest_column"
    agents = evaluate("golf", [name, "random"], "1-200").agents
    assert agents[name].illegal == 0
    assert agents[name].cards_left < agents["random"].cards_left / 2


def test_a_stock_maskable_ppo_model_is_trained_loaded_and_plays_as_it_predicts():
    example = importlib.import_module("maskable_ppo")
    example.train(64, n_steps=64, n_epochs=1)
    model = MaskablePPO.load(next(Path().glob("*.zip")))

    def predict(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    agents = {"example": "maskable_ppo:act", "model": predict, "random": "random"}
    ours, theirs, chance = evaluate("golf", agents, "1-20").agents.values()
    assert (ours.illegal, ours.cards_left) == (0, theirs.cards_left) != (0, chance.cards_left)


def test_the_own_network_learns_to_beat_greedy():
    network = "own_network:Network"
    train("putt-putt", "run", network=network, steps=220_000, envs=128, validation_deals=4)
    greedy, own = evaluate(
        "putt-putt", ["greedy", "run"], "fresh:1000", network=network
    ).agents.values()
    assert own.interval[0] > greedy.interval[1]


def test_afterstate_q_learning_beats_greedy():
    agent = importlib.import_module("afterstate_q_learning").train("putt-putt", moves=300_000)
    greedy, own = evaluate(
        "putt-putt", {"greedy": "greedy", "own": agent}, "fresh:500"
    ).agents.values()
    assert own.interval[0] > greedy.interval[1]


def test_the_cleanrl_ppo_learns_to_clear_more_cards_than_before():
    example = importlib.import_module("cleanrl_ppo")
    agents = {"before": example.train(updates=0), "after": example.train(updates=25)}
    before, after = evaluate("golf", agents, "fresh:300").agents.values()
    assert after.illegal == 0
    assert after.cards_left < before.cards_left - 3


def test_an_agent_that_counts_cards_plays_every_game_as_ppo_does(tmp_path):
    evaluate("golf", {"it": "ppo"}, "1-200", out="full")
    evaluate("golf", {"it": "card_counter:act"}, "1-200", view="table", out="table")
    assert Path("table/games.csv").read_text() == Path("full/games.csv").read_text()


def test_the_recurrent_policy_learns_and_plays_alike_in_any_batch():
    example = importlib.import_module("recurrent_policy")
    # In double precision, so that the rounding of a batch cannot tip a close choice.
    agents = {
        "before": example.train(updates=0).act,
        "after": example.train(updates=20).double().act,
    }
    before, after = evaluate("golf", agents, "1-200", view="table", batch=200).agents.values()
    assert after.cards_left < before.cards_left - 3
    for batch in (1, 7):
        again = evaluate("golf", agents["after"], "1-200", view="table", batch=batch).agents["act"]
        assert (again.cards_left, again.score) == (after.cards_left, after.score)
