"""Two tasks for Inspect, which finds them by an entry point: `kabal/regret` and `kabal/play`.

Each sample's score holds the baselines' figures beside the model's. So they are of the same
positions or deals however many samples were run, as with `--limit` or after errors.
"""

from functools import cache
from typing import Any

import numpy as np
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageUser, ModelOutput, get_model
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver

from kabal.core.errors import InputError
from kabal.envs.text import TextEnv
from kabal.evaluate.evaluation import no_progress
from kabal.evaluate.options import Options
from kabal.evaluate.players.player import players_for
from kabal.evaluate.spec import spec_for
from kabal.evaluate.statistics import Interval, rate_interval
from kabal.games.cards import card_names
from kabal.games.catalogue import rules_for, rules_from_json
from kabal.games.engine.views import MEMORY
from kabal.games.game import Game
from kabal.games.replies import move_in_reply
from kabal.regrets import sampling
from kabal.regrets.answers import Answers
from kabal.regrets.asking import first_listed_card, regret_on_positions
from kabal.regrets.decisions import regrets
from kabal.render.prompt import prompt_for

BASELINES = ("random", "greedy", "ppo")
_REGRET_BASELINES = {**{name: name for name in BASELINES}, "first_listed_card": first_listed_card}
# Inspect prints three decimals, so rates are in percent and regret is per 1,000 decisions.
_PERCENT, _DECISIONS = 100, 1000
_CUT_SHORT = "it was cut short"

Columns = dict[str, np.ndarray]


@task
def regret(game: str = "golf", positions: int = 1000, seed: int = 0) -> Task:
    """One call for each position of the sample that `kabal regret --positions` draws."""
    answers = Answers(sample := _sample(game, positions, seed))
    players = players_for(_REGRET_BASELINES, sample.shipped.rules, Options())
    regret_on_positions(answers, players, Options(batch=1024), no_progress)
    lost = {name: regrets(sample.decisions(made)) for name, made in answers.actions.items()}
    dataset = []
    for place in range(len(sample.rows)):
        position, values = _position(sample, place)
        baselines = {name: _DECISIONS * float(lost[name][place]) for name in lost}
        about = {"sample": [game, positions, seed], "place": place, "baselines": baselines}
        best = position.describe(int(np.nanargmax(values)))
        dataset.append(Sample(prompt_for(position), target=best, id=place + 1, metadata=about))
    return Task(dataset, scorer=exact_regret())


@metric(scores="unreduced")
def mean_regret() -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, float]:
        if not scores:
            return {"regret": np.nan}
        about, columns = _by_sample(scores)
        sample = _sample(*about[0]["sample"]).part([each["place"] for each in about])
        figures: dict[str, float] = {}
        for name in ("regret", *_REGRET_BASELINES):
            figures |= _figures(name, _DECISIONS, *sample.estimate(columns[name] / _DECISIONS))
        return figures | {"unreadable": _PERCENT * columns["unreadable"].mean()}

    return compute


@scorer(metrics=[mean_regret()])
def exact_regret() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        position, values = _position(_sample(*state.metadata["sample"]), state.metadata["place"])
        try:
            if _was_cut_short(state.output):
                raise InputError(_CUT_SHORT)
            action = move_in_reply(position, state.output.completion)
            move, explanation = position.describe(action), None
        except InputError as error:
            action = int(np.nanargmin(values))
            move, explanation = None, f"Scored as the worst legal move, since {error}."
        lost = _DECISIONS * float(np.nanmax(values) - values[action])
        value = {"regret": lost, "unreadable": int(move is None), **state.metadata["baselines"]}
        return Score(value=value, answer=move, explanation=explanation)

    return score


@cache
def _sample(game: str, positions: int, seed: int) -> sampling.Sample:
    return sampling.shipped_for(rules_for(game)).sample(positions, seed)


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
    players = players_for(BASELINES, rules, Options())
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
            cut, reply = _was_cut_short(state.output), state.output.completion
            prompt, _, over, _, info = env.refuse(_CUT_SHORT) if cut else env.step(reply)
            state.messages += [state.output.message, ChatMessageUser(content=prompt)]
            replies += 1

    return solve


@metric(scores="unreduced")
def games_won() -> Metric:
    def compute(scores: list[SampleScore]) -> dict[str, float]:
        if not scores:
            return {"won": np.nan}
        _, columns = _by_sample(scores)
        figures: dict[str, float] = {}
        for name in ("won", *BASELINES):
            figures |= _figures(name, _PERCENT, columns[name].mean(), rate_interval(columns[name]))
        figures |= {name: left.mean() for name, left in columns.items() if "cards_left" in name}
        unreadable = columns["unreadable"].sum() / (columns["replies"].sum() or 1)
        return figures | {"unreadable": _PERCENT * unreadable}

    return compute


@scorer(metrics=[games_won()])
def outcome() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        result = state.metadata["outcome"]
        won = int(result["cards_left"] == 0)
        return Score(value={"won": won, **result, **state.metadata["baselines"]})

    return score


def _was_cut_short(output: ModelOutput) -> bool:
    """Of the last call. Some providers, such as `hf`, give no reason, so their tokens tell."""
    if output.choices and output.stop_reason != "unknown":
        return output.stop_reason in ("max_tokens", "model_length", "content_filter")
    calls = (event for event in reversed(transcript().events) if event.event == "model")
    limit = next((call.config.max_tokens for call in calls), None)
    return bool(limit and output.usage and output.usage.output_tokens >= limit)


def _by_sample(scores: list[SampleScore]) -> tuple[list[dict[str, Any]], Columns]:
    """Each sample's metadata, and its mean over the epochs, which are no new samples.

    Inspect's reducers are passed over: most would turn a count of cards into 0 or 1.
    """
    ids = [str(score.sample_id) for score in scores]
    _, firsts, sample = np.unique(ids, return_index=True, return_inverse=True)
    rows, epochs = [score.score.as_dict() for score in scores], np.bincount(sample)
    values = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
    means = {name: np.bincount(sample, column) / epochs for name, column in values.items()}
    return [scores[first].sample_metadata or {} for first in firsts], means


def _figures(name: str, unit: int, mean: float, interval: Interval) -> dict[str, float]:
    names = name, f"{name}_low", f"{name}_high"
    return {key: unit * figure for key, figure in zip(names, (mean, *interval), strict=True)}
