"""Arguments that several commands take."""

from collections.abc import Callable, Collection
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from kabal.agents.search import DEEP_NODES, WIDE_NODES

AGENTS_HELP = (
    "random, greedy, ppo, ppo-score, search, planner, solver, a run folder, a pattern of them, "
    "search:FOLDER, or module:callable."
)


def deals(help: str, show_default: str | bool = True) -> Any:
    return typer.Option("--deals", metavar="DEALS", help=help, show_default=show_default)


Game = Annotated[str, typer.Argument(metavar="GAME", help="A name from `kabal games`.")]
Rule = Annotated[
    list[str] | None,
    typer.Option("--rule", metavar="NAME=VALUE", help="Change a switch. Repeatable."),
]
Deals = Annotated[str, deals("617, 1-10000, a comma list, fresh:N, a file, or cards.")]
Agents = Annotated[str, typer.Option("--agents", metavar="A,B", help=AGENTS_HELP)]
Network = Annotated[
    str | None,
    typer.Option(
        "--network", metavar="MODULE:CALLABLE", help="Makes a torch network of your own for a run."
    ),
]
View = Annotated[
    str,
    typer.Option(
        "--view",
        metavar="memory|table",
        help="Show agents all that has been seen, or only the table.",
    ),
]
Group = Annotated[
    list[str] | None,
    typer.Option(
        "--group",
        metavar="NAME=PATTERN",
        help="Take the agents that match as training seeds of one method. Repeatable.",
    ),
]
Seed = Annotated[int, typer.Option("--seed", min=0, help="The seed of all randomness.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", min=1, help="Workers.", show_default="every core")
]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
]
Reshuffles = Annotated[
    int | None,
    typer.Option(
        "--reshuffles", min=1, metavar="N", help="Play each tableau under N orders of its stock."
    ),
]
Results = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="Save here. Run again to go on, or to add agents."),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Set aside what --out holds for these agents.")
]
Resume = Annotated[
    bool,
    typer.Option("--resume", help="Keep what --out holds of your policy unchecked, as it samples."),
]
Batch = Annotated[
    int | None,
    typer.Option("--batch", min=1, max=2**20, help="Games that an agent is given at once."),
]
Nodes = Annotated[
    int, typer.Option("--nodes", min=1, help="Positions that the solver may search per deal.")
]
Memory = Annotated[
    str | None,
    typer.Option(
        "--memory", metavar="SIZE", help="The solver's memory per worker.", show_default="1GB"
    ),
]
ExactMemory = Annotated[
    str, typer.Option("--memory", metavar="SIZE", help="The most that an exact search may take.")
]
SearchNodes = Annotated[
    int | None,
    typer.Option(
        "--search-nodes",
        min=1,
        help="Afterstates that `search` may score per move.",
        show_default=f"{WIDE_NODES} with one pass through a stock, else {DEEP_NODES}",
    ),
]
PlannerNodes = Annotated[
    int | None,
    typer.Option("--planner-nodes", min=1, help="The planner's budget.", show_default="by game"),
]

Command = Callable[..., None]
_OPTIONS = {
    "reshuffles": Reshuffles,
    "seed": Seed,
    "view": View,
    "out": Results,
    "overwrite": Overwrite,
    "resume": Resume,
    "jobs": Jobs,
    "scheduler": Scheduler,
    "batch": Batch,
    "nodes": Nodes,
    "memory": Memory,
    "planner_nodes": PlannerNodes,
    "search_nodes": SearchNodes,
    "network": Network,
}


def with_options(without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Gives a command a flag for each of the `Options`, and hands it them as `options`.

    It may declare one itself, for another default or help, and then gets that one twice.
    """
    from kabal.cli.parsing import size_in_bytes
    from kabal.evaluate.options import Options

    def decorated(command: Command) -> Command:
        own = {name: p for name, p in signature(command).parameters.items() if name != "options"}
        defaults = vars(Options(jobs=None))
        added = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=defaults[name], annotation=flag)
            for name, flag in _OPTIONS.items()
            if name not in own and name not in without
        ]

        @wraps(command)
        def run(**given: Any) -> None:
            shared = {name: value for name, value in given.items() if name in _OPTIONS}
            if shared.get("memory") is not None:
                shared["memory"] = size_in_bytes(shared["memory"])
            command(**{name: given[name] for name in own}, options=Options(**shared))

        parameters = [*own.values(), *added]
        run.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorated
