import json
import signal

import numpy as np
import pytest
import torch

from kabal import GAMES, Game, InputError, afterstates, load_agent
from kabal.agents.ppo.agent import TrainedAgent
from kabal.games.engine.observation import observation_slices
from kabal.train import train
from kabal.train.ppo.env import SHORTLIST
from kabal.train.ppo.learner import Learner
from kabal.train.settings import settings_for
from tests.train.test_run import TINY, weights

GRAPH = TINY | {"architecture": "rank-graph"}


def updated(game, progress=0.9, **changes):
    learner = Learner(
        GAMES[game], settings_for(GAMES[game], **GRAPH | changes), torch.device("cpu")
    )
    before = learner.trained().weights
    for _ in range(3):
        learner.update(progress)
    return learner, {n for n, w in learner.trained().weights.items() if (w != before[n]).any()}


@pytest.mark.parametrize("name", ["golf", "tripeaks", "black-hole", "pyramid", "giza"])
def test_numpy_plays_the_network_that_torch_trains(name):
    learner, _ = updated(name)
    games = [Game(name, deal) for deal in range(1, 30)]
    seen = [game.observation() for game in games], [game.mask() for game in games]
    by_torch = TrainedAgent(learner.rules, learner.trained(), learner.network.play).explain(*seen)
    for ours, theirs in zip(learner.agent().explain(*seen), by_torch, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-3)


@pytest.mark.parametrize("game", ["golf", "pyramid"])
def test_the_policy_loss_alone_moves_every_layer_that_the_policy_reads(game):
    learner, moved = updated(game, value_weight=0, policy_start=0, weight_decay=0)
    matrices = {name for name in learner.trained().weights if name.endswith("weight")}
    assert matrices - moved == {"luck.weight"}


def test_before_the_policy_loss_starts_the_actor_stays_and_the_luck_is_learnt():
    _, moved = updated("golf", progress=0.5, weight_decay=0)
    assert ("actor.weight" in moved, "luck.weight" in moved) == (False, True)
    assert "luck.weight" not in updated("golf", luck=0)[1]


@pytest.mark.parametrize("mirror", [0, 1])
def test_a_tied_network_values_a_position_and_its_mirror_image_alike(mirror):
    learner, _ = updated("golf", mirror=mirror)
    cells = afterstates("golf", [Game("golf", deal).observation() for deal in range(1, 40)]).cells
    image, unseen = cells.copy(), observation_slices(learner.rules.layout)["unseen"]
    cards = image[:, : unseen.start]
    cards[(cards > 0) & (cards < 14)] = 14 - cards[(cards > 0) & (cards < 14)]
    image[:, unseen] = cells[:, unseen][:, ::-1]
    ours, theirs = (learner.agent().values(each) for each in (cells, image))
    # Of two runs of one length, the features describe the lower, so some images differ.
    assert (np.isclose(ours, theirs, atol=1e-6, rtol=0).mean() > 0.1) == mirror


@pytest.mark.parametrize("game", ["golf", "pyramid"])
def test_the_luck_of_a_draw_averages_zero(game):
    learner, _ = updated(game)
    cells = afterstates(game, [Game(game, 1).observation()]).cells[-1]
    rows = np.tile(cells, (13, SHORTLIST + 1, 1))
    rows[:, SHORTLIST] = np.arange(1, 14)[:, None]
    heads = torch.linspace(-2, 2, 2 + 13 - (game == "pyramid")).repeat(13, 1)
    lucks = learner.policy._luck(heads, rows)[1].numpy()
    assert lucks.std() > 0.05
    unseen = cells[observation_slices(learner.rules.layout)["unseen"]]
    assert lucks @ unseen == pytest.approx(0, abs=1e-5)


def test_a_hopeless_game_is_resigned_for_its_value_but_some_envs_play_on():
    learner, _ = updated("golf", envs=16, minibatch=16, resign=0.1)
    env = learner.env
    env.positions[:] = np.zeros(1, env.positions.dtype)
    env.reset()
    env.values = np.repeat(np.float32([0.05, 0.2]), 8)
    _, rewards, dones, _ = env.step(np.zeros((16, SHORTLIST), np.int64))
    assert np.flatnonzero(dones).tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert rewards == pytest.approx(0.05 * dones)
    assert ((env.positions["moves"] == 0) == dones).all()
    assert not env.turned_up[dones].any()


def test_its_saved_command_and_a_resumed_run_give_the_same_weights(tmp_path, kabal):
    def stop(status):
        if status.progress > 0.5:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        train("putt-putt", tmp_path / "first", steps=4000, watch=stop, **GRAPH)
    train("putt-putt", tmp_path / "first", resume=True)
    training = json.loads((tmp_path / "first/weights.json").read_text())["training"]
    assert 0 <= training["validation_win_rate_before_ppo"] <= 1
    assert kabal(*training["command"].split()[1:], "--out", tmp_path / "again").code == 0
    assert weights(tmp_path / "again") == weights(tmp_path / "first")


def test_it_learns_from_the_table_alone_and_keeps_its_long_choices(tmp_path):
    train("tuts-tomb", tmp_path, steps=3000, view="table", **GRAPH)
    assert load_agent(tmp_path, "tuts-tomb").trained.long_choices


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"architecture": "mlp"}, "unknown architecture"),
        ({"luck": 1}, "need architecture=rank-graph"),
        ({"policy_start": 0.5, "value_weight": 0}, "nothing would be learnt"),
        ({"architecture": "rank-graph", "network": torch.nn.Linear}, "cannot also be"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        train("golf", tmp_path, **changes)
