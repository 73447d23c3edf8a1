import csv
import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

import pytest
import torch
from stable_baselines3.common.callbacks import (
    BaseCallback,
    CheckpointCallback,
    StopTrainingOnRewardThreshold,
)
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from kabal import GAMES, Game, InputError, load_agent
from kabal.agents.loading import SHIPPED
from kabal.core.files import locked
from kabal.evaluate import evaluate
from kabal.train import train
from kabal.train.runs import run, setting_up

TINY = {"envs": 16, "rollout": 8, "minibatch": 64, "validation_deals": 4}


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    train("golf", folder, steps=4000, tensorboard=True, **TINY)
    return folder


@pytest.mark.parametrize(("game", "steps"), [("putt-putt", 280_000), ("pyramid", 120_000)])
def test_ppo_learns_to_beat_greedy_from_nothing(tmp_path, game, steps):
    train(game, tmp_path, steps=steps, envs=128, validation_deals=4)
    greedy, trained = evaluate(game, ["greedy", str(tmp_path)], "fresh:1000").agents.values()
    assert trained.interval[0] > greedy.interval[1]


@pytest.mark.parametrize(
    ("game", "steps", "sign"), [("golf", 200_000, -1), ("par-pyramid", 80_000, 1)]
)
def test_training_for_the_score_beats_greedy_at_it(tmp_path, game, steps, sign):
    train(game, tmp_path, objective="score", steps=steps, envs=64, validation_deals=4)
    greedy, trained = evaluate(game, ["greedy", tmp_path], "fresh:1000").agents.values()
    assert sign * trained.score > sign * greedy.score + 0.3
    opening = Game(GAMES[game], 1)
    assert load_agent(tmp_path, game).explain([opening.observation()], [opening.mask()])[1] is None
    assert "--objective score" in (tmp_path / "weights.json").read_text()


def test_the_run_folder_describes_itself(unbroken):
    saved = json.loads((unbroken / "run.json").read_text())
    assert saved["rules"] == GAMES["golf"].to_json()
    assert saved["settings"]["steps"] == 4000
    assert saved["versions"]["torch"] == version("torch")
    log = list(csv.DictReader((unbroken / "log.csv").read_text().splitlines()))
    assert int(log[-1]["steps"]) >= 4000 > int(log[-2]["steps"])
    assert log[-1]["validation_win_rate"] and float(log[-1]["cpu_seconds"]) > 0
    assert {"approx_kl", "clip_fraction", "explained_variance"} < set(log[-1])
    assert (unbroken / "curve.png").read_bytes().startswith(b"\x89PNG")
    board = EventAccumulator(str(unbroken / "tensorboard")).Reload()
    assert len(board.Scalars("train/value_loss")) == len(log)


def test_the_saved_command_trains_the_same_weights_and_another_seed_does_not(
    unbroken, tmp_path, kabal
):
    command = json.loads((unbroken / "weights.json").read_text())["training"]["command"]
    assert kabal(*command.split()[1:], "--out", tmp_path / "again").code == 0
    train("golf", tmp_path / "other", steps=4000, seed=1, **TINY)
    assert weights(tmp_path / "again") == weights(unbroken) != weights(tmp_path / "other")


def test_the_saved_command_names_what_differs_from_the_agent_it_began_with(tmp_path, kabal):
    first, again = tmp_path / "first", tmp_path / "again"
    train("golf", first, init="ppo-score", objective="win", steps=200, **TINY)
    command = json.loads((first / "weights.json").read_text())["training"]["command"]
    assert kabal(*command.split()[1:], "--out", again).code == 0
    assert (again / "run.json").read_text() == (first / "run.json").read_text()


def test_the_weights_say_how_much_of_the_budget_was_spent(unbroken, tmp_path):
    status = train("golf", tmp_path, steps=4000, callback=lambda *_: False, **TINY)
    whole, part = (json.loads((f / "weights.json").read_text()) for f in (unbroken, tmp_path))
    assert (whole["training"]["progress"], part["training"]["progress"]) == (1, status.steps / 4000)


def test_the_weights_do_not_depend_on_the_threads(unbroken, tmp_path):
    for threads in (1, 3):
        train("golf", tmp_path / str(threads), steps=4000, threads=threads, **TINY)
        assert weights(tmp_path / str(threads)) == weights(unbroken)


