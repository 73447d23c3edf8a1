"""What a release printed and saved still works. Add to these fixtures; never change them."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from kabal.evaluate.saved.reading import saved_game, saved_spec
from kabal.play.rounds import Round
from kabal.serve.shelf import Shelf

SAVED = Path(__file__).with_name("format-1")


@pytest.fixture
def saved(tmp_path):
    return shutil.copytree(SAVED, tmp_path / "saved")


def keys(content, path=""):
    if isinstance(content, dict):
        for key, value in content.items():
            yield f"{path}.{key}"
            yield from keys(value, f"{path}.{key}")
    elif isinstance(content, list) and content:
        yield from keys(content[0], f"{path}[]")


@pytest.mark.parametrize(
    ("command", "promised"), json.loads((SAVED / "json-keys.json").read_text()).items()
)
def test_every_promised_json_key_is_printed(kabal, saved, monkeypatch, command, promised):
    monkeypatch.chdir(saved)
    assert set(promised) <= set(keys(json.loads(kabal(*command.split(), "--json").out)))


def test_a_saved_result_opens_whole_and_takes_another_agent(kabal, saved):
    folder = saved / "golf-result"
    then = json.loads((folder / "summary.json").read_text())["agents"]
    now = json.loads(
        kabal("evaluate", "golf", "--agents=random", "--deals=1-40", "--out", folder, "--json").out
    )
    for name, standing in then.items():
        for key, value in standing.items():
            assert now["agents"][name][key] == (
                value if key == "settings" else pytest.approx(value)
            )
    assert (
        kabal("watch", folder, "--agents=solver", "--deals=2", "--out", saved / "won.json").code
        == 0
    )
    assert len(json.loads((saved / "won.json").read_text())["actions"]) >= 35


@pytest.mark.parametrize(("format", "checksum"), [(3, False), (3, True), (4, True)])
def test_a_stopped_evaluation_goes_on(kabal, tmp_path, monkeypatch, format, checksum):
    """It has all of `greedy`'s games, and 4 of 6 of a policy's. Format 3 had no manifest."""
    folder = shutil.copytree(
        SAVED.with_name(f"format-{format}") / "stopped-result", tmp_path / "it"
    )
    if not checksum:  # as the earliest were saved
        index = folder / "unfinished.json"
        begun = json.loads(index.read_text())
        del begun["agents"]["stopper:act"]["sha256"]
        index.write_text(json.dumps(begun))
    _, *rows = next(folder.glob("unfinished-*.csv")).read_text().splitlines(keepends=True)
    then = (folder / "games.csv").read_text() + "".join(rows)
    monkeypatch.syspath_prepend(SAVED.with_name("format-4"))
    command = "evaluate golf --agents=stopper:act --deals=1-6 --batch=2 --resume --out"
    assert kabal(*command.split(), folder).code == 0
    assert len(sys.modules.pop("stopper").openings) == 2
    assert (folder / "games.csv").read_text().startswith(then)
    assert not list(folder.glob("unfinished*"))


def test_an_old_result_learns_that_its_run_was_stopped(kabal, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAVED.with_name("format-3"), tmp_path / "saved"))
    ran = kabal(*["evaluate", "golf", "--agents=graph-run", "--deals=1-30", "--out=golf-result"])
    assert "30 of 30 kept" in ran.err
    assert "graph-run: an unfinished run, stopped at 8" in kabal("report", "golf-result").out


def test_a_saved_record_opens_whole(kabal, saved):
    assert kabal("watch", saved / "record.json", "--out", saved / "again.json").code == 0
    then, now = (json.loads((saved / name).read_text()) for name in ("record.json", "again.json"))
    assert {key: now[key] for key in then} == then | {"format": now["format"]}


def test_a_saved_regret_opens_whole(kabal, tmp_path):
    folder = shutil.copytree(SAVED.with_name("format-2") / "regret", tmp_path / "regret")
    then = json.loads((folder / "regret.json").read_text())
    decisions = (folder / "decisions.csv").read_bytes()
    flags = ["--agents=greedy,random", "--deals=3-4", "--reshuffles=2", "--json"]
    now = json.loads(kabal("regret", "golf", *flags, "--out", folder).out)
    assert (folder / "decisions.csv").read_bytes() == decisions
    assert set(keys(then)) <= set(keys(now))
    for name, agent in then["agents"].items():
        for key in ("mistake_rate", "decisions"):
            assert now["agents"][name][key] == pytest.approx(agent[key])
        assert now["agents"][name]["regret"] == pytest.approx(min(agent["regret"], then["optimum"]))


def test_a_saved_dataset_opens_whole(kabal, tmp_path):
    saved = SAVED.with_name("format-2") / "dataset"
    folder = shutil.copytree(saved, tmp_path / "dataset")
    flags = ["--agents=greedy", "--deals=1000001-1000002", "--reshuffles=2"]
    assert kabal("dataset", "golf", *flags, "--out", folder).code == 0
    with np.load(saved / "dataset.npz") as then, np.load(folder / "dataset.npz") as now:
        np.testing.assert_equal(dict(now), dict(then))


def test_a_saved_regret_of_losing_moves_opens_whole(kabal, tmp_path):
    folder = shutil.copytree(SAVED.with_name("format-4") / "losses", tmp_path / "losses")
    then = json.loads((folder / "regret.json").read_text())["agents"]["greedy"]
    now = json.loads(kabal("regret", folder, "--nodes=1", "--json").out)["agents"]["greedy"]
    assert then["proven"] > 0 and {key: now[key] for key in then} == then


def test_a_round_that_was_broken_off_goes_on_from_its_last_move(tmp_path):
    folder = shutil.copytree(SAVED.with_name("format-4") / "round", tmp_path / "round")
    round_ = Round(saved_spec(folder)[0], "Ada", folder)
    assert round_.current == 1
    round_.holes[1].resign()
    round_.hand_in()
    assert [list(saved_game(folder, "Ada", deal).actions) for deal in (1, 2)] == [[0], [0, 0]]


def test_a_game_of_the_table_goes_on_and_keeps_its_number_to_itself(tmp_path):
    folder = shutil.copytree(SAVED.with_name("format-4") / "games", tmp_path / "games")
    (game,) = Shelf(folder).games()
    assert (list(game.session.game.actions), game.heading) == ([2, 0], "Golf, a random deal")
