"""Every game, and a spread of switch combinations, for tests that must hold everywhere."""

import pytest

from kabal.games.catalogue import GAMES, rules_for, title

SWITCHED = [
    rules_for("golf", reveal=True),
    rules_for("tripeaks", face_down=False, kings="dead"),
    rules_for("tripeaks", reveal=True),
    rules_for("black-hole", kings="queens"),
    rules_for("pyramid", overlap=True),
    rules_for("pyramid", passes=2, draw=3, goal="all"),
    rules_for("pyramid", passes=9, stock_live=False),
    rules_for("pyramid-unlimited", reveal=True, overlap=True, goal="all"),
    rules_for("tuts-tomb", draw=1, passes=1, overlap=True),
    rules_for("apophis", scoring="par", overlap=True),
    rules_for("giza", goal="pyramid", overlap=True),
    rules_for("double-pyramid", passes="unlimited", draw=3, overlap=True, goal="pyramid"),
]
RESIZED = [
    rules_for("golf", columns=6, rows=4),
    rules_for("putt-putt", columns=3, rows=1),
    rules_for("golf", columns=17, rows=2),
    rules_for("pyramid", rows=3),
    rules_for("tuts-tomb", rows=9),
    rules_for("apophis", rows=6),
]
SPREAD = [*GAMES.values(), *SWITCHED, *RESIZED]

every_game = pytest.mark.parametrize("rules", GAMES.values(), ids=title)
every_variant = pytest.mark.parametrize("rules", SPREAD, ids=title)
