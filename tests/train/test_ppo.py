import numpy as np
import pytest
import torch

from kabal import GAMES, Game, afterstates
from kabal.agents.networks.agent import TrainedAgent
from kabal.games.engine.observation import observation_slices
from kabal.train import ppo
from kabal.train.policy import AfterstatePolicy
from kabal.train.ppo import AfterstatePPO, Batch, Rollout, shortlist
from kabal.train.settings import settings_for
from tests.spread import every_game

TINY = {"envs": 16, "rollout": 8, "minibatch": 64, "steps": 1}


def new_model(rules=GAMES["golf"], **changes):
    torch.manual_seed(0)
    settings = settings_for(rules, **TINY | changes)
    return AfterstatePPO(AfterstatePolicy(rules, settings, torch.device("cpu")), settings)


def moved_by_learning(model):
    before = model.policy.network.arrays()
    after = model.learn().policy.network.arrays()
    return {name for name in after if (after[name] != before[name]).any()}


def collected(model):
    return model.collect_rollouts(np.random.default_rng(0), model._init_callback(None))[0]


@every_game
def test_the_policy_loss_alone_moves_every_layer_in_the_first_update(rules):
    model = new_model(rules, value_weight=0, weight_decay=0, rollout=32)
    # A softmax ignores what is added to all its logits, so the heads' biases get no gradient.
    layers = set(model.policy.network.arrays()) - {"actor.bias", "critic.bias"}
    assert layers <= moved_by_learning(model)


def test_with_the_policy_loss_off_the_actor_stays():
    model = new_model(policy_weight=0)
    unmoved = set(model.policy.network.arrays()) - moved_by_learning(model)
    assert unmoved == {"actor.weight", "actor.bias"}


def test_the_ratio_comes_from_the_live_network():
    still, moving = (new_model(learning_rate=r).learn().logger.name_to_value for r in (0, 0.1))
    assert (still["train/approx_kl"], still["train/clip_fraction"]) == pytest.approx(
        (0, 0), abs=1e-6
    )
    assert moving["train/approx_kl"] > 1e-3 and moving["train/clip_fraction"] > 0.005


def test_the_loss_is_the_formula_in_the_docs():
    model = new_model(policy_weight=2, value_weight=3, clip_range=0.2)
    cells = afterstates("golf", [Game("golf", 4).observation()]).cells[:2]
    value_logits, logits = (each.detach().double() for each in model.policy(cells))
    values, new = value_logits.sigmoid().numpy(), logits.softmax(0).numpy()
    old, advantages, returns = np.array([[0.2, 0.8], [0.4, -0.1], [0.9, 0.3]])
    assert new[0] / old[0] > 1.2 and new[1] / old[1] < 0.8

    for sign, ratios in ((1, np.array([1.2, 0.8])), (-1, new / old)):  # only gains are clipped
        losses = model.losses(Batch(cells[None], old[None], sign * advantages[None], returns[None]))
        policy_loss = -(old * ratios * sign * advantages).sum()
        value_loss = -(returns * np.log(values) + (1 - returns) * np.log(1 - values)).sum()
        expected = {
            "loss": 2 * policy_loss + 3 * value_loss,
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": -(new * np.log(new)).sum(),
            "approx_kl": (old * np.log(old / new)).sum(),
            "clip_fraction": 1,
        }
        assert {n: loss.item() for n, loss in losses.items()} == pytest.approx(expected, abs=1e-5)


def test_what_is_logged_is_what_is_optimised():
    model = new_model(GAMES["pyramid"], epochs=1, minibatch=1000, learning_rate=0)
    batch, weights = model.advantages(collected(model)), model.policy.network.parameters().values()
    loss = model.losses(batch)["loss"]
    gradients = torch.autograd.grad(loss, list(weights))
    model.train(batch, np.random.default_rng(0))
    assert model.logger.name_to_value["train/loss"] == pytest.approx(loss.item(), rel=1e-5)
    for weight, gradient in zip(weights, gradients, strict=True):
        assert weight.grad.numpy() == pytest.approx(gradient.numpy(), abs=1e-5)


@pytest.mark.parametrize(
    ("picks", "dones", "first_return"),
    [([0, 0], [0, 0], 0.5 + 0.4 * (0.9 - 0.5)), ([0, 1], [0, 0], 0.5), ([0, 0], [1, 0], 0.5)],
)
def test_a_trace_runs_along_best_choices_within_one_game(picks, dones, first_return):
    values, outcomes = np.array([[[[0.3, 0.2]], [[0.5, 0.4]]], [[[0.5, 0.1]], [[0.9, 0.6]]]])
    probabilities = np.array([[[0.75, 0.25]], [[0.5, 0.5]]])
    picks, dones = np.array(picks)[:, None], np.array(dones, bool)[:, None]
    rollout = Rollout(np.zeros((2, 1, 2, 1)), values, probabilities, outcomes, picks, dones)
    batch = new_model(envs=1, gae_lambda=0.4).advantages(rollout)
    assert batch.returns == pytest.approx(np.array([[first_return, 0.1], [0.9, 0.6]]))
    assert batch.advantages == pytest.approx(np.array([[0.1, -0.3], [0.15, -0.15]]))


def test_both_choices_meet_the_same_card_and_the_copies_moves_are_counted():
    model, twin = new_model(rollout=1), new_model(rollout=1)
    rollout, scorer = collected(model), twin.policy.scorer()
    paired = np.flatnonzero(rollout.probabilities[0, :, 1])
    assert 0 < rollout.picks.sum() < len(paired)
    moves = 0
    for env, pick in np.argwhere(rollout.probabilities[0]):
        its = (twin.after.cells == rollout.cells[0, env, pick]).all(1) & (twin.after.owners == env)
        step = twin.envs.peek(np.flatnonzero(its))
        value_logits, logits = scorer(step.after.cells).T
        value = 1 / (1 + np.exp(-value_logits[logits.argmax()]))
        assert rollout.outcomes[0, env, pick] == pytest.approx(value, abs=1e-6)
        moves += step.info["moves"].sum()
    assert model.num_timesteps == moves > model.envs.moves


