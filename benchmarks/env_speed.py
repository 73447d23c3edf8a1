"""Steps per second of the single and the batched envs, beside CartPole-v1's.

Each env is first played with random legal actions, which are then replayed from the same seed
against the clock: so the time is the env's alone, with its observations, masks and resets.
"""

import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from benchmarks.rows import Row
from kabal.games.catalogue import env_id

GAMES = ("golf", "pyramid")
BATCH = 4096
ROUNDS = 5


def _random_actions(rng: np.random.Generator, info: dict[str, Any], shape: tuple[int, ...]) -> Any:
    masks = info.get("action_mask", np.ones((*shape, 2)))
    return (masks * (1 + rng.random(masks.shape))).argmax(-1)


def _single(name: str, steps: int = 50_000) -> Callable[[], float]:
    env, rng, actions = gymnasium.make(name), np.random.default_rng(0), []
    _, info = env.reset(seed=0)
    for _ in range(steps):
        actions.append(int(_random_actions(rng, info, ())))
        _, _, terminated, truncated, info = env.step(actions[-1])
        if terminated or truncated:
            _, info = env.reset()

    def rate() -> float:
        env.reset(seed=0)
        start = time.process_time()
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps / (time.process_time() - start)

    return rate


def _batched(name: str, steps: int = 500) -> Callable[[], float]:
    envs = gymnasium.make_vec(name, BATCH, vectorization_mode="vector_entry_point")
    rng, actions = np.random.default_rng(0), []
    _, info = envs.reset(seed=0)
    for _ in range(steps):
        actions.append(_random_actions(rng, info, (BATCH,)))
        info = envs.step(actions[-1])[-1]

    def rate() -> float:
        envs.reset(seed=0)
        start = time.process_time()
        for action in actions:
            envs.step(action)
        return steps * BATCH / (time.process_time() - start)

    return rate


def rows() -> list[Row]:
    found = []
    for kind, prepare in (
        ("single env", _single),
        (f"{BATCH:,} batched envs", _batched),
    ):
        timers = [prepare(name) for name in ("CartPole-v1", *map(env_id, GAMES))]
        theirs, *ours = np.median([[rate() for rate in timers] for _ in range(ROUNDS)], axis=0)
        for game, rate in zip(GAMES, ours, strict=True):
            name = f"{game}, {kind}, against CartPole-v1"
            found.append(Row(name, rate, theirs, "steps/s", rate / theirs))
    return found
