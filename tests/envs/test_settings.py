from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode

from kabal import GAMES, Game, rules_for
from kabal.deals.sets import deal_set
from kabal.games.cards import RANK, card_names


def saved(env):
    return EnvSpec.from_json(env.spec.to_json())


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
@pytest.mark.parametrize(
    "arguments",
    [
        {"deals": range(3, 90, 2)},
        {"deals": np.arange(5, 9)},
        {"deals": Path("617")},
        {"passes": np.int64(2), "full_info": np.True_},
        {"game": rules_for("pyramid", passes=1, overlap=True)},
    ],
    ids=str,
)
def test_an_env_is_made_again_from_its_spec_in_json(make, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("617").write_text(card_names(Game("pyramid", 4).cards))
    env = make("kabal/Pyramid-v0", **arguments)
    again = make(saved(env))
    assert again.unwrapped.rules == env.unwrapped.rules
    assert all(np.array_equal(env.reset(seed=s)[0], again.reset(seed=s)[0]) for s in range(5))


def test_the_spec_keeps_the_autoreset_mode():
    envs = gymnasium.make_vec("kabal/Golf-v0", autoreset_mode=AutoresetMode.SAME_STEP)
    (again := gymnasium.make_vec(saved(envs))).reset(seed=0)
    assert "final_obs" in again.step([99])[-1]


def test_new_deals_are_played_from_the_next_reset_and_are_in_the_spec():
    env = gymnasium.make("kabal/Golf-v0", deals=11)
    env.set_wrapper_attr("deals", 12)
    for each in (env, gymnasium.make(saved(env.unwrapped))):
        assert np.array_equal(each.reset()[0], Game("golf", 12).observation())


def tableaux(deals):
    return {cards[:35].tobytes() for cards in (np.asarray(deals) & RANK).astype(np.uint8)}


def dealt(seed, **arguments):
    """The first games of a single env, a batch with one seed, and a batch with a seed each."""
    single = gymnasium.make("kabal/Golf-v0", **arguments)
    batch = gymnasium.make_vec("kabal/Golf-v0", 4, **arguments)
    return tableaux(
        np.vstack(
            [
                observations
                for env, first in [(single, seed), (batch, seed), (batch, [seed, 5, 6, 7])]
                for observations, _ in (env.reset(seed=first), env.reset(), env.reset())
            ]
        )
    )


def test_no_env_deals_a_game_of_a_fresh_test():
    def shuffles(name, seed=0):
        return tableaux(deal_set(GAMES["golf"].layout, name, seed).cards(np.arange(20)))

    tests = set().union(*(shuffles("fresh:20", seed) for seed in range(8)))
    for seed in (0, 1, 2, 3, 2**64 + 1):
        assert not dealt(seed) & tests
    assert dealt(0, deals="fresh:20") <= shuffles("train:20") - tests
    env = gymnasium.make("kabal/Text-v0")
    env.set_wrapper_attr("deals", "fresh:20")
    assert env.unwrapped.deals == "train:20"
