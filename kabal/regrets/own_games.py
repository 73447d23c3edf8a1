"""The regret of agents in their own games, from the labels in their folder."""

from dataclasses import replace
from typing import Any

import numpy as np

from kabal.deals.sets import NumberedDeals
from kabal.evaluate.reports.fair_play import solver_is_fair
from kabal.evaluate.reports.reference import reference_samples
from kabal.evaluate.result import Result
from kabal.evaluate.spec import EvaluationSpec
from kabal.evaluate.statistics import rate_interval
from kabal.games.catalogue import GAMES, game_name
from kabal.regrets.decisions import optima_in
from kabal.regrets.labels import LOSSES, Labels
from kabal.regrets.summary import Regret, Shortfall, summarise, summarise_losses
from kabal.regrets.values import Certainty


def regret_in_games(labels: Labels, result: Result, names: list[str]) -> Regret:
    spec = labels.spec
    figures = (_by_the_solver if labels.table == LOSSES else _by_fair_values)(labels, result, names)
    found = Regret(
        rules=spec.rules,
        heading=spec.heading,
        spec=spec,
        deals=len(spec.deals),
        games=spec.games,
        **figures,
    )
    return replace(found, planner=_planners_shortfall(spec)) if found.has_luck else found


def _by_fair_values(labels: Labels, result: Result, names: list[str]) -> dict[str, Any]:
    agents = {}
    for name in names:
        decisions = labels.decisions(name)
        won, person = result.by_agent[name].won, name in labels.people
        agents[name] = summarise(labels.spec, decisions, won, person)
    optimum = float(optima_in(decisions).mean())
    return {"optimum": optimum, "optimum_bounds": (optimum, optimum), "agents": agents}


def _by_the_solver(labels: Labels, result: Result, names: list[str]) -> dict[str, Any]:
    """Perfect play wins what an agent wins, and its regret too."""
    spec, losses = labels.spec, {name: labels.decisions(name) for name in names}
    undecided = any((each["certainty"] == Certainty.UNDECIDED).any() for each in losses.values())
    exact, agents, bounds = solver_is_fair(spec.rules) and not undecided, {}, []
    for name in names:
        won = result.by_agent[name].won
        agents[name] = summarise_losses(spec, losses[name], won, exact, name in labels.people)
        bounds.append(np.add(agents[name].bounds, won.mean()).round(12).tolist())
    low, high = max(low for low, _ in bounds), min(high for _, high in bounds)
    optimum = {"optimum": high if exact else None, "optimum_bounds": (low, high)}
    return {"exact": exact, **optimum, "agents": agents}


def _planners_shortfall(spec: EvaluationSpec) -> Shortfall | None:
    """On the spec's deals if the reference results have them all, and else on their own."""
    if spec.rules != GAMES.get(game := game_name(spec.rules)):
        return None
    samples = {sample.agent: sample for sample in reference_samples(game)}
    planner, deals = samples["planner"], spec.deals
    if (
        spec.reshuffles
        or not isinstance(deals, NumberedDeals)
        or max(span[-1] for span in deals.ranges) > len(planner.won)
    ):
        deals = planner.spec.deals
    rows = deals.numbers(np.arange(len(deals))) - 1
    won = planner.won[rows, 0]
    short = samples["solver"].not_lost[rows, 0] & ~won
    return Shortfall(float(won.mean()), float(short.mean()), rate_interval(short), deals.name)
