import io
import re

from kabal.evaluate import load_result
from kabal.evaluate.saved.reading import saved_game


def scorecard(visitor, seat):
    page = visitor.ask(f"/rounds/{seat.key}").text
    rows = [re.sub("<[^>]*>", " ", row).split() for row in re.findall("(?s)<tr .*?</tr>", page)]
    return {name: cells for name, *cells in rows}


def test_a_round_outlasts_the_server_and_ends_as_an_evaluation(start, tmp_path):
    folder, visitor = tmp_path / "out" / "rounds" / "golf-4-5", start()
    seat = visitor.join("Ada", game="golf", holes=2, first=4)
    seat.take("4C")
    assert [seat.step(do)["note"] for do in ("undo", "restart")] == ["No undo in a round."] * 2
    seat.step("resign")
    greedy = load_result(folder).by_agent["greedy"].column("score").tolist()
    card = scorecard(visitor, seat)
    assert (card["Ada"], card["greedy"][2:]) == (["34", "+30", "34"], [str(greedy[0])])
    assert list(load_result(folder).by_agent) == ["ppo", "greedy"]

    visitor = start()
    seat = visitor.sit(visitor.ask(visitor.link(visitor.ask("/"), "the round of Ada")))
    seat.play_out()
    card, last = scorecard(visitor, seat), saved_game(folder, "Ada", 5)
    assert (last.over, list(card)[-1]) == (True, "Ada")
    assert (
        card["Ada"][0]
        == str(34 + last.score())
        == str(load_result(folder).by_agent["Ada"].sum("score"))
    )


def test_a_round_begun_in_the_terminal_goes_on_in_the_browser(
    kabal, visitor, tmp_path, monkeypatch
):
    monkeypatch.setattr("sys.stdin", io.StringIO("q\nd\nd\n"))
    flags = ("--agents", "greedy", "--deals", "fresh:2", "--out", tmp_path / "served" / "class")
    kabal("tournament", "golf", "--name", "Ada", *flags)
    key = visitor.link(visitor.ask("/"), "class").partition("?")[0].rpartition("/")[2]
    state = visitor.join(" Ada ", results=key).state
    assert (state["heading"], state["moves"]) == ("Golf, hole 2 of 2", 2)


def test_an_agents_name_is_refused_before_anything_is_saved(visitor, tmp_path):
    refusal = visitor.ask("/rounds", {"name": "ppo", "game": "golf"})
    assert (refusal.status_code, list((tmp_path / "out").iterdir())) == (400, [])
