"""A replay: a game's positions as frames, with all that a viewer is told at each of them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest

import numpy as np

from kabal.agents.calling import Agent
from kabal.agents.loading import SOLVER
from kabal.games.dealing import numbered_deal
from kabal.games.engine.views import MEMORY, in_view
from kabal.games.game import Game
from kabal.games.record import Record
from kabal.regrets.values import Judge
from kabal.render.scene import Scene, game_label, move_label, pass_of, scene_of
from kabal.replay.hindsight import BUDGET, Hindsight, hindsight_of
from kabal.replay.odds import Account, Odds, account_of, chance_of, odds_along
from kabal.replay.remarks import Remark, Verdict
from kabal.solvers.fair.optimum import DEFAULT_MEMORY, Oracle, Progress
from kabal.solvers.solution import Budget


@dataclass(frozen=True)
class Choice:
    """A legal move."""

    action: int
    words: str
    cards: tuple[int, ...]
    """Empty for the draw."""
    chosen: bool
    probability: float | None
    """How likely the agent is to pick it."""
    odds: float | None
    """The exact win probability after it, before any card that it turns up is seen."""


@dataclass(frozen=True)
class Frame:
    scene: Scene
    score: int
    cards_left: int
    passes: str
    choices: tuple[Choice, ...]
    estimate: float | None
    """The agent's own idea of its win probability."""
    odds: float | None


@dataclass(frozen=True)
class Replay:
    """Frames and hindsight are worked out when first asked for, since not every view needs them."""

    record: Record
    agent: Agent | None = None
    budget: Budget = BUDGET
    """For each of the solver's searches."""
    view: str = MEMORY
    """What the agent was shown."""
    aside: str = ""
    """What tells it from a game beside it whose player has the same name."""

    @property
    def heading(self) -> str:
        """A plain "deal 4" is PySolFC's. Deals from a file, and fresh ones, go by their place."""
        game, deal, reshuffle = self.record.game, self.record.deal, self.record.reshuffle
        words = [game_label(game.rules), *([f"deal {deal}"] if deal else [])]
        if reshuffle is not None:
            words.append(f"reshuffle {reshuffle}")
        elif deal and not np.array_equal(game.cards, numbered_deal(game.rules.layout, deal)):
            words[-1] += " of its set"
        return ", ".join(words)

    @property
    def label(self) -> str:
        player = self.record.player
        notes = ", ".join(
            filter(None, ["ceiling: sees every card" * (player == SOLVER), self.aside])
        )
        return f"{player} ({notes})" if notes else player

    @property
    def outcome(self) -> str:
        game = self.record.game
        moves = f"{len(game.actions)} move{'s' * (len(game.actions) != 1)}"
        undone = f", {self.record.undos} taken back" if self.record.undos else ""
        if game.won:
            return f"won in {moves}{undone}"
        ending = "lost" if game.over else "stopped"
        return f"{ending} after {moves}{undone}, {game.cards_left} left"

    @cached_property
    def frames(self) -> list[Frame]:
        """One before each move, and one after the last."""
        return _frames(self.record, self.agent, self.view)

    @cached_property
    def hindsight(self) -> Hindsight | None:
        noun = "deal" if self.record.reshuffle is None else "reshuffle"
        return hindsight_of(self.record.game, self.budget, self.record.action_values, noun)

    @cached_property
    def winning_frames(self) -> list[Frame]:
        """The solver's win, from the position where it parts from the game as played."""
        if not self.hindsight or not self.hindsight.win:
            return []
        return _frames(Record(self.hindsight.win), None)[self.hindsight.parted :]

    @cached_property
    def account(self) -> Account | None:
        """Mistakes against luck, where the odds are known."""
        along = self.record.action_values
        return account_of(self.record.game, along) if along else None

    @cached_property
    def remarks(self) -> dict[int, Remark]:
        """By the number of moves made. What the next move does comes before the last one's luck."""
        listed = self.account.remarks if self.account else []
        turn = [self.hindsight.turn] if self.hindsight and self.hindsight.turn else []
        return {remark.at: remark for remark in [*listed, *turn]}

    @property
    def mistakes(self) -> list[Remark]:
        """The costliest first."""
        found = (each for each in self.remarks.values() if each.verdict == Verdict.MISTAKE)
        return sorted(found, key=lambda each: -(each.cost or 0))


def with_odds(
    replays: list[Replay], memory: int = DEFAULT_MEMORY, progress: Progress | None = None
) -> list[Replay]:
    """Games of one deal, with the exact win probability of every move that has one.

    `memory` is for Golf's one search, and `progress` is told the share done.
    """
    judge = Judge(replays[0].budget, Oracle(memory))
    along = odds_along([replay.record.game for replay in replays], judge, progress)
    return [
        replace(replay, record=replace(replay.record, action_values=odds))
        for replay, odds in zip(replays, along, strict=True)
    ]


def frame_of(
    game: Game,
    seconds: int | None = None,
    *,
    chosen: int | None = None,
    probabilities: Sequence[float] | None = None,
    estimate: float | None = None,
    odds: Odds | None = None,
) -> Frame:
    choices = tuple(
        Choice(
            action=action,
            words=move_label(game, action),
            cards=tuple(game.cards_of(action)),
            chosen=action == chosen,
            probability=probabilities[action] if probabilities else None,
            odds=odds[action] if odds else None,
        )
        for action in game.legal_actions()
    )
    return Frame(
        scene=scene_of(game, seconds),
        score=game.score(seconds),
        cards_left=game.cards_left,
        passes=pass_of(game),
        choices=choices,
        estimate=estimate,
        odds=None if odds is None else chance_of(game, odds),
    )


def _frames(record: Record, agent: Agent | None, view: str = MEMORY) -> list[Frame]:
    positions = record.game.history()
    said = explanations(record.player, agent, positions, view)
    return [
        frame_of(game, record.seconds, chosen=a, probabilities=p, estimate=estimate, odds=odds)
        for game, a, p, estimate, odds in zip_longest(
            positions, record.game.actions, *said, record.action_values or ()
        )
    ]


def explanations(
    name: str, agent: Agent | None, positions: list[Game], view: str
) -> tuple[list[list[float]], list[float]]:
    """What the agent says of each position that has a move. It may offer either half, or none."""
    explain = getattr(agent, "explain", None)
    unfinished = [game for game in positions if not game.over]
    if explain is None or not unfinished:
        return [], []
    masks = np.array([game.mask() for game in unfinished])
    seen = np.array([in_view(game.rules, game.observation(), view) for game in unfinished])
    try:
        probabilities, estimates = explain(seen, masks)
        return _probabilities(probabilities, masks.shape), _probabilities(estimates, (len(masks),))
    except Exception as error:  # the game is still worth watching without the commentary
        warnings.warn(f"{name} could not explain its moves: {error}", stacklevel=1)
        return [], []


def _probabilities(given: object, shape: tuple[int, ...]) -> list:
    if given is None:
        return []
    probabilities = np.asarray(given, float)
    if probabilities.shape != shape:
        raise ValueError(f"it returned shape {probabilities.shape} instead of {shape}")
    if not np.all(abs(probabilities - 0.5) <= 0.501):
        raise ValueError("it returned probabilities that are not between 0 and 1")
    return probabilities.clip(0, 1).tolist()
