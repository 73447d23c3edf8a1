"""`kabal evaluate`."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from kabal.cli import flags
from kabal.cli.console import err, policies_print_aside
from kabal.cli.parsing import agent_names, switches_in
from kabal.cli.progress import agents_progress
from kabal.cli.stopping import GO_ON, stoppable
from kabal.cli.tables import note_earlier, print_result
from kabal.evaluate.options import Options
from kabal.evaluate.players.player import refuse_failures
from kabal.evaluate.several import ALL, all_saved_in, evaluations_for, folders_for


@flags.with_options()
def evaluate(
    game: Annotated[
        str, typer.Argument(metavar="GAME", help="A name from `kabal games`, a comma list, or all.")
    ],
    agents: flags.Agents = "random,greedy,ppo,solver",
    deals: flags.Deals = "1-10000",
    rule: flags.Rule = None,
    as_json: flags.Json = False,
    *,
    options: Options,
) -> None:
    """Play agents on the same deals, and compare their win rates."""
    several, out = game == ALL or "," in game, Path(options.out) if options.out else None
    folders = folders_for(game, out) if several else {game: out}
    results: list[dict] = []
    failed: dict[str, str] = {}
    with stoppable(GO_ON if out else ""), ExitStack() as held:
        with policies_print_aside(), agents_progress(None) as tell:
            plans = evaluations_for(folders, switches_in(rule), agent_names(agents), deals, options)
            held.enter_context(all_saved_in(plans, folders, tell))
        for name, evaluation in plans.items():
            with policies_print_aside(), agents_progress(folders[name]) as tell:
                result = evaluation.run(tell)
            note_earlier(result.agents, [player.name for player in evaluation.players])
            if not as_json:
                print(end="\n" * bool(results))
                print_result(result)
            results.append(result.to_json())
            failed |= {f"{a} in {name}" if several else a: why for a, why in result.failed.items()}
    if as_json:
        print(json.dumps(results if several else results[0], indent=2))
    if out and any(result["agents"] for result in results):
        err.print(f"Saved in {out}.", style="dim")
    refuse_failures(failed)
