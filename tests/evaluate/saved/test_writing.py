import csv
import errno
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pytest

from kabal import load_agent
from kabal.core.errors import InputError
from kabal.core.files import locked
from kabal.evaluate import evaluate, load_result
from kabal.evaluate.saved.reading import saved_game
from kabal.games.cards import card_names
from kabal.games.catalogue import rules_for
from kabal.games.game import Game

pytestmark = pytest.mark.filterwarnings("ignore:what was in")


@pytest.fixture(autouse=True)
def no_chart(request, monkeypatch):
    """Drawing takes longer than all the rest."""
    if "chart" not in request.node.name:
        monkeypatch.setattr("kabal.evaluate.saved.chart.save_chart", lambda result, path: None)


class Counting:
    """Plays the first legal move, counts its games, and can be made to stop."""

    def __init__(self, stop_after=None, error=KeyboardInterrupt):
        self.openings, self.stop_after, self.error = set(), stop_after, error

    def __call__(self, observations, masks):
        fresh = observations[(observations[:, :35] > 0).all(axis=1)]
        self.openings |= {row[:35].tobytes() for row in fresh}
        if self.stop_after and len(self.openings) > self.stop_after:
            raise self.error
        return masks.argmax(axis=1)


@pytest.fixture
def imported(policies, monkeypatch):
    """Puts a policy in a module. One that is named so is known again by that module's file."""
    monkeypatch.setattr("kabal.evaluate.players.imports._checksums", {})

    def named(policy):
        load_agent("mine:first", "golf")
        sys.modules["mine"].counting = policy
        return "mine:counting"

    return named


@pytest.fixture
def costly(monkeypatch):
    """Every agent counts as slow, so that the fewest of its saved games are played again."""
    monkeypatch.setattr("kabal.evaluate.saved.agents._CHECK_SECONDS", 1e-9)


def table(folder):
    with (folder / "games.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def snapshot(folder):
    """Some versions of filelock leave the lock's file behind, and some do not."""
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def test_a_folder_holds_rows_that_replay_a_summary_and_a_chart(tmp_path):
    result = evaluate("putt-putt", {"a $^$ b": "greedy", "solver": "solver"}, "1-4", out=tmp_path)
    rows = table(tmp_path)
    assert len(rows) == 8
    for row in rows:
        game = Game(rules_for("putt-putt"), int(row["deal"]), map(int, row["actions"].split()))
        saved = [int(row[column]) for column in ("won", "cards_left", "score", "moves")]
        assert saved == [game.won, game.cards_left, game.score(), len(game.actions)]
    assert json.loads((tmp_path / "summary.json").read_text()) == result.to_json()
    assert load_result(tmp_path).agents == result.agents
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    assert snapshot(tmp_path).keys() == {"games.csv", "summary.json", "chart.png", "kabal.json"}


def test_no_name_becomes_a_formula(tmp_path):
    names = ["=1+1", "'=1+1", " @SUM(A1)", "-x", "+x", 'a,"=b', "a", "a;=b", "#Å…"]
    evaluate("golf", dict.fromkeys(names, "random"), "1-1", out=tmp_path)
    cells = [row["agent"] for row in table(tmp_path)]
    assert cells == ["'=1+1", "''=1+1", "' @SUM(A1)", "'-x", "'+x", 'a,"=b', "a", "a;=b", "#Å…"]
    assert all(saved_game(tmp_path, name, 1).over for name in names)
    assert list(load_result(tmp_path).agents) == names


def test_further_agents_are_added_and_those_done_are_only_sampled(tmp_path, imported, costly):
    tmp_path = tmp_path / "out"
    evaluate("golf", {"mine": imported(Counting())}, "1-90", out=tmp_path)
    again = Counting()
    result = evaluate("golf", {"greedy": "greedy", "mine": imported(again)}, "1-90", out=tmp_path)
    assert list(result.agents) == ["mine", "greedy"]
    assert len(again.openings) == 32
    assert len(table(tmp_path)) == 180


def test_an_interrupted_agent_goes_on_from_the_deals_that_it_has_done(tmp_path, imported, costly):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    evaluate("golf", {"mine": Counting()}, "1-90", out=whole)
    with pytest.raises(KeyboardInterrupt):
        evaluate("golf", {"mine": imported(Counting(stop_after=70))}, "1-90", out=broken, batch=10)
    with pytest.raises(InputError, match="unfinished"):
        load_result(broken)
    with next(broken.glob("unfinished-*.csv")).open("a") as part:
        part.write("mine,71,0,0,1")  # a row torn by a crash
    evaluate("golf", {"mine": imported(rest := Counting())}, "1-90", out=broken, batch=10)
    assert len(rest.openings) == 40 + 20  # four batches as a check, and the two that were left
    assert table(broken) == table(whole)


def stopped_midway(folder, imported):
    """The file of its rows so far."""
    with pytest.raises(KeyboardInterrupt):
        evaluate("golf", imported(Counting(stop_after=70)), "1-90", out=folder, batch=10)
    return next(folder.glob("unfinished-*.csv"))


def test_edited_rows_are_refused_until_they_are_moved_away(tmp_path, imported, costly):
    part = stopped_midway(folder := tmp_path / "out", imported)
    part.write_bytes(edited := part.read_bytes().replace(b",69,0,0,", b",69,0,1,"))
    with pytest.raises(InputError, match=f"{part.name} has changed"):
        evaluate("golf", imported(Counting()), "1-90", out=folder, batch=10)
    assert part.read_bytes() == edited
    part.unlink()
    assert evaluate("golf", "mine:counting", "1-90", out=folder).agents["mine:counting"].wins == 0


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM], ids=lambda stop: stop.name)
def test_a_killed_command_ends_with_the_rows_of_an_unbroken_one(kabal, policies, stop):
    command = [
        "evaluate",
        "golf",
        "--agents",
        "greedy,mine:slow",
        "--deals",
        "1-200",
        "--jobs",
        "1",
    ]
    whole, broken = policies.parent / "whole", policies.parent / "broken"
    kabal(*command, "--out", whole)
    with subprocess.Popen(
        [sys.executable, "-m", "kabal", *command, "--out", broken],
        env={**os.environ, "POLICY_DELAY": "0.02"},
    ) as process:
        progress = broken / "kabal.json"
        while not (progress.exists() and "mine:slow" in progress.read_text()):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(stop)
    assert process.returncode == (-stop if stop == signal.SIGKILL else 130)
    resumed = kabal(*command, "--out", broken)
    assert "mine:slow: " in resumed.err and "kept" in resumed.err
    assert table(broken) == table(whole)


