"""What Stable-Baselines3's callbacks, and the methods that they call, may count on."""

import csv
from copy import deepcopy

import gymnasium
import numpy as np
import pytest
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common import callbacks
from stable_baselines3.common.monitor import Monitor

from kabal import Game, InputError, load_agent
from kabal.train import train
from kabal.train.runs.callbacks import checked_callbacks
from tests.train.test_ppo import new_model
from tests.train.test_run import TINY


@pytest.mark.filterwarnings("ignore:Training and eval env", "ignore:rich is experimental")
def test_every_stock_callback_lets_a_run_by_the_clock_finish(tmp_path):
    def evaluating(kind, **more):
        env, best = Monitor(gymnasium.make("kabal/Golf-v0")), str(tmp_path / kind.__name__)
        return kind(env, eval_freq=8, n_eval_episodes=1, best_model_save_path=best, **more)

    plain = evaluating(
        callbacks.EvalCallback,
        callback_on_new_best=callbacks.StopTrainingOnRewardThreshold(99),
        callback_after_eval=callbacks.StopTrainingOnNoModelImprovement(99),
    )
    masked = evaluating(MaskableEvalCallback)
    others = [callbacks.LogEveryNTimesteps(100), callbacks.StopTrainingOnMaxEpisodes(10**6)]
    others.append(callbacks.CallbackList([callbacks.ProgressBarCallback()]))
    run = tmp_path / "run"
    assert train("golf", run, minutes=0.002, callback=[plain, masked, *others], **TINY).finished
    for each in (plain, masked):
        assert each.best_mean_reward > -np.inf
        load_agent(f"{each.best_model_save_path}/best_model", "golf")
    assert all(row["loss"] for row in csv.DictReader((run / "log.csv").read_text().splitlines()))


@pytest.mark.filterwarnings("ignore:rich is experimental")
def test_the_progress_bar_is_full_at_the_end_of_the_run():
    (bar,) = checked_callbacks(callbacks.ProgressBarCallback())
    new_model(steps=1000).learn(bar)
    assert bar.pbar.n == bar.pbar.total


def test_predict_keeps_to_the_masks_that_it_is_given():
    model, game = new_model(), Game("golf", 4)
    best, mask = model.predict(game.observation())[0], game.mask()
    assert model.predict(game.observation(), action_masks=mask)[0] == best
    mask[best] = 0
    assert mask[model.predict([game.observation()], deterministic=True, action_masks=[mask])[0]]


def test_a_model_is_put_back_from_its_parameters_or_from_what_it_saved(tmp_path):
    def values(model):
        return model.policy.agent().values([Game("golf", n).observation() for n in range(1, 9)])

    trained = new_model().learn()
    trained.save(tmp_path / "model.zip")
    by_dict, by_path, loaded = new_model(), new_model(), type(trained).load(tmp_path / "model.zip")
    assert not np.allclose(values(by_dict), values(trained))
    by_dict.set_parameters(deepcopy(trained.get_parameters()))
    by_path.set_parameters(tmp_path / "model")
    for model in (by_dict, by_path, loaded):
        assert np.array_equal(values(model), values(trained))
    assert len(by_dict.optimizer.state) == len(trained.optimizer.state) > 0
    with pytest.raises(InputError, match="set_parameters takes"):
        by_dict.set_parameters({"policy": trained.get_parameters()["policy"]})
