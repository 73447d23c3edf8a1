import numpy as np
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import VecMonitor

from kabal.envs import SolitaireEnv
from kabal.train import SolitaireVecEnv


def test_a_finished_game_is_replaced_in_the_same_step_and_its_end_reported():
    envs, single = SolitaireVecEnv("golf", 2, deals="1"), SolitaireEnv("golf", deals="1")
    opening, over = envs.reset(), False
    single.reset()
    while not over:
        actions = get_action_masks(envs).argmax(1)
        observations, rewards, dones, infos = envs.step(actions)
        last, reward, over, _, info = single.step(actions[0])
        assert (rewards[0], dones[0]) == (np.float32(reward), over)
    assert (observations == opening).all()
    assert infos[0]["terminal_observation"].tolist() == last.tolist()
    assert (infos[0]["cards_left"], infos[0]["is_success"]) == (info["cards_left"], False)


def test_a_seed_repeats_the_deals():
    envs, openings = SolitaireVecEnv("pyramid", 3), []
    for seed in (5, 5, 6):
        envs.seed(seed)
        openings.append(envs.reset().tolist())
    assert openings[0] == openings[1] != openings[2]


def test_stock_maskable_ppo_finds_the_masks_even_through_a_wrapper():
    envs = VecMonitor(SolitaireVecEnv("golf", 8, on_illegal="raise"))
    model = MaskablePPO("MlpPolicy", envs, n_steps=64, batch_size=256, n_epochs=1, seed=0).learn(
        512
    )
    assert min(episode["l"] for episode in model.ep_info_buffer) >= 16


def test_it_renders_in_every_mode_and_gives_the_envs_attributes(capsys):
    drawn = {}
    for mode in ("ansi", "human", "rgb_array"):
        envs = SolitaireVecEnv("golf", 2, render_mode=mode)
        envs.reset()
        capsys.readouterr()
        drawn[mode] = envs.render(), capsys.readouterr().out
    assert drawn["ansi"][0].count("stock (16)") == drawn["human"][1].count("stock (16)") == 2
    assert drawn["rgb_array"][0].ndim == 3
    assert envs.get_attr("rules") == [SolitaireEnv("golf").rules] * 2
