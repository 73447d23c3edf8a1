"""`kabal compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from kabal.cli.console import err, out
from kabal.cli.options import JsonOption
from kabal.cli.tables import percent, print_note, print_table, span
from kabal.core.errors import InputError
from kabal.evaluate import comparing
from kabal.evaluate.comparing import Report
from kabal.evaluate.saved.reading import load_result
from kabal.games.catalogue import rules_from_json, title

_LEAST_P = 0.0001


def compare(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Saved by `kabal evaluate --out`.")
    ],
    group: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=PATTERN",
            help="Take the agents that match as training seeds of one method. Repeatable.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Compare saved results, paired by deal."""
    patterns = {}
    for text in group or []:
        name, _, pattern = text.partition("=")
        if not name or not pattern:
            raise InputError(f"--group takes NAME=PATTERN, such as 'wide=wide:*', not {text!r}")
        patterns[name] = pattern
    results = {str(folder): load_result(folder) for folder in folders}
    report = comparing.compare(results, patterns)
    if any(len(result.spec.deals) != report["deals"] for result in results.values()):
        err.print(f"Comparing only the {report['deals']:,} deals that all the results share.")
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        _print_report(report)


def _print_report(report: Report) -> None:
    reshuffles = f", {report['reshuffles']} reshuffles of each" if report["reshuffles"] else ""
    rules = title(rules_from_json(report["rules"]))
    out.print(f"{rules}, {report['deals']:,} deals{reshuffles}", style="bold")
    rows = [
        _rate(f"{name} (ceiling)" if agent["ceiling"] else name, agent)
        for name, agent in report["agents"].items()
    ]
    rows += [_rate(name, group) for name, group in report["groups"].items()]
    print_table(rows, rule_before=len(report["agents"]))
    for name, agent in report["agents"].items():
        if agent["ceiling"]:
            print_note(f"{name} sees every card. Undecided, so not won: {agent['undecided']:,}.")
    for name, group in report["groups"].items():
        print_note(
            f"{name}: a t interval over {len(group['agents'])} training seeds, "
            f"whose standard deviation is {100 * group['deviation']:.2f} points."
        )
    if report["pairs"]:
        out.print()
        print_table([_difference(pair) for pair in report["pairs"]], labels=2)


def _rate(name: str, row: Report) -> dict[str, str]:
    interval = span(row["interval"] and (max(row["interval"][0], 0), min(row["interval"][1], 1)))
    return {"agent": name, "win rate": percent(row["win_rate"]), "95% interval": interval}


def _difference(pair: Report) -> dict[str, str]:
    test = pair["test"]
    if "only_first" in pair:
        test += f" {pair['only_first']:,}:{pair['only_second']:,}"
    row = {
        "agent": pair["first"],
        "against": pair["second"],
        "points": f"{100 * pair['difference']:+.2f}",
    }
    if pair["p_value"] is None:
        return row | {"95% interval": "–", "p": "–", "test": "none: no spread"}
    low, high = pair["interval"]
    return row | {
        "95% interval": f"{100 * low:+.2f} to {100 * high:+.2f}",
        "p": f"<{_LEAST_P}" if pair["p_value"] < _LEAST_P else f"{pair['p_value']:.4f}",
        "test": test,
    }
