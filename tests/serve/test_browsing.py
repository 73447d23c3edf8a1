import csv
import re

import pytest

from kabal.evaluate import evaluate, regret
from kabal.serve.results import PAGE
from kabal.serve.shelf import key_of


def rows_in(page):
    body = page.text.partition("<tbody>")[2]
    rows = [re.findall("<td[^>]*>(.*?)</td>", row) for row in body.split("<tr>")[1:]]
    return [[re.sub("<.*?>", "", cell) for cell in row] for row in rows]


def listed(visitor, folder, query=""):
    """Of every page."""
    page = visitor.ask(f"/results/{key_of(folder)}?{query}")
    rows = rows_in(page)
    while ">Later<" in page.text:
        assert len(rows) % PAGE == 0
        rows += rows_in(page := visitor.ask(visitor.link(page, "Later")))
    return rows


def deals_ending(folder, agent, won):
    with (folder / "games.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["agent"] == agent]
    return [int(row["deal"]) for row in rows if int(row["won"]) == won]


def test_the_filters_pick_the_games_that_the_csv_holds(results, visitor):
    won, lost = (deals_ending(results, "greedy", won) for won in (1, 0))
    only_greedy = sorted(set(won) & set(deals_ending(results, "random", 0)))
    assert only_greedy
    for query, deals in [
        ("agent=0&ending=won", won),
        ("agent=0&ending=lost", lost),
        ("agent=1&ending=lost&other=0&other_ending=won", only_greedy),
        ("agent=&ending=any", sorted([*range(1, 61)] * 2)),
    ]:
        assert [int(row[0]) for row in listed(visitor, results, query)] == deals


def test_a_game_that_one_won_and_another_lost_opens_with_both(results, visitor):
    page = visitor.ask(f"/results/{key_of(results)}?agent=1&ending=lost&other=0&other_ending=won")
    deal = rows_in(page)[0][0]
    replay = visitor.ask(visitor.link(page, deal).replace("#", "&quick=1#")).text
    assert f"<h1>Pyramid, deal {deal}</h1>" in replay
    assert re.findall('"name":"(\\w+)","outcome":"(\\w+)', replay) == [
        ("random", "lost"),
        ("greedy", "won"),
    ]


def test_a_regret_saved_meanwhile_sorts_proven_losses_before_unproven_ones(results, visitor):
    assert visitor.ask(f"/results/{key_of(results)}?order=regret").status_code == 400
    measured = regret(results).to_json()["agents"]["greedy"]
    costs = [row[3].partition(",")[0] for row in listed(visitor, results, "agent=0&order=regret")]
    proven, unproven = (round(60 * measured[key]) for key in ("proven", "unproven"))
    assert proven and unproven
    assert costs == ["1"] * proven + ["unproven"] * unproven + ["0"] * (60 - proven - unproven)


def test_a_reshuffle_opens_with_its_own_cards(visitor, tmp_path):
    folder = tmp_path / "served" / "reshuffled"
    evaluate("golf", "greedy", "5-6", reshuffles=2, out=folder)
    page = visitor.ask(f"/results/{key_of(folder)}")
    replay = visitor.ask(visitor.link(page, "6, reshuffle 1").replace("#", "&quick=1#"))
    assert "<h1>Golf, deal 6, reshuffle 1</h1>" in replay.text
    assert visitor.ask("/rounds", {"name": "Ada", "results": key_of(folder)}).status_code == 400


@pytest.mark.parametrize("query", ["agent=2", "agent=greedy", "ending=drawn", "first=-1"])
def test_a_filter_that_means_nothing_is_refused(results, visitor, query):
    assert visitor.ask(f"/results/{key_of(results)}?{query}").status_code == 400
