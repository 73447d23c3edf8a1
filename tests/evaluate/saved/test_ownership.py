import json
import subprocess
import sys

import pytest

from kabal import Game, InputError
from kabal.evaluate import evaluate, load_result
from kabal.games.cards import card_names

DEAL = card_names(Game("golf", 2).cards) + "  # mine\n"


@pytest.mark.parametrize("name", ["deals.txt", "games.csv", "summary.json", "chart.png"])
@pytest.mark.parametrize("overwrite", [False, True])
def test_a_users_file_is_never_replaced_and_overwrite_is_not_advised(tmp_path, name, overwrite):
    (tmp_path / name).write_text(DEAL)
    with pytest.raises(InputError, match=f"did not write .*{name}") as refusal:
        evaluate("golf", "greedy", tmp_path / name, out=tmp_path, overwrite=overwrite)
    assert "overwrite" not in str(refusal.value).replace(str(tmp_path), "")
    assert {p.name: p.read_text() for p in tmp_path.glob("[a-z]*")} == {name: DEAL}


def test_another_evaluation_is_set_aside_whole_and_the_users_files_stay(tmp_path):
    old = evaluate("golf", ["greedy", "random"], "1-5", out=tmp_path)
    (tmp_path / "deals.txt").write_text(DEAL)
    with pytest.warns(UserWarning, match="is now in .*replaced-1"):
        evaluate("golf", "greedy", "1-6", out=tmp_path, overwrite=True)
    assert load_result(tmp_path / "replaced-1").to_json() == old.to_json()
    assert load_result(tmp_path).to_json()["deals"] == 6
    assert (tmp_path / "deals.txt").read_text() == DEAL


def test_another_callable_under_the_same_name_is_played_again(tmp_path):
    policies = lambda _, masks: masks.argmax(1), lambda _, masks: 7 - masks[:, ::-1].argmax(1)
    first, second = (
        evaluate("golf", {"it": p}, "1-9", out=tmp_path).agents["it"] for p in policies
    )
    assert first.cards_left > second.cards_left == load_result(tmp_path).agents["it"].cards_left


FLAKY = """
import os
games = 0

def act(observations, masks):
    global games
    games += int((observations[:, 36] == 0).sum())
    os.write(1, b"noise")
    if games > 25 and os.path.exists("busy"):
        raise MemoryError("out of GPU memory")
    return masks.argmax(1)
"""


def test_a_passing_exception_keeps_the_rows_and_noise_stays_out_of_the_json(tmp_path):
    (tmp_path / "flaky.py").write_text(FLAKY)
    (tmp_path / "busy").touch()
    flags = "evaluate golf --agents flaky:act --deals 1-40 --batch 5 --out out --json"
    command = [sys.executable, "-m", "kabal", *flags.split()]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "flaky.py, line 10" in json.loads(ran.stdout)["failed"]["flaky:act"]
    (tmp_path / "busy").unlink()
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "flaky:act: 20 of 40 kept" in ran.stderr
    assert json.loads(ran.stdout)["agents"]["flaky:act"]["illegal"] == 0
