import numba
import numpy as np

from kabal.agents.baselines import Greedy
from kabal.agents.calling import play_game
from kabal.deals.sets import deal_set
from kabal.evaluate.players.clock import Stopwatch
from kabal.evaluate.players.playing import play_deals
from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from tests.spread import every_variant


@every_variant
def test_a_batch_plays_each_deal_as_a_single_game_does(rules):
    cards = deal_set(rules.layout, "1-4").cards(range(4))
    played = play_deals(rules, Greedy(rules), cards, [1, 2, 3, 4], seed=5, repeats=2)
    for row in range(4):
        game = play_game(Greedy(rules), Game(rules, row + 1), seed=5, deal=row + 1, repeat=2)
        assert played.actions[row, : played.moves[row]].tolist() == game.actions
        assert (played.won[row], played.cards_left[row]) == (game.won, game.cards_left)
        assert played.score[row] == game.score()


def test_an_illegal_move_ends_only_its_own_game():
    rules = rules_for("golf")
    answers = iter([[0, 0, 0, 0], [-1, 8, 1, 0]])  # in deal 1, column 1's 2S won't go on the 8H

    def agent(observations, masks):
        return next(answers, np.zeros(len(masks), int) + masks.argmax(axis=1))

    played = play_deals(rules, agent, deal_set(rules.layout, 1).cards([0] * 4), 1)
    assert played.illegal.tolist() == [True, True, True, False]
    assert played.moves[:3].tolist() == [1, 1, 1]
    assert played.moves[3] >= 16


def test_the_stopwatch_stands_still_while_numba_compiles():
    function = numba.njit(lambda: 1)
    ticks = []
    watch = Stopwatch(clock=lambda: sum(ticks) + 100 * len(function.signatures))
    with watch:
        ticks.append(1)
        function()
        ticks.append(2)
    ticks.append(4)
    assert (len(function.signatures), watch.seconds) == (1, 3)
