from collections import Counter
from dataclasses import replace

import pytest
from IPython.core.formatters import DisplayFormatter
from playwright.sync_api import expect

from kabal.games.cards import HIDDEN, card_name
from kabal.games.catalogue import GAMES, rules_for
from kabal.games.game import Game
from kabal.games.layouts import LAYOUTS
from kabal.games.record import Record
from kabal.replay import frames, show_replay
from kabal.replay.frames import Replay
from kabal.replay.views.page import Links, page_of
from tests.replay.games import GOLF, WINNABLE, Evenhanded, replay_of, with_mistakes

# The cards whose rank is covered by another, and whatever sticks out of the felt or the window.
FAULTS = """() => {
  const faults = [], felt = document.querySelector('.felt').getBoundingClientRect();
  for (const card of document.querySelectorAll('.card.up:not(.buried)')) {
    const box = card.getBoundingClientRect();
    for (const [x, y] of [[.06, .06], [.4, .06], [.06, .25], [.4, .25]]) {
      const hit = document.elementFromPoint(box.x + x * box.width, box.y + y * box.height);
      if (hit?.closest('.card') !== card) faults.push(card.dataset.card);
    }
  }
  for (const thing of document.querySelectorAll('.card, .pile, .pile span')) {
    const box = thing.getBoundingClientRect();
    const inside = box.left >= felt.left && box.right <= felt.right && box.bottom <= felt.bottom;
    if (box.width && !inside) faults.push(thing.className);
  }
  const labels = [...document.querySelectorAll('.label, .legal .draw')].map(label => {
    const text = document.createRange();
    text.selectNodeContents(label);
    return text.getBoundingClientRect();
  });
  const meet = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  if (labels.some(a => labels.some(b => a !== b && meet(a, b)))) faults.push('labels meet');
  for (const label of document.querySelectorAll('.pile span, .badge, .diagonal')) {
    if (parseFloat(getComputedStyle(label).fontSize) < 11) faults.push(label.className);
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push('page');
  return faults;
}"""


@pytest.fixture
def no_hindsight(monkeypatch):
    """For tests of the table alone: Double Pyramid can take the solver seconds."""
    monkeypatch.setattr(frames, "hindsight_of", lambda *_: None)


def shown(page, selector):
    return sorted(page.locator(selector).evaluate_all("all => all.map(c => c.dataset.card)"))


def names(cards):
    return sorted(card_name(card).replace("T", "10") for card in cards if card)


def with_odds(scale=1.0):
    """Two moves, of which the second is a mistake."""
    values = [{0: 0.1, 2: 0.5}, {0: 0.3, 3: 0.5, 4: 0.2}, dict.fromkeys(range(8), 0.4)]
    scaled = [{action: scale * value for action, value in each.items()} for each in values]
    return Replay(Record(Game(GOLF, WINNABLE, [2, 0]), action_values=scaled))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return "{} / {}".format(*page.locator("#scrub").evaluate("bar => [bar.value, bar.max]"))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_stepping_to_the_end_shows_the_right_cards_and_hides_no_rank(opened, no_hindsight, layout):
    replay = replace(replay_of("greedy", GAMES[layout]), agent=Evenhanded())
    game = replay.record.game
    page = opened(replay)
    assert page.evaluate(FAULTS) == []
    page.set_viewport_size({"width": 844, "height": 390})
    assert (page.evaluate(FAULTS), table_is_in_view(page, 0)) == ([], True)
    page.set_viewport_size({"width": 360, "height": 740})
    press(page, *["ArrowRight"] * 4)
    assert page.evaluate(FAULTS) == []
    page.locator("#forward").evaluate(
        "(button, moves) => { while (moves--) button.click() }", len(game.actions) - 4
    )
    position = game.position[0]
    tableau = position["tableau"].tolist()
    wastes = [pile[:n] for pile, n in zip(position["waste"], position["waste_size"], strict=True)]
    assert shown(page, '.up[data-place="tableau"]') == names(c for c in tableau if not c & HIDDEN)
    assert page.locator('[data-place="tableau"]').count() == sum(map(bool, tableau))
    assert shown(page, '.up[data-place="waste"]') == names(c for pile in wastes for c in pile)
    assert page.inner_text(".score") == str(game.score())


@pytest.mark.parametrize("name", GAMES)
def test_a_page_with_two_whole_games_worth_of_frames_is_small(no_hindsight, name):
    replay = replace(replay_of("random", GAMES[name]), agent=Evenhanded())
    assert len(page_of([replay, replay]).encode()) < 300_000


