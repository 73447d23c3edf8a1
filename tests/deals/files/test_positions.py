import pytest

from kabal.core.errors import InputError
from kabal.deals.files.positions import UNKNOWN, read_position
from kabal.games.cards import card_name
from kabal.games.layouts import LAYOUTS

UNSEEN = " ??" * 21
POSITIONS = {
    "golf": ": KD QS\n: 2C 3C\n: 7D\n: 5H\n: 9S\n: 9D\n:\nWaste: 4H\nTalon: ?? ?? ??\n",
    "pyramid": "JD\n2D 9H\nJC 5D 7H\n7C 5H KD KC\n9S 5S AD QC KH\n3H 2S KS 9D QD JS\n"
    f"-- AH 3C 4C 5C TS --\nWaste: 4H AC\nStock: 4D{UNSEEN}\nGone: AS QH\nPass: 1\n",
}


def read(game, old="", new=""):
    assert old in POSITIONS[game]
    return read_position(LAYOUTS[game], POSITIONS[game].replace(old, new, 1))


def test_each_card_goes_to_its_place():
    def spelt(cards):
        return " ".join("??" if c == UNKNOWN else card_name(c) if c else "--" for c in cards)

    typed = read("golf", "Waste: 4H\nTalon: ?? ?? ??", "Waste (2): 4H\nTalon (2): JD\nGone: AS")
    assert spelt(typed.tableau) == "KD 2C 7D 5H 9S 9D -- QS 3C" + " --" * 26
    assert list(map(spelt, typed.piles[1:])) == ["?? 4H", "JD ??", "AS"]
    assert (typed.in_pass, read("pyramid", "Pass: 1", "second pass").in_pass) == (None, 2)


@pytest.mark.parametrize(
    ("game", "old", "new"),
    [
        *(("golf", "?? ?? ??", s) for s in ("## ## ##", "# # #", "XX XX XX", "x,x,x", "** ** **")),
        *(("golf", "?? ?? ??", s) for s in ("3", "3 cards", "??\n?? ??", "0 0 0 # unseen")),
        *(("golf", "Talon:", s) for s in ("Deck:", "Draw pile:", "STOCK (3 cards):", "stock")),
        ("golf", "Talon: ?? ?? ??", "Talon (3):"),
        ("golf", "Waste:", "Discard pile:"),
        ("golf", ": 9D\n:", "Column 6: 9D\nColumn 7:"),
        ("golf", ": KD", "Played on Monday\nDate: 2026-01-03\n## Notes\nTableau:\n: KD"),
        *(("pyramid", "Pass: 1", s) for s in ("Pass: 1st", "first pass", "Pass 1/3  # so far")),
        ("pyramid", "Stock:", "Stock (22):"),
        ("pyramid", f"Stock: 4D{UNSEEN}", "Stock (22): 4D"),
        ("pyramid", "Waste: ", "Waste\t"),
        ("pyramid", "-- AH", "Bottom row: – AH"),
    ],
)
def test_a_spelling_with_one_meaning_reads_as_the_plain_one(game, old, new):
    assert read(game, old, new) == read(game)


@pytest.mark.parametrize(
    ("game", "piles", "columns"),
    [
        ("golf", "Talon: 6C QC\nFoundations: 8S\n", "AH 3D||2D AS 3S|QS|4C|9H|2S 2C"),
        ("golf", "Talon: 6C QC\nFoundations: 8S\n", "||2D AS 3S|QS|||"),
        ("black-hole", "Foundations: 8S\n", "|9H 2C" + "|" * 14 + "|7D"),
    ],
)
def test_a_blank_line_in_pysols_export_is_an_empty_column(game, piles, columns):
    def exported(empty, end=""):
        lines = [f"{column or empty}\n" for column in columns.split("|")]
        return read_position(LAYOUTS[game], "".join([piles, *lines, end]))

    assert exported("") == exported("", end="\n\n") == exported(":")


def test_blank_lines_that_do_not_make_up_the_columns_are_none_of_them():
    piles, columns = "Talon: 6C\nFoundations: 8S\n", ["AH", "2D", "QS", "4C", "9H", "2S", "3S"]
    spaced = read_position(LAYOUTS["golf"], piles + "\n\n".join(["", *columns]))
    assert spaced == read_position(LAYOUTS["golf"], piles + "\n".join(columns))
    with pytest.raises(InputError, match="has 5 lines of tableau"):
        read_position(LAYOUTS["golf"], piles + "\n".join(["", *columns[:5]]))


@pytest.mark.parametrize("empty", ["", "-", "empty", "0 cards"])
def test_a_stock_may_be_empty(empty):
    assert read("golf", "?? ?? ??", empty).stock == []


def test_the_waste_card_may_not_follow_a_stock_that_has_no_label():
    for text in ("{}\n?? ?? ??\n4H", "{} ?? ?? ??\n4H"):
        with pytest.raises(InputError, match="then the waste card, then the stock"):
            read_position(LAYOUTS["golf"], text.format("KD" + " --" * 34))


def test_a_pile_above_the_tableau_needs_no_colon():
    text = "Waste 4H\n" + POSITIONS["pyramid"].replace("Waste: 4H AC\n", "")
    assert read_position(LAYOUTS["pyramid"], text) == read("pyramid", "4H AC", "4H")


@pytest.mark.parametrize(
    ("game", "old", "new", "cause"),
    [
        ("golf", "Talon: ?? ?? ??", "", "does not give the stock"),
        ("golf", "?? ?? ??", "0", "line 9: 0 may be a card or the size of the stock"),
        ("golf", "?? ?? ??", "???", r"line 9: write \?\? for each unknown card of the stock"),
        ("golf", "?? ?? ??", "JD ...", "each unknown card of the stock"),
        ("golf", "?? ?? ??", "-- -- --", "each unknown card of the stock"),
        ("golf", "Talon:", "Talon (2):", r"marked \(2\), and lists 3"),
        ("golf", "Talon:", "Hand:", "line 9: unknown label 'hand'"),
        ("golf", "Talon:", "Hand:\n", "line 9: unknown label 'hand'"),
        ("golf", "Waste:", "Waste (top first):", r"unknown label 'waste \(top first\)'"),
        ("golf", "7D", "7D 7C 7H 7S 8D 8C", "line 3: 6 cards, where a column has 5"),
        ("pyramid", "Waste: 4H AC", "4H AC", "line 8: these cards are in no pile"),
        ("pyramid", "Waste:", "Discard:", "line 8: unknown label 'discard'"),
        ("pyramid", "AS QH", "2", "2 may be a card or the size of the gone"),
        ("pyramid", "Stock:", "22\nStock:", "line 9: 22 may be a card or the size"),
        ("pyramid", "JD", "Passes left: 2\nJD", "'Passes left: 2' is not understood"),
        ("pyramid", f"Waste: 4H AC\nStock: 4D{UNSEEN}", "4D XX XX", "the stock has no gaps"),
    ],
)
def test_a_spelling_with_two_meanings_is_refused_with_the_cause(game, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(game, old, new)
