import json

import numpy as np
import pytest

from kabal.agents.baselines import random_agent
from kabal.agents.calling import play_game
from kabal.core.errors import InputError
from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from kabal.games.record import Record, read_record, write_record
from tests.spread import every_variant


@pytest.fixture
def path(tmp_path):
    """Golf deal 4: play 4C, play 3C, draw, draw."""
    path = tmp_path / "game.json"
    write_record(path, Record(Game(rules_for("golf"), 4, [2, 4, 0, 0]), "greedy", 4))
    return path


def edit(path, **changes):
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


@every_variant
def test_a_record_replays_to_the_same_position(rules, tmp_path):
    game = play_game(random_agent, Game(rules, 9))
    write_record(tmp_path / "game.json", Record(game, "Åse", 9, seconds=61, undos=2, reshuffle=0))
    read = read_record(tmp_path / "game.json")
    assert (read.game.rules, read.game.actions) == (rules, game.actions)
    assert np.array_equal(read.game.position, game.position)
    assert (read.player, read.deal, read.seconds, read.undos) == ("Åse", 9, 61, 2)
    assert read.reshuffle == 0


def test_format_rules_cards_and_actions_are_enough(path):
    saved = json.loads(path.read_text())
    path.write_text(json.dumps({k: saved[k] for k in ("format", "rules", "cards", "actions")}))
    assert read_record(path).game.cards_left == 33


def test_action_values_must_be_probabilities(path):
    positions = read_record(path).game.history()
    edit(path, action_values=[dict.fromkeys(game.legal_actions(), 1) for game in positions])
    assert read_record(path).action_values[0] == {0: 1, 2: 1}
    edit(path, action_values=[dict.fromkeys(game.legal_actions()) for game in positions])
    assert read_record(path).action_values[0] == {0: None, 2: None}
    edit(path, action_values=[dict.fromkeys(game.legal_actions(), 2) for game in positions])
    with pytest.raises(InputError, match="a probability"):
        read_record(path)


def test_a_file_that_breaks_off_says_at_which_move(path):
    text = json.dumps(json.loads(path.read_text()))
    path.write_text(text[: text.index("[2, 4, 0") + len("[2, 4, 0")])
    with pytest.raises(InputError, match="cut short after move 2"):
        read_record(path)


def test_a_file_cut_anywhere_is_refused(path):
    text = path.read_text().strip()
    for length in range(len(text)):
        path.write_text(text[:length])
        with pytest.raises(InputError, match="cut short"):
            read_record(path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"actions": [2, 4]}, "cut short after move 2 of 4"),
        ({"actions": [2, 4, 7, 0]}, "move 3: action 7 is illegal"),
        ({"actions": [2, 10**30]}, "move 2: action 1000"),
        ({"actions": [2, False]}, "move 2: false is not"),
        ({"actions": "2 4"}, '"actions" must be a list'),
        ({"format": 2}, "has format 2, and this Kabal reads up to format 1"),
        ({"format": None}, "names no format"),
        ({"cards": "AS AS"}, "AS twice"),
        ({"cards": 4}, '"cards" must be'),
        ({"rules": {"layout": "klondike"}}, "unknown layout 'klondike'"),
        ({"rules": {"layout": "golf", "passes": 2}}, "'passes' does not apply"),
        ({"player": "\x1b[2J"}, '"player" must be printable'),
        ({"seconds": -1}, '"seconds" must be'),
        ({"padding": " " * 2**20}, "larger than 1 MB"),
    ],
)
def test_a_bad_record_is_refused_with_the_cause(path, changes, cause):
    edit(path, **changes)
    with pytest.raises(InputError, match=cause):
        read_record(path)
