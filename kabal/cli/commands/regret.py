"""`kabal regret`."""

import json
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from kabal.cli import flags
from kabal.cli.console import err, policies_print_aside
from kabal.cli.console import out as console
from kabal.cli.parsing import agent_names, chosen_rules
from kabal.cli.progress import agents_progress
from kabal.cli.stopping import GO_ON, stoppable
from kabal.cli.tables import note_earlier, print_note, print_table
from kabal.core.errors import InputError
from kabal.deals.sets import NumberedDeals
from kabal.evaluate.options import Options
from kabal.evaluate.players.player import refuse_failures
from kabal.evaluate.wording import percent, span
from kabal.games.catalogue import GAMES
from kabal.games.engine.views import MEMORY
from kabal.regrets import measuring
from kabal.regrets.kinds import MEANINGS
from kabal.regrets.stages import stages_of
from kabal.regrets.summary import AgentRegret, Regret, shown_parts

Memory = Annotated[
    str | None,
    typer.Option(
        metavar="SIZE",
        help="The most that a search may take.",
        show_default="8GB for Golf's exact values, else 1GB per worker",
    ),
]
_SHOWN_GAMES = 2


@flags.with_options()
def regret(
    game: Annotated[
        str,
        typer.Argument(
            metavar="GAME", help="A name from `kabal games`, or a folder of saved games."
        ),
    ],
    agents: Annotated[
        str | None,
        typer.Option(
            metavar="A,B", help=flags.AGENTS_HELP, show_default="greedy,ppo, or all of a folder's"
        ),
    ] = None,
    deals: Annotated[
        str | None, flags.deals("The agents play these games.", "the shipped positions")
    ] = None,
    positions: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Ask about a sample of this many shipped positions, chosen by --seed.",
            show_default="all",
        ),
    ] = None,
    bounds: Annotated[
        bool, typer.Option("--bounds", help="Golf: quick bounds, in place of the exact search.")
    ] = False,
    rule: flags.Rule = None,
    memory: Memory = None,
    as_json: flags.Json = False,
    *,
    options: Options,
) -> None:
    """The wins that agents lose against perfect play, and the moves that lose them."""
    if rule and game not in GAMES and Path(game).is_dir():
        raise InputError("--rule does not apply to a saved folder")
    named = None if agents is None else agent_names(agents)
    out = options.out if game in GAMES else game
    folder = None if out is None else Path(out)
    with stoppable(GO_ON if out else ""), policies_print_aside(), agents_progress(folder) as tell:
        found = measuring.regret(
            chosen_rules(game, rule) if game in GAMES else game,
            named,
            deals,
            positions=positions,
            bounds=bounds,
            progress=tell,
            **vars(options),
        )
    if game in GAMES:
        note_earlier(found.agents, named or measuring.AGENTS)
    if as_json:
        print(json.dumps(found.to_json(), indent=2))
    elif found.agents:
        _print_regret(found)
        _print_costliest(found, [folder] if folder else _played_again(found, game, rule, options))
    if out:
        err.print(f"Saved in {out}.", style="dim")
    refuse_failures(found.failed)


def _print_regret(found: Regret) -> None:
    agents = found.agents | {name.replace("_", " "): each for name, each in found.baselines.items()}
    console.print(found.heading, style="bold", soft_wrap=True)
    rows = [{"agent": name, **_totals(found, agent)} for name, agent in agents.items()]
    print_table(rows + _planner_rows(found, rows[0]), rule_before=len(found.agents))
    by_what = f"by {stages_of(found.rules).words}, and by kind"
    splits = {name: (agent.by_stage, agent.by_kind) for name, agent in agents.items()}
    _print_splits(found, f"{'Regret' if found.exact else 'Proven regret'} {by_what}", splits)
    if found.has_luck:
        splits = {name: (a.unproven_by_stage, a.unproven_by_kind) for name, a in agents.items()}
        _print_splits(found, f"Unproven losses {by_what}", splits)
    console.print()
    for note in _notes(found):
        print_note(note)


def _totals(found: Regret, agent: AgentRegret) -> dict[str, str]:
    row = {} if agent.win_rate is None else {"wins": percent(agent.win_rate)}
    low, high = agent.bounds
    if found.exact:
        row["regret"] = _lost(found, low)
    else:
        row["regret is at\nleast (proven)"] = _lost(found, low)
        row["unproven" if found.has_luck else "undecided"] = _lost(found, high - low)
        row["regret is\nat most"] = _lost(found, high)
    row["95%\ninterval"] = _lost(found, *agent.bounds_interval)
    if found.exact and found.spec:
        row["share of the\noptimum"] = percent(agent.share_of_optimum)
        row["its 95%\ninterval"] = span(agent.share_of_optimum_interval)
    if agent.mistake_rate is not None:
        row["mistakes"] = percent(agent.mistake_rate)
    return row