def test_keys_buttons_and_the_scrubber_move_through_the_game(opened):
    page = opened(replay_of("greedy"))
    assert press(page, "ArrowLeft", "ArrowRight", "ArrowRight", "ArrowLeft") == "1 / 47"
    assert press(page, "End", "ArrowRight") == "47 / 47"
    assert press(page, "Home") == "0 / 47"
    for button, counter in [("end", 47), ("back", 46), ("start", 0), ("forward", 1)]:
        page.click(f"#{button}")
        assert press(page) == f"{counter} / 47"
    page.fill("#scrub", "20")
    assert press(page, "ArrowRight") == "21 / 47"


def test_space_plays_and_pauses_at_the_chosen_speed(opened):
    page = opened(replay_of("greedy"))
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    assert press(page, "ArrowRight", "Space") == "2 / 47"
    page.clock.run_for(1600)
    assert press(page, "+", "+") == "4 / 47"
    page.clock.run_for(1600)
    assert press(page, "Space") == "12 / 47"
    page.clock.run_for(1600)
    assert press(page) == "12 / 47"
    page.clock.resume()


def test_a_played_card_slides(opened):
    page = opened(replay_of("greedy"), motion="no-preference")
    sliding = page.evaluate(
        """() => {
          document.getElementById('forward').click();
          return document.getAnimations()
            .map(a => [a.effect.target.dataset.card, a.transitionProperty]);
        }"""
    )
    assert sliding == [["4C", "translate"]]


def test_legal_moves_are_marked_with_the_agents_probabilities(opened):
    page = opened(replace(replay_of("greedy"), agent=Evenhanded()))
    press(page, "ArrowRight")
    assert shown(page, ".card.up.legal") == ["3C", "5H"]
    assert shown(page, ".card.chosen") == ["3C"]
    assert page.inner_text('[data-card="5H"] .badge') == "picks 33%"
    assert page.inner_text(".stock .draw") == "draw\npicks 33%"
    assert page.inner_text(".moves .chosen .probability") == "picks 33%"
    assert page.inner_text(".legend .estimate b") == "25%"


def test_the_winning_line_is_labelled_hindsight_and_ends_in_a_win(opened):
    page = opened(replay_of("greedy"))
    assert press(page, "l") == "1 / 47"
    expect(page.locator(".banner")).to_have_text(
        "Move 2 is a mistake or bad luck: play 3♣ loses as the hidden cards lie."
    )
    page.click("text=Follow the winning line")
    assert shown(page, ".card.chosen") == ["5H"]
    press(page, "End")
    expect(page.locator(".banner")).to_have_text("Hindsight: the solver wins")
    assert shown(page, '[data-place="tableau"]') == []
    assert press(page, "w") == "1 / 47"
    assert shown(page, ".card.chosen") == ["3C"]


def test_the_chart_tells_a_mistake_from_luck(opened):
    page = opened(with_odds())
    assert [page.locator(f".chart .{kind}").count() for kind in ("mistake", "luck")] == [1, 1]
    assert page.inner_text(".account") == (
        "Best play wins 50.0% from the deal. The draws added 10.0 points and mistakes took 20.0, "
        "which left 40%."
    )
    page.click(".chart")
    assert page.locator(".moves .odds").all_inner_texts() == [
        "wins 30.0%",
        "wins 50.0%",
        "wins 20.0%",
    ]


def test_players_sit_side_by_side_and_each_stops_at_its_own_end(opened):
    page = opened(replay_of("greedy"), replay_of("random"), replay_of("solver"))
    boxes = [felt.bounding_box() for felt in page.locator(".felt").all()]
    assert len({box["y"] for box in boxes}) == 1
    assert "sees every card" in page.locator("h2").last.inner_text()
    press(page, "End")
    assert page.locator(".left").all_inner_texts() == ["4", "18", "0"]


def test_a_revealed_stock_is_listed(opened):
    page = opened(replay_of("greedy", rules_for("golf", reveal=True)))
    assert page.locator(".revealed .chip").count() == 16


@pytest.mark.parametrize("name", ["</script><b>x", "<!--<script>$data \u2028"])
def test_an_agents_name_is_only_ever_text(opened, name):
    page = opened(Replay(Record(Game(GOLF, WINNABLE, [2]), name)))
    assert page.text_content("h2") == name
    assert page.locator("h2 *").count() == 0


