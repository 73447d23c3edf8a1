"""What `kabal regret` has saved."""

import json
import shutil
import sys
from pathlib import Path

import pytest


def test_saved_answers_open_whole_and_go_on(kabal, tmp_path, monkeypatch):
    """They are all of `greedy`'s, and 25 of 40 from a policy that failed."""
    folder = shutil.copytree(Path(__file__).with_name("answers-1"), tmp_path / "saved")
    rows, then = (folder / "answers.csv").read_text(), (folder / "regret.json").read_text()
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    command = "regret golf --agents=frozen_policy:act --positions=40 --seed=2 --out=. --json"
    now = json.loads(kabal(*command.split()).out)["agents"]
    assert len(sys.modules.pop("frozen_policy").calls) == 25 + 15  # the saved ones are checked
    assert (folder / "answers.csv").read_text().startswith(rows)
    assert list(now) == ["greedy", "frozen_policy:act"]
    for key, value in json.loads(then)["agents"]["greedy"].items():
        assert now["greedy"][key] == pytest.approx(value)


def test_saved_regret_on_own_games_opens_with_no_search(kabal, tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).with_name("format-2") / "regret", tmp_path / "saved")
    rows, then = (folder / "decisions.csv").read_text(), (folder / "regret.json").read_text()
    monkeypatch.setattr("kabal.regrets.labelling.fair_decisions", pytest.fail)
    command = "regret golf --agents=greedy --deals=3-4 --reshuffles=2 --json --out"
    now = json.loads(kabal(*command.split(), folder).out)["agents"]
    assert (folder / "decisions.csv").read_text() == rows
    for name, agent in json.loads(then)["agents"].items():
        assert now[name]["mistake_rate"] == pytest.approx(agent["mistake_rate"])
