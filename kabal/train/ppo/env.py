"""The env that `kabal train` uses: a step is a whole choice, and what it shows is afterstates."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from kabal.agents.afterstates.choices import MAX_CHOICES
from kabal.agents.afterstates.listing import Afterstates
from kabal.agents.ppo.objective import Objective
from kabal.core.jit import compiled
from kabal.core.keys import keys_from
from kabal.games import engine
from kabal.games.dealing import fresh_deals
from kabal.games.engine.batch import observe_all, outcomes, start_all
from kabal.games.engine.observation import UNSEEN, observation_size
from kabal.games.engine.position import POSITION, Positions
from kabal.games.engine.views import in_view
from kabal.games.rules import PackedArray
from kabal.train.settings import Settings
from kabal.train.vec_env import BatchVecEnv

SHORTLIST = 4
"""The most choices that the policy gives any probability."""
COUNTS = ("dealt", "moves", "games", "wins")
_PLAYS_ON = 8  # one env in so many never resigns, so that lost games are still learnt
_TRAINING_STREAM = 2  # no `fresh:N` deal is ever a training deal


class AfterstateEnv(BatchVecEnv):
    """The observation has a row of cells for each choice's afterstate, and the mask says how many.

    An action is a shortlist of rows, and the first of them is played. The others are those that
    the policy might have played, padded with the first: they are all that an update needs again.
    Forced moves are made without asking, since there is nothing to learn about choosing them.
    """

    render_mode = None

    def __init__(self, objective: Objective, num_envs: int, settings: Settings) -> None:
        self._view, self._long_choices = settings.view, bool(settings.long_choices)
        self.rules, self.objective, self._seed = objective.rules, objective, settings.seed
        self._shape = (MAX_CHOICES, observation_size(self.rules.layout))
        observations = spaces.Box(0, UNSEEN, self._shape, np.int8)
        super().__init__(num_envs, observations, spaces.MultiDiscrete([MAX_CHOICES] * SHORTLIST))
        self.positions: Positions = np.zeros(num_envs, POSITION)
        self.turned_up = np.zeros(num_envs, np.int8)
        """The rank of the card that the last choice turned up, or 0 unless there was just one."""
        self.values = np.ones(num_envs, np.float32)
        """What the policy expects of each game. One that is resigned pays this, as a bootstrap."""
        self._resigns_below = settings.resign * (np.arange(num_envs) % _PLAYS_ON > 0)
        self.dealt = self.moves = self.games = self.wins = 0

    def reset(self) -> NDArray[np.int8]:
        """Deal only where there is no game in play, so that a resumed run keeps its games."""
        observations, masks = observe_all(self.rules, self.positions)
        while len(idle := np.flatnonzero(~masks.any(1))):
            keys = keys_from(_TRAINING_STREAM, self._seed, self.dealt + np.arange(len(idle)))
            dealt = start_all(self.rules, fresh_deals(self.rules.layout, keys))
            self.positions[idle], self.dealt = dealt, self.dealt + len(idle)
            observations[idle], masks[idle] = observe_all(self.rules, dealt)
        self._after = Afterstates(
            self.rules,
            in_view(self.rules, observations, self._view),
            view=self._view,
            long_choices=self._long_choices,
        )
        self._listed = np.arange(MAX_CHOICES) < np.diff(self._after.offsets)[:, None]
        rows = np.zeros((self.num_envs, *self._shape), np.int8)
        rows[self._listed] = self._after.cells
        return rows

    def action_masks(self) -> NDArray[np.bool_]:
        return np.tile(self._listed, SHORTLIST)

    def step_wait(self) -> tuple[Any, ...]:
        moves_before = self.positions["moves"].sum()
        lines = self._after.lines[self._after.offsets[:-1] + self.actions[:, 0]]
        resigned = self.values < self._resigns_below
        lines[resigned] = -1
        dones = _play(self.rules.packed, self.positions, lines, self.turned_up) | resigned
        ended, rewards = self.positions[dones], np.zeros(self.num_envs, np.float32)
        rewards[dones] = self.objective.terminal_rewards(ended)
        self.moves += int(self.positions["moves"].sum() - moves_before)
        self.games += len(ended)
        self.wins += int((outcomes(self.rules, ended).cards_left == 0).sum())
        rewards[resigned], self.positions[resigned] = self.values[resigned], np.zeros(1, POSITION)
        return self.reset(), rewards, dones, [{}] * self.num_envs


@compiled
def _play(
    packed: PackedArray, positions: Positions, lines: NDArray, turned_up: NDArray
) -> NDArray[np.bool_]:
    """Play a line in each position, and any forced moves after it. Says which games that ends."""
    rules = packed[0]
    over, mask = np.empty(len(positions), np.bool_), np.empty(rules.actions, np.int8)
    for row in range(len(positions)):
        unseen = positions[row].unseen.copy()
        for action in lines[row]:
            if action >= 0:
                engine.move(rules, positions[row], action)
        unseen -= positions[row].unseen
        turned_up[row] = unseen.argmax() * (unseen.sum() == 1)
        while engine.legal(rules, positions[row], mask) and mask.sum() == 1:
            engine.move(rules, positions[row], mask.argmax())
        over[row] = not mask.any()
    return over