def test_a_mistake_is_listed_with_its_cost_and_leads_to_its_move(opened):
    page = opened(with_odds())
    button = page.locator(".mistakes button")
    assert button.inner_text().split("\n") == ["Move 2", "draw; better: play 5♥", "−20.0"]
    assert page.locator(".chart circle").bounding_box()["height"] > 5
    button.click()
    assert page.inner_text("#counter") == "move 2 / 2"
    assert page.inner_text(".moves .chosen .words") == "draw"
    assert page.inner_text(".banner") == (
        "Move 2 is a mistake: draw costs 20.0 points. Better: play 5♥."
    )
    assert shown(page, ".card.better") == ["5H"]


def test_buttons_and_keys_step_through_every_players_mistakes(opened):
    record = replay_of("greedy").record
    page, visited = opened(with_mistakes(record, 1, 15), with_mistakes(record, 0, 1)), []
    for button in ["next"] * 5 + ["previous"] * 2:
        page.click(f"#{button}-mistake")
        visited.append(page.inner_text(".picked .banner").split(" is a mistake")[0][5:])
    assert visited == ["1", "2", "2", "16", "1", "16", "2"]
    assert (press(page, "m"), press(page, "Shift+M")) == ("15 / 47", "1 / 47")


@pytest.mark.parametrize(("at", "move"), [("#move=7", 6), ("#mistake", 15), ("#move=x", 0)])
def test_an_address_may_name_a_move(opened, at, move):
    replay = with_mistakes(replay_of("greedy").record, 15)
    assert press(opened(replay, at=at)) == f"{move} / 47"


def test_only_a_served_page_offers_to_play_on_from_the_position_shown(opened):
    replay = replay_of("greedy")
    assert opened(replay).locator("nav:visible, .play-on:visible").count() == 0
    page = opened(replay, links=Links("/?a=1&b=</script>", "/play", "/file"))
    assert page.get_attribute("#home", "href") == "/?a=1&b=</script>"
    assert page.get_attribute("#download", "href") == "/file"
    assert page.get_attribute(".play-on", "action") == "/play"
    press(page, "ArrowRight", "ArrowRight")
    assert page.input_value("[name=actions]") == "2,4"
    press(page, "w", "ArrowRight")
    assert page.input_value("[name=actions]") == "2,3"


def test_twin_moves_are_told_apart_by_diagonals_that_the_table_numbers(opened, no_hindsight):
    page = opened(Replay(Record(Game("double-pyramid", 1, [64, 93, 41, 0, 0, 0, 133]))))
    press(page, "End")
    places = ["(diagonal 1 + diagonal 12)", "(diagonal 6 + diagonal 12)"]
    assert page.locator(".moves .places").all_inner_texts() == places
    above = page.locator(".diagonal").evaluate_all(
        """all => all.map(number => {
          const box = number.getBoundingClientRect();
          return document.elementFromPoint(box.x + 9, box.y - 9)?.closest('.card').dataset.card;
        })"""
    )
    assert [above[diagonal - 1] for diagonal in (1, 6, 12)] == ["2H", "2H", "JC"]


def test_space_plays_the_winning_line_and_a_phone_shows_the_way_back(opened):
    page = opened(replay_of("greedy"), width=390, height=844)
    page.click(".follow")
    assert press(page, "Space", "Space").startswith("2 /")
    expect(page.locator(".seat.following .leave")).to_be_in_viewport(ratio=1)
    page.click(".leave")
    assert (press(page), page.locator(".following").count()) == ("1 / 47", 0)


def test_a_chart_stays_where_it_was_clicked(opened):
    page = opened(with_odds(), with_odds(), height=600)
    page.evaluate("scrollTo(0, 1e6)")
    chart = page.locator(".chart").last
    box = chart.bounding_box()
    chart.click()
    assert (press(page), chart.bounding_box()) == ("1 / 2", box)


def test_all_the_charts_have_one_scale(opened):
    page = opened(with_odds(0.3), with_odds(2))
    assert page.locator(".chart text").all_text_contents() == ["0%", "50%", "100%"] * 2


@pytest.mark.parametrize("reveal", [False, True])
def test_no_table_jumps_on_a_phone(opened, reveal):
    rules = rules_for("golf", reveal=reveal)
    replays = (replay_of(name, rules) for name in ("greedy", "random", "solver"))
    page = opened(*(replace(replay, agent=Evenhanded()) for replay in replays))
    page.set_viewport_size({"width": 390, "height": 844})
    places = page.evaluate(
        """() => Array.from({ length: 50 }, () => {
          document.getElementById('forward').click();
          const tables = [...document.querySelectorAll('.table')];
          return tables.map(table => table.getBoundingClientRect().y).join();
        })"""
    )
    assert len(set(places)) == 1


