"""Two tasks for Inspect, which finds them by an entry point: `kabal/regret` and `kabal/play`.

Each sample's score holds the baselines' figures beside the model's. So they are of the same
positions or deals however many samples were run, as with `--limit` or after errors.
"""

from functools import cache
from typing import Any

import numpy as np
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, get_model
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from kabal.core.errors import InputError
from kabal.envs.text import TextEnv
from kabal.evaluate.evaluation import Work, no_progress
from kabal.evaluate.players.player import AgentOptions, players_for
from kabal.evaluate.spec import spec_for
from kabal.evaluate.statistics import rate_interval
from kabal.games.cards import card_names
from kabal.games.catalogue import rules_for, rules_from_json
from kabal.games.engine.views import MEMORY
from kabal.games.game import Game
from kabal.games.replies import move_in_reply
from kabal.regrets import sampling
from kabal.regrets.answers import Answers
from kabal.regrets.asking import regret_on_positions
from kabal.regrets.decisions import regrets
from kabal.render.prompt import prompt_for
from kabal.solvers.fair.optimum import require_fair_optimum

BASELINES = ("random", "greedy", "ppo")
_POINTS = 100  # Inspect prints three decimals, so probabilities are in percentage points


@task
def regret(game: str = "golf", positions: int = 1000, seed: int = 0) -> Task:
    """One call for each position of the sample that `kabal regret --positions` draws."""
    answers = Answers(sample := _sample(game, positions, seed))
    players = players_for(BASELINES, sample.shipped.rules, AgentOptions())
    regret_on_positions(answers, players, Work(), no_progress)
    lost = {name: _POINTS * regrets(sample.decisions(answers.actions[name])) for name in BASELINES}
    dataset = []
    for place in range(len(sample.rows)):
        position, values = _position(sample, place)
        about = {"place": place, "baselines": {name: float(lost[name][place]) for name in lost}}
        best = position.describe(int(np.nanargmax(values)))
        dataset.append(Sample(prompt_for(position), target=best, id=place + 1, metadata=about))
    return Task(
        dataset,
        scorer=exact_regret(game, positions, seed),
        metrics=[mean_regret(game, positions, seed)],
    )


@scorer(metrics=[])
def exact_regret(game: str, positions: int, seed: int) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        position, values = _position(_sample(game, positions, seed), state.metadata["place"])
        try:
            action = move_in_reply(position, state.output.completion)
            move, explanation = position.describe(action), None
        except InputError as error:
            action = int(np.nanargmin(values))
            move, explanation = None, f"Scored as the worst legal move, since {error}."
        lost = _POINTS * float(np.nanmax(values) - values[action])
        value = {"regret": lost, "unreadable": int(move is None), **state.metadata["baselines"]}
        return Score(value=value, answer=move, explanation=explanation)

    return score


@metric
def mean_regret(game: str, positions: int, seed: int) -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, float]:
        if not scores:
            return {"regret": np.nan}
        places = [(score.sample_metadata or {})["place"] for score in scores]
        sample, columns = _sample(game, positions, seed).part(places), _columns(scores)
        figures: dict[str, float] = {}
        for name in ("regret", *BASELINES):
            mean, interval = sample.estimate(columns[name] / _POINTS)
            figures |= _in_points(name, mean, interval)
        return figures | {"unreadable": _POINTS * columns["unreadable"].mean()}

    return compute


@cache
def _sample(game: str, positions: int, seed: int) -> sampling.Sample:
    require_fair_optimum(rules := rules_for(game))
    return sampling.shipped_for(rules).sample(positions, seed)


def _position(sample: sampling.Sample, place: int) -> tuple[Game, np.ndarray]:
    """With its action values. Only ranks are shipped, so the suits are handed out in order."""
    shipped, row = sample.shipped, sample.rows[place]
    game = Game.from_observation(shipped.rules, shipped.observations[row])
    return game, shipped.decisions["values"][row].astype(float)


@task
def play(
    game: str = "golf", deals: Any = "1-20", retries: int = 2, seed: int = 0, **switches: Any
) -> Task:
    """A whole game of `kabal/Text-v0` on each deal."""
    rules = rules_for(game, **switches)
    deals = ",".join(map(str, deals)) if isinstance(deals, list) else deals  # from -T deals=1,5-9
    spec, env = spec_for(rules, deals, seed, None, MEMORY), TextEnv(rules, retries=retries)
    (batch,) = spec.batches(spec.games)
    players = players_for(BASELINES, rules, AgentOptions())
    played = {player.name: player.play(batch, spec.seed) for player in players}
    dataset = []
    for row, cards in enumerate(map(card_names, batch.cards)):
        baselines = {name: int(games.won[row]) for name, games in played.items()}
        baselines |= {f"{name}_cards_left": int(g.cards_left[row]) for name, g in played.items()}
        about = {"deal": int(batch.numbers[row]), "cards": cards, "baselines": baselines}
        dataset.append(Sample(env.reset(options={"cards": cards})[0], id=row + 1, metadata=about))
    return Task(dataset, solver=whole_game(rules.to_json(), retries), scorer=outcome())


@solver
def whole_game(rules: dict[str, Any], retries: int) -> Solver:
    """Each prompt stands alone, so each call has no history but any system message."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        env = TextEnv(rules_from_json(rules), retries=retries)
        prompt, info = env.reset(options={"cards": state.metadata["cards"]})
        system = [message for message in state.messages if message.role == "system"]
        over, replies = False, 0
        while True:
            # Kept at every move, so that a game that meets one of Inspect's limits counts as lost.
            counts = {"replies": replies, "unreadable": info["unreadable"]}
            state.metadata["outcome"] = {"cards_left": env.game.cards_left, **counts}
            state.metadata["actions"] = env.game.actions
            if over:
                return state
            state.output = await get_model().generate([*system, ChatMessageUser(content=prompt)])
            prompt, _, over, _, info = env.step(state.output.completion)
            state.messages += [state.output.message, ChatMessageUser(content=prompt)]
            replies += 1

    return solve


@metric
def games_won() -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, float]:
        if not scores:
            return {"won": np.nan}
        columns = _columns(scores)
        figures: dict[str, float] = {}
        for name in ("won", *BASELINES):
            figures |= _in_points(name, columns[name].mean(), rate_interval(columns[name]))
        figures |= {name: left.mean() for name, left in columns.items() if "cards_left" in name}
        unreadable = columns["unreadable"].sum() / (columns["replies"].sum() or 1)
        return figures | {"unreadable": _POINTS * unreadable}

    return compute


@scorer(metrics=[games_won()])
def outcome() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        result = state.metadata["outcome"]
        won = int(result["cards_left"] == 0)
        return Score(value={"won": won, **result, **state.metadata["baselines"]})

    return score


def _columns(scores: list[SampleScore]) -> dict[str, np.ndarray]:
    rows = [score.score.as_dict() for score in scores]
    return {name: np.array([row[name] for row in rows], float) for name in rows[0]}


def _in_points(name: str, mean: float, interval: tuple[float, float]) -> dict[str, float]:
    names = name, f"{name}_low", f"{name}_high"
    return {key: _POINTS * figure for key, figure in zip(names, (mean, *interval), strict=True)}
