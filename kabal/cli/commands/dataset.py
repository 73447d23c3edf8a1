"""`kabal dataset`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from kabal.cli import flags
from kabal.cli.commands.regret import Memory
from kabal.cli.console import out as console
from kabal.cli.console import policies_print_aside
from kabal.cli.parsing import agent_names, chosen_rules
from kabal.cli.progress import agents_progress
from kabal.cli.stopping import GO_ON, stoppable
from kabal.evaluate.options import Options
from kabal.regrets.dataset import PROMPTS, RESHUFFLES, usual_reshuffles
from kabal.regrets.dataset import dataset as save_dataset


@flags.with_options()
def dataset(
    game: flags.Game,
    deals: Annotated[str, flags.deals("train:N, numbers over 100000, a file, or cards.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Save here. Run again to go on.")],
    agents: flags.Agents = "greedy,ppo",
    prompts: Annotated[
        bool, typer.Option("--prompts", help=f"Also save {PROMPTS}, for a language model.")
    ] = False,
    reshuffles: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Play each tableau under N orders of its stock.",
            show_default=f"{RESHUFFLES} in Golf",
        ),
    ] = None,
    test_deals: Annotated[
        bool,
        typer.Option("--test-deals", help="Allow deals 1-100000 and fresh:N. Never train on it."),
    ] = False,
    rule: flags.Rule = None,
    memory: Memory = None,
    *,
    options: Options,
) -> None:
    """Save the positions of agents' games with exact action values."""
    rules = chosen_rules(game, rule)
    keywords: dict[str, Any] = vars(options) | {"reshuffles": reshuffles or usual_reshuffles(rules)}
    with stoppable(GO_ON), policies_print_aside(), agents_progress(out) as tell:
        path = save_dataset(
            rules,
            deals,
            agents=agent_names(agents),
            prompts=prompts,
            test_deals=test_deals,
            progress=tell,
            **keywords,
        )
    about = json.loads(path.with_suffix(".json").read_bytes())
    console.print(
        f"Saved {about['positions']:,} positions as {path}, for numpy.load. "
        f"The choice matters in {about['useful']:,}.",
        soft_wrap=True,
    )
    if about["prompts"] is not None:
        console.print(f"Saved {about['prompts']:,} prompts as {out / PROMPTS}.", soft_wrap=True)
