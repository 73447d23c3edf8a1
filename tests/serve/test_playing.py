import json

import pytest

from kabal import Game, solve
from kabal.games.catalogue import GAMES
from kabal.games.record import Record, read_record, write_record


def saved_records(tmp_path):
    return [read_record(path) for path in sorted((tmp_path / "out").glob("*-*.json"))]


@pytest.mark.parametrize("game", GAMES)
def test_any_game_is_played_to_its_end_by_its_cards(visitor, tmp_path, game):
    seat, expected = visitor.deal(game, 2), Game(game, 2)
    seat.play_out()
    while not expected.over:
        expected.step(expected.legal_actions()[-1])
    (record,) = saved_records(tmp_path)
    assert (record.game.actions, seat.state["won"]) == (expected.actions, expected.won)


@pytest.mark.parametrize(
    ("game", "faces", "why"),
    [
        ("golf", ["8D"], "8D does not go on 3H."),
        ("golf", ["2S"], "2S is covered."),
        ("golf", ["3H"], "3H is in the waste, so it cannot be taken."),
        ("pyramid", ["2S"], "2S is no king, and has no partner that can be taken."),
        ("pyramid", ["QH", "2S"], "QH and 2S add up to 14, not 13."),
        ("tripeaks", [None], "That card is face down."),
        ("giza", [], "You cannot draw: there is no stock."),
    ],
)
def test_a_refused_click_says_why_and_changes_nothing(visitor, game, faces, why):
    seat = visitor.deal(game, 4)
    before = seat.state["position"]
    answer = seat.take(*faces)
    assert (answer["refused"], answer["note"], answer["position"]) == (True, why, before)


def test_half_a_pair_is_picked_up_and_the_other_half_removes_it(visitor):
    seat = visitor.deal("pyramid", 4)
    assert seat.take("QH")["selected"] == int(seat.key_of("QH"))
    assert seat.take("AS", "QH")["note"] == "Last move: pair QH AS."


def test_a_covered_card_never_stands_for_its_free_twin(visitor):
    seat = visitor.deal("double-pyramid", 2)
    spots, choices = (seat.state["position"][key] for key in ("spots", "choices"))
    usable = {spots[str(key)][5] for choice in choices for key in choice["cards"]}
    twin = next(key for key, spot in spots.items() if spot[4] and spot[5] in usable)
    assert seat.step("take", twin)["note"].endswith("is covered.")


def test_a_restart_of_the_server_loses_no_move_undo_or_second(start):
    seat = start().deal("golf", 4)
    seat.take("4C")
    seat.step("take")
    seat.step("undo", seconds=75)
    later = start()
    again = later.sit(later.ask(later.link(later.ask("/"), "Golf, deal 4")))
    assert again.state | {"note": ""} == seat.state | {"note": ""}
    assert (again.state["moves"], again.state["seconds"]) == (3, 75)


def test_a_window_that_is_behind_makes_no_move_and_catches_up(visitor):
    first = visitor.deal("golf", 4)
    second = visitor.sit(visitor.ask(first.at()))
    first.take("4C")
    assert "another window" in second.step("take")["note"]
    assert second.state["position"] == first.state["position"]


def test_restart_goes_back_to_the_deal_and_trying_again_keeps_the_finished_game(visitor, tmp_path):
    seat = visitor.deal("golf", 4)
    opening = seat.state["position"]
    seat.take("4C")
    assert seat.step("restart")["position"] == opening
    seat.play_out()
    assert visitor.sit(visitor.ask(seat.at("/again"), {})).state["position"] == opening
    assert sorted(record.game.over for record in saved_records(tmp_path)) == [False, True]


def test_every_adviser_that_is_offered_gives_a_legal_move(visitor):
    seat = visitor.deal("golf", 4)
    for agent in ("ppo", "random", "greedy", "ppo-score", "search", "planner", "solver"):
        assert f"<option>{agent}</option>" in seat.page.text
        hint = visitor.ask(seat.at("/hint", more=f"&agent={agent}")).json
        assert hint["action"] in Game("golf", 4).legal_actions()
        assert ("sees every card" in hint["note"]) == (agent == "solver")
    assert "ppo-score" not in visitor.deal("giza").page.text


def test_a_winnable_deal_can_be_won_in_a_game_where_few_can(visitor, tmp_path):
    for _ in range(3):
        visitor.deal("pyramid-strict", kind="winnable")
    assert [solve(record.game).verdict for record in saved_records(tmp_path)] == ["win"] * 3


@pytest.mark.parametrize("deal", ["", "0", "-1", "1-9", "1e3", "²", "9" * 22, "fresh:1"])
def test_only_a_deals_number_is_taken(visitor, tmp_path, deal):
    response = visitor.ask("/deal", {"game": "golf", "deal": deal})
    assert (response.status_code, saved_records(tmp_path)) == (400, [])


@pytest.mark.parametrize("cards", [["52"], ["-1"], ["x"], ["3", "3"], ["1", "2", "3"]])
def test_only_cards_of_the_deal_are_taken(visitor, cards):
    seat = visitor.deal()
    assert visitor.ask(seat.at("/step"), {"card": cards, "version": "0.0"}).status_code == 400


def test_a_damaged_or_foreign_file_is_left_alone_and_the_table_opens(visitor, tmp_path):
    visitor.deal("golf", 4)
    damaged, foreign = (tmp_path / "out" / f"golf-20200101-00000{n}.json" for n in (1, 2))
    damaged.write_text(json.dumps({"format": 1}))
    write_record(foreign, Record(Game("golf", 9), deal=9))
    with pytest.warns(UserWarning, match=damaged.name):
        home = visitor.ask("/").text
    assert ("Golf, deal 4" in home, "deal 9" in home) == (True, False)
