"""The env that `kabal train` uses: its one step is a whole choice, not a card move."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from kabal.agents.afterstates.choices import MAX_CHOICES, follow, list_choices
from kabal.agents.ppo.network import CONSOLATION, worth
from kabal.core.jit import compiled
from kabal.core.keys import keys_from
from kabal.games.dealing import fresh_deals
from kabal.games.engine.batch import decode_observations, observe_all, outcomes, start_all
from kabal.games.engine.observation import Observations, cell_sizes
from kabal.games.engine.position import POSITION, Positions
from kabal.games.rules import PackedArray, Rules
from kabal.train.vec_env import BatchVecEnv

_TRAINING_STREAM = 2  # no `fresh:N` deal is ever a training deal


class TurnEnv(BatchVecEnv):
    """The observation is the public one. Action i is the position's choice number i."""

    render_mode = None

    def __init__(self, rules: Rules, num_envs: int, seed: int) -> None:
        observations = spaces.MultiDiscrete(cell_sizes(rules.layout), dtype=np.int16)
        super().__init__(num_envs, observations, spaces.Discrete(MAX_CHOICES))
        self.rules, self._seed = rules, seed
        self.consolation = CONSOLATION
        self.positions: Positions = np.zeros(num_envs, POSITION)
        self.dealt = self.moves = self.games = self.wins = 0

    def reset(self) -> Observations:
        """Deal at the tables that have no game yet, so that a resumed run keeps its games."""
        while True:
            observations, masks = observe_all(self.rules, self.positions)
            idle = np.flatnonzero(~masks.any(1))
            if len(idle) == 0:
                self._choices = list_choices(
                    self.rules, decode_observations(self.rules, observations)
                )
                return observations
            keys = keys_from(_TRAINING_STREAM, self._seed, self.dealt + np.arange(len(idle)))
            self.positions[idle] = start_all(self.rules, fresh_deals(self.rules.layout, keys))
            self.dealt += len(idle)

    def action_masks(self) -> NDArray[np.bool_]:
        return self._choices.mask

    def step_wait(self) -> tuple[Any, ...]:
        lines = self._choices.lines[self._choices.starts[:-1] + self.actions]
        _follow_each(self.rules.packed, self.positions, lines)
        dones = ~observe_all(self.rules, self.positions)[1].any(1)
        left = outcomes(self.rules, self.positions).cards_left
        rewards = worth(self.rules.layout, left, self.consolation) * dones
        self.moves += int(lines["length"].sum())
        self.games += int(dones.sum())
        self.wins += int((left == 0).sum())
        return self.reset(), rewards.astype(np.float32), dones, [{}] * self.num_envs


@compiled
def _follow_each(packed: PackedArray, positions: Positions, lines: NDArray) -> None:
    for row in range(len(positions)):
        follow(packed[0], positions[row], lines[row])
