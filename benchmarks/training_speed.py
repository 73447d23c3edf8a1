"""Card moves per second of `kabal train`'s updates, beside stock MaskablePPO's on one env."""

import time

import gymnasium
import torch
from sb3_contrib import MaskablePPO

from benchmarks.rows import Row
from kabal.games.catalogue import GAMES, env_id
from kabal.train.ppo.learner import Learner
from kabal.train.settings import settings_for

STOCK_STEPS, OUR_STEPS = 4096, 400_000


def _stock(game: str) -> float:
    model = MaskablePPO("MlpPolicy", gymnasium.make(env_id(game)), seed=0, device="cpu")
    start = time.process_time()
    model.learn(STOCK_STEPS)
    return model.num_timesteps / (time.process_time() - start)


def _ours(game: str) -> float:
    rules = GAMES[game]
    learner = Learner(rules, settings_for(rules), torch.device("cpu"))
    learner.compile()
    start = time.process_time()
    while learner.env.moves < OUR_STEPS:
        learner.update(learner.env.moves / OUR_STEPS)
    return learner.env.moves / (time.process_time() - start)


def rows() -> list[Row]:
    torch.set_num_threads(1)
    found = []
    for game in ("golf", "pyramid"):
        ours, theirs = _ours(game), _stock(game)
        name = f"{game}, training, against stock MaskablePPO"
        found.append(Row(name, ours, theirs, "card moves/s", ours / theirs, 40))
    return found
