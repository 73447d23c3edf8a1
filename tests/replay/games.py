"""Games and agents that the replay tests share."""

from kabal.agents.loading import agent_for
from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from kabal.games.record import Record
from kabal.replay.sources import PlayOptions, played

GOLF = rules_for("golf")
WINNABLE, HOPELESS = 4, 1
"""Golf deals. Greedy loses the first at its second move, by playing 3C and not 5H."""


def replay_of(name, rules=GOLF, deal=WINNABLE):
    agent = None if name == "solver" else agent_for(name, rules)
    return played(name, agent, Record(Game(rules, deal), deal=deal), PlayOptions())


class Evenhanded:
    """Explains any game: all legal moves are alike, and it wins one game in four."""

    def __call__(self, observations, masks):
        return masks.argmax(axis=1)

    def explain(self, observations, masks):
        return masks / masks.sum(axis=1, keepdims=True), [0.25] * len(masks)
