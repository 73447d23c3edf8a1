"""`kabal compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from kabal.cli import flags
from kabal.cli.console import err, out
from kabal.cli.parsing import (
    group_patterns,
)
from kabal.cli.tables import print_note, print_table
from kabal.evaluate.reports import comparing
from kabal.evaluate.reports.comparing import Report
from kabal.evaluate.saved.reading import evaluations_in, load_result
from kabal.evaluate.wording import NONE, members, percent, points, span, unfinished
from kabal.games.catalogue import rules_from_json, title

_LEAST_P = 0.0001


def compare(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Saved by `kabal evaluate --out`.")
    ],
    group: flags.Group = None,
    each_seed: Annotated[
        bool, typer.Option("--each-seed", help="Also pair a group's seeds one by one.")
    ] = False,
    as_json: flags.Json = False,
) -> None:
    """Compare saved results, paired by deal."""
    patterns = group_patterns(group)
    results = {str(path): load_result(path) for top in folders for path in evaluations_in(top)}
    report = comparing.compare(results, patterns, each_seed)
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
            counted = ", which its intervals allow to go either way" * (agent["undecided"] > 0)
            print_note(f"{name} sees every card. Undecided: {agent['undecided']:,}{counted}.")
        if stopped := unfinished(agent["settings"]):
            print_note(f"{name} is {stopped}.")
    for name, group in report["groups"].items():
        pooled = members([report["agents"][each]["settings"] for each in group["agents"]])
        print_note(
            f"{name}: the interval is over the deals and {pooled}, "
            f"whose standard deviation is {100 * group['deviation']:.2f} points."
        )
    wins = [_difference(pair, pair, "win rate,\npoints", 100) for pair in report["pairs"]]
    scores = [_difference(p, p["score"], "score", 1) for p in report["pairs"] if p["score"]]
    for table in filter(None, (wins, scores)):
        out.print()
        print_table(table, labels=2)
    if scores and report["rules"]["scoring"] == "golf":
        print_note("A lower score is better.")


def _rate(name: str, row: Report) -> dict[str, str]:
    return {
        "agent": name,
        "win rate": percent(row["win_rate"]),
        "95% interval": span(row["interval"]),
        "score": points(row["score"]),
        "its 95% interval": " to ".join(map(points, row["score_interval"] or ())) or NONE,
    }


def _difference(pair: Report, tested: Report, heading: str, scale: int) -> dict[str, str]:
    test = tested["test"]
    if "only_first" in tested:
        test += f" {tested['only_first']:,}:{tested['only_second']:,}"
    row = {
        "agent": pair["first"],
        "against": pair["second"],
        heading: points(scale * tested["difference"], "+"),
    }
    if tested["p_value"] is None:
        return row | {"95% interval": NONE, "p": NONE, "test": "none: no spread"}
    return row | {
        "95% interval": " to ".join(points(scale * end, "+") for end in tested["interval"]),
        "p": f"<{_LEAST_P}" if tested["p_value"] < _LEAST_P else f"{tested['p_value']:.4f}",
        "test": test,
    }
