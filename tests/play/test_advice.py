import json
import re
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from kabal import GAMES, Game, fair_optimum, load_agent, solve
from kabal.agents.calling import play_game
from kabal.deals.files.boards import columns_of, rows_as_seen
from kabal.deals.files.positions import read_position
from kabal.games.cards import HIDDEN, card_name, card_names
from kabal.games.setting_up import piles_of
from kabal.play.advice import advice
from kabal.play.possibilities import possible_games
from kabal.regrets.values import Judge
from kabal.solvers.solution import Budget
from tests.replay.games import replay_of
from tests.spread import every_game


def typed(game, *, hide=True, history=True):
    """The position as its player would type it."""
    layout = game.rules.layout
    tableau, *wastes, stock = piles_of(game.rules, game.position)

    def spelt(cards):
        return " ".join(
            "--" if not c else "??" if hide and c & HIDDEN else card_name(c) for c in cards
        )

    lines = [f"Talon: {spelt(stock[::-1])}"] * bool(layout.stock_size)
    lines += [f"Waste: {spelt(waste if history else waste[-1:])}" for waste in wastes]
    if columns := columns_of(layout):
        lines += [": " + spelt(c for c in tableau[list(column)] if c) for column in columns]
    else:
        lines += [spelt(tableau[list(row)]) for row in rows_as_seen(layout)]
    on_table = {card & ~HIDDEN for pile in (tableau, *wastes, stock) for card in pile.tolist()}
    if history:
        lines.append(f"Gone: {spelt(set(game.cards.tolist()) - on_table)}")
    return "\n".join(["My game", *lines, f"Pass: {game.position['passes_done'][0] + 1}"])


@pytest.fixture
def advise(kabal, tmp_path):
    def run(game, text, *flags):
        (tmp_path / "position.txt").write_text(text)
        return kabal("advise", game, tmp_path / "position.txt", *flags)

    return run


@pytest.fixture(scope="module")
def midgame():
    return Game("golf", 2, solve(Game("golf", 2)).actions[:20])


@pytest.fixture(scope="module")
def endgame():
    game = Game("golf", 2, solve(Game("golf", 2)).actions[:-3])
    while game.position["stock_size"][0] > 2:
        game.step(0)
    return game


@every_game
def test_a_typed_position_is_the_one_that_was_played_to(rules):
    for game in play_game(load_agent("greedy", rules), Game(rules, 3)).history()[:-1:7]:
        for hide in (True, False):
            (read,), _ = possible_games(
                rules, read_position(rules.layout, typed(game, hide=hide)), 0
            )
            assert read.observation()[:-1].tolist() == game.observation()[:-1].tolist()
            assert list(map(read.describe, read.legal_actions())) == list(
                map(game.describe, game.legal_actions())
            )


def test_with_every_card_known_the_odds_are_exact_and_the_solver_gives_its_line(advise, midgame):
    report = json.loads(advise("golf", typed(midgame, hide=False, history=False), "--json").out)
    exact = {move["action"]: move["win_probability"] for move in report["odds"]["moves"]}
    assert (exact, report["estimated"]) == (pytest.approx(fair_optimum(midgame).moves), False)
    seen = [midgame.observation()], [midgame.mask()]
    ppo, planner, solver = report["agents"].values()
    assert ppo["action"] == load_agent("ppo", "golf")(*seen)[0]
    assert ppo["win_probability"] == pytest.approx(load_agent("ppo", "golf").explain(*seen)[1][0])
    assert (planner["win_probability"], solver["verdict"]) == (None, "win")
    game = midgame.copy()
    for move in solver["moves"]:
        game.step(next(action for action in game.legal_actions() if game.describe(action) == move))
    assert game.won


@pytest.mark.parametrize(("moves", "odds"), [(27, {"turn over": 1, "pair 9D 4S": 0}), (10, None)])
def test_pyramid_has_odds_only_once_the_rules_hide_no_card(advise, moves, odds):
    game = replay_of("greedy", GAMES["pyramid"], 4).record.game.after(moves)
    ran = advise("pyramid", typed(game, hide=False), "--agents=greedy", "--json")
    said = json.loads(ran.out)["odds"]
    assert (said and {move["move"]: move["win_probability"] for move in said["moves"]}) == odds


def test_a_move_that_the_solver_cannot_decide_has_no_odds(advise):
    said = advise("giza", typed(Game("giza", 2)), "--agents=greedy", "--nodes=1").out
    assert "Exact odds, with no card hidden" in said and "ran out of budget" in said
    assert "100.0%" not in said and "nan" not in said


