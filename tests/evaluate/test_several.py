import json
import shutil
from pathlib import Path

import pytest

from kabal import GAMES, InputError
from kabal.agents.networks import weights
from kabal.core.files import locked
from kabal.evaluate import evaluate, evaluate_games, load_result
from kabal.evaluate.saved import reading

BOTH = ["golf", "pyramid"]

pytestmark = pytest.mark.usefixtures("policies")


@pytest.fixture(autouse=True)
def no_chart(monkeypatch):
    monkeypatch.setattr("kabal.evaluate.saved.chart.save_chart", lambda result, path: None)


def counted(monkeypatch, module, name):
    """The first argument of each call."""
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *a: calls.append(a[0]) or function(*a))
    return calls


def test_each_game_is_played_and_saved_as_it_would_be_alone():
    results = evaluate_games(BOTH, "random", "1-20", seed=3, out="all", reveal=True)
    assert list(results) == BOTH
    for game, result in results.items():
        alone = evaluate(game, "random", "1-20", seed=3, reveal=True)
        assert (result.spec, result.agents) == (alone.spec, load_result(f"all/{game}").agents)
        assert result.rows()["score"].tolist() == alone.rows()["score"].tolist()


def test_weights_are_loaded_once_and_saved_rows_are_read_once(monkeypatch):
    evaluate_games(BOTH, "greedy", "1-2", out="all")
    loads = counted(monkeypatch, weights, "read_tensors")
    reads = counted(monkeypatch, reading, "read_episodes")
    evaluate_games(BOTH, "ppo", "1-2", out="all")
    assert [path.parent.name for path in loads] == [path.parent.name for path in reads] == BOTH


def test_an_agents_name_may_hold_the_games(policies):
    policies.write_text(policies.read_text() + "\ngolf, pyramid = first, broken\n")
    with pytest.warns(UserWarning, match="mine:{game} failed in pyramid"):
        results = evaluate_games(BOTH, "mine:{game}", "1-2")
    assert [list(result.agents) for result in results.values()] == [["mine:{game}"], []]


def test_a_later_game_that_is_in_use_or_stale_is_refused_before_any_work(monkeypatch):
    evaluate("pyramid", "greedy", "1-9", out="all/pyramid")
    with locked(Path("all/pyramid")), pytest.raises(InputError, match=r"in pyramid: .* in use"):
        evaluate_games(BOTH, "greedy", "1-9", out="all")
    monkeypatch.setattr("kabal.agents.loading.Greedy", lambda _: lambda _, masks: masks.argmax(1))
    with pytest.raises(InputError, match="in pyramid: greedy no longer plays"):
        evaluate_games(BOTH, "greedy", "1-9", out="all")
    assert not Path("all/golf").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("golf,pyramd --out all", "unknown game 'pyramd'"),
        (", --out all", "name the games"),
        ("golf,giza --rule kings=wrap --out all", "in giza: "),
        ("golf,pyramid --out all", "differs in its deals"),
        ("golf,pyramid --out all/pyramid", "holds an evaluation of one game"),
    ],
)
def test_a_fault_in_any_game_is_refused_before_any_work(kabal, arguments, cause):
    evaluate("pyramid", "greedy", "1-2", out="all/pyramid")
    ran = kabal("evaluate", *arguments.split(), "--agents=random", "--deals=1-3")
    assert (ran.code, cause in ran.err, list(Path("all").rglob("golf"))) == (2, True, [])


def test_several_games_are_saved_apart_and_resumed(kabal):
    command = "evaluate", "golf, pyramid", "--agents=greedy", "--deals=1-20", "--out=all", "--json"
    first = json.loads(kabal(*command).out)
    assert [result["game"] for result in first] == ["golf", "pyramid"]
    assert json.loads(Path("all/pyramid/summary.json").read_text()) == first[1]
    shutil.rmtree("all/pyramid")
    again = kabal(*command)
    assert json.loads(again.out)[0] == first[0]  # its seconds too
    assert again.err.count("kept from") == 1


def test_all_is_every_game(kabal):
    ran = kabal("evaluate", "all", "--agents=random", "--deals=1-2", "--json")
    assert [result["game"] for result in json.loads(ran.out)] == list(GAMES)
