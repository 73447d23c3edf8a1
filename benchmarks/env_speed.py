"""Steps per second of the single and the batched envs, beside CartPole-v1's.

Each env is first played with random legal actions, which are then replayed from the same seed
against the clock: so the time is the env's alone, with its observations, masks and resets.
"""

import argparse
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from benchmarks.rows import Table
from benchmarks.timing import figure, in_turns
from kabal.games.catalogue import env_id

NAMES = "CartPole-v1", env_id("golf"), env_id("pyramid")
STEPS, BATCH, BATCHED_STEPS = 20_000, 4096, 500
ROUNDS = 9


def _random_actions(rng: np.random.Generator, info: dict[str, Any], shape: tuple[int, ...]) -> Any:
    masks = info.get("action_mask", np.ones((*shape, 2)))
    return (masks * (1 + rng.random(masks.shape))).argmax(-1)


def _single_replay(name: str) -> Callable[[], None]:
    env, rng, actions = gymnasium.make(name), np.random.default_rng(0), []
    _, info = env.reset(seed=0)
    for _ in range(STEPS):
        actions.append(int(_random_actions(rng, info, ())))
        _, _, terminated, truncated, info = env.step(actions[-1])
        if terminated or truncated:
            _, info = env.reset()

    def replay() -> None:
        env.reset(seed=0)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return replay


def batch_of(name: str, **arguments: Any) -> Any:
    return gymnasium.make_vec(name, BATCH, vectorization_mode="vector_entry_point", **arguments)


def batched_replay(envs: Any) -> Callable[[], None]:
    rng, actions = np.random.default_rng(0), []
    _, info = envs.reset(seed=0)
    for _ in range(BATCHED_STEPS):
        actions.append(_random_actions(rng, info, (BATCH,)))
        info = envs.step(actions[-1])[-1]

    def replay() -> None:
        envs.reset(seed=0)
        for action in actions:
            envs.step(action)

    return replay


def envs(_: argparse.Namespace) -> Table:
    yield ["env", "how", "steps/s", "times CartPole's"]
    batches = [*map(batch_of, NAMES), *(batch_of(name, threads=2) for name in NAMES[1:])]
    hows = [f"{BATCH:,} batched"] * len(NAMES) + [f"{BATCH:,} batched, two threads"] * 2
    for names, kinds, replays, steps in (
        (NAMES, ["single"] * len(NAMES), map(_single_replay, NAMES), STEPS),
        (NAMES + NAMES[1:], hows, map(batched_replay, batches), BATCH * BATCHED_STEPS),
    ):
        times = in_turns(*replays, rounds=ROUNDS)
        for name, how, took in zip(names, kinds, times, strict=True):
            yield [f"`{name}`", how, figure(steps / took), f"{times[0] / took:.2f}"]
