import csv
import errno
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from itertools import groupby

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from kabal import GAMES, Game, InputError, load_agent
from kabal.agents.ppo.agent import TrainedAgent
from kabal.core.files import locked
from kabal.evaluate import evaluate
from kabal.train import run, train
from kabal.train.ppo.learner import Learner
from kabal.train.settings import settings_for
from tests.spread import every_variant

TINY = {"envs": 16, "rollout": 8, "minibatch": 64, "validation_deals": 4}


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    train("golf", folder, steps=4000, tensorboard=True, **TINY)
    return folder


@pytest.mark.parametrize(("game", "steps"), [("putt-putt", 400_000), ("pyramid", 80_000)])
def test_ppo_learns_to_beat_greedy_from_nothing(tmp_path, game, steps):
    train(game, tmp_path, steps=steps, validation_deals=4)
    greedy, trained = evaluate(game, ["greedy", str(tmp_path)], "fresh:1000").agents.values()
    assert trained.interval[0] > greedy.interval[1]


@every_variant
def test_the_policy_loss_alone_moves_every_layer(rules):
    learner = Learner(
        rules, settings_for(rules, **TINY, value_weight=0, weight_decay=0), torch.device("cpu")
    )
    before = learner.trained().weights
    learner.update(0)
    for name, after in learner.trained().weights.items():
        # A softmax ignores what is added to all its logits, so the heads' biases get no gradient.
        assert name in ("actor.bias", "critic.bias") or (after != before[name]).any(), name


def test_the_ratio_comes_from_the_live_network():
    def first_update(**changes):
        rules = GAMES["golf"]
        return Learner(rules, settings_for(rules, **TINY, **changes), torch.device("cpu")).update(0)

    still, moving = first_update(learning_rate=0), first_update(learning_rate=0.1)
    assert (still["approx_kl"], still["clip_fraction"]) == pytest.approx((0, 0), abs=1e-6)
    assert moving["approx_kl"] > 1e-3 and moving["clip_fraction"] > 0.02


def test_with_the_policy_loss_off_only_the_value_is_learnt():
    rules = GAMES["golf"]
    learner = Learner(rules, settings_for(rules, **TINY, policy_weight=0), torch.device("cpu"))
    before = learner.trained()
    assert learner.update(0)["approx_kl"] is None
    after = learner.trained()
    assert after.log_sharpness == before.log_sharpness
    moved = {name for name in after.weights if (after.weights[name] != before.weights[name]).any()}
    assert moved == set(after.weights) - {"actor.weight", "actor.bias"}


@pytest.mark.parametrize(("name", "depth"), [("golf", 1), ("golf", 2), ("pyramid", 2)])
def test_numpy_plays_the_network_that_torch_trains(name, depth):
    rules = GAMES[name]
    learner = Learner(rules, settings_for(rules, **TINY, depth=depth), torch.device("cpu"))
    learner.update(0)
    games = [Game(rules, deal, [0]) for deal in range(1, 30)]
    seen = [game.observation() for game in games], [game.mask() for game in games]
    by_torch = TrainedAgent(rules, learner.trained(), learner.network.play).explain(*seen)
    for ours, theirs in zip(learner.agent().explain(*seen), by_torch, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize(
    ("game", "steps", "sign"), [("golf", 400_000, -1), ("par-pyramid", 80_000, 1)]
)
def test_training_for_the_score_beats_greedy_at_it(tmp_path, game, steps, sign):
    train(game, tmp_path, objective="score", steps=steps, validation_deals=4)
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
    assert 0 <= float(log[-1]["validation_win_rate"]) <= 1
    assert {"approx_kl", "clip_fraction", "explained_variance"} < set(log[-1])
    assert (unbroken / "curve.png").read_bytes().startswith(b"\x89PNG")
    board = EventAccumulator(str(unbroken / "tensorboard")).Reload()
    assert len(board.Scalars("value_loss")) == len(log)


def test_the_saved_command_trains_the_same_weights_and_another_seed_does_not(
    unbroken, tmp_path, kabal
):
    command = json.loads((unbroken / "weights.json").read_text())["training"]["command"]
    assert kabal(*command.split()[1:], "--out", tmp_path / "again").code == 0
    train("golf", tmp_path / "other", steps=4000, seed=1, **TINY)
    assert weights(tmp_path / "again") == weights(unbroken) != weights(tmp_path / "other")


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
import itertools, os, kabal.train.run as run
calls = itertools.count()
os.fsync = lambda _: next(calls) == 18 and os.kill(os.getpid(), {int(kind)})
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
    ],
)
def test_a_refused_run_leaves_the_folder_as_it_was(unbroken, game, arguments, message):
    def files():
        return {path: path.read_bytes() for path in unbroken.glob("[a-z]*.*")}

    before = files()
    with pytest.raises(InputError, match=message):
        train(game, unbroken, **arguments)
    assert files() == before


def test_a_run_can_be_lengthened_or_overwritten_and_other_files_stay(tmp_path):
    train("golf", tmp_path, steps=300, **TINY)
    (tmp_path / "notes.txt").write_text("mine")
    assert train("golf", tmp_path, resume=True, steps=900).steps >= 900
    assert train("pyramid", tmp_path, overwrite=True, steps=200, **TINY).steps < 900
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_folder_that_is_in_use_or_holds_other_things_is_refused(tmp_path):
    with locked(tmp_path), pytest.raises(InputError, match="in use by another process"):
        train("golf", tmp_path)
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="files that are not a run"):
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
