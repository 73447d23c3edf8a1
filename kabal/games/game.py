"""One game, from Python: its rules, its deal, and the moves made so far."""

from collections.abc import Iterable
from copy import copy
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kabal.core.errors import InputError, whole_number
from kabal.core.keys import keys_from
from kabal.games.cards import HIDDEN, Cards
from kabal.games.catalogue import rules_for
from kabal.games.dealing import cards_of_deal
from kabal.games.engine import batch
from kabal.games.engine.position import Positions
from kabal.games.game_state import GameState
from kabal.games.moves import move_text, parse_move
from kabal.games.rules import Rules
from kabal.games.setting_up import account_for_the_pack, piles_of, position_from


class Game(GameState):
    """A deal in play. `deal` is a PySolFC number, or the cards in the order of dealing."""

    def __init__(
        self, rules: Rules | str, deal: int | str | ArrayLike, actions: Iterable[int | str] = ()
    ) -> None:
        rules = rules_for(rules)
        self.cards: Cards = cards_of_deal(rules.layout, deal)
        super().__init__(rules, batch.start_all(rules, self.cards[None]))
        self.origin: Positions | None = None
        """The position in which play began, if that was not the deal."""
        self.actions: list[int] = []
        if not np.iterable(actions) or isinstance(actions, str):
            raise InputError(f"actions must be a list of whole numbers or moves, not {actions!r}")
        for action in actions:
            self.step(action)

    @classmethod
    def from_observation(cls, rules: Rules | str, observation: ArrayLike, seed: int = 0) -> "Game":
        """A game that looks like this to its player, with the unseen cards dealt by `seed`."""
        rules, seed = rules_for(rules), whole_number("the seed", seed, -(2**63))
        return cls.from_position(rules, position_from(rules, observation, seed))

    @classmethod
    def from_position(cls, rules: Rules, position: Positions) -> "Game":
        game = cls(rules, account_for_the_pack(rules, position))
        game.position, game.origin = position, position.copy()
        return game

    def step(self, action: int | str) -> None:
        """Make a move, given as its action or in words."""
        action = self.parse_move(action) if isinstance(action, str) else self._legal(action)
        batch.move_all(self.rules, self.position, np.array([action]))
        self.actions.append(action)

    def _legal(self, action: Any) -> int:
        legal = self.legal_actions()
        if not isinstance(action, Integral) or action not in legal:
            choices = f"the legal actions are {legal}" if legal else "the game is over"
            raise InputError(f"move {len(self.actions) + 1}: action {action} is illegal; {choices}")
        return int(action)

    def copy(self) -> "Game":
        twin = copy(self)
        twin.position, twin.actions = self.position.copy(), list(self.actions)
        return twin

    def after(self, moves: int) -> "Game":
        """The game as it stood after its first moves."""
        twin = copy(self)
        twin.actions = []
        twin.position = (
            batch.start_all(self.rules, self.cards[None])
            if self.origin is None
            else self.origin.copy()
        )
        for action in self.actions[:moves]:
            twin.step(action)
        return twin

    def history(self) -> list["Game"]:
        """The game before each of its moves, and after the last."""
        games = [self.after(0)]
        for action in self.actions:
            games.append(games[-1].copy())
            games[-1].step(action)
        return games

    def resampled(self, seed: int) -> "Game":
        """The same game as far as the player knows, with the unseen cards in a new order."""
        twin = self.copy()
        batch.resample_all(
            self.rules, twin.position, keys_from(whole_number("the seed", seed, -(2**63)))
        )
        swapped = np.arange(HIDDEN, dtype=np.uint8)
        for pile in ("tableau", "stock"):
            before, after = self.position[pile][0], twin.position[pile][0]
            moved = before != after
            swapped[before[moved] ^ HIDDEN] = after[moved] ^ HIDDEN
        twin.cards = swapped[self.cards]
        if self.origin is not None:
            twin.origin = self.origin.copy()
            for cards in piles_of(self.rules, twin.origin):
                cards[:] = swapped[cards & ~np.uint8(HIDDEN)] | cards & HIDDEN
        return twin

    def describe(self, action: int) -> str:
        """A legal action in words: `draw`, `turn over`, `play 5H`, `remove KD`, `pair 6C 7H`."""
        return move_text(self, self._legal(action))

    def parse_move(self, text: str) -> int:
        """The inverse of `describe`. Its error says why a move is illegal."""
        return parse_move(self, text)

    def __str__(self) -> str:
        from kabal.render.text import render_text  # the renderers import this module

        return render_text(self).rstrip("\n")

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))

    def _repr_png_(self) -> bytes:
        from kabal.render.picture import render_png

        return render_png(self)


def checked_game(game: object) -> Game:
    if not isinstance(game, Game):
        raise InputError(
            f"expected a kabal.Game, such as Game('golf', 617), not {type(game).__name__}"
        )
    return game
