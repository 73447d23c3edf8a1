"""One game, from Python: its rules, its deal, and the moves made so far."""

from collections.abc import Iterable
from copy import copy
from numbers import Integral

import numpy as np

from kabal.core.errors import InputError
from kabal.core.keys import keys_from
from kabal.games.actions import NO_SOURCE, move_words
from kabal.games.cards import HIDDEN, Cards
from kabal.games.dealing import numbered_deal, typed_deal
from kabal.games.engine import batch
from kabal.games.engine.observation import Observations
from kabal.games.engine.position import Mask, Positions
from kabal.games.rules import Rules


class Game:
    """A deal in play. `deal` is a PySolFC number, or the cards in the order of dealing."""

    def __init__(self, rules: Rules, deal: int | str | Cards, actions: Iterable[int] = ()) -> None:
        if isinstance(deal, str):
            deal = typed_deal(rules.layout, deal)
        elif not isinstance(deal, np.ndarray):
            deal = numbered_deal(rules.layout, deal)
        if deal.shape != (rules.layout.cards,):
            raise InputError(f"a deal needs {rules.layout.cards} cards, not {deal.size}")
        self.rules = rules
        self.cards: Cards = deal
        self.position: Positions = batch.start_all(rules, deal[None])
        self.actions: list[int] = []
        for action in actions:
            self.step(action)

    def observation(self) -> Observations:
        return batch.observe_all(self.rules, self.position)[0][0]

    def mask(self) -> Mask:
        """A 1 for each legal action; all zeros once the game is over."""
        return batch.observe_all(self.rules, self.position)[1][0]

    def legal_actions(self) -> list[int]:
        return np.flatnonzero(self.mask()).tolist()

    @property
    def over(self) -> bool:
        return not self.mask().any()

    @property
    def won(self) -> bool:
        return self.cards_left == 0

    @property
    def cards_left(self) -> int:
        """The cards between the player and the goal."""
        return int(batch.outcomes(self.rules, self.position).cards_left[0])

    def score(self, seconds: int | None = None) -> int:
        """The score so far. The time bonus is charged by the move, or for a person's `seconds`."""
        return int(batch.outcomes(self.rules, self.position, seconds).score[0])

    def step(self, action: int) -> None:
        legal = self.legal_actions()
        if not isinstance(action, Integral) or action not in legal:
            choices = f"the legal actions are {legal}" if legal else "the game is over"
            raise InputError(f"move {len(self.actions) + 1}: action {action} is illegal; {choices}")
        batch.move_all(self.rules, self.position, np.array([action]))
        self.actions.append(int(action))

    def copy(self) -> "Game":
        twin = copy(self)
        twin.position, twin.actions = self.position.copy(), list(self.actions)
        return twin

    def history(self) -> list["Game"]:
        """The game before each of its moves, and after the last."""
        games = [Game(self.rules, self.cards)]
        for action in self.actions:
            games.append(games[-1].copy())
            games[-1].step(action)
        return games

    def resampled(self, seed: int) -> "Game":
        """The same game as far as the player knows, with the unseen cards in a new order."""
        twin = self.copy()
        batch.resample_all(self.rules, twin.position, keys_from(seed))
        swapped = np.arange(HIDDEN, dtype=np.uint8)
        for pile in ("tableau", "stock"):
            before, after = self.position[pile][0], twin.position[pile][0]
            moved = before != after
            swapped[before[moved] ^ HIDDEN] = after[moved] ^ HIDDEN
        twin.cards = swapped[self.cards]
        return twin

    def cards_of(self, action: int) -> list[int]:
        """The cards that a legal action plays or removes; none for the draw."""
        packed, position = self.rules.packed[0], self.position[0]
        lanes, present = int(packed["lanes"]), int(position["present"])
        cards = []
        for source in (int(packed["first_source"][action]), int(packed["second_source"][action])):
            if source == NO_SOURCE:
                continue
            if source < lanes:
                slot = (present & int(packed["lane_slots"][source])).bit_length() - 1
                present ^= 1 << slot
                cards.append(position["tableau"][slot])
            elif (pile := source - lanes) < packed["wastes"]:
                cards.append(position["waste"][pile, position["waste_size"][pile] - 1])
            else:
                cards.append(position["stock"][position["stock_size"] - 1])
        return [int(card) for card in cards]

    def describe(self, action: int) -> str:
        """A legal action in words: `draw`, `turn over`, `play 5H`, `remove KD`, `pair 6C 7H`."""
        stock_is_empty = not self.position["stock_size"][0]
        return move_words(self.rules.layout.family, self.cards_of(action), stock_is_empty)
