"""Regret as a picture: where each agent's wins go, by stage of the game and by kind."""

from pathlib import Path

import numpy as np

from kabal.core.figures import Figure, drawing, shortened
from kabal.regrets.stages import stages_of
from kabal.regrets.summary import AgentRegret, Regret, shown_parts


def save_chart(found: Regret, path: Path) -> None:
    with drawing(path, (9, 3.9)) as figure:
        _draw(found, figure)


def _draw(found: Regret, figure: Figure) -> None:
    panels, agents = figure.subplots(1, 2, sharey=True), list(found.agents.values())
    width, bars, doubts = 0.8 / len(agents), [], []
    for axes, split in zip(panels, ("by_stage", "by_kind"), strict=True):
        known = [getattr(agent, split) for agent in agents]
        unproven: list[dict[str, float]] = [
            getattr(agent, f"unproven_{split}") if found.has_luck else {} for agent in agents
        ]
        parts = shown_parts([*known, *unproven], every=split == "by_stage")
        axes.set_xticks(
            range(len(parts)), [part.replace("_", "\n", 1).replace("_", " ") for part in parts]
        )
        for place, splits in enumerate(zip(known, unproven, strict=True)):
            low, high = ([found.shown_per * each.get(part, 0) for part in parts] for each in splits)
            at, colour = np.arange(len(parts)) - 0.4 + (place + 0.5) * width, f"C{place}"
            bars.append(axes.bar(at, low, width, color=colour))
            if found.has_luck:
                doubts.append(axes.bar(at, high, width, low, fill=False, ec=colour, hatch="///"))
    panels[0].set(xlabel=stages_of(found.rules).words, ylabel=found.unit)
    panels[0].set_ylim(0, 1.05 * panels[0].get_ylim()[1])
    panels[1].set_xlabel("kind of move")
    names = [f"{shortened(name)} ({_total(found, agent)})" for name, agent in found.agents.items()]
    handles = bars[: len(agents)] + doubts[:1]
    names += ["hatched: unproven, a mistake or bad luck"] * found.has_luck
    figure.legend(handles, names, loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle(found.heading, x=0.01, ha="left")


def _total(found: Regret, agent: AgentRegret) -> str:
    return " to ".join(dict.fromkeys(f"{found.shown_per * end:.1f}" for end in agent.bounds))
