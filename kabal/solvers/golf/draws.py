"""Solving a game that has a stock, by growing the set of reachable tableaux draw by draw.

Having a tableau and a waste rank early is at least as good as having them later, since a player
can always draw on. So each such pair is expanded once, at the earliest draw that gives it. The
first win met then has the fewest draws, and a sweep that meets none has met every tableau.

Tableaux are handled a word at a time. What is gone from the first few lanes, the *inner* ones,
picks a bit; what is gone from the others picks the word. A play from an inner lane shifts the
bits, and any other moves them to another word.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kabal.core.bits import count_bits, lowest_bit
from kabal.core.jit import kernel
from kabal.games.actions import DRAW
from kabal.games.cards import KING
from kabal.games.rules import MAX_SLOTS, Rules
from kabal.solvers.golf.board import Board, Boards, free_after
from kabal.solvers.golf.tableaux import lane_strides
from kabal.solvers.solution import Budget, Solution, Verdict

_BITS = 63
_SLOT = np.dtype(
    [
        ("allowed", np.int64),  # the bits in which the inner lanes let its card be played
        ("shift", np.int64),  # what playing it does to a bit...
        ("stride", np.int64),  # ...and to a word's number
    ]
)
_WORD = np.dtype(
    [
        ("present", np.int64),  # of the outer slots
        ("free", np.int64),  # the slots that no outer card covers
        ("reached", np.int64),
        ("before_draw", np.int64),  # those of them reached before the last draw
    ]
)
_PLAY = np.dtype(
    [
        ("first", np.int64),  # the tableaux that no earlier play had reached
        ("word", np.int32),
        ("before", np.int32),  # the play before it in the run, or _NO_PLAY
        ("slot", np.int8),
        ("draws", np.int8),
    ]
)
_BRANCH = np.dtype([("bits", np.int64), ("word", np.int32), ("play", np.int32), ("top", np.int64)])
_NO_PLAY = -1
_DEEPEST = 8 * MAX_SLOTS
"""Room for a run's untried branches: at most eight cards go on a rank."""


class _Numbering(NamedTuple):
    slots: NDArray[np.void]
    inner_slots: int
    inner_cards: NDArray[np.int64]
    """By bit: the cards left in the inner lanes."""
    words: int


class _Sweep(NamedTuple):
    words: NDArray[np.void]
    met: NDArray[np.int64]
    """By the waste's rank and word: the tableaux already expanded."""
    plays: NDArray[np.void]
    """The nodes: each is one card played from a word's worth of tableaux."""
    branches: NDArray[np.void]


