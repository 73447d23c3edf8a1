"""Long choices in the Pyramid family: some draws through known cards, and then a removal.

One more choice only draws, until it turns up a card or turns the waste over. Four kinds of line
are left out, none of which can give up a win:

- A removal within the tableau after a draw, since it could as well come first.
- Taking a card from the waste that was just as live on the stock, a draw earlier.
- Anything but taking a king, while one is live whose removal regroups no later pass.
- Anything but drawing, until the stock has been seen, where passes are unlimited.
"""

from numpy.typing import NDArray

from kabal.core.jit import Record, kernel
from kabal.games.actions import DRAW
from kabal.games.cards import HIDDEN, KING
from kabal.games.engine import pyramid
from kabal.games.engine.position import Mask, Position, Positions, known_rank, stock_top, waste_top
from kabal.games.engine.step import cards_left
from kabal.games.rules import UNLIMITED, Packed, PackedArray


@kernel
def list_long(
    packed: PackedArray,
    positions: Positions,
    first: int,
    most: int,
    scratch: Positions,
    mask: Mask,
    offsets: NDArray,
    lines: NDArray,
    capped: NDArray,
) -> int:
    """Go on from row `first` until `lines` is full, and give the row reached."""
    for row in range(first, len(positions)):
        scratch[0] = positions[row]
        room = lines[offsets[row] :][: most + 1]
        found = _list(packed[0], scratch, mask, room)
        if found == len(room) <= most:
            return row
        capped[row], offsets[row + 1] = found > most, offsets[row] + min(found, most)
    return len(positions)


@kernel
def _list(rules: Packed, scratch: Positions, mask: Mask, lines: NDArray) -> int:
    """The choices of `scratch[0]`, earliest first, as far as there is room."""
    position, found, draws = scratch[0], 0, 0
    if cards_left(rules, position) == 0:
        return 0
    looking, king = _looks_first(rules, position), _safe_king(rules, position)
    if king and not looking and len(lines):
        _write_removal(rules, scratch, draws, king, lines[0])
        return 1
    while pyramid.legal(rules, position, mask):
        for action in range(1, 1 if looking else rules.actions):
            if mask[action] and found < len(lines) and (draws == 0 or _is_new(rules, action)):
                _write_removal(rules, scratch, draws, action, lines[found])
                found += 1
        if not mask[DRAW]:
            break
        turns_over, draws = position.stock_size == 0, draws + 1
        pyramid.move(rules, position, DRAW)
        if turns_over or _turned_up(rules, position):
            return _write_draws(draws, lines, found)
    return found if found or draws == 0 else _write_draws(draws, lines, found)


@kernel
def _looks_first(rules: Packed, position: Position) -> bool:
    untouched = rules.passes == UNLIMITED and position.passes_done == 0 and not position.removed
    return untouched and position.stock_size > 0 and position.stock[0] & HIDDEN != 0


@kernel
def _safe_king(rules: Packed, position: Position) -> int:
    """The action that takes one, or 0."""
    for source in range(rules.sources if rules.draw == rules.wastes == 1 else rules.lanes):
        if known_rank(pyramid.live_card(rules, position, source)) == KING:
            return 1 + source
    return 0


@kernel
def _is_new(rules: Packed, action: int) -> bool:
    """Whether the removal needed the last draw."""
    last = max(rules.first_source[action], rules.second_source[action])
    return last >= rules.lanes + rules.stock_live * rules.wastes


@kernel
def _turned_up(rules: Packed, position: Position) -> bool:
    live = stock_top(position) * rules.stock_live
    for pile in range(rules.wastes):
        live |= waste_top(position, pile)
    return live & HIDDEN != 0


@kernel
def _write_draws(draws: int, lines: NDArray, found: int) -> int:
    if found == len(lines):
        return found
    _begin_with_draws(lines[found], draws)
    return found + 1


@kernel
def _begin_with_draws(line: Record, draws: int) -> None:
    line.length = draws
    for index in range(draws):
        line.actions[index] = DRAW


@kernel
def _write_removal(
    rules: Packed, scratch: Positions, draws: int, action: int, line: Record
) -> None:
    """With the safe kings that follow it."""
    scratch[1] = scratch[0]
    position = scratch[1]
    _begin_with_draws(line, draws)
    while action > 0 and line.length < len(line.actions):
        line.actions[line.length] = action
        line.length += 1
        pyramid.move(rules, position, action)
        going = cards_left(rules, position) > 0 and not _turned_up(rules, position)
        action = _safe_king(rules, position) if going else 0
