"""A batch of games in play: all that the single and the batched envs share."""

import logging
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from kabal.core.errors import InputError, unknown
from kabal.core.keys import keys_from
from kabal.deals.sets import FRESH, STREAMS, DealSet
from kabal.envs import stepping
from kabal.envs.stepping import (
    ENDED,
    FORFEITED,
    PLAYING,
    RESULT_NAMES,
    REWARDS,
    STUCK,
    Flags,
    Games,
    Results,
    Step,
)
from kabal.envs.threads import Team
from kabal.games.catalogue import rules_for, title
from kabal.games.dealing import cards_of_deal, numbered_deal, pack_to_shuffle, typed_deal
from kabal.games.engine.batch import Actions
from kabal.games.engine.observation import Observations
from kabal.games.engine.position import POSITION, Mask, Positions
from kabal.games.engine.views import checked_view, in_view, view_sizes
from kabal.games.game import Game, checked_game
from kabal.games.rules import Rules
from kabal.games.switches import SWITCHES

_OPTIONS = ("deal", "cards", "game")
_FIRST_GAMES = 10
_CELL = np.dtype(np.int16)

Rows = NDArray[np.int64]
Options = dict[str, Any] | list[dict[str, Any]] | None
"""For all the envs, or for each."""


class _ArgumentError(InputError, TypeError):
    """TorchRL offers arguments of its own, and takes them back on seeing Python's TypeError."""


def env_rules(game: str | Rules, switches: dict[str, Any]) -> Rules:
    for name in switches:
        if name not in SWITCHES:
            cause = unknown("switch", name, SWITCHES)
            raise _ArgumentError(f"got an unexpected keyword argument {name!r}: {cause}")
    return rules_for(game, **switches)


def _one_option(options: dict[str, Any]) -> tuple[str, Any]:
    for name in options:
        if name not in _OPTIONS:
            raise unknown("reset option", name, _OPTIONS)
    if len(options) > 1:
        raise InputError(f"reset takes one of the options {', '.join(_OPTIONS)}, not several")
    return next(iter(options.items()))


def _is_a_deal(given: Any) -> bool:
    return isinstance(given, list | np.ndarray) or len(str(given)) > len("10S")


