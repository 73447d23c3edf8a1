"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from kabal.core.errors import InputError
from kabal.games.catalogue import rules_for
from kabal.games.rules import Rules

AGENTS_HELP = (
    "random, greedy, ppo, ppo-score, search, planner, solver, a run folder, search:FOLDER, "
    "or module:callable."
)

GameArgument = Annotated[str, typer.Argument(metavar="GAME", help="A name from `kabal games`.")]
RuleOption = Annotated[
    list[str] | None,
    typer.Option("--rule", metavar="NAME=VALUE", help="Change a switch. Repeatable."),
]
DealsOption = Annotated[
    str,
    typer.Option(
        "--deals", metavar="DEALS", help="617, 1-10000, a comma list, fresh:N, a file, or cards."
    ),
]
AgentsOption = Annotated[
    str,
    typer.Option(
        "--agents",
        metavar="A,B",
        help=AGENTS_HELP,
    ),
]
NetworkOption = Annotated[
    str | None,
    typer.Option(
        "--network", metavar="MODULE:CALLABLE", help="Makes a torch network of your own for a run."
    ),
]
ViewOption = Annotated[
    str,
    typer.Option(
        "--view",
        metavar="memory|table",
        help="Show agents all that has been seen, or only the table.",
    ),
]
GroupOption = Annotated[
    list[str] | None,
    typer.Option(
        "--group",
        metavar="NAME=PATTERN",
        help="Take the agents that match as training seeds of one method. Repeatable.",
    ),
]
SeedOption = Annotated[int, typer.Option("--seed", min=0, help="The seed of all randomness.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", min=1, help="Workers.", show_default="every core")
]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
]
ReshufflesOption = Annotated[
    int | None,
    typer.Option(
        "--reshuffles", min=1, metavar="N", help="Play each tableau under N orders of its stock."
    ),
]
ResultsOption = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="Save here. Run again to go on, or to add agents."),
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace what --out holds for these agents.")
]
BatchOption = Annotated[
    int | None,
    typer.Option("--batch", min=1, max=2**20, help="Games that an agent is given at once."),
]


def chosen_rules(game: str, changes: list[str] | None) -> Rules:
    return rules_for(game, **named_values("--rule", changes, "reveal=true"))


def named_values(flag: str, given: list[str] | None, example: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in given or []:
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"{flag} takes NAME=VALUE, such as {example}, not {pair!r}")
        if values.setdefault(name, value) != value:
            raise InputError(f"{flag} gives {name} two values: {values[name]} and {value}")
    return values


def group_patterns(given: list[str] | None) -> dict[str, str]:
    patterns = {}
    for text in given or []:
        name, _, pattern = text.partition("=")
        if not name or not pattern or not name.isprintable():
            raise InputError(f"--group takes NAME=PATTERN, such as 'wide=wide:*', not {text!r}")
        patterns[name] = pattern
    return patterns


def agent_names(agents: str) -> list[str]:
    """The names in `--agents`, each once."""
    names = list(dict.fromkeys(name.strip() for name in agents.split(",") if name.strip()))
    if not names:
        raise InputError("--agents needs at least one name, such as greedy")
    return names
