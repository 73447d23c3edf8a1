"""The Gymnasium env: a batch of one."""

from dataclasses import dataclass
from operator import index
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from kabal.core.errors import InputError
from kabal.deals.sets import DealSpec
from kabal.envs.display import METADATA, checked_mode, display
from kabal.envs.state import ENDED, BatchState
from kabal.games.cards import Cards
from kabal.games.catalogue import rules_for, title
from kabal.games.engine.observation import Observations, observation_slices
from kabal.games.game import Game
from kabal.games.rules import Rules

Info = dict[str, Any]
_ONLY_ROW = np.zeros(1, np.int64)


@dataclass(frozen=True)
class Snapshot:
    """A moment of a game, hidden cards and all, for `SolitaireEnv.restore`."""

    _game: Game
    _state: int


class SolitaireEnv(gymnasium.Env[Observations, Any]):
    """One game of solitaire. Switches are keyword arguments."""

    metadata = METADATA

    def __init__(
        self,
        game: str | Rules = "golf",
        *,
        render_mode: str | None = None,
        reward: str = "cards",
        on_illegal: str = "lose",
        deals: DealSpec | None = None,
        **switches: Any,
    ) -> None:
        self.rules = rules_for(game, **switches)
        self.render_mode = checked_mode(render_mode)
        self.action_names = list(self.rules.action_names)
        self.observation_slices = observation_slices(self.rules.layout)
        self._batch = BatchState(self.rules, 1, reward, on_illegal, deals)
        self.observation_space = self._batch.observation_space
        self.action_space = self._batch.action_space
        self._cards: Cards | None = None
        self._actions: list[int] = []
        self._action, self._reward = np.zeros(1, np.int64), np.zeros(1)
        self._seeded = False

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """`options` may name the deal: `{"deal": 617}` or `{"cards": "JD 2D 9H ..."}`."""
        super().reset(seed=seed)
        batch = self._batch
        if seed is not None or not self._seeded:
            batch.seed(_ONLY_ROW, self.np_random.integers(2**63) if seed is None else seed)
            self._seeded = True
        cards, observations = batch.next_deals(_ONLY_ROW, options), batch.new_observations()
        batch.deal(_ONLY_ROW, cards, observations)
        self._cards, self._actions = cards[0], []
        if self.render_mode == "human":
            self.render()
        return observations[0], {"action_mask": batch.masks[0].copy()}

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, Info]:
        batch = self._batch
        self._action[0] = action = index(action)
        observations = batch.step(self._action, self._reward)
        info: Info = {"action_mask": batch.masks[0].copy()}
        self._actions.append(action)
        terminated = batch.states.item() >= ENDED
        if terminated:
            self._dealt()
            del self._actions[batch.positions["moves"].item() :]  # those that moved no card
            info |= {name: value.item() for name, value in batch.results(_ONLY_ROW).items()}
        if self.render_mode == "human":
            self.render()
        return observations[0], self._reward.item(), terminated, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask, where sb3-contrib looks for it."""
        return self._batch.masks[0].astype(bool)

    def render(self) -> Any:
        return display(self.game, self.render_mode)

    @property
    def game(self) -> Game:
        """A copy of the game so far, hidden cards and all: for solvers and replays, not agents."""
        game = Game(self.rules, self._dealt())
        game.position, game.actions = self._batch.positions.copy(), list(self._actions)
        return game

    def snapshot(self) -> Snapshot:
        return Snapshot(self.game, self._batch.states.item())

    def restore(self, snapshot: Snapshot) -> tuple[Observations, Info]:
        """Go back to a snapshot, and return what `reset` would for it."""
        game, batch = snapshot._game, self._batch
        if game.rules != self.rules:
            raise InputError(f"the snapshot is of {title(game.rules)}, not {title(self.rules)}")
        self._cards, self._actions = game.cards, list(game.actions)
        batch.positions[:], batch.states[:] = game.position, snapshot._state
        return batch.look()[0], {"action_mask": batch.masks[0].copy()}

    def resample_unseen(self, seed: int | None = None) -> None:
        """Shuffle the cards that the player has not seen. The observation stays as it is."""
        seed = int(self.np_random.integers(2**63)) if seed is None else seed
        self.restore(Snapshot(self.game.resampled(seed), self._batch.states.item()))

    def _dealt(self) -> Cards:
        if self._cards is None:
            raise ResetNeeded("call reset() first")
        return self._cards
