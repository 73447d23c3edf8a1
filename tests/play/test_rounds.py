import io
import json

import pytest

from kabal import Game, solve
from kabal.core.errors import InputError
from kabal.evaluate import load_result
from kabal.evaluate.saved.reading import saved_game
from kabal.evaluate.tournament import Tournament
from kabal.games.catalogue import rules_for
from kabal.play.rounds import Round, moves_file
from tests.replay.games import GOLF, WINNABLE


@pytest.fixture(autouse=True)
def no_chart(monkeypatch):
    """It takes most of the time of saving a round."""
    monkeypatch.setattr("kabal.evaluate.saved.writing.SavedGames.save_chart", lambda *_: None)


@pytest.fixture
def sit(kabal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(typed, *flags, name="Ada L"):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        usual = ("--agents", "greedy", "--deals", "4-9", "--holes", 2, "--out", "class")
        return kabal("tournament", "golf", *usual, "--name", name, *flags)

    return run


def players(folder="class"):
    return list(load_result(folder).by_agent)


def test_a_round_goes_on_in_the_middle_of_a_hole_and_counts_only_when_whole(sit, tmp_path):
    stopped = sit("4c\nd\n")
    assert (stopped.code, "same command" in stopped.err, players()) == (130, True, ["greedy"])
    assert "Winner" not in stopped.out
    ended = sit("d\nq\nd\nq\n")
    assert (ended.code, players()) == (0, ["greedy", "Ada L"])
    saved = [saved_game(tmp_path / "class", "Ada L", deal).actions for deal in (4, 5)]
    assert saved == [[2, 0, 0], [0]]
    total = next(line for line in ended.out.splitlines() if line.startswith("total"))
    assert total.split()[-1] == str(34 + 35)
    assert sit("").out.endswith(ended.out[ended.out.index("golf, 2 holes") :])


def test_the_end_of_the_input_scores_no_hole(kabal, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("q\n"))
    ran = kabal("tournament", "golf", "--agents", "you", "--holes", 2)
    assert (ran.code, "total" in ran.out) == (130, False)


def test_a_class_is_read_as_agents_are(sit, kabal):
    sit("4c\nq\nq\n")
    sit("d\nq\nq\n", name="os:abort")
    for command in ("compare", "report"):
        assert {"Ada", "os:abort"} <= set(kabal(command, "class").out.replace("|", " ").split())
    watched = kabal("watch", "class", "--agents", "Ada L", "--deals", 4)
    assert "Ada L: stopped after 1 move" in watched.out


def test_saving_changes_no_score(kabal, tmp_path):
    flags = ("pyramid", "--agents", "greedy,solver", "--deals", "fresh:30", "--holes", 12, "--json")
    saved = kabal("tournament", *flags, "--out", tmp_path)
    assert json.loads(saved.out) == json.loads(kabal("tournament", *flags).out)
    assert load_result(tmp_path).spec.deals.name == "fresh:12"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--name", "ppo"), "name of an agent"),
        (("--name", "a,b"), "no comma"),
        (("--name", " "), "1 to 40"),
        (("--name", "a\x1b[2J"), "printable"),
        (("--agents", "you"), "--name"),
        (("--name", "Ada", "--json"), "could not see"),
        (("--name", "Ada", "--deals", "1,1"), "listed twice"),
    ],
)
def test_a_round_that_could_not_be_saved_is_refused_at_once(kabal, tmp_path, flags, cause):
    ran = kabal("tournament", "golf", "--out", tmp_path / "class", *flags)
    assert (ran.code, ran.out, list(tmp_path.iterdir())) == (2, "", [])
    assert cause in ran.err


def test_other_deals_are_refused_for_a_round_that_has_begun_and_for_a_newcomer(sit):
    sit("4c\n")
    for name in ("Ada L", "Bo"):
        ran = sit("q\nq\n", "--deals", "7-8", "--agents", "you", name=name)
        assert (ran.code, ran.out, "deal" in ran.err) == (2, "", True)


def test_a_persons_time_bonus_goes_by_the_clock(tmp_path):
    event = Tournament(rules_for("pyramid"), str(WINNABLE), seed=0, holes=None, par=None)
    round_ = Round(event.spec, "Ada", tmp_path)
    round_.begin()
    (hole,) = round_.holes
    hole.game, hole.seconds = Game(event.rules, WINNABLE, solve(hole.game).actions), 400
    round_.hand_in()
    event.enter_saved(tmp_path)
    by_clock, by_moves = [hole.game.score(seconds=400) + 500], [hole.game.score() + 500]
    assert event.cards["Ada"].scores == round_.card().scores == by_clock != by_moves


def test_a_second_window_cannot_wind_a_round_back(tmp_path):
    spec = Tournament(GOLF, "4-5", 0, None, None).spec
    Round(spec, "Ada", tmp_path).begin()
    first, second = Round(spec, "Ada", tmp_path), Round(spec, "Ada", tmp_path)
    first.holes[0].move(0)
    first.save()
    with pytest.raises(InputError, match="elsewhere"):
        second.save()
    assert Round(spec, "Ada", tmp_path).holes[0].game.actions == [0]


@pytest.mark.parametrize("damage", [{"holes": []}, {"holes": [{"actions": [7, 7]}] * 2}, None])
def test_damaged_moves_are_refused_by_their_files_name(tmp_path, damage):
    spec, path = Tournament(GOLF, "4-5", 0, None, None).spec, moves_file(tmp_path, "Ada")
    Round(spec, "Ada", tmp_path).begin()
    path.write_text(json.dumps(json.loads(path.read_text()) | damage) if damage else "{")
    with pytest.raises(InputError, match=f"{path.name} is damaged"):
        Round(spec, "Ada", tmp_path)
