"""What must hold of every built-in agent, in every game."""

import numpy as np
import pytest

from kabal import Game
from kabal.agents.calling import ask, choose
from kabal.agents.loading import BUILT_IN, FOR_THE_SCORE, agent_for
from kabal.core.keys import keys_from
from tests.spread import every_variant

pytestmark = pytest.mark.filterwarnings("ignore:(ppo|search) was trained on")


def moments(rules):
    """A few positions from the course of a greedy game."""
    game, greedy = Game(rules, 2), agent_for("greedy", rules)
    while not game.over:
        if len(game.actions) % 11 == 3:
            yield game.copy()
        game.step(choose(greedy, game))


@every_variant
@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != FOR_THE_SCORE])
def test_a_choice_is_legal_and_depends_on_no_unseen_card_and_no_other_row(name, rules):
    games = list(moments(rules))[-4:]
    agent = agent_for(name, rules, nodes=2000)
    alone = [choose(agent, game.resampled(seed)) for seed, game in enumerate(games)]
    observations = np.array([game.observation() for game in games])
    masks = np.array([game.mask() for game in games])
    keys = keys_from(0, 0, 0, [len(game.actions) for game in games])
    together = ask(agent_for(name, rules, nodes=2000), observations, masks, keys)
    assert together.tolist() == alone
    assert masks[np.arange(len(games)), together].all()