def _planner_rows(found: Regret, headings: Iterable[str]) -> list[dict[str, str]]:
    """The rows of a table are of the same deals."""
    planner = found.planner
    if not (planner and found.spec) or planner.deal_set != found.spec.deals.name:
        return []
    row = {"agent": "planner (reference)", "wins": percent(planner.win_rate)}
    return [
        dict.fromkeys(headings, "") | row | {"regret is\nat most": _lost(found, planner.shortfall)}
    ]


def _print_splits(found: Regret, title: str, splits: dict[str, tuple[dict, dict]]) -> None:
    stages, kinds = zip(*splits.values(), strict=True)
    if not (shown := shown_parts(kinds, every=False)):
        return
    parts = dict.fromkeys([*shown_parts(stages, every=True), *shown])
    headings = {part: part.replace("_", "\n", 1).replace("_", " ") for part in parts}
    console.print(f"\n{title}", style="bold")
    print_table(
        [
            {"agent": name}
            | {headings[part]: _lost(found, (by_stage | by_kind).get(part, 0)) for part in parts}
            for name, (by_stage, by_kind) in splits.items()
        ]
    )


def _notes(found: Regret) -> Iterable[str]:
    yield f"Regret is in {found.unit}, against perfect play that sees no hidden card."
    if any(agent.mistake_rate is not None for agent in found.agents.values()):
        yield "Mistakes are counted among the decisions in which one was possible."
    if not found.spec:
        yield (
            "Other agents reached these positions. "
            "For the regret per game, in an agent's own games, add --deals."
        )
    elif found.exact:
        yield f"The total is exact: perfect play wins {percent(found.optimum)} here."
    else:
        low, high = map(percent, found.optimum_bounds or ())
        yield f"The total is not exact: perfect play wins from {low} to {high} here."
    if found.has_luck:
        yield "An unproven loss came while cards were hidden: it was a mistake, or bad luck."
    if planner := found.planner:
        yield (
            f"Luck explains at most about {_lost(found, planner.shortfall)} of the unproven: the "
            f"planner loses only so many more than the solver, on deals {planner.deal_set}."
        )
    for name, agent in found.agents.items():
        if agent.undecided:
            yield (
                f"The solver could not decide {agent.undecided:,} of the games of {name}, "
                "which widens the bounds; raise --nodes or --memory."
            )


def _lost(found: Regret, *shares: float) -> str:
    return "–".join(f"{found.shown_per * share:.2f}" for share in shares)


def _played_again(found: Regret, game: str, rule: list[str] | None, options: Options) -> list[Any]:
    """What has `kabal watch` play the same games again. Nothing, if it has no flags for them."""
    spec, budgets = found.spec, options.planner_nodes or options.search_nodes
    if not spec or spec.reshuffles or budgets or not isinstance(spec.deals, NumberedDeals):
        return []
    words: list[Any] = [game, *(word for change in rule or () for word in ("--rule", change))]
    given = {"--seed": spec.seed, "--network": options.network}
    given["--view"] = spec.view != MEMORY and spec.view
    return words + [word for flag in given.items() if flag[1] for word in flag]


def _print_costliest(found: Regret, source: list[Any]) -> None:
    for name, agent in found.agents.items():
        if not agent.costliest:
            continue
        proven = agent.bounds[0] > 0
        kind, lost = max(
            (agent.by_kind if proven else agent.unproven_by_kind).items(), key=lambda part: part[1]
        )
        what = "regret" if found.exact else "proven regret" if proven else "unproven losses"
        console.print(f"\n{name}", style="bold", end=" ", soft_wrap=True)
        console.print(
            f"has most {what} ({_lost(found, lost)}) from {MEANINGS[kind]}.",
            soft_wrap=True,
        )
        for game in agent.costliest[:_SHOWN_GAMES]:
            cost = "unproven" if game["regret"] is None else f"{game['regret']:.0%} of a win"
            about = f"move {game['move']}, {game['kind'].replace('_', ' ')}"
            if (game["regret"] or 0) != 1:
                about += f"; {cost}" + " in all" * (game["regret"] is not None)
            if not source:
                console.print(f"  deal {game['deal']}, {about}", soft_wrap=True)
                continue
            words = ["kabal", "watch", *source, "--agents", name, "--deals", game["deal"], "--odds"]
            words += ["--repeat", game["repeat"]] * (game["repeat"] > 0)
            print_note(f"  Deal {game['deal']}, {about}:")
            console.print(f"    {shlex.join(map(str, words))}", soft_wrap=True)
    if found.spec and not source:
        print_note("\nAdd --out for the commands that replay these games.")
