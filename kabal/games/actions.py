"""The actions of a layout: one card move each, and the same under every switch.

An action takes its cards from sources. The sources are the lanes, then the wastes, then the
stock. Action 0 is always the draw.

    Golf family      draw, then a play from each lane
    Pyramid family   draw, a king from each source, a pair from each two sources,
                     then an overlapping pair within each diagonal
"""

from collections.abc import Sequence
from itertools import combinations

from kabal.games.cards import card_name
from kabal.games.layouts import Family, Layout

DRAW = 0
NO_SOURCE = -1


def source_names(layout: Layout) -> list[str]:
    in_peak = {slot.lane: slot.in_peak for slot in layout.slots}
    kinds = ["diagonal" if in_peak[lane] else "column" for lane in range(layout.lanes)]
    names = [f"{kind} {kinds[: lane + 1].count(kind)}" for lane, kind in enumerate(kinds)]
    if layout.family == Family.GOLF:
        return names
    if layout.wastes == 1:
        return [*names, "waste", "stock"]
    return names + [f"waste {pile + 1}" for pile in range(layout.wastes)]


def action_sources(layout: Layout) -> list[tuple[int, int]]:
    """For each action, where its first and its second card come from."""
    sources = range(len(source_names(layout)))
    actions = [(NO_SOURCE, NO_SOURCE), *((source, NO_SOURCE) for source in sources)]
    if layout.family == Family.PYRAMID:
        diagonals = sorted({slot.lane for slot in layout.slots if slot.in_peak})
        actions += [*combinations(sources, 2), *((lane, lane) for lane in diagonals)]
    return actions


def action_names(layout: Layout) -> list[str]:
    names = source_names(layout)
    single = "play" if layout.family == Family.GOLF else "king from"

    def name(first: int, second: int) -> str:
        if first == NO_SOURCE:
            return "draw"
        if second == NO_SOURCE:
            return f"{single} {names[first]}"
        if first == second:
            return f"overlap in {names[first]}"
        return f"pair {names[first]} + {names[second]}"

    return [name(*sources) for sources in action_sources(layout)]


def move_words(family: Family, cards: Sequence[int], stock_is_empty: bool) -> str:
    """A move that takes `cards`: `draw`, `turn over`, `play 5H`, `remove KD`, `pair 6C 7H`."""
    if not cards:
        return "turn over" if stock_is_empty else "draw"
    verb = "play" if family == Family.GOLF else "remove" if len(cards) == 1 else "pair"
    return " ".join([verb, *map(card_name, cards)])
