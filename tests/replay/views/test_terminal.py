import io
import re
import sys

import pytest
import typer

from kabal.replay.views.terminal import Viewer, show
from tests.replay.games import replay_of, with_mistakes

RIGHT, LEFT, DOWN, END = "\x1b[C", "\x1b[D", "\x1b[B", "\x1b[F"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def watched(monkeypatch):
    """What a terminal is sent while the keys are typed."""
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)

    def watch(*keys, players=("greedy",)):
        monkeypatch.setattr(sys, "stdin", Terminal())
        monkeypatch.setattr(sys, "stdout", Terminal())
        monkeypatch.setattr(typer, "getchar", iter(keys).__next__)
        show([replay_of(name) for name in players])
        return sys.stdout.getvalue()

    return watch


def test_keys_step_through_the_game_and_stop_at_its_ends():
    viewer, visited = Viewer([replay_of("greedy")]), []
    for key in (LEFT, RIGHT, " ", LEFT, DOWN, END, RIGHT, "g"):
        viewer.press(key)
        visited.append(viewer.move)
    assert visited == [0, 1, 2, 1, 11, 47, 47, 0]


def test_the_winning_line_is_followed_from_just_before_the_losing_move():
    replay = replay_of("greedy")
    viewer = Viewer([replay])
    viewer.press("l")
    assert "[play 3♣]\nMove 2 is a mistake or bad luck" in viewer.column(replay, False)
    viewer.press("w")
    assert "[play 5♥]" in viewer.column(replay, False)
    viewer.press(END)
    assert "winning line (hindsight)" in viewer.column(replay, False)
    assert "· won ·" in viewer.column(replay, False)


def test_m_steps_through_every_players_mistakes():
    record = replay_of("greedy").record
    viewer, visited = Viewer([with_mistakes(record, 1, 15), with_mistakes(record, 0)]), []
    for key in "mmmmMM":
        viewer.press(key)
        visited.append(viewer.move)
    assert visited == [1, 15, 0, 1, 0, 15]
    assert "Move 16 is a mistake" in viewer.column(viewer.replays[0], False)


def test_a_terminal_gets_colour_and_every_key_of_a_fast_typist(watched):
    sent = watched(RIGHT * 3, "q")
    assert "48;5;" in sent
    assert "before move 4 of 47" in sent
    assert "before move 5" not in sent


def test_tab_brings_up_a_player_for_whom_there_is_no_room(watched, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    table_of_random = re.compile(r"^random +$", re.MULTILINE)
    assert not table_of_random.search(watched("q", players=("greedy", "random")))
    assert table_of_random.search(watched("\t", "q", players=("greedy", "random")))


def test_under_no_color_the_whole_game_is_printed_without_escape_codes(watched, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    sent = watched()
    assert "\x1b" not in sent
    assert "move 47 · lost, 4 cards left" in sent