def sweep_draws(rules: Rules, boards: Boards, budget: Budget) -> Solution:
    numbering = _number(rules, int(boards["present"][0]))
    words = numbering.words
    room = budget.memory - words * (_WORD.itemsize + 8 * (KING + 1)) - _DEEPEST * _BRANCH.itemsize
    if room < _PLAY.itemsize:
        return Solution("undecided", (), 0)
    # Every play meets a tableau by a lane through which it had not been met.
    most = words * len(numbering.inner_cards) * rules.layout.lanes
    sweep = _Sweep(
        words=np.zeros(words, _WORD),
        met=np.zeros((KING + 1, words), np.int64),
        plays=np.empty(min(most, budget.nodes, room // _PLAY.itemsize), _PLAY),
        branches=np.empty(_DEEPEST, _BRANCH),
    )
    finished, nodes = _sweep(boards, numbering, sweep)
    line = np.empty(MAX_SLOTS + rules.layout.stock_size, np.int64)
    cards_left, moves = _best_line(boards, numbering, sweep, nodes, line)
    verdict: Verdict = "win" if cards_left == 0 else "loss" if finished else "undecided"
    return Solution(verdict, tuple(line[:moves][::-1].tolist()), nodes)


@lru_cache(maxsize=16)  # every deal of a game starts with the same slots
def _number(rules: Rules, present: int) -> _Numbering:
    packed = rules.packed[0]
    strides, tableaux = lane_strides(rules, present)
    sizes = [*strides.tolist(), tableaux]
    bits = max(size for size in sizes if size <= _BITS)
    slots = np.zeros(MAX_SLOTS, _SLOT)
    left = np.zeros(bits, np.int64)  # by bit, the inner slots still present
    for lane, stride in enumerate(strides.tolist()):
        pile = [
            s for s in range(MAX_SLOTS)[::-1] if (present & packed["lane_slots"][lane]) >> s & 1
        ]
        if stride >= bits:
            slots["stride"][pile] = stride // bits
            continue
        slots["shift"][pile] = stride
        gone = np.arange(bits) // stride % (len(pile) + 1)
        for depth, slot in enumerate(pile):
            left |= (gone <= depth) << slot
    inner = int(left[0])
    own = 1 << np.arange(MAX_SLOTS)[:, None] & inner
    allowed = left & (own | packed["covered_by"][:, None]) == own
    slots["allowed"] = allowed @ (1 << np.arange(bits))
    return _Numbering(slots, inner, np.bitwise_count(left).astype(np.int64), tableaux // bits)


@kernel
def _sweep(boards: Boards, numbering: _Numbering, sweep: _Sweep) -> tuple[bool, int]:
    """Whether the room for nodes sufficed, and how many were used."""
    board, start, last = boards[0], sweep.words[0], sweep.words[numbering.words - 1]
    start.present, start.reached = board.present & ~numbering.inner_slots, 1
    for slot in range(MAX_SLOTS):
        start.free |= (board.covered_by[slot] & start.present == 0) << slot & board.present
    nodes = 0
    for draws in range(board.stock_size + 1):
        top = board.stock[draws - 1] if draws else board.top
        for word in range(numbering.words):
            sweep.words[word].before_draw = sweep.words[word].reached
        for word in range(numbering.words):
            if last.reached >> len(numbering.inner_cards) - 1:
                return True, nodes
            bits = sweep.words[word].before_draw & ~sweep.met[top, word]
            if bits:
                sweep.met[top, word] |= bits
                branch = sweep.branches[0]
                branch.bits, branch.word, branch.play, branch.top = bits, word, _NO_PLAY, top
                fits, nodes = _play_runs(board, numbering, sweep, draws, nodes)
                if not fits:
                    return False, nodes
    return True, nodes


@kernel(forceinline=True)
def _play_runs(
    board: Board, numbering: _Numbering, sweep: _Sweep, draws: int, nodes: int
) -> tuple[bool, int]:
    """Follow every new run from the first branch."""
    waiting = 1
    while waiting:
        waiting -= 1
        branch = sweep.branches[waiting]
        # An unsigned index spares Numba's check for a negative one.
        bits, word, before = branch.bits, np.uint64(branch.word), branch.play
        playable = sweep.words[word].free & board.takes[np.uint64(branch.top)]
        while playable:
            slot = lowest_bit(playable)
            playable &= playable - 1
            rank, effect = np.uint64(board.rank[slot]), numbering.slots[slot]
            after = word + np.uint64(effect.stride)
            new = (bits & effect.allowed) << effect.shift & ~sweep.met[rank, after]
            if not new:
                continue
            if nodes == len(sweep.plays):
                return False, nodes
            old, target = sweep.words[word], sweep.words[after]
            play = sweep.plays[np.uint64(nodes)]
            if not target.reached:
                target.present = old.present ^ 1 << slot
                target.free = free_after(board, target.present, old.free, slot)
            play.first, play.word, play.before = new & ~target.reached, after, before
            play.slot, play.draws = slot, draws
            target.reached |= new
            sweep.met[rank, after] |= new
            branch = sweep.branches[waiting]
            branch.bits, branch.word, branch.play, branch.top = new, after, nodes, rank
            nodes += 1
            waiting += 1
    return True, nodes


@kernel
def _best_line(
    boards: Boards, numbering: _Numbering, sweep: _Sweep, nodes: int, line: NDArray[np.int64]
) -> tuple[int, int]:
    """Write the way to the tableau with fewest cards, backwards. Gives its cards and moves."""
    cards_left, word, bit = _fewest_cards(numbering, sweep)
    moves, draws, wanted = 0, 0, _NO_PLAY
    for node in range(nodes - 1, -1, -1):
        play = sweep.plays[node]
        # Go back through a run, and then to the play that first reached the tableau it began at.
        if node == wanted or (wanted == _NO_PLAY and play.word == word and play.first >> bit & 1):
            for _ in range(play.draws, draws):
                line[moves] = DRAW
                moves += 1
            line[moves] = 1 + boards[0].lane[play.slot]
            moves, draws, wanted = moves + 1, play.draws, play.before
            word -= numbering.slots[play.slot].stride
            bit -= numbering.slots[play.slot].shift
    for index in range(draws):
        line[moves + index] = DRAW
    return cards_left, moves + draws


@kernel(forceinline=True)
def _fewest_cards(numbering: _Numbering, sweep: _Sweep) -> tuple[int, int, int]:
    """The fewest cards in any tableau reached, and that tableau's word and bit."""
    best = MAX_SLOTS + 1, 0, 0
    for word in range(numbering.words - 1, -1, -1):
        bits, outer_cards = sweep.words[word].reached, count_bits(sweep.words[word].present)
        while bits and outer_cards < best[0]:
            bit = lowest_bit(bits)
            bits &= bits - 1
            if outer_cards + numbering.inner_cards[bit] < best[0]:
                best = outer_cards + numbering.inner_cards[bit], word, bit
    return best
