"""Regret as a picture: where each agent's points go, by stage of the game and by kind."""

from pathlib import Path

import numpy as np

from kabal.core.figures import Figure, drawing, shortened
from kabal.regrets.summary import Regret


def save_chart(found: Regret, path: Path) -> None:
    with drawing(path, (9, 3.9)) as figure:
        _draw(found, figure)


def _draw(found: Regret, figure: Figure) -> None:
    by_stage, by_kind = figure.subplots(1, 2, sharey=True)
    width, agents = 0.8 / len(found.agents), found.agents.values()
    kinds = [k for k in next(iter(agents)).by_kind if any(a.by_kind[k] for a in agents)]
    bars = []
    for place, agent in enumerate(agents):
        mistakes = {kind.replace("_", " "): agent.by_kind[kind] for kind in kinds}
        for axes, parts in ((by_kind, mistakes), (by_stage, agent.by_stage)):
            middles, points = np.arange(len(parts)), 100 * np.array(list(parts.values()))
            drawn = axes.bar(
                middles - 0.4 + (place + 0.5) * width, points, width, color=f"C{place}"
            )
            axes.set_xticks(middles, list(parts))
        bars.append(drawn)
    by_stage.set(xlabel="cards drawn before the move", ylabel=f"regret per {found.per}, in points")
    by_kind.set_xlabel("kind of mistake")
    names = [f"{shortened(n)} ({100 * a.regret:.1f})" for n, a in found.agents.items()]
    figure.legend(bars, names, loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle(found.heading, x=0.01, ha="left")
