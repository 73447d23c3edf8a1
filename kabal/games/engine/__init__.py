"""The compiled rules: positions, moves, observations and scores."""

from kabal.games.engine.step import GOLF as GOLF
from kabal.games.engine.step import cards_left as cards_left
from kabal.games.engine.step import legal as legal
from kabal.games.engine.step import move as move
from kabal.games.engine.step import start as start