def test_a_full_disk_at_any_step_loses_no_finished_agent(tmp_path, monkeypatch):
    evaluate("golf", ["greedy", "random"], "1-9", out=tmp_path / "whole")
    fsync, step = os.fsync, 0
    while True:
        folder, room = tmp_path / str(step), iter(range(step))
        evaluate("golf", "greedy", "1-9", out=folder)

        def fill(descriptor, room=room):
            if next(room, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", fill)
        try:
            evaluate("golf", "random", "1-9", out=folder)
            break
        except InputError as error:
            assert "No space left" in str(error)
        monkeypatch.setattr(os, "fsync", fsync)
        assert "greedy" in load_result(folder).agents
        evaluate("golf", "random", "1-9", out=folder)
        assert table(folder) == table(tmp_path / "whole")
        assert not list(folder.glob("unfinished*"))
        step += 1
    assert step > 4


def test_a_policy_that_fails_late_leaves_no_rows_for_its_mended_self(tmp_path):
    agents = {"mine": Counting(stop_after=10, error=ValueError), "greedy": "greedy"}
    with pytest.warns(UserWarning):
        evaluate("golf", agents, "1-30", out=tmp_path, batch=5)
    assert {row["agent"] for row in table(tmp_path)} == {"greedy"}
    evaluate("golf", {"mine": (mended := Counting())}, "1-30", out=tmp_path)
    assert len(mended.openings) == 30


@pytest.mark.parametrize(
    "change", [{"deals": "1-6"}, {"seed": 1}, {"kings": "wrap"}, {"reshuffles": 2}], ids=str
)
def test_another_evaluation_is_replaced_only_when_asked(tmp_path, change):
    evaluate("golf", "greedy", "1-5", out=tmp_path)
    before, other = snapshot(tmp_path), {"deals": "1-5", "out": tmp_path, **change}
    with pytest.raises(InputError, match=r"differs in its .*--overwrite"):
        evaluate("golf", "random", **other)
    assert snapshot(tmp_path) == before
    evaluate("golf", "random", overwrite=True, **other)
    assert {row["agent"] for row in table(tmp_path)} == {"random"}


def test_an_edited_policy_is_not_passed_off_with_its_old_games(policies):
    out = policies.parent / "saved"
    old = evaluate("golf", ["mine:first", "greedy"], "1-9", out=out).agents
    policies.write_text(policies.read_text() + "\nfirst = last\n")
    with pytest.raises(InputError, match="mine:first from other code"):
        evaluate("golf", "mine:first", "1-9", out=out)
    new = evaluate("golf", "mine:first", "1-9", out=out, overwrite=True).agents
    assert new["mine:first"].cards_left < old["mine:first"].cards_left
    assert new["greedy"] == old["greedy"]
    assert len(table(out)) == 18


def test_games_that_are_being_replaced_are_no_longer_shown(tmp_path):
    evaluate("golf", {"mine": Counting(), "greedy": "greedy"}, "1-9", out=tmp_path)
    with pytest.raises(KeyboardInterrupt):
        evaluate("golf", {"mine": Counting(stop_after=1)}, "1-9", out=tmp_path)
    assert list(load_result(tmp_path).agents) == ["greedy"]


def but_for_deal(number):
    """Plays as `Counting` does, except at the first move of one deal."""
    opening = Game("golf", number).observation()

    def act(observations, masks):
        last = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
        return np.where((observations == opening).all(axis=1), last, masks.argmax(axis=1))

    return act


@pytest.mark.parametrize("finished", [True, False])
def test_a_change_that_no_checksum_shows_is_found_by_playing(tmp_path, imported, finished):
    arguments = {"deals": "1-90", "out": tmp_path / "out", "batch": 10}
    with suppress(KeyboardInterrupt):
        evaluate("golf", imported(Counting(None if finished else 80)), **arguments)
    before = snapshot(tmp_path / "out")
    with pytest.raises(InputError, match=r"mine:counting no longer plays .*--overwrite"):
        evaluate("golf", ["random", imported(but_for_deal(77))], **arguments)
    with pytest.raises(InputError, match="mine:counting failed: raised ValueError"):
        evaluate("golf", imported(Counting(1, ValueError)), **arguments)
    assert snapshot(tmp_path / "out") == before


def test_the_more_games_a_slow_agent_has_saved_the_more_are_checked(tmp_path, imported, costly):
    arguments = {"deals": "1-900", "out": tmp_path / "out", "batch": 30}
    evaluate("golf", imported(Counting()), **arguments)
    with pytest.raises(InputError, match="no longer plays"):
        evaluate("golf", imported(but_for_deal(77)), **arguments)


def test_a_policy_that_failed_and_was_changed_loses_no_rows_unasked(tmp_path, imported):
    arguments = {"deals": "1-30", "out": tmp_path / "out", "batch": 5}
    with pytest.warns(UserWarning, match="failed"):
        evaluate("golf", imported(Counting(10, ValueError)), **arguments)
    with pytest.raises(InputError, match=r"no longer plays.*--overwrite.*--resume"):
        evaluate("golf", imported(but_for_deal(4)), **arguments)
    with pytest.warns(UserWarning, match="replaced-1"):
        evaluate("golf", "mine:counting", overwrite=True, **arguments)
    evaluate("golf", "mine:counting", "1-30", out=tmp_path / "whole")
    assert table(tmp_path / "out") == table(tmp_path / "whole")
    assert len(next(tmp_path.glob("out/replaced-1/unfinished-*")).read_text().splitlines()) == 11


@pytest.mark.parametrize("named", [True, False])
def test_a_user_vouches_for_a_policy_that_samples(tmp_path, imported, named):
    def sampling(counting):
        def act(observations, masks):
            counting(observations, masks)
            return (masks * np.random.default_rng().uniform(1, 2, masks.shape)).argmax(axis=1)

        return {"mine": imported(act) if named else act}

    arguments = {"deals": "1-30", "out": tmp_path / "out", "batch": 5}
    with pytest.warns(UserWarning, match="failed"):
        evaluate("golf", sampling(Counting(20, ValueError)), **arguments)
    kept = next(tmp_path.glob("out/unfinished-*")).read_text()
    if named:
        with pytest.raises(InputError, match="--resume"):
            evaluate("golf", sampling(Counting()), **arguments)
    evaluate("golf", sampling(rest := Counting()), resume=True, **arguments)
    assert len(rest.openings) == 10
    assert (tmp_path / "out/games.csv").read_text().startswith(kept)


def test_a_built_in_agent_that_has_changed_is_shown_only_as_saved(kabal, tmp_path, monkeypatch):
    command = "evaluate", "golf", "--deals=1-9", "--out", tmp_path
    kabal(*command, "--agents=greedy")
    monkeypatch.setattr("kabal.agents.loading.Greedy", lambda rules: Counting())
    ran = kabal(*command, "--agents=greedy", "--resume")  # which is for a user's policy
    assert (ran.code, ran.out, "greedy no longer plays" in ran.err) == (2, "", True)
    assert "shown as saved earlier: greedy" in kabal(*command, "--agents=random").err


def test_a_folder_that_is_unwritable_taken_or_foreign_is_refused_before_the_work(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    agent = Counting()
    with locked(tmp_path / "taken"):
        for out, cause in [
            (tmp_path / "notes.txt" / "below", "cannot write"),
            (tmp_path / "taken", "in use by another process"),
            (tmp_path, "holds other files"),
        ]:
            with pytest.raises(InputError, match=cause):
                evaluate("golf", agent, "1-5", out=out)
    assert not agent.openings


def test_a_saved_game_replays_without_the_file_that_it_came_from(tmp_path):
    rules, deals = rules_for("golf"), tmp_path / "deals.txt"
    deals.write_text("\n".join(card_names(Game(rules, n).cards) for n in (617, 2)))
    evaluate(rules, ["random", "greedy"], deals, reshuffles=3, out=tmp_path / "saved")
    deals.unlink()
    game, row = saved_game(tmp_path / "saved", "greedy", 2, repeat=1), table(tmp_path / "saved")[10]
    assert game.over and game.cards_left == int(row["cards_left"])
    assert card_names(game.cards[:36]) == card_names(Game(rules, 2).cards[:36])
    for asked, cause in [(("ppo", 1), "unknown agent"), (("greedy", 3), "its deals are 1-2")]:
        with pytest.raises(InputError, match=cause):
            saved_game(tmp_path / "saved", *asked)


@pytest.mark.parametrize("delimiter", ",;\t")
def test_games_that_a_spreadsheet_sorted_and_saved_open_and_take_more(tmp_path, delimiter):
    agents = {"Zoë; the first": "greedy", "=b": "random"}
    before = evaluate("golf", agents, "9,1-3", reshuffles=2, out=tmp_path)
    rows, actions = table(tmp_path), saved_game(tmp_path, "=b", 2, 1).actions
    with (tmp_path / "games.csv").open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, ["notes", *rows[0]], "good", delimiter=delimiter)
        writer.writeheader()
        writer.writerows(sorted(rows, key=lambda row: int(row["score"])))
        writer.writerow({"agent": "mean", "score": "6,5"})
    theirs = (tmp_path / "games.csv").read_bytes()
    assert load_result(tmp_path).agents == before.agents
    assert saved_game(tmp_path, "=b", 2, 1).actions == actions
    with pytest.warns(UserWarning, match="kept as .*games-2.csv"):
        evaluate("golf", {**agents, "c": "random"}, "9,1-3", reshuffles=2, out=tmp_path)
    assert table(tmp_path)[: len(rows)] == rows
    assert (tmp_path / "games-2.csv").read_bytes() == theirs


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("games.csv", lambda text: text[: text.index("greedy,4,")], "no row for deal 4"),
        ("games.csv", lambda text: text.replace("greedy,2,0", "greedy,2,x"), "line 3: 'x' is no"),
        ("games.csv", lambda text: text.replace("greedy,2,", "greedy,3,"), "there twice"),
        ("games.csv", lambda text: text[:-4], "not as many as its moves"),
        ("games.csv", lambda text: text.replace("actions", "line"), "lacks its header"),
        ("kabal.json", lambda text: text.replace('"chart.png"', '"../x"'), "no file of this"),
        ("kabal.json", lambda text: text[:99], "cut short"),
        ("kabal.json", lambda text: text.replace('"seed"', '"sown"'), "damaged"),
        ("kabal.json", lambda text: text.replace('"format": 1', '"format": 9'), "upgrade"),
    ],
)
def test_a_damaged_result_is_refused_with_the_cause(tmp_path, file, damage, cause):
    evaluate("golf", "greedy", "1-5", out=tmp_path)
    (tmp_path / file).write_text(damage((tmp_path / file).read_text()))
    with pytest.raises(InputError, match=cause):
        load_result(tmp_path)
