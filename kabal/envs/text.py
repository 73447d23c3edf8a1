"""The Gymnasium env for language models: an observation is a prompt, and an action is a reply."""

import string
from typing import Any

import gymnasium
from gymnasium import spaces

from kabal.core.errors import InputError, whole_number
from kabal.deals.sets import DealSpec
from kabal.envs.prompts import Prompts
from kabal.envs.settings import Settings
from kabal.envs.single import Info, SolitaireEnv
from kabal.envs.state import env_rules
from kabal.envs.stepping import ENDED
from kabal.games.actions import DRAW
from kabal.games.game import Game
from kabal.games.replies import move_in_reply
from kabal.games.rules import Rules
from kabal.render.prompt import prompt_for

_LONGEST = 100_000  # characters; far more than any prompt, and no limit on a reply
_FORFEIT = -1

Turn = tuple[str, float, bool, bool, Info]


class TextEnv(Settings, gymnasium.Env[str, str]):
    """One game of solitaire in words. Switches are keyword arguments.

    A move may be refused `retries` times, and the next refusal loses the game.
    """

    def __init__(
        self,
        game: str | Rules = "golf",
        *,
        retries: int = 2,
        reward: str = "cards",
        deals: DealSpec | None = None,
        **switches: Any,
    ) -> None:
        self._env = SolitaireEnv(env_rules(game, switches), reward=reward)
        self._batch, self.deals = self._env._batch, deals
        self.retries = whole_number("retries", retries)
        self._aim = "the score" if reward == "score" else "winning"
        self.observation_space = Prompts(_LONGEST, charset=string.printable)
        self.action_space = spaces.Text(_LONGEST, min_length=0, charset=string.printable)

    @property
    def game(self) -> Game:
        """A copy of the game so far, hidden cards and all: for solvers and replays, not agents."""
        return self._env.game

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[str, Info]:
        """`options` may be `{"deal": 617}`, `{"cards": "JD 2D 9H ..."}` or `{"game": game}`."""
        self._env.reset(seed=seed, options=options)
        super().reset(seed=None if seed is None else int(seed))
        self._game = self.game  # kept, since a copy takes longer than a move
        self._unpaid, self._refused, self._unreadable = 0.0, 0, 0
        news = self._play_forced_moves()
        info = self._info("")
        # An episode needs a step, so a game that is over already offers a draw that does nothing.
        info["legal_moves"] = info["legal_moves"] or ["draw"]
        return prompt_for(self._game, news, self._aim), info

    def step(self, action: str) -> Turn:
        if not isinstance(action, str):
            raise InputError(f"an action is a reply in words, such as 'draw', not {action!r}")
        try:
            move = DRAW if self._decided else move_in_reply(self._game, action)
        except InputError as refusal:
            return self.refuse(str(refusal))
        self._refused = 0
        self._move(move)
        return self._next_turn(self._play_forced_moves(), "")

    def refuse(self, cause: str) -> Turn:
        """`step`, for a reply that is unreadable whatever its words, such as one cut short."""
        if self._decided:
            return self.step("")
        self._refused, self._unreadable = self._refused + 1, self._unreadable + 1
        if self._refused > self.retries:
            self._forfeit()
        return self._next_turn(f"Your last reply was refused: {cause}.", cause)

    def _next_turn(self, news: str, error: str) -> Turn:
        reward, self._unpaid, info = self._unpaid, 0.0, self._info(error)
        if self._ended:
            info |= self._batch.result_of_one()
        if info.get("illegal_action"):
            return f"{news} No retry is left, so you have lost.".strip(), reward, True, False, info
        return prompt_for(self._game, news, self._aim), reward, self._ended, False, info

    @property
    def _ended(self) -> bool:
        return bool(self._batch.states.item() >= ENDED)

    @property
    def _decided(self) -> bool:
        """Whether nothing is left to choose, so that any reply will do."""
        return self._ended or self._game.over

    def _move(self, action: int) -> None:
        self._unpaid += self._env.step(action)[1]
        self._game = self.game

    def _play_forced_moves(self) -> str:
        played = []
        while not self._ended and len(legal := self._game.legal_actions()) == 1:
            played.append(self._game.describe(legal[0]))
            self._move(legal[0])
        return f"These moves were forced, and have been made: {', '.join(played)}." * bool(played)

    def _forfeit(self) -> None:
        """Not through the inner env, which would advise its user to pass the action mask."""
        self._unpaid += self._batch.step_one(_FORFEIT)[1]

    def _info(self, error: str) -> Info:
        game = self._game
        return {
            "legal_moves": [] if self._ended else list(map(game.describe, game.legal_actions())),
            "rules": self.rules.describe(),
            "error": error,
            "unreadable": self._unreadable,
        }
