import html
import json
import re
import threading

import pytest

from kabal import Game
from kabal.replay import games_to_watch, save_replay
from kabal.replay.views.table import position_json
from kabal.serve.pages import reviewing
from kabal.serve.shelf import key_of


def data_of(page):
    return json.loads(re.search('type="application/json">(.*?)</script>', page.text)[1])


@pytest.fixture
def lost(visitor):
    seat = visitor.deal("golf", 4)
    seat.take("4C")
    seat.step("resign")
    return seat


def test_a_review_is_of_the_persons_game_beside_ppos(visitor, lost):
    page = visitor.ask(lost.at(room="replays", more="&quick=1"))
    you, ppo = data_of(page)["players"]
    assert (you["name"], len(you["frames"]), ppo["name"]) == ("you", 2, "ppo")


def test_a_slow_review_shows_its_progress_and_play_goes_on(visitor, lost, monkeypatch):
    reached, free = threading.Event(), threading.Event()

    def slowly(replays, memory, progress):
        progress(0.25)
        reached.set()
        free.wait()
        return replays

    monkeypatch.setattr(reviewing, "with_odds", slowly)
    waiting = visitor.ask(lost.at(room="replays"), wait=False)
    assert (waiting.status_code, reached.wait(100)) == (202, True)
    progress = json.loads(re.search(r'ask\((".*")\)', waiting.text)[1])
    assert visitor.ask(progress).json["share"] == 0.25
    assert visitor.deal("golf", 5).step("take")["moves"] == 1
    free.set()
    assert visitor.ask(lost.at(room="replays")).status_code == 200


def test_odds_that_need_more_than_the_memory_are_refused_and_can_be_left_out(start, lost):
    visitor = start(memory=2**20)
    refusal = visitor.ask(lost.at(room="replays"))
    assert (refusal.status_code, "the budget is 1.0 MB" in refusal.text) == (400, True)
    assert visitor.ask(visitor.link(refusal, "without the odds")).status_code == 200


def test_a_download_is_the_page_that_watch_saves_and_holds_no_token(results, visitor, tmp_path):
    download = visitor.ask(f"/replays/{key_of(results)}/download?game=6&agent=1&quick=1")
    save_replay(tmp_path / "game.html", next(games_to_watch(results, ["random"], deals=7)))
    assert (tmp_path / "game.html").read_bytes().startswith(download.data)
    assert download.headers["Content-Disposition"] == "attachment; filename=pyramid-deal-7.html"
    assert "token" not in download.text


def test_play_goes_on_from_any_position_and_its_replay_stays_open(visitor, lost):
    review = lost.at(room="replays", more="&quick=1")
    play_on = html.unescape(data_of(visitor.ask(review))["links"]["play_on"])
    seat = visitor.sit(visitor.ask(play_on, {"actions": "2,3,0"}))
    assert seat.state["position"] == json.loads(
        json.dumps(position_json(Game("golf", 4, [2, 3, 0])))
    )
    assert visitor.ask(review).status_code == 200
    seat.step("resign")
    second = data_of(visitor.ask(seat.at(room="replays", more="&quick=1")))
    assert second["players"][0]["name"] == "you, from move 4"


@pytest.mark.parametrize("actions", ["7", "2,,0", "999", "draw", "-1", ",".join("0" * 17)])
def test_play_goes_on_only_from_a_position_of_that_deal(visitor, lost, actions):
    assert visitor.ask(lost.at("/play-on", "replays"), {"actions": actions}).status_code == 400