def test_each_choice_is_played_as_often_as_the_policy_says():
    model = new_model(envs=256, rollout=4, sharpness=60)
    rollout = collected(model)
    chances, picks = rollout.probabilities[..., 1], rollout.picks
    unlikely = (chances > 0) & (chances < 0.35)
    assert unlikely.sum() > 150 and not picks[chances == 0].any()
    assert picks[unlikely].mean() == pytest.approx(chances[unlikely].mean(), abs=0.08)


@pytest.mark.parametrize(("gap", "chance"), [(0, 0.5), (1.49, 0.184), (1.51, 0)])
def test_a_second_choice_gets_no_probability_beyond_a_gap_of_one_and_a_half(gap, chance):
    after = afterstates("golf", [Game("golf", 4).observation()])
    logits = np.full((len(after), 2), -9, np.float32)
    logits[:2, 1] = gap, 0
    found = shortlist(after, lambda _: logits).probabilities
    assert found[0] == pytest.approx([1 - chance, chance], abs=1e-3)


def test_weight_decay_shrinks_the_hidden_layers_and_no_others():
    once = {"learning_rate": 0.1, "minibatch": 1000}
    start = new_model().policy.network.arrays()
    kept, decayed = (
        new_model(weight_decay=decay, **once).learn().policy.network.arrays() for decay in (0, 0.5)
    )
    for name, weight in start.items():
        hidden = name.endswith("weight") and not name.startswith(("actor", "critic"))
        assert kept[name] - decayed[name] == pytest.approx(0.05 * weight * hidden, abs=1e-6)


@pytest.mark.parametrize(
    ("values", "resigned"),
    [
        ([0.01] * 10 + [0.02] * 3 + [0.6] * 3, [1, 2, 3, 4, 5, 6, 7, 9]),  # 0 and 8 play on
        ([0.004] * 10 + [0.01] * 6, []),  # it expects little of any game
    ],
)
def test_a_game_is_resigned_and_not_learnt_from_if_others_are_far_better(
    monkeypatch, values, resigned
):
    def valued(after, scorer):
        found = shortlist(after, scorer)
        return found._replace(values=np.resize(np.repeat(values, 2), found.values.shape))

    monkeypatch.setattr(ppo, "shortlist", valued)
    model = new_model(rollout=1)
    rollout = collected(model)
    assert np.flatnonzero(rollout.dones[0]).tolist() == resigned
    assert len(model.advantages(rollout).cells) == 16 - len(resigned)


@pytest.mark.parametrize(("won", "last_reward"), [(0, 1), (0.5, 0.1), (1, 0.01)])
def test_the_learning_rate_follows_the_clock_and_the_shaping_waits_for_wins(won, last_reward):
    model, seen = new_model(steps=3000, learning_rate=0.01), []

    def note(*_):
        model.envs.wins = won * model.settings.shaping_wins
        seen.append((model.optimizer.param_groups[0]["lr"], model.policy.objective.max_loss_reward))
        return True

    model.learn(note)
    assert seen[0] == (0.01, 1) and seen[8][1] > 0.05 * last_reward + 0.01
    assert seen[-1] == (pytest.approx(0, abs=0.003), pytest.approx(last_reward))


@pytest.mark.parametrize(
    ("name", "width", "depth"), [("golf", 32, 2), ("black-hole", 5, 1), ("pyramid", 40, 3)]
)
def test_the_compiled_network_is_the_one_that_torch_trains(name, width, depth):
    policy = new_model(GAMES[name], width=width, depth=depth, steps=800).learn().policy
    games = [Game(name, deal) for deal in range(1, 30)]
    seen = [game.observation() for game in games], [game.mask() for game in games]
    by_torch = TrainedAgent(policy.rules, policy.trained(), policy.network.play)
    assert policy.agent().explain(*seen)[0] == pytest.approx(by_torch.explain(*seen)[0], abs=1e-4)
    assert policy.agent().values(seen[0]) == pytest.approx(by_torch.values(seen[0]), abs=1e-5)


@pytest.mark.parametrize("mirror", [0, 1])
def test_a_tied_network_values_a_position_and_its_mirror_image_alike(mirror):
    agent = new_model(mirror=mirror, steps=800).learn().policy.agent()
    after = afterstates("golf", [Game("golf", deal).observation() for deal in range(1, 100)])
    ours = after.inputs()
    unseen = observation_slices(agent.rules.layout)["unseen"]
    cards = after.cells[:, : unseen.start]
    cards[(cards > 0) & (cards < 14)] = 14 - cards[(cards > 0) & (cards < 14)]
    after.cells[:, unseen] = after.cells[:, unseen][:, ::-1].copy()
    # Of two runs of one length, the features describe the lower, so some images are not exact.
    exact = (after.relations()[:, ::-1, -1, ::-1] == ours.relations[:, :, -1]).all((1, 2))
    exact &= np.isclose(after.features().ranks.sum((1, 2)), ours.ranks.sum((1, 2)))
    values = [agent.values(after.cells[exact])]
    after = afterstates("golf", [Game("golf", deal).observation() for deal in range(1, 100)])
    values.append(agent.values(after.cells[exact]))
    assert exact.sum() > 50
    assert np.allclose(*values, atol=1e-6, rtol=0) == mirror