def test_without_the_cards_that_have_gone_the_odds_are_said_to_be_estimates(advise, endgame):
    said = advise("golf", typed(endgame, history=False), "--agents=greedy,solver").out
    assert "odds are estimates" in said and "Estimated odds" in said and "needs every card" in said
    assert "95% interval" in said
    assert not re.search("estimates|interval", advise("golf", typed(endgame)).out)


def test_estimated_odds_have_an_interval_that_holds_the_exact_mean(endgame, tmp_path, monkeypatch):
    """Two cards are left in the stock, so every way that they may be can be searched."""
    text, path = typed(endgame, history=False), tmp_path / "position.txt"
    rules, values = endgame.rules, []
    missing = [name for name in card_names(endgame.cards).split() if name not in text]
    stocks = Counter(tuple(sorted(a[0] + b[0])) for a, b in combinations(missing, 2))
    for first, second in stocks:
        one = next(name for name in missing if name[0] == first)
        other = next(name for name in missing if name[0] == second and name != one)
        known = read_position(rules.layout, text.replace("?? ??", f"{one} {other}"))
        values.append(fair_optimum(possible_games(rules, known, 0).games[0], threads=1).moves)
    exact = {a: np.average([v[a] for v in values], weights=[*stocks.values()]) for a in values[0]}
    assert 0.05 < max(exact.values()) < 0.95

    def moves(seed):
        return advice(rules, path, {}, Budget(), 2**30, seed)[1]["odds"]["moves"]

    def searched_once(judge, games, search=Judge.values):
        if (seen := games[0].observation().tobytes()) not in searched:
            searched[seen] = search(judge, games)
        return searched[seen]

    searched = {}
    monkeypatch.setattr(Judge, "values", searched_once)
    path.write_text(text)
    assert np.ptp(moves(0)[0]["interval"]) < 0.07
    monkeypatch.setattr("kabal.play.advice._GUESSES", 24)
    best = max(exact, key=exact.get)
    intervals = [m["interval"] for seed in range(60) for m in moves(seed) if m["action"] == best]
    assert np.mean([low <= exact[best] <= high for low, high in intervals]) >= 0.9


def test_guesses_at_the_cards_that_have_gone_pair_up_and_differ():
    game = play_game(load_agent("greedy", "pyramid"), Game("pyramid", 1)).after(15)
    games, _ = possible_games(
        game.rules, read_position(game.rules.layout, typed(game, history=False)), 0
    )
    assert len({guess.observation().tobytes() for guess in games}) > 3


def test_zero_is_an_unknown_card_and_suits_may_be_left_out(advise):
    ranks = [name[0] for name in card_names(Game("tripeaks", 1).cards).split()]
    text = f"000\n0 0 0 0 0 0\n{'0' * 9}\n{''.join(ranks[18:28])}\n{ranks[28]}\n{'?? ' * 23}"
    ppo = json.loads(advise("tripeaks", text, "--agents=ppo", "--json").out)["agents"]["ppo"]
    seen = [Game("tripeaks", 1).observation()], [Game("tripeaks", 1).mask()]
    assert ppo["win_probability"] == pytest.approx(
        load_agent("ppo", "tripeaks").explain(*seen)[1][0]
    )


@pytest.mark.parametrize(
    ("game", "old", "new", "cause"),
    [
        ("pyramid", "JD", "--", "missing from under one that covers it"),
        ("pyramid", "QH", "--", "cannot all have gone in pairs|without a partner"),
        ("pyramid", "JD", "2D", "too many of 2D"),
        ("pyramid", "JD", "??", "unseen where these rules show it"),
        ("pyramid", "2D 9H", "2D", "rows of 1, 1, 3.* with -- where a card has gone"),
        ("pyramid", "9H", "9X", "line 5: unknown card '9X'"),
        ("pyramid", "Pass: 1", "Pass: 4", "is in pass 4, and pyramid has 3"),
        ("pyramid", "Talon:", "Talon: ??", "more cards in its piles"),
        ("golf", "Waste: TH", "Waste: ??", r"\?\? on top of the waste"),
        ("golf", "\n: JD", " JD", "6 lines of tableau"),
    ],
)
def test_an_impossible_position_is_refused_with_the_cause(advise, game, old, new, cause):
    text = typed(Game(game, 1), hide=False)
    assert old in text
    ran = advise(game, text.replace(old, new))
    assert ran.code == 2
    assert re.search(f"position.txt.*({cause})", ran.err)


def test_a_position_given_as_deals_is_pointed_to_advise(kabal, tmp_path, midgame):
    text = typed(midgame, hide=False, history=False).rpartition("\n")[0]
    (tmp_path / "mine.board").write_text(text)
    assert "kabal advise" in kabal("solve", "golf", "--deals", tmp_path / "mine.board").err
