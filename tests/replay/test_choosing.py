import pytest

from kabal import InputError, rules_for
from kabal.evaluate import evaluate
from kabal.games.record import read_record
from kabal.replay import games_to_watch, save_replay, sources
from tests.replay.games import Evenhanded


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The folder, and the deals that `greedy` won."""
    folder = tmp_path_factory.mktemp("saved")
    result = evaluate("putt-putt", ["greedy", "random"], "1-60", out=folder)
    return folder, (result.won("greedy").nonzero()[0] + 1).tolist()


def test_the_first_win_is_the_same_game_played_now_or_saved(saved, tmp_path):
    folder, wins = saved
    for source, agents, deals in [("putt-putt", "greedy", "1-60"), (folder, (), None)]:
        (games,) = games_to_watch(source, agents, deals, first="win")
        save_replay(tmp_path / "win.json", games)
        record = read_record(tmp_path / "win.json")
        assert (record.player, record.deal, record.game.won) == ("greedy", wins[0], True)
    (games,) = games_to_watch(folder, deals=[wins[0], 1], first="loss")
    assert games[0].record.deal == 1


def test_a_callable_plays_each_deal_under_any_rules_and_explains_itself():
    rules = rules_for("golf", columns=5)
    shown = [game for (game,) in games_to_watch(rules, {"mine": Evenhanded()}, "3-4")]
    assert [(each.label, each.record.deal) for each in shown] == [("mine", 3), ("mine", 4)]
    assert (shown[0].record.game.rules, shown[0].frames[0].estimate) == (rules, 0.25)


def test_a_saved_name_that_would_import_code_is_loaded_only_if_it_is_asked_for(
    tmp_path, monkeypatch
):
    evaluate("golf", {"mine:act": "greedy"}, "1-2", out=tmp_path, jobs=1)
    loaded = []
    monkeypatch.setattr(sources, "agent_for", lambda name, *_, **__: loaded.append(name))
    next(games_to_watch(tmp_path))
    assert loaded == []
    next(games_to_watch(tmp_path, "mine:act"))
    assert loaded == ["mine:act"]


def test_a_saved_game_of_ppo_has_its_probabilities_unasked(tmp_path):
    evaluate("golf", "ppo", "1-2", out=tmp_path, jobs=1)
    (saved,), (now,) = next(games_to_watch(tmp_path)), next(games_to_watch("golf"))
    assert saved.frames[0].estimate is not None
    assert saved.frames == now.frames


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"source": None}, "unknown game None"),
        ({"first": "won"}, "choose from win, loss"),
        ({"repeat": -1}, "repeat must be a whole number"),
        ({"repeat": 1}, "does not apply to a game played now"),
        ({"agents": [3]}, "neither a name nor a callable"),
    ],
)
def test_bad_input_is_refused_at_the_call(arguments, cause):
    with pytest.raises(InputError, match=cause):
        games_to_watch(**{"source": "golf", **arguments})
