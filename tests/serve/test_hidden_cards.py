"""A hidden card never reaches the browser before the game is over."""

import json
import re
import shutil
from unittest.mock import Mock

import numpy as np
import pytest

from kabal import Game
from kabal.games.cards import HIDDEN, card_name
from kabal.games.setting_up import piles_of
from kabal.play.session import Session
from kabal.serve.pages import home
from kabal.serve.shelf import key_of

HIDING = ["golf", "tripeaks", "pyramid", "tuts-tomb", "apophis", "double-pyramid"]


def faces_in(state):
    named = re.findall(r"\b(?:10|[2-9ATJQK])[CSHD]\b", json.dumps(state))
    return {face.replace("10", "T") for face in named}


def faces_seen(game):
    lying = np.concatenate(piles_of(game.rules, game.position))
    unseen = {card ^ HIDDEN for card in lying.tolist() if card & HIDDEN}
    return {card_name(card) for card in game.cards.tolist() if card not in unseen}


@pytest.mark.parametrize("name", ["golf", "tripeaks", "pyramid", "apophis"])
def test_no_answer_in_a_whole_game_names_a_card_that_has_not_been_seen(visitor, name):
    seat, game = visitor.deal(name, 3), Game(name, 3)
    assert len(faces_seen(game)) < 52
    while not game.over:
        assert faces_in(seat.state) <= faces_seen(game)
        choice = seat.state["position"]["choices"][-1]
        seat.step("take", *choice["cards"])
        game.step(choice["action"])


def ask_everything(visitor, moves):
    """All that can be asked about a game that goes on. It clicks some of the hidden cards too."""
    seat = visitor.deal(kind="random")
    for _ in range(moves):
        seat.step("take", *seat.state["position"]["choices"][0]["cards"])
    seat.step("undo")
    spots = seat.state["position"]["spots"]
    hidden = [key for key, spot in spots.items() if not spot[5]]
    free = next(key for key, spot in spots.items() if spot[5] and not spot[4])
    for key in (*hidden[:2], *hidden[-2:]):
        seat.step("take", key)
        seat.step("take", free, key)
    for address in ("/", seat.at(), seat.at("/hint", more="&agent=greedy")):
        visitor.ask(address)
    for room, ending, data in [
        ("replays", "", None),
        ("replays", "/download", None),
        ("replays", "/play-on", {"actions": ""}),
        ("games", "/again", {}),
    ]:
        assert visitor.ask(seat.at(ending, room), data).status_code >= 400
    seat.step("restart")
    return [(each.status, sorted(each.headers), each.text) for each in visitor.heard]


@pytest.mark.parametrize("name", HIDING)
def test_every_response_is_the_same_whatever_the_hidden_cards_are(
    start, tmp_path, monkeypatch, name
):
    game = Game(name, 3, [0, 0, 0])
    twins = {3: game.after(0), 77: game.resampled(1).after(0)}
    assert twins[3].cards.tolist() != twins[77].cards.tolist()
    monkeypatch.setattr("kabal.serve.shelf.time.strftime", lambda _: "20200101-000000")
    heard = []
    for number, twin in twins.items():
        monkeypatch.setattr(home, "new_session", Mock(return_value=Session(twin, number)))
        heard.append(ask_everything(start(), len(game.actions)))
        shutil.rmtree(tmp_path / "out")
    assert heard[0] == heard[1]


def test_a_random_deals_number_is_told_only_at_the_end(visitor):
    seat = visitor.deal(kind="random")
    assert seat.state["heading"] == "Golf, a random deal"
    assert re.fullmatch(r"Golf, deal \d+", seat.step("resign")["heading"])


@pytest.mark.parametrize("game", ["pyramid", "golf", "tuts-tomb"])
def test_no_replay_shows_the_cards_of_an_unfinished_game_in_any_layout(results, visitor, game):
    seat, replay = visitor.deal(game, 4), f"/replays/{key_of(results)}%s?game=3&quick=1"
    for ending, data in [("", None), ("/download", None), ("/play-on", {"actions": ""})]:
        refusal = visitor.ask(replay % ending, data)
        assert (refusal.status_code, seat.key in visitor.link(refusal, "Go to")) == (409, True)
    seat.step("resign")
    assert visitor.ask(replay % "").status_code == 200


def test_the_coming_holes_of_a_round_cannot_be_seen_in_any_way(results, visitor):
    key = key_of(results)
    finished = visitor.deal("pyramid", 2)
    finished.step("resign")
    seat = visitor.join(results=key)
    assert seat.state["heading"] == "Pyramid, hole 1 of 60"
    ways = [
        (f"/games/{seat.key}?hole=2", None),
        (f"/games/{seat.key}/step?hole=2", {"version": "0.0"}),
        (f"/games/{seat.key}/hint?hole=1&agent=solver", None),
        (f"/replays/{seat.key}?hole=1", None),
        (f"/replays/{seat.key}/download?hole=2", None),
        (f"/replays/{key}?game=1", None),
        (finished.at(room="replays"), None),
        (finished.at("/again"), {}),
        (finished.at("/step"), {"do": "undo", "version": finished.state["version"]}),
        ("/deal", {"game": "pyramid", "deal": 2}),
    ]
    assert [way for way, data in ways if visitor.ask(way, data).status_code < 400] == []
    visitor.ask(f"/rounds/{seat.key}/withdraw", {})
    assert visitor.ask(f"/replays/{key}?game=1&quick=1").status_code == 200
    assert "withdrawn" in visitor.ask("/rounds", {"name": "Ada", "results": key}).text
