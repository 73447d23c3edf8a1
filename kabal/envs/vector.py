"""The native batched env: thousands of games stepped by one compiled call."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from kabal.core.errors import InputError, unknown, whole_number
from kabal.deals.sets import DealSpec
from kabal.envs.display import METADATA, checked_mode, display
from kabal.envs.state import ENDED, BatchState, Rows, env_rules
from kabal.games.engine.checks import numbers
from kabal.games.engine.observation import Observations, observation_slices
from kabal.games.engine.views import MEMORY
from kabal.games.game import Game
from kabal.games.rules import Rules

Info = dict[str, Any]
Flags = NDArray[np.bool_]


class SolitaireVectorEnv(VectorEnv):
    """Many games of solitaire. It takes `SolitaireEnv`'s arguments, and `autoreset_mode`."""

    metadata: dict[str, Any] = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        game: str | Rules = "golf",
        num_envs: int = 1,
        *,
        render_mode: str | None = None,
        reward: str = "cards",
        on_illegal: str = "lose",
        deals: DealSpec | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        view: str = MEMORY,
        full_info: bool = False,
        **switches: Any,
    ) -> None:
        num_envs = whole_number("num_envs", num_envs, 1, 2**24)
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = (mode.value for mode in AutoresetMode)
            raise unknown("autoreset_mode", autoreset_mode, modes) from None
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.rules, self.num_envs = env_rules(game, switches), num_envs
        self.render_mode = checked_mode(render_mode)
        self.action_names = list(self.rules.action_names)
        self.observation_slices = observation_slices(self.rules.layout)
        self._batch = BatchState(self.rules, num_envs, reward, on_illegal, deals, view)
        self._full_info = full_info
        self.single_observation_space = self._batch.observation_space
        self.single_action_space = self._batch.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._cards = np.zeros((num_envs, self.rules.layout.cards), np.uint8)
        self._started = False

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """One seed gives each env a stream of its own; a list seeds each like a single env."""
        options = dict(options or {})
        chosen = options.pop("reset_mask", None)
        chosen = None if chosen is None else numbers("reset_mask", chosen)
        if chosen is not None and (not self._started or chosen.shape != (self.num_envs,)):
            raise InputError(f"reset_mask needs {self.num_envs} flags, and a full reset before it")
        rows = np.arange(self.num_envs) if chosen is None else np.flatnonzero(chosen)
        games = self._batch.asked_for(options)
        self._seed(rows, seed)
        observations = self._batch.look() if self._started else self._batch.new_observations()
        if games and len(rows):
            self._cards[rows] = [games[row].cards for row in rows]
            observations = self._batch.start_from(rows, [games[row] for row in rows])
        else:
            self._deal(rows, observations)
        self._started = True
        return self._batch.shown(observations), self._finish({})

    def step(self, actions: Any) -> tuple[Observations, NDArray[np.float64], Flags, Flags, Info]:
        batch, actions = self._batch, numbers("actions", actions)
        if not self._started:
            raise ResetNeeded("call reset() first")
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise InputError(
                f"expected {self.num_envs} whole numbers as actions, "
                f"not {actions.dtype} of shape {actions.shape}"
            )
        waiting = np.flatnonzero(batch.states >= ENDED)
        rewards = np.empty(self.num_envs)
        observations = batch.step(np.array(actions, np.int64), rewards)
        if self.autoreset_mode == AutoresetMode.NEXT_STEP:
            self._deal(waiting, observations)
        terminated = batch.states >= ENDED
        ended = np.flatnonzero(terminated)
        batch.note_ends(
            np.setdiff1d(ended, waiting) if self.autoreset_mode == AutoresetMode.DISABLED else ended
        )
        info = self._spread(ended, batch.results(ended)) if len(ended) else {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and len(ended):
            info = self._final_info(ended, info, observations)
            self._deal(ended, observations)
        return (
            batch.shown(observations),
            rewards,
            terminated,
            np.zeros(self.num_envs, bool),
            self._finish(info),
        )

    def action_masks(self) -> Flags:
        return self._batch.masks.astype(bool)

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        if not self._started:
            raise ResetNeeded("call reset() first")
        return tuple(display(self._game(row), self.render_mode) for row in range(self.num_envs))

    def _game(self, row: int) -> Game:
        game = Game(self.rules, self._cards[row])
        game.position = self._batch.positions[row : row + 1].copy()
        return game

    def _seed(self, rows: Rows, seed: int | Sequence[int | None] | None) -> None:
        if isinstance(seed, Integral):
            super().reset(seed=whole_number("the seed", seed))
            self._batch.seed(rows, int(seed), rows)  # not seed + row: runs would share deals
        elif seed is not None:
            if (
                not isinstance(seed, Sequence | np.ndarray)
                or not np.iterable(seed)
                or len(seed) != self.num_envs
            ):
                raise InputError(f"expected one seed, or a list of {self.num_envs}")
            given = {
                row: whole_number("a seed", seed[row]) for row in rows if seed[row] is not None
            }
            if not self._started:
                self._seed(rows, None)
            seeds = np.array([each % 2**64 for each in given.values()], np.uint64)
            self._batch.seed(np.array(list(given), np.int64), seeds)
        elif not self._started:
            self._batch.seed(rows, self.np_random.integers(2**63), rows)

    def _deal(self, rows: Rows, observations: Observations) -> None:
        if len(rows):
            self._cards[rows] = cards = self._batch.next_deals(rows)
            self._batch.deal(rows, cards, observations)

    def _spread(self, rows: Rows, values: dict[str, NDArray[Any]]) -> Info:
        """Gymnasium's form for what only some envs report: `_name` flags the rows that do."""
        info, flags = {}, np.zeros(self.num_envs, bool)
        flags[rows] = True
        for name, column in values.items():
            info[name] = np.zeros((self.num_envs, *column.shape[1:]), column.dtype)
            info[name][rows] = column
            info[f"_{name}"] = flags.copy()
        return info

    def _final_info(self, ended: Rows, results: Info, observations: Observations) -> Info:
        last = np.full(self.num_envs, None)
        for row in ended:
            last[row] = self._batch.shown(observations[row].copy())
        results |= self._spread(ended, {"action_mask": self._batch.masks[ended]})
        flags = results["_action_mask"]
        return {
            "final_obs": last,
            "_final_obs": flags.copy(),
            "final_info": results,
            "_final_info": flags.copy(),
        }

    def _finish(self, info: Info) -> Info:
        if self.render_mode == "human":
            self.render()
        if self._full_info:
            rows = np.arange(self.num_envs)
            info |= self._spread(rows, self._batch.results(rows))
        every_env = np.ones(self.num_envs, bool)
        return info | {"action_mask": self._batch.masks.copy(), "_action_mask": every_env}
