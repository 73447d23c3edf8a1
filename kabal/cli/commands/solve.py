"""`kabal solve`."""

import json
from collections import Counter
from contextlib import closing
from typing import Annotated

import numpy as np
import typer

from kabal.cli import flags
from kabal.cli.parsing import chosen_rules, size_in_bytes
from kabal.cli.progress import progress
from kabal.cli.stopping import stoppable
from kabal.cli.tables import wrapped_moves
from kabal.core.errors import InputError
from kabal.deals.sets import deal_set
from kabal.evaluate.solving import Report, fair_optima, verdicts, winnable
from kabal.evaluate.spec import EvaluationSpec
from kabal.evaluate.statistics import rate_interval
from kabal.evaluate.wording import percent, span
from kabal.solvers.fair.optimum import DEFAULT_MEMORY
from kabal.solvers.solution import Budget

_MOST_WITH_MOVES = 10  # deals; past that, a line each


def solve(
    game: flags.Game,
    deals: flags.Deals,
    shortest: Annotated[
        bool, typer.Option("--shortest", help="The fewest moves, and the best Golf score.")
    ] = False,
    fair: Annotated[
        bool, typer.Option("--fair", help="The best win probability without seeing the stock.")
    ] = False,
    rule: flags.Rule = None,
    seed: flags.Seed = 0,
    nodes: flags.Nodes = Budget.nodes,
    memory: Annotated[
        str | None,
        typer.Option(
            metavar="SIZE", help="Memory per worker.", show_default="1GB; 8GB with --fair"
        ),
    ] = None,
    jobs: flags.Jobs = None,
    scheduler: flags.Scheduler = None,
    as_json: flags.Json = False,
) -> None:
    """Find a win with every card known, or prove that there is none."""
    rules = chosen_rules(game, rule)
    if fair and (shortest or nodes != Budget.nodes):
        flag = "--shortest" if shortest else "--nodes"
        raise InputError(f"{flag} is for the search with every card known, not for --fair")
    spec = EvaluationSpec(rules, deal_set(rules.layout, deals, seed), seed)
    usual = DEFAULT_MEMORY if fair else Budget.memory
    size = usual if memory is None else size_in_bytes(memory)
    with stoppable():
        if fair:
            _print_optima(spec, size, jobs, scheduler, as_json)
        else:
            _print_verdicts(spec, Budget(nodes, size), shortest, jobs, scheduler, as_json)


def _print_verdicts(
    spec: EvaluationSpec,
    budget: Budget,
    shortest: bool,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    count, games = Counter[str](), spec.games
    reports = verdicts(spec, budget, shortest=shortest, jobs=jobs, scheduler=scheduler)
    with progress() as show, closing(reports):
        for report in reports:
            print(json.dumps(report) if as_json else _verdict(report, games <= _MOST_WITH_MOVES))
            count[report["verdict"]] += 1
            show("solving", count.total() / games)
    if games > 1 and not as_json:
        rate, interval = winnable(count)
        print(
            f"\n{spec.heading}: {count['win']:,} won, {count['loss']:,} lost, "
            f"{count['undecided']:,} undecided\n"
            f"winnable: {percent(rate)} (95% interval {span(interval)})"
        )


def _verdict(report: Report, with_moves: bool) -> str:
    left = f"{report['cards_left']} card{'s' * (report['cards_left'] != 1)}"
    said = {
        "win": f"win in {len(report['moves'])} moves",
        "loss": f"loss; the best line met leaves {left}",
        "undecided": "undecided; the budget ran out (--nodes, --memory)",
    }[report["verdict"]]
    if (best := report.get("best_score")) is not None:
        said = f"{said.partition(';')[0]}; the best Golf score is {best}"
    lines = [f"deal {report['deal']}: {said}"]
    if with_moves and (report["verdict"] == "win" or best is not None):
        lines += wrapped_moves(report["moves"])
    return "\n".join(lines)


def _print_optima(
    spec: EvaluationSpec, memory: int, jobs: int | None, scheduler: str | None, as_json: bool
) -> None:
    optima: list[float] = []
    with progress() as show:

        def follow(deal: int, share: float) -> None:
            show(f"deal {deal} ({len(optima) + 1} of {spec.games:,})", share)

        reports = fair_optima(spec, memory, jobs=jobs, scheduler=scheduler, progress=follow)
        with closing(reports):
            for report in reports:
                with_moves = spec.games <= _MOST_WITH_MOVES
                print(json.dumps(report) if as_json else _optimum(report, with_moves), flush=True)
                optima.append(report["win_probability"])
                if scheduler:
                    show("solving", len(optima) / spec.games)
    if not as_json and len(optima) > 1:
        mean, interval = sum(optima) / len(optima), rate_interval(np.array(optima))
        print(f"\n{spec.heading}: mean {percent(mean)} (95% interval {span(interval)})")


def _optimum(report: Report, with_moves: bool) -> str:
    lines = [f"deal {report['deal']}: best fair play wins {report['win_probability']:.3%}"]
    if with_moves:
        lines += [f"  {move['move']:<8}{move['win_probability']:9.3%}" for move in report["moves"]]
    return "\n".join(lines)
