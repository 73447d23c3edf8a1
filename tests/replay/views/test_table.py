import json

from kabal.agents.baselines import random_agent
from kabal.agents.calling import play_game
from kabal.games.game import Game
from kabal.replay.views.table import position_json
from tests.spread import every_game


@every_game
def test_a_position_is_the_same_however_its_hidden_cards_lie(rules):
    for game in play_game(random_agent, Game(rules, 5)).history()[::9]:
        assert json.dumps(position_json(game)) == json.dumps(position_json(game.resampled(1)))
