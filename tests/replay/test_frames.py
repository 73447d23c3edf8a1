import numpy as np
import pytest

from kabal.games.catalogue import rules_for
from kabal.games.game import Game
from kabal.games.record import Record
from kabal.replay.frames import Replay
from tests.replay.games import GOLF, WINNABLE, Evenhanded, replay_of

OPENING = Record(Game(GOLF, WINNABLE, [2, 4]), "mine")


def explaining(explain):
    agent = Evenhanded()
    agent.explain = explain
    return Replay(OPENING, agent)


def test_a_frame_lists_the_legal_moves_with_what_the_agent_thinks_of_them():
    frame = Replay(OPENING, Evenhanded()).frames[1]
    assert [(choice.words, choice.chosen) for choice in frame.choices] == [
        ("draw", False),
        ("play 5♥", False),
        ("play 3♣", True),
    ]
    assert [choice.probability for choice in frame.choices] == pytest.approx([1 / 3] * 3)
    assert (frame.estimate, frame.score) == (0.25, 34)


def test_an_agent_may_give_an_estimate_without_probabilities():
    frame = explaining(lambda _, masks: (None, np.ones(len(masks)))).frames[0]
    assert (frame.estimate, frame.choices[0].probability) == (1, None)


@pytest.mark.parametrize(
    ("explain", "cause"),
    [
        (lambda _, masks: 1 / 0, "division by zero"),
        (lambda _, masks: (masks[:, :2], None), "shape"),
        (lambda _, masks: (masks * np.nan, None), "not between 0 and 1"),
    ],
)
def test_a_broken_explanation_is_left_out_with_a_warning(explain, cause):
    with pytest.warns(UserWarning, match=f"mine could not explain its moves: .*{cause}"):
        frames = explaining(explain).frames
    assert [frame.choices[0].probability for frame in frames] == [None] * 3


def test_a_persons_time_bonus_is_charged_by_the_second():
    game = replay_of("solver", rules_for("pyramid")).record.game
    slow, quick = (Replay(Record(game, seconds=s)).frames[-1].score for s in (400, 100))
    assert quick - slow == 300
