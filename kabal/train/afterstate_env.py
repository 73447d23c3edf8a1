"""Batched envs in which a step is a whole choice, and what is shown is the choices' afterstates."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from numpy.typing import ArrayLike, NDArray

from kabal.agents.afterstates.listing import Afterstates
from kabal.core.errors import InputError, unknown, whole_number
from kabal.core.jit import compiled
from kabal.core.keys import keys_from
from kabal.deals.sets import DealSet, DealSpec, deal_set, for_training
from kabal.envs.stepping import CARD_REWARD, REWARDS
from kabal.games import engine
from kabal.games.catalogue import rules_for, title
from kabal.games.dealing import fresh_deals
from kabal.games.engine.batch import observe_all, outcomes, start_all
from kabal.games.engine.checks import numbers
from kabal.games.engine.position import POSITION, Positions
from kabal.games.engine.scoring import signed_score
from kabal.games.engine.views import MEMORY, checked_view, in_view
from kabal.games.rules import PackedArray, Rules

_TRAINING_STREAM = 2  # no `fresh:N` deal is ever a training deal
_MOST_REDEALS = 10_000

Flags = NDArray[np.bool_]
Counts = NDArray[np.int64]


class Step(NamedTuple):
    """A row for each choice that was played."""

    after: Afterstates
    """The next choices. Where the game has ended, they are those of a new deal."""
    rewards: NDArray[np.float64]
    terminated: Flags
    truncated: Flags
    info: dict[str, NDArray[Any]]
    """`is_success`, `cards_left` and `score` as the choice left them, and the `moves` it took."""


class AfterstateVectorEnv:
    """Many games at once, in each of which there is always a choice to make.

    Forced moves are played without asking. Choices are ragged, so there are no fixed spaces.
    """

    def __init__(
        self,
        game: str | Rules = "golf",
        num_envs: int = 1,
        *,
        deals: DealSpec | None = None,
        reward: str = "win",
        view: str = MEMORY,
        long_choices: bool = True,
        **switches: Any,
    ) -> None:
        if reward not in REWARDS:
            raise unknown("reward", reward, REWARDS)
        self.rules, self.reward = rules_for(game, **switches), reward
        self.view, self.long_choices = checked_view(view), long_choices
        self.num_envs = whole_number("num_envs", num_envs, 1, 2**20)
        self.moves = self.games = self.wins = 0
        """The card moves that `step` has made, the games that it has ended, and those won."""
        self._seed: int | None = None
        self._named: DealSpec | None = None
        self.deal_set: DealSet | None = None
        self.deals = deals
        self._positions: Positions = np.zeros(self.num_envs, POSITION)
        self._dealt: Counts = np.zeros(self.num_envs, np.int64)

    @property
    def deals(self) -> DealSpec | None:
        """Each new game is one of these, at random. With None it is a new shuffle."""
        return self._named

    @deals.setter
    def deals(self, given: DealSpec | None) -> None:
        deals = None if given is None else deal_set(self.rules.layout, given)
        self._named, self.deal_set = given, None if deals is None else for_training(deals)

    def reset(self, *, seed: int | None = None) -> tuple[Afterstates, dict[str, Any]]:
        """Deal every game anew. A seed gives each env a stream of deals of its own."""
        if seed is not None or self._seed is None:
            seed = None if seed is None else whole_number("seed", seed)
            self._seed, self._dealt[:] = seeding.np_random(seed)[1], 0
        every = np.arange(self.num_envs)
        self._deal(self._positions, self._dealt, every, every)
        return self._show(self._afterstates(self._positions)), {}

    def step(self, choices: ArrayLike, *, resign: ArrayLike = False) -> Step:
        """Play one choice in each env. Where `resign` is set, truncate the game instead."""
        chosen = self._checked(choices)
        if not np.array_equal(self._owners[chosen], np.arange(self.num_envs)):
            raise InputError(
                f"step needs one of each env's own choices, in the order of the {self.num_envs:,} "
                "envs, as `after.best(scores)` gives them"
            )
        resigned = numbers("resign", resign).astype(bool)
        if resigned.shape not in ((), chosen.shape):
            raise InputError(f"resign needs a flag for each of the {self.num_envs:,} envs")
        step = self._play(self._positions, self._dealt, chosen, resigned)
        self._show(step.after)
        self.moves += int(step.info["moves"].sum())
        self.games += int((step.terminated | step.truncated).sum())
        self.wins += int(step.info["is_success"].sum())
        return step

    def peek(self, choices: ArrayLike) -> Step:
        """What `step` would give for any choices, on the same cards. It changes nothing."""
        chosen = self._checked(choices)
        envs = self._owners[chosen]
        return self._play(self._positions.take(envs), self._dealt[envs], chosen, np.False_)

    def _state_dict(self) -> dict[str, NDArray]:
        """The games in play and the counts, for a checkpoint."""
        counts = np.array([self.moves, self.games, self.wins])
        positions = self._positions.view(np.uint8).copy()
        return {"positions": positions, "dealt": self._dealt.copy(), "counts": counts}

    def _load_state_dict(self, state: dict[str, NDArray]) -> Afterstates:
        """After `reset` with the same seed. Nothing checks the positions, so it is not public."""
        self._positions[:], self._dealt[:] = state["positions"].view(POSITION), state["dealt"]
        self.moves, self.games, self.wins = map(int, state["counts"])
        return self._show(self._afterstates(self._positions))

    def _checked(self, choices: ArrayLike) -> Counts:
        if self._seed is None:
            raise ResetNeeded("call reset before step or peek")
        chosen, count = numbers("choices", choices), len(self._owners)
        whole = chosen.ndim == 1 and (chosen.dtype.kind in "iu" or not chosen.size)
        if not whole or ((chosen < 0) | (chosen >= count)).any():
            raise InputError(f"choices must be a list of whole numbers from 0 to {count - 1:,}")
        return chosen.astype(np.int64)

    def _play(self, positions: Positions, dealt: Counts, chosen: Counts, resign: Any) -> Step:
        truncated = np.broadcast_to(resign, chosen.shape).copy()
        moves, left = positions["moves"].astype(np.int64), outcomes(self.rules, positions)[0]
        lines = np.where(truncated[:, None], -1, self._lines[chosen])
        terminated, points = _follow(self.rules.packed, positions, lines)
        cards_left, score = outcomes(self.rules, positions)
        rewards = {
            "win": 1.0 * (cards_left == 0),
            "cards": (cards_left == 0) + CARD_REWARD * (left - cards_left),
            "score": points,
        }[self.reward]
        info = {"is_success": cards_left == 0, "cards_left": cards_left, "score": score}
        info["moves"] = positions["moves"] - moves
        self._deal(positions, dealt, self._owners[chosen], np.flatnonzero(terminated | truncated))
        return Step(self._afterstates(positions), rewards, terminated, truncated, info)

    def _deal(self, positions: Positions, dealt: Counts, envs: Counts, rows: Counts) -> None:
        """Put each of these rows' next deal in place, passing over any that has no first move."""
        for _ in range(_MOST_REDEALS):
            if not len(rows):
                return
            keys = keys_from(_TRAINING_STREAM, self._seed or 0, envs[rows], dealt[rows])
            if self.deal_set is None:
                cards = fresh_deals(self.rules.layout, keys)
            else:
                cards = self.deal_set.cards(keys % np.uint64(len(self.deal_set)))
            positions[rows] = new = start_all(self.rules, cards)
            dealt[rows] += 1
            rows = rows[~observe_all(self.rules, new)[1].any(1)]
        raise InputError(f"hardly any of these deals of {title(self.rules)} has a first move")

    def _afterstates(self, positions: Positions) -> Afterstates:
        seen = in_view(self.rules, observe_all(self.rules, positions)[0], self.view)
        return Afterstates(self.rules, seen, view=self.view, long_choices=self.long_choices)

    def _show(self, after: Afterstates) -> Afterstates:
        """The caller may change its arrays, and compiled code must not be handed the result."""
        self._owners, self._lines = after.owners.copy(), after.lines.copy()
        return after


@compiled
def _follow(packed: PackedArray, positions: Positions, lines: NDArray) -> tuple[Flags, NDArray]:
    """Play a line in each position, then any forced moves. Gives the ends and the points made."""
    rules, mask = packed[0], np.empty(packed[0].actions, np.int8)
    over, points = np.zeros(len(positions), np.bool_), np.zeros(len(positions))
    for row, position in enumerate(positions):
        if lines[row, 0] < 0:
            continue
        # The first step pays the opening score too, so that the rewards add up to the score.
        paid = signed_score(rules, position) if position.moves else 0
        for action in lines[row]:
            if action >= 0:
                engine.move(rules, position, action)
        while engine.legal(rules, position, mask) and mask.sum() == 1:
            engine.move(rules, position, mask.argmax())
        over[row], points[row] = not mask.any(), signed_score(rules, position) - paid
    return over, points
