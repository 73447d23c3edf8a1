"""An agent with a state: it counts cards, so `ppo` can play Golf seeing only the table.

From this folder:  kabal evaluate golf --view table --agents greedy,card_counter:act
"""

import numpy as np

import kabal

SLICES = kabal.envs.SolitaireEnv("golf").observation_slices
PPO = kabal.load_agent("ppo", "golf")


def act(
    observations: np.ndarray, masks: np.ndarray, state: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The state is each game's waste, from the top. In Golf every move puts one card on it."""
    on_table = observations[:, SLICES["waste"]]
    waste = np.roll(np.zeros_like(on_table) if state is None else state, 1, axis=1)
    waste[:, 0] = on_table[:, 0]
    seen = np.concatenate([observations[:, SLICES["tableau"]], waste], axis=1)
    observations[:, SLICES["waste"]] = waste
    observations[:, SLICES["unseen"]] = 4 - (seen[:, :, None] == np.arange(1, 14)).sum(axis=1)
    return PPO(observations, masks), waste
