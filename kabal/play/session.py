"""A person's game, with its undos and its clock. The terminal and the browser both play it."""

import secrets
from dataclasses import dataclass

from kabal.core.errors import InputError
from kabal.deals.sets import DealSpec, NumberedDeals, deal_set
from kabal.games.game import Game
from kabal.games.layouts import Family
from kabal.games.record import Record
from kabal.games.rules import Rules
from kabal.replay.saving import PERSON

_RANDOM_DEALS = 10**6
_AIMS = {
    Family.GOLF: "Play a free card that is one rank above or below the waste's top card.",
    Family.PYRAMID: "Remove kings, and pairs that add up to 13 (A 1, J 11, Q 12).",
}


@dataclass
class Session:
    """Each step says in words what it did, or raises an InputError that says why it did nothing."""

    game: Game
    deal: int | None = None
    reshuffle: int | None = None
    practice: bool = True
    """Whether undo and hints are allowed. In a round they are not."""
    undos: int = 0
    seconds: int = 0
    resigned: bool = False

    @classmethod
    def of(cls, record: Record) -> "Session":
        undos, seconds = record.undos, record.seconds or 0
        return cls(record.game, record.deal, record.reshuffle, undos=undos, seconds=seconds)

    def record(self, player: str = PERSON) -> Record:
        return Record(
            self.game, player, self.deal, self.seconds, self.undos, reshuffle=self.reshuffle
        )

    @property
    def aim(self) -> str:
        return _AIMS[self.game.rules.layout.family]

    @property
    def moves(self) -> int:
        """A move that was taken back still counts, and so does taking it back."""
        return len(self.game.actions) + 2 * self.undos

    @property
    def over(self) -> bool:
        return self.resigned or self.game.over

    @property
    def can_undo(self) -> bool:
        return self.practice and (self.resigned or bool(self.game.actions)) and not self.game.won

    def move(self, action: int) -> str:
        self.require_unfinished()
        words = self.game.describe(action)
        self.game.step(action)
        return f"Last move: {words}."

    def undo(self) -> str:
        self._require_undo()
        if self.resigned:
            self.resigned = False
            return "The game goes on."
        last = self.game.actions[-1]
        self._go_back(len(self.game.actions) - 1)
        return f"Took back: {self.game.describe(last)}."

    def restart(self) -> str:
        self._require_undo()
        self._go_back(0)
        return "Took back every move."

    def resign(self) -> str:
        self.require_unfinished()
        self.resigned = True
        return "You gave up."

    def require_unfinished(self) -> None:
        if self.over:
            raise InputError("The game is over.")

    def _require_undo(self) -> None:
        if not self.can_undo:
            raise InputError("Nothing to undo." if self.practice else "No undo in a round.")

    def _go_back(self, moves: int) -> None:
        self.undos += len(self.game.actions) - moves
        self.game, self.resigned = self.game.after(moves), False


def new_session(rules: Rules, deal: DealSpec | None = None, seed: int = 0) -> Session:
    """With no deal, any."""
    if deal is None:
        deal = 1 + secrets.randbelow(_RANDOM_DEALS)
    chosen = deal_set(rules.layout, deal, seed)
    if len(chosen) > 1:
        raise InputError(f"play takes one deal, not {len(chosen):,}; for a round, use tournament")
    number = int(chosen.numbers([0])[0]) if isinstance(chosen, NumberedDeals) else None
    return Session(Game(rules, chosen.cards([0])[0]), number)