class BatchState:
    def __init__(
        self, rules: Rules, count: int, reward: str, on_illegal: str, view: str, threads: int = 1
    ) -> None:
        if reward not in REWARDS:
            raise unknown("reward", reward, REWARDS)
        if on_illegal not in ("lose", "raise"):
            raise unknown("on_illegal", on_illegal, ("lose", "raise"))
        self.rules, self.strict, self.view = rules, on_illegal == "raise", checked_view(view)
        self.reward, self.on_illegal = reward, on_illegal
        self.observation_space = spaces.MultiDiscrete(view_sizes(rules, view), dtype=np.int16)
        self.action_space: spaces.Discrete = spaces.Discrete(len(rules.action_names))
        self.positions: Positions = np.zeros(count, POSITION)
        self.masks: Mask = np.zeros((count, len(rules.action_names)), np.int8)
        self.states = np.full(count, ENDED, np.int8)
        self.cards = np.zeros((count, rules.layout.cards), np.uint8)
        self._games = Games(
            rules.packed,
            REWARDS.index(reward),
            *pack_to_shuffle(rules.layout),
            fresh=True,
            positions=self.positions,
            masks=self.masks,
            states=self.states,
            streams=np.zeros(count, np.uint64),
            cards=self.cards,
        )
        self._deals: DealSet | None = None
        self._shape = (count, len(self.observation_space.nvec))
        self._team = Team(count, threads)
        # One per env at least, since the games that are forfeited end first.
        self._first_games, self._ended, self._forfeited = max(_FIRST_GAMES, count), 0, 0

    def deal_from(self, deals: DealSet | None) -> None:
        self._deals, self._games = deals, self._games._replace(fresh=deals is None)

    def asked_for(self, options: Options) -> list[Game | None]:
        """For each env, the game that `reset`'s options name, if they name one."""
        count = len(self.positions)
        if isinstance(options, list):
            if len(options) != count:
                raise InputError(f"reset needs one dict of options, or a list of {count}")
            return [self._game(*_one_option(each)) if each else None for each in options]
        if not options:
            return [None] * count
        name, given = _one_option(options)
        several = isinstance(given, list | tuple | range) or np.ndim(given) > 0
        if name == "cards" and several and len(given) == self.rules.layout.cards:
            several = _is_a_deal(given[0])  # and not the first card of one
        if several and len(given) != count:
            raise InputError(f"reset needs one {name!r} for every env, or a list of {count}")
        if several:
            return [self._game(name, each) for each in given]
        return [self._game(name, given)] * count

    def _game(self, option: str, given: Any) -> Game:
        if option == "game":
            if checked_game(given).rules != self.rules:
                raise InputError(f"the game is of {title(given.rules)}, not {title(self.rules)}")
            return given
        layout = self.rules.layout
        if option == "deal":
            return Game(self.rules, numbered_deal(layout, given))
        return Game(self.rules, typed_deal(layout, cards_of_deal(layout, given)))

    def start_from(self, rows: Rows, games: list[Game]) -> Observations:
        """Go on from these games' positions, and give every observation."""
        self.positions[rows] = np.concatenate([game.position for game in games])
        self.cards[rows] = [game.cards for game in games]
        self.states[rows] = [STUCK if game.over else PLAYING for game in games]
        return self.look()

    def shown(self, observations: Observations) -> Observations:
        return in_view(self.rules, observations, self.view)

    def seed(self, rows: Rows, seed: Any, *more: Any) -> None:
        streams = keys_from(seed, *more)
        # The keys of `fresh:N` begin as one seed's do, so that seed's streams are moved away.
        shared = keys_from(seed) == keys_from(STREAMS[FRESH])
        self._games.streams[rows] = np.where(shared, ~streams, streams)

    def new_observations(self) -> Observations:
        return np.empty(self._shape, _CELL)

    def deal(self, anew: Flags, observations: Observations) -> None:
        """Start the next game of each of these envs, and write its observation."""
        self._fetch_deals(anew)
        stepping.deal(self._games, anew, observations)

    def look(self) -> Observations:
        """Every observation, and the masks brought up to date with the positions."""
        observations = self.new_observations()
        stepping.look(self._games, observations)
        return observations

    def step(self, actions: Actions, anew: Flags) -> tuple[Step, Results]:
        """Deal to the envs in `anew`, and make a move in each other whose game has not ended."""
        actions = np.ascontiguousarray(actions, np.int64)
        if self.strict:
            self._refuse_illegal(actions)
        self._fetch_deals(anew)
        masks = np.empty(self.masks.shape, np.int8)
        step = Step(self.new_observations(), np.empty(len(actions)), masks)
        results = _room_for_results(np.empty(len(actions), bool))
        self._team.run(stepping.step_all, self._games, actions, anew, step, results)
        return step, results

    def step_one(self, action: int) -> tuple[Observations, float]:
        """In a batch of one, make the move. Gives the observation and the reward."""
        if self.strict:
            self._refuse_illegal(np.array([action]))
        observation = np.empty(self._shape[1], _CELL)
        return observation, stepping.step_one(self._games, action, observation)

    def result_of_one(self) -> dict[str, Any]:
        return dict(zip(RESULT_NAMES, stepping.result_of_one(self._games), strict=True))

    def results(self, told: Flags) -> Results:
        """The info of a game's last step, as it stands now."""
        results = _room_for_results(told)
        stepping.tell(self._games, results)
        return results

    def note_ends(self, ended: Flags) -> None:
        """A learner that is given no masks loses every game, and nothing else would tell it why."""
        if self._ended >= self._first_games:
            return
        self._ended += int(np.count_nonzero(ended))
        self._forfeited += int(np.count_nonzero(self.states[ended] == FORFEITED))
        if self._ended >= self._first_games and 2 * self._forfeited > self._ended:
            logging.getLogger("kabal").warning(
                "%d of this env's first %d games were lost by an illegal action. Give the policy "
                "the mask: info['action_mask'], kabal.envs.MaskInObservation, or sb3-contrib's "
                "MaskablePPO with its own evaluate_policy.",
                self._forfeited,
                self._ended,
            )

    def _refuse_illegal(self, actions: Actions) -> None:
        known = (actions >= 0) & (actions < self.masks.shape[1])
        allowed = known & (self.masks[np.arange(len(actions)), actions * known] != 0)
        for row in np.flatnonzero(~allowed & (self.states == PLAYING))[:1]:
            where = f" in env {row}" if len(actions) > 1 else ""
            legal = np.flatnonzero(self.masks[row]).tolist()
            raise InputError(f"action {actions[row]} is illegal{where}; the legal ones are {legal}")

    def _fetch_deals(self, anew: Flags) -> None:
        """Compiled code shuffles for itself, but cannot read a set of deals."""
        if self._deals is not None and anew.any():
            keys = stepping.next_keys(self._games.streams[anew])
            self.cards[anew] = self._deals.cards(keys % np.uint64(len(self._deals)))


def _room_for_results(told: Flags) -> Results:
    count = len(told)
    left, score = np.empty(count, np.int64), np.empty(count, np.int64)
    return Results(told, np.empty(count, bool), left, score, np.empty(count, bool))
