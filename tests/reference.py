"""The rules again, slowly and plainly, sharing no code or layout data with the engines.

Cards are (name, index in the deal). A move is "draw", or the frozenset of the cards it takes.
"""

from itertools import combinations


def rank(card):
    return "A23456789TJQK".index(card[0][0]) + 1


def column_covers(columns, depth):
    return {i: [i + columns] * (i + columns < columns * depth) for i in range(columns * depth)}


def pyramid_covers(first, height=7):
    rows = [row for row in range(height) for _ in range(row + 1)]
    return {
        first + i: [first + i + row + 1, first + i + row + 2] * (row < height - 1)
        for i, row in enumerate(rows)
    }


PEAK_COVERS = (
    {i: [3 + 2 * i, 4 + 2 * i] for i in range(3)}
    | {3: [9, 10], 4: [10, 11], 5: [12, 13], 6: [13, 14], 7: [15, 16], 8: [16, 17]}
    | {i: [i + 9, i + 10] for i in range(9, 18)}
    | {i: [] for i in range(18, 28)}
)
COVERS = {
    "golf": column_covers(7, 5),
    "tripeaks": PEAK_COVERS,
    "black-hole": column_covers(17, 3),
    "pyramid": pyramid_covers(0),
    "tuts-tomb": pyramid_covers(0),
    "apophis": pyramid_covers(0),
    "giza": column_covers(8, 3) | pyramid_covers(24),
    "double-pyramid": pyramid_covers(0) | pyramid_covers(28),
}


class Reference:
    def __init__(self, rules, names):
        self.rules, layout = rules, rules.layout.name
        self.golf = layout in ("golf", "tripeaks", "black-hole")
        size = rules.switches
        self.covers = COVERS[layout]
        if "columns" in size or "rows" in size:
            columns = column_covers(size.get("columns", 7), size.get("rows", 5))
            self.covers = columns if self.golf else pyramid_covers(0, size["rows"])
        self.pyramid_starts = 24 if layout == "giza" else 0
        cards = [(name, index) for index, name in enumerate(names)]
        self.tableau = dict(enumerate(cards[: len(self.covers)]))
        self.stock = cards[len(self.covers) :]  # the top is first
        self.wastes = [[] for _ in range({"apophis": 3, "giza": 0}.get(layout, 1))]
        if self.golf:
            self.wastes[0].append(self.stock.pop(0))
        self.pass_number, self.removed, self.seen = 1, False, set()
        self.look()

    def look(self):
        self.seen |= {card for waste in self.wastes for card in waste}
        self.seen |= set(self.free() if self.rules.face_down else self.tableau.values())
        self.seen |= set(self.stock[:1] if self.rules.stock_live else [])
        if self.rules.reveal:
            self.seen |= {*self.stock, *self.tableau.values()}

    def coverers(self, slot):
        return [self.tableau[cover] for cover in self.covers[slot] if cover in self.tableau]

    def free(self):
        return [card for slot, card in self.tableau.items() if not self.coverers(slot)]

    def pyramid(self):
        return {slot: card for slot, card in self.tableau.items() if slot >= self.pyramid_starts}

    def cards_left(self):
        if self.rules.goal == "all":
            return len(self.tableau) + len(self.stock) + sum(map(len, self.wastes))
        return len(self.pyramid())

    def moves(self):
        if self.cards_left() == 0:
            return set()
        takes = self.golf_plays() if self.golf else self.pyramid_removals()
        return {frozenset(cards) for cards in takes} | ({"draw"} if self.may_draw() else set())

    def golf_plays(self):
        top = rank(self.wastes[0][-1])
        if top == 13 and self.rules.kings == "dead":
            return []
        gaps = (1, 12) if self.rules.kings == "wrap" else (1,)
        return [[card] for card in self.free() if abs(rank(card) - top) in gaps]

    def pyramid_removals(self):
        live = self.free() + [waste[-1] for waste in self.wastes if waste]
        live += self.stock[:1] if self.rules.stock_live else []
        groups = [[card] for card in live] + list(combinations(live, 2))
        if self.rules.overlap:
            for slot, card in self.pyramid().items():
                over = self.coverers(slot)
                if len(over) == 1 and over[0] in self.free():
                    groups.append([card, over[0]])
        return [group for group in groups if sum(map(rank, group)) == 13]

    def may_draw(self):
        if self.stock:
            return True
        if self.golf or not any(self.wastes):
            return False
        if self.rules.passes == "unlimited":
            return self.pass_number == 1 or self.removed
        return self.pass_number < self.rules.passes

    def make(self, move):
        if move != "draw":
            self.tableau = {slot: card for slot, card in self.tableau.items() if card not in move}
            self.stock = [card for card in self.stock if card not in move]
            self.wastes = [[card for card in waste if card not in move] for waste in self.wastes]
            self.removed = True
            if self.golf:
                self.wastes[0] += move
        elif self.stock:
            for waste in self.wastes * (self.rules.draw or 1):
                waste += self.stock[:1]
                del self.stock[:1]
        else:
            self.stock = [card for waste in reversed(self.wastes) for card in waste]
            self.wastes = [[] for _ in self.wastes]
            self.pass_number, self.removed = self.pass_number + 1, False
        self.look()

    def observation(self):
        """The slices, with the piles unpadded."""

        def cell(card):
            return 0 if card is None else rank(card) if card in self.seen else 14

        unseen = [rank(c) for c in [*self.stock, *self.tableau.values()] if c not in self.seen]
        passes = 99 if self.rules.passes == "unlimited" else self.rules.passes or 1
        return {
            "tableau": [cell(self.tableau.get(slot)) for slot in range(len(self.covers))],
            "waste": [cell(card) for waste in self.wastes for card in reversed(waste)],
            "stock": [cell(card) for card in self.stock],
            "unseen": [unseen.count(each) for each in range(1, 14)],
            "passes_left": [min(7, passes - self.pass_number)],
            "first_pass": [self.pass_number == 1],
            "removed": [self.removed],
        }
