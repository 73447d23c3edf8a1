import numpy as np
import pytest
from pysol_cards.cards import CardRenderer, createCards
from pysol_cards.random import MTRandom, shuffle
from scipy.stats import chisquare

from kabal import GAMES, InputError
from kabal.core.keys import keys_from
from kabal.games.cards import FACE, card_names
from kabal.games.dealing import fresh_deals, numbered_deal, typed_deal
from kabal.games.layouts import LAYOUTS

GOLF = LAYOUTS["golf"]
DEAL_1 = (
    "JD 2D 9H JC 5D 7H 7C 5H KD KC 9S 5S AD QC KH 3H 2S KS 9D QD JS AS AH 3C 4C 5C "
    "TS QH 4H AC 4D 7S 3S TD 4S TH 8H 2C JH 7D 6D 8S 8D QS 6C 3D 8C TC 6S 9C 2H 6H"
)


def pysol(decks, number):
    cards = shuffle(createCards(decks), number, 1)[::-1]
    return " ".join(CardRenderer(print_ts=True).to_s(card) for card in cards)


def test_deal_one_is_the_well_known_one():
    assert card_names(numbered_deal(GOLF, 1)) == DEAL_1


@pytest.mark.parametrize("number", [617, 31_999, 32_001, 1_000_001])
@pytest.mark.parametrize("layout", [GOLF, LAYOUTS["double-pyramid"]], ids=["one deck", "two"])
def test_numbered_deals_are_pysol_cards_own(layout, number):
    assert card_names(numbered_deal(layout, number)) == pysol(layout.decks, number)


def test_deal_32000_already_comes_from_the_mersenne_twister_as_in_pysolfc():
    cards = MTRandom(32_000).shuffle(createCards(1))[::-1]
    expected = " ".join(CardRenderer(print_ts=True).to_s(card) for card in cards)
    assert card_names(numbered_deal(GOLF, 32_000)) == expected != pysol(1, 32_000)


def test_the_spade_is_moved_and_not_the_first_ace_or_king_found():
    assert card_names(numbered_deal(LAYOUTS["black-hole"], 1)) == DEAL_1.replace("AS ", "") + " AS"
    assert card_names(numbered_deal(LAYOUTS["tuts-tomb"], 1)) == "KS " + DEAL_1.replace("KS ", "")


def test_typed_cards_may_be_spelt_in_many_ways():
    typed = DEAL_1.lower().replace("t", "10").replace("h", "♥️").replace(" ", ", ")
    assert card_names(typed_deal(GOLF, typed)) == DEAL_1


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (DEAL_1.replace("JD", "1X"), "unknown card '1X'; a card is a rank"),
        (DEAL_1.replace("JD", "2D"), "2D twice, JD missing"),
        (DEAL_1[:-3], "51 cards instead of 52, 6H missing"),
    ],
)
def test_a_faulty_deal_is_refused_with_its_fault(typed, message):
    with pytest.raises(InputError, match=message):
        typed_deal(GOLF, typed)


@pytest.mark.parametrize("number", [0, -1, 10**20 + 1, 1.5, True, "seven"])
def test_a_number_that_is_no_deal_is_refused(number):
    with pytest.raises(InputError, match="deals run from 1"):
        numbered_deal(GOLF, number)


@pytest.mark.parametrize("name", ["golf", "black-hole", "tuts-tomb"])
def test_fresh_deals_put_every_card_in_every_place_equally_often(name):
    layout = GAMES[name].layout
    deals = fresh_deals(layout, keys_from(np.arange(20_000)))
    if layout.anchor:
        assert (deals[:, layout.anchor[1]] == layout.anchor[0]).all()
        deals = np.delete(deals, layout.anchor[1], axis=1)
    counts = np.array([np.unique(place & FACE, return_counts=True)[1] for place in deals.T])
    assert chisquare(counts.ravel(), ddof=2 * len(counts) - 2).pvalue > 0.001
