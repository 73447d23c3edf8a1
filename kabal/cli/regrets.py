"""Printing a regret: its tables, and the commands that replay its costliest games."""

import shlex
from collections.abc import Iterable
from typing import Any

from kabal.cli.console import out as console
from kabal.cli.tables import print_note, print_table
from kabal.evaluate.wording import percent, span
from kabal.regrets.kinds import MEANINGS
from kabal.regrets.stages import stages_of
from kabal.regrets.summary import AgentRegret, Regret, shown_parts

_SHOWN_GAMES = 2


def print_regret(found: Regret) -> None:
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


def print_costliest(found: Regret, source: list[Any]) -> None:
    """`source` is what `kabal watch` needs to show these games, or nothing if it cannot."""
    erring = {name: agent for name, agent in found.agents.items() if agent.costliest}
    for name, agent in erring.items():
        proven = agent.bounds[0] > 0
        split = agent.by_kind if proven else agent.unproven_by_kind
        kind = max(split, key=split.__getitem__)
        what = "regret" if found.exact else "proven regret" if proven else "unproven losses"
        words = f"{name} has most {what} ({_lost(found, split[kind])}) from {MEANINGS[kind]}."
        console.print(f"\n{words}", style="bold", soft_wrap=True)
        for game in agent.costliest[:_SHOWN_GAMES]:
            about = f"  Deal {game['deal']}, move {game['move']}, {game['kind'].replace('_', ' ')}"
            if game["regret"] is None:
                about += ", unproven"
            elif agent.mistake_rate is not None:
                about += f"; {game['regret']:.2f} wins lost in all"
            print_note(about + ":" * bool(source))
            if source:
                command = ["kabal", "watch", *source, "--agents", name, "--deals", game["deal"]]
                command += ["--repeat", game["repeat"]] * (game["repeat"] > 0)
                console.print(f"    {shlex.join(map(str, command))} --odds", soft_wrap=True)
    if erring and not source:
        print_note("\nAdd --out for the commands that replay these games.")