def test_the_move_played_is_in_view_however_long_the_list(opened):
    game = Game("giza", 1)
    while not game.over:
        game.step(game.legal_actions()[-1])
    page = opened(Replay(Record(game), Evenhanded()))
    page.set_viewport_size({"width": 1280, "height": 800})
    assert page.locator(".moves li").count() > 5
    for _ in game.actions:
        expect(page.locator(".moves .chosen")).to_be_in_viewport(ratio=0.95)
        press(page, "ArrowRight")


def test_l_reaches_each_player_who_loses_at_one_move_and_w_acts_on_that_player(opened):
    page = opened(replay_of("greedy"), replay_of("greedy"))

    def following():
        return page.locator(".seat").evaluate_all("all => all.map(s => s.matches('.following'))")

    press(page, "l", "l", "ArrowRight", "w")
    assert following() == [False, True]
    press(page, "l", "w")
    assert following() == [True, True]
    press(page, "w")
    assert following() == [False, True]


def test_space_presses_the_button_in_focus(opened):
    page = opened(replay_of("greedy"))
    page.focus(".hindsight .go")
    assert press(page, "Space") == "1 / 47"
    assert page.get_attribute("#play", "aria-pressed") == "false"


def test_no_card_stays_on_top_after_a_burst_of_keys(opened):
    page = opened(replay_of("greedy"), motion="no-preference")
    page.evaluate(
        """() => {
          for (const key of ['End', 'Home']) document.onkeydown(new KeyboardEvent('keydown', {key}))
        }"""
    )
    expect(page.locator(".card.moving")).to_have_count(0)


def test_the_heading_spells_the_games_name(opened, no_hindsight):
    page = opened(Replay(Record(Game("tuts-tomb", 2), deal=2)))
    assert page.inner_text("h1") == "Tut's Tomb, deal 2"


def test_a_replay_plays_inside_a_notebooks_page(tab):
    replay = show_replay({'"></iframe>': (replay_of("greedy").record.game, None)}, deal=4)
    tab.set_content(DisplayFormatter().format(replay)[0]["text/html"])
    inside = tab.frame_locator("iframe")
    inside.locator("#forward").click()
    expect(inside.locator("#counter")).to_have_text("move 2 / 47")
    expect(inside.locator("h2")).to_have_text('"></iframe>')


def table_is_in_view(page, seat):
    felt, controls = page.locator(".felt").nth(seat).bounding_box(), page.locator("footer")
    return 0 <= felt["y"] <= controls.bounding_box()["y"] - felt["height"]


@pytest.mark.parametrize(("width", "players"), [(1280, 1), (1280, 2), (1000, 4), (390, 2)])
def test_every_jump_shows_that_players_table(opened, width, players):
    page, last = opened(*[with_mistakes(replay_of("greedy").record)] * players), players - 1
    page.set_viewport_size({"width": width, "height": 800})
    for control in (".mistakes li:last-child button", ".go", ".follow"):
        page.locator(control).last.click()
        assert table_is_in_view(page, last), control
    page.evaluate("scrollTo(0, 1e6)")
    press(page, "w")
    assert table_is_in_view(page, last)
    for seat in range(players):
        press(page, "l")
        assert table_is_in_view(page, seat)


def test_one_players_winning_line_and_worst_mistakes_need_no_scrolling(opened):
    page = opened(replace(with_mistakes(replay_of("greedy").record), agent=Evenhanded()))
    for part in (".follow", ".mistakes li:nth-child(5)", ".account"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] < page.locator("footer").bounding_box()["y"]


@pytest.mark.parametrize(("width", "rows"), [(1280, [4]), (1000, [2, 2]), (390, [1, 1, 1, 1])])
def test_four_players_fill_their_rows_evenly(opened, width, rows):
    page = opened(*[with_odds()] * 4, width=width)
    heights = Counter(felt.bounding_box()["y"] for felt in page.locator(".felt").all())
    assert list(heights.values()) == rows


@pytest.mark.parametrize("rows", [3, 4])
def test_a_small_pyramids_labels_fit_a_phone(opened, no_hindsight, rows):
    replay = replace(replay_of("greedy", rules_for("pyramid", rows=rows)), agent=Evenhanded())
    assert opened(replay, width=390).evaluate(FAULTS) == []