@pytest.mark.parametrize(("deals", "points"), [(1, 10), (10, 3), (100, 1)])
def test_the_curve_has_ten_points_unless_they_would_outweigh_the_training(tmp_path, deals, points):
    log = train("golf", tmp_path, steps=3000, envs=8, rollout=2, validation_deals=deals).log
    scored = [row for row in log if row["validation_win_rate"] is not None]
    assert len(scored) == points < len(log) and scored[-1] is log[-1]


def test_a_budget_of_games_and_validation_every_so_many_moves(tmp_path):
    status = train("golf", tmp_path, games=150, validate_every=1000, **TINY)
    assert status.log[-2]["games"] < 150 <= status.games
    marks = [row["steps"] // 1000 for row in status.log if row["validation_win_rate"] is not None]
    assert len(marks) > 2 and marks[:-1] == list(range(1, len(marks)))
    assert status.validated_at == status.steps


def test_a_callback_sees_every_step_logs_saves_and_can_stop_the_run(tmp_path):
    class Stop(BaseCallback):
        def _on_step(self):
            self.logger.record("mine/calls", self.n_calls)
            assert self.locals["dones"].shape == (TINY["envs"],)
            return self.n_calls < 20

    saver = CheckpointCallback(16, str(tmp_path / "kept"))
    status = train(
        "golf", tmp_path / "run", steps=4000, callback=[Stop(), saver], tensorboard=True, **TINY
    )
    assert len(status.log) == 3 and not status.finished  # to the end of the third rollout of eight
    board = EventAccumulator(str(tmp_path / "run/tensorboard")).Reload()
    assert [point.value for point in board.Scalars("mine/calls")] == [8, 16, 20]
    (kept,) = (tmp_path / "kept").iterdir()
    assert evaluate("golf", {"kept": kept}, "1-3").agents["kept"].illegal == 0


def test_a_run_gives_a_win_probability_only_once_it_has_proved_true(tmp_path):
    def estimate(name, **settings):
        train("golf", tmp_path / name, **TINY | {"validation_deals": 100} | settings)
        game = Game("golf", 1)
        return load_agent(tmp_path / name, "golf").explain([game.observation()], [game.mask()])[1]

    once = {"steps": 300, "validate_every": 10**6}
    assert estimate("raw", shaping=0, learning_rate=0, **once) is None  # says 50%, and wins none
    assert 0 < estimate("tuned", init="ppo", learning_rate=0, **once)[0] < 1
    stop = {"callback": lambda *_: False, "validate_every": 1}
    assert estimate("shaped", init="ppo", learning_rate=0, shaping=1, steps=10**6, **stop) is None


def test_the_callers_torch_is_left_as_it_was_and_changes_nothing(unbroken, tmp_path):
    threads = torch.get_num_threads()
    torch.set_num_threads(3)
    torch.set_default_dtype(torch.float64)
    try:
        with torch.no_grad():
            random = torch.get_rng_state()
            train("golf", tmp_path, steps=4000, **TINY)
            assert (torch.get_num_threads(), torch.get_default_dtype()) == (3, torch.float64)
            assert torch.get_rng_state().equal(random) and not torch.is_grad_enabled()
    finally:
        torch.set_default_dtype(torch.float32)
        torch.set_num_threads(threads)
    assert weights(tmp_path) == weights(unbroken)


def test_ctrl_c_saves_and_resuming_ends_with_the_same_weights(unbroken, tmp_path):
    def interrupt(status):
        if status.progress > 0.4:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        train("golf", tmp_path, steps=4000, watch=interrupt, **TINY)
    assert weights(tmp_path) != weights(unbroken)
    seen = []
    train("golf", tmp_path, resume=True, watch=lambda status: seen.append(status.progress))
    assert seen[0] > 0.4
    assert weights(tmp_path) == weights(unbroken)


@pytest.mark.parametrize("kind", [signal.SIGKILL, signal.SIGTERM])
def test_a_run_killed_in_the_middle_of_a_save_resumes_to_the_same_weights(unbroken, tmp_path, kind):
    code = f"""
import itertools, os, kabal.train.runs.run as run
calls = itertools.count()
os.fsync = lambda _: next(calls) == 49 and os.kill(os.getpid(), {int(kind)})
run.SAVE_SECONDS = 0
run.train("golf", {str(tmp_path)!r}, steps=4000, **{TINY})
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == -kind
    seen = []
    train("golf", tmp_path, resume=True, watch=lambda status: seen.append(status.progress))
    assert seen[0] > 0.2
    assert weights(tmp_path) == weights(unbroken)


def test_a_full_disk_leaves_the_last_checkpoint_whole(unbroken, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def fill_the_disk(status):
        if status.progress > 0.5:
            monkeypatch.setattr(os, "fsync", full)

    monkeypatch.setattr(run, "SAVE_SECONDS", 0)
    with pytest.raises(InputError, match="No space left"):
        train("golf", tmp_path, steps=4000, watch=fill_the_disk, **TINY)
    monkeypatch.undo()
    load_agent(tmp_path, "golf")
    train("golf", tmp_path, resume=True)
    assert weights(tmp_path) == weights(unbroken)


def test_a_log_that_is_open_in_a_spreadsheet_does_not_end_the_run(unbroken, tmp_path, monkeypatch):
    def as_on_windows(source, target, replace=Path.replace):
        if target.name in ("log.csv", "curve.png"):
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    monkeypatch.undo()  # so that the curves are drawn
    monkeypatch.setattr(run, "SAVE_SECONDS", 0)
    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.warns(match="cannot write .*another program has it open") as said:
        status = train("golf", tmp_path, steps=4000, **TINY)
    assert len(said) == 2 and weights(tmp_path) == weights(unbroken)
    monkeypatch.undo()
    train("golf", tmp_path, resume=True)
    assert len((tmp_path / "log.csv").read_text().splitlines()) == 1 + len(status.log)


@pytest.mark.parametrize(
    ("game", "arguments", "message"),
    [
        ("golf", {}, "already holds a run; add --resume or --overwrite"),
        ("putt-putt", {"resume": True}, "a run of golf, not of putt-putt"),
        ("golf", {"resume": True, "seed": 3}, "begun with seed=0, so it cannot go on with seed=3"),
        ("golf", {"resume": True, "steps": 10}, "begun with steps=4000"),
        ("golf", {"resume": True, "minutes": 1}, "begun without minutes"),
        ("golf", {"overwrite": True, "device": "abacus"}, "cannot use the device 'abacus'"),
        ("golf", {"overwrite": True, "depth": 0}, "depth must be from 1 to 16"),
        ("golf", {"overwrite": True, "luck": 1}, "unknown setting 'luck'"),
        ("golf", {"overwrite": True, "deals": "99999-100005"}, "deal 99999 is one of the test"),
        ("golf", {"resume": True, "deals": "train:5"}, "begun without deals"),
        ("golf", {"overwrite": True, "architecture": "rank-mixer"}, "unknown architecture"),
        ("golf", {"overwrite": True, "policy_weight": 0, "value_weight": 0}, "nothing would be"),
        ("golf", {"overwrite": True, "callback": 3}, "takes a Stable-Baselines3 callback"),
        ("golf", {"overwrite": True, "callback": StopTrainingOnRewardThreshold(1)}, "only inside"),
        ("golf", {"overwrite": True, "architecture": "card-graph", "network": "a:b"}, "not both"),
        ("golf", {"overwrite": True, "init": "greedy"}, "--init takes ppo, ppo-score or a run"),
        ("golf", {"overwrite": True, "init": "ppo", "width": 8}, "which --init cannot change"),
        ("golf", {"overwrite": True, "init": SHIPPED / "pyramid"}, "of another family"),
    ],
)
def test_a_refused_run_leaves_the_folder_as_it_was(unbroken, game, arguments, message):
    def files():
        return {path: path.read_bytes() for path in unbroken.glob("[a-z]*.*")}

    before = files()
    with pytest.raises(InputError, match=message):
        train(game, unbroken, **arguments)
    assert files() == before


def test_a_rollout_too_large_for_the_memory_is_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(setting_up, "memory_limits", lambda: [(2**30, "this machine has")])
    with pytest.raises(InputError, match=r"this machine has 1\.00 GB; lower envs"):
        train("golf", tmp_path / "run", envs=4096, rollout=1024)
    assert not (tmp_path / "run").exists()


@pytest.mark.filterwarnings("ignore:ppo was trained on")
@pytest.mark.parametrize(
    ("game", "switches"), [("golf", {}), ("pyramid", {"rows": 6, "passes": 1})]
)
def test_fine_tuning_begins_by_playing_as_its_agent_does(tmp_path, game, switches):
    status = train(game, tmp_path, init="ppo", steps=300, learning_rate=0, **TINY, **switches)
    assert (status.log[0]["steps"], status.log[0]["validation_win_rate"] is None) == (0, False)
    for name, agent in {"ppo": "ppo", "run": tmp_path}.items():
        evaluate(game, {"it": agent}, "1-30", out=tmp_path / name, **switches)
    assert (tmp_path / "run/games.csv").read_text() == (tmp_path / "ppo/games.csv").read_text()
    assert "--init ppo" in (tmp_path / "weights.json").read_text()


def test_the_weights_list_the_runs_that_led_to_them_even_when_those_are_gone(tmp_path, unbroken):
    def training(folder):
        return json.loads((folder / "weights.json").read_text())["training"]

    train("golf-strict", tmp_path / "second", init=unbroken, steps=300, **TINY)
    train("putt-putt", tmp_path / "third", init=tmp_path / "second", steps=300, **TINY)
    first, second = training(unbroken), training(tmp_path / "second")
    shutil.rmtree(tmp_path / "second")
    train("putt-putt", tmp_path / "third", steps=2000, resume=True)
    assert (first.pop("earlier_runs"), second.pop("earlier_runs")) == ([], [first])
    assert training(tmp_path / "third")["earlier_runs"] == [first, second]


def test_fine_tuning_an_agent_that_has_yet_to_win_keeps_the_shaping(tmp_path, unbroken):
    for name, init, shaping in (("slow", unbroken, 0.3), ("trained", "ppo-score", 0)):
        train("golf", tmp_path / name, init=init, steps=100, **TINY)
        saved = json.loads((tmp_path / name / "run.json").read_text())
        assert saved["settings"]["shaping"] == shaping


def test_fine_tuning_for_another_objective_keeps_all_but_the_two_heads(tmp_path):
    train("golf", tmp_path, init="ppo", objective="score", steps=300, learning_rate=0, **TINY)
    ours, theirs = (load_agent(name, "golf").trained.weights for name in (tmp_path, "ppo"))
    changed = {name for name in ours if (ours[name] != theirs[name]).any()}
    assert {name.split(".")[0] for name in changed} == {"actor", "critic"}
    assert not any(ours[name].any() for name in changed)


def test_a_run_can_be_lengthened_or_overwritten_and_other_files_stay(tmp_path):
    train("golf", tmp_path, steps=300, **TINY)
    (tmp_path / "notes.txt").write_text("mine")
    assert train("golf", tmp_path, resume=True, steps=900).steps >= 900
    old = weights(tmp_path)
    with pytest.warns(match="is now in .*replaced-1"):
        assert train("pyramid", tmp_path, overwrite=True, steps=200, **TINY).steps < 900
    assert weights(tmp_path / "replaced-1") == old != weights(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_folder_that_is_in_use_or_holds_other_things_is_refused(tmp_path):
    with locked(tmp_path), pytest.raises(InputError, match="in use by another process"):
        train("golf", tmp_path)
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="holds other files"):
        train("golf", tmp_path, resume=True)
    (tmp_path / "log.csv").write_text("mine")
    with pytest.raises(InputError, match=r"did not write .*log\.csv"):
        train("golf", tmp_path, overwrite=True)
    with pytest.raises(InputError, match="cannot write in"):
        train("golf", tmp_path / "thesis.tex" / "run")


@pytest.mark.parametrize("game", ["putt-putt", "pyramid"])
def test_a_run_on_the_table_view_plays_the_same_whatever_it_is_shown(tmp_path, game):
    train(game, tmp_path, view="table", steps=3000, **TINY)
    memory, table = (
        evaluate(game, {"run": tmp_path}, "1-40", view=v).agents["run"] for v in ("memory", "table")
    )
    assert (memory.score, memory.illegal) == (table.score, 0)
    assert "--view table" in (tmp_path / "weights.json").read_text()


def test_runs_in_threads_do_not_spend_each_others_minutes(tmp_path):
    seen = []

    def run_seed(seed):
        train(
            "golf",
            tmp_path / str(seed),
            minutes=0.005,
            seed=seed,
            watch=lambda _: seen.append(seed),
            **TINY,
        )

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run_seed, (0, 1)))
    assert len(list(groupby(seen))) == 2
