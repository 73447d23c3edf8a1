"""`kabal.afterstates`: every choice in a batch of observations, and the position that it leaves."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kabal.agents.afterstates.choices import MAX_CHOICES, follow, list_choices
from kabal.agents.afterstates.features import Features, Inputs, network_inputs
from kabal.agents.afterstates.outcomes import (
    MOST_TURNED_UP,
    Outcomes,
    count_outcomes,
    list_outcomes,
    turned_up,
)
from kabal.core.errors import InputError, whole_number
from kabal.core.jit import kernel
from kabal.games import engine
from kabal.games.catalogue import rules_for
from kabal.games.engine.batch import decode_observations
from kabal.games.engine.checks import checked_observations, numbers
from kabal.games.engine.observation import Observations, observe
from kabal.games.engine.position import POSITION, Mask, Positions
from kabal.games.engine.views import MEMORY, checked_view
from kabal.games.rules import MAX_SLOTS, PackedArray, Rules

_NO_CAP = 2**62


class Afterstates:
    """The afterstates of a batch of observations. `max_choices` caps the choices of each.

    With `long_choices`, a choice in the Pyramid family may first draw through known cards.
    Arrays have a row per choice, unless they say otherwise.
    """

    def __init__(
        self,
        rules: str | Rules,
        observations: ArrayLike,
        *,
        max_choices: int | None = MAX_CHOICES,
        view: str = MEMORY,
        long_choices: bool = False,
    ) -> None:
        most = _NO_CAP if max_choices is None else whole_number("max_choices", max_choices, 1)
        self.rules = rules = rules_for(rules)
        self._view = checked_view(view)
        observations = checked_observations(rules, observations, view)
        known, most = decode_observations(rules, observations), min(most, _NO_CAP)
        self.offsets, self._lines, self.capped = list_choices(rules, known, most, long_choices)
        count = len(self._lines)
        self.cells: Observations = np.zeros((count, observations.shape[1]), np.int16)
        """The position left, in the observation's order. A card that it turns up stays unseen."""
        self.cards_left = np.empty(count, np.int64)
        self.ends_game = np.empty(count, bool)
        """Whether the game is then over, whatever is turned up."""
        found = self.cells, self.cards_left, self.ends_game
        in_sight = MOST_TURNED_UP if view == MEMORY else 1
        mask, places = np.empty(len(rules.action_names), np.int8), np.empty(MAX_SLOTS, np.int64)
        room = np.empty(1, POSITION), mask, places
        _follow_all(rules.packed, known, self.offsets, self._lines, in_sight, *room, *found)

    def __len__(self) -> int:
        return len(self._lines)

    @cached_property
    def owners(self) -> NDArray[np.int64]:
        """The observation that each choice belongs to."""
        return np.repeat(np.arange(len(self.capped)), np.diff(self.offsets))

    @cached_property
    def first_actions(self) -> NDArray[np.int64]:
        return self._lines["actions"][:, 0].astype(np.int64)

    @cached_property
    def lines(self) -> NDArray[np.int64]:
        """Each choice's env actions, padded with -1."""
        lengths = self._lines["length"][:, None]
        actions = self._lines["actions"][:, : lengths.max(initial=1)].astype(np.int64)
        return np.where(np.arange(actions.shape[1]) < lengths, actions, -1)

    def best(self, scores: ArrayLike) -> NDArray[np.int64]:
        """By observation: its first choice of the highest score, or -1 if its game is over."""
        scores, playing = self._numbers(scores), np.diff(self.offsets) > 0
        starts, best = self.offsets[:-1][playing], np.full(len(playing), -1)
        highest = np.maximum.reduceat(scores, starts)
        ties = np.flatnonzero(scores == highest.repeat(np.diff(self.offsets)[playing]))
        best[playing] = ties[ties.searchsorted(starts)]
        return best

    def allowed(self, masks: ArrayLike) -> NDArray[np.bool_]:
        """Whether each choice begins with an action that its observation's mask allows."""
        return self._masks(masks)[self.owners, self.first_actions]

    def best_actions(self, scores: ArrayLike, masks: ArrayLike) -> NDArray[np.int64]:
        """By observation: the first action of the best choice that its mask allows.

        Where the mask allows none of the choices, it is the mask's own first action.
        """
        allowed, actions = self.allowed(masks), self._masks(masks).argmax(1)
        best = self.best(np.where(allowed, np.nan_to_num(self._numbers(scores)), -np.inf))
        found = np.append(allowed, False)[best]
        actions[found] = self.first_actions[best[found]]
        return actions

    def _numbers(self, scores: ArrayLike) -> NDArray[np.float64]:
        array = numbers("scores", scores).astype(float)
        if array.shape != (len(self),) or np.isnan(array).any():
            raise InputError(f"best needs a number for each of the {len(self):,} choices")
        return array

    def _masks(self, masks: ArrayLike) -> NDArray[np.bool_]:
        array = numbers("masks", masks)
        if array.shape != (len(self.capped), len(self.rules.action_names)):
            raise InputError(f"masks of shape {array.shape} do not go with these observations")
        return array != 0

    def features(self) -> Features:
        """What a network reads."""
        return Features(*self.inputs()[:2])

    def relations(self) -> NDArray[np.float32]:
        """The weighted edges between the ranks, along which the shipped network passes messages."""
        return self.inputs().relations

    def inputs(self, choices: ArrayLike | None = None) -> Inputs:
        """The arguments of a network's `forward`, for some choices or for all."""
        return network_inputs(self.rules, self.checked_cells(choices))

    def outcome_counts(self, choices: ArrayLike | None = None) -> NDArray[np.int64]:
        """How many observations can follow each of some choices, without listing them."""
        return count_outcomes(self.rules, self._counted(choices))

    def outcomes(self, choices: ArrayLike | None = None) -> Outcomes:
        """The observations that can follow each of some choices, with their probabilities."""
        return list_outcomes(self.rules, self._counted(choices))

    def _counted(self, choices: ArrayLike | None) -> Observations:
        if self._view != MEMORY:
            raise InputError('chance outcomes need the counts of unseen cards: view="memory"')
        return self.checked_cells(choices)

    def checked_cells(self, choices: ArrayLike | None = None) -> Observations:
        """The cells are the caller's to change, so they are checked again."""
        try:
            cells = self.cells if choices is None else self.cells[choices,]  # type: ignore[index]
        except (IndexError, ValueError) as error:
            raise InputError(f"these are not among the {len(self):,} choices: {error}") from error
        return checked_observations(self.rules, cells, self._view, afterstates=True)


afterstates = Afterstates


@kernel
def _follow_all(
    packed: PackedArray,
    known: Positions,
    offsets: NDArray,
    lines: NDArray,
    in_sight: int,
    scratch: Positions,
    mask: Mask,
    places: NDArray,
    cells: Observations,
    cards_left: NDArray,
    ends_game: NDArray,
) -> None:
    rules = packed[0]
    for row in range(len(known)):
        for choice in range(offsets[row], offsets[row + 1]):
            scratch[0] = known[row]
            position = scratch[0]
            follow(rules, position, lines[choice])
            observe(rules, position, cells[choice])
            cards_left[choice] = engine.cards_left(rules, position)
            stuck = not engine.legal(rules, position, mask)
            ends_game[choice] = stuck and (
                cards_left[choice] == 0 or turned_up(rules, cells[choice], in_sight, places) == 0
            )
