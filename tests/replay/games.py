"""Games and agents that the replay tests share."""

from dataclasses import replace

from kabal.agents.loading import agent_for
from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from kabal.games.layouts import Family, Layout, columns
from kabal.games.record import Record
from kabal.games.rules import Rules
from kabal.replay.frames import Replay
from kabal.replay.sources import PlayOptions, played
from tests.laid_out import cards_in

GOLF = rules_for("golf")
WINNABLE, HOPELESS = 4, 1
"""Golf deals. Greedy loses the first at its second move, by playing 3C and not 5H."""


def replay_of(name, rules=GOLF, deal=WINNABLE):
    agent = None if name == "solver" else agent_for(name, rules)
    return played(name, agent, Record(Game(rules, deal), deal=deal), PlayOptions())


def with_mistakes(record, *places):
    """Odds by which the moves at these places, or at all, cost 10 points if they had a rival."""
    played = {at: a for at, a in enumerate(record.game.actions) if at in places or not places}
    values = [
        {action: 0.5 - 0.1 * (action == played.get(at)) for action in game.legal_actions()}
        for at, game in enumerate(record.game.history())
    ]
    return Replay(replace(record, action_values=values))


def small_golf(width, depth, cards, actions):
    """The cards are the tableau, row by row, then the waste's card, then the stock."""
    layout = Layout("small", Family.GOLF, columns(width, depth), cards=len(cards.split()))
    return Game(Rules(layout, kings="queens"), cards_in(cards), actions)


class Evenhanded:
    """Explains any game: all legal moves are alike, and it wins one game in four."""

    def __call__(self, observations, masks):
        return masks.argmax(axis=1)

    def explain(self, observations, masks):
        return masks / masks.sum(axis=1, keepdims=True), [0.25] * len(masks)
