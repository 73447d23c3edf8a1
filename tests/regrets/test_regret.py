import csv
import json
import shlex
import shutil

import numpy as np
import pytest

from kabal import GAMES, Game, InputError, fair_optimum
from kabal.core.files import locked
from kabal.evaluate import dataset, evaluate, evaluation, load_result, regret
from kabal.evaluate.saved.reading import saved_game
from kabal.regrets.measuring import SEARCHING
from kabal.regrets.sampling import SHIPPED
from kabal.regrets.values import has_fair_values
from kabal.solvers.fair.optimum import Oracle, known_optimum

# These deals are quick to search.
QUICK = {"game": "golf", "agents": ["greedy", "ppo"], "deals": "1,3,7", "reshuffles": 40}


def rows(folder):
    return list(csv.DictReader((folder / "decisions.csv").read_text().splitlines()))


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("regret")
    return folder, regret(**QUICK, out=folder)


@pytest.fixture
def no_search(monkeypatch):
    monkeypatch.setattr(Oracle, "action_values", None)


def test_each_late_decision_has_the_regret_that_a_search_of_its_own_gives(measured):
    folder = measured[0]
    late = [r for r in rows(folder) if int(r["move"]) > 22 and float(r["q0"]) > 0]
    mistakes = [row for row in late if row["kind"]][:25]
    assert len(mistakes) > 5
    for row in mistakes + late[:: len(late) // 25]:
        game = saved_game(folder, row["agent"], int(row["deal"]), int(row["repeat"]))
        odds = fair_optimum(game.history()[int(row["move"]) - 1], threads=1)
        assert {a: float(row[f"q{a}"]) for a in odds.moves} == pytest.approx(odds.moves, abs=2e-6)
        given_up = odds.win_probability - odds.moves[int(row["action"])]
        assert float(row["regret"]) == pytest.approx(given_up, abs=2e-6)
        if row["kind"]:
            best = max(odds.moves, key=odds.moves.get)
            kind = (
                "drew_too_soon"
                if row["action"] == "0"
                else "wrong_card"
                if best
                else "played_on_too_long"
            )
            assert row["kind"] == kind


def test_the_optimum_less_the_regret_agrees_with_the_win_rate():
    found = regret("golf", "ppo", "3-3", reshuffles=3000)
    won = evaluate("golf", "ppo", "3-3", reshuffles=3000).agents["ppo"].win_rate
    assert found.optimum == pytest.approx(0.242103, abs=1e-5)
    assert found.agents["ppo"].regret > 0.04
    assert found.optimum - found.agents["ppo"].regret == pytest.approx(won, abs=0.02)


def test_the_bounds_of_the_solver_hold_the_exact_regret_and_some_bad_luck(measured):
    exact, bounded = measured[1].agents["ppo"], regret(**QUICK, bounds=True).agents["ppo"]
    assert bounded.regret is None
    assert bounded.proven < exact.regret < bounded.proven + bounded.unproven - 0.05


def test_the_stages_and_the_kinds_add_up_to_the_regret(measured):
    folder, found = measured
    for name, agent in found.agents.items():
        total = sum(float(row["regret"]) for row in rows(folder) if row["agent"] == name) / 120
        total = min(total, found.optimum)  # greedy's luck takes it past that on these deals
        sums = agent.regret, sum(agent.by_stage.values()), sum(agent.by_kind.values())
        assert sums == pytest.approx([total] * 3, abs=1e-5)
        assert agent.share_of_optimum == pytest.approx(1 - total / found.optimum, abs=1e-4)
    assert found.agents["greedy"].by_kind["drew_too_soon"] == 0
    assert list(found.agents["ppo"].by_stage) == ["0-3", "4-7", "8-11", "12-16"]
    assert (folder / "regret.png").read_bytes().startswith(b"\x89PNG")


def test_a_stopped_run_goes_on_to_the_same_rows(measured, tmp_path):
    def stop(name, done, total):
        if (name, done) == (SEARCHING, 2):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        regret(**QUICK, out=tmp_path, progress=stop)
    with (tmp_path / "decisions.csv").open("a") as file:
        file.write("ppo,7,0,half a r")
    told = []
    again = regret(**QUICK, out=tmp_path, jobs=2, progress=lambda *step: told.append(step))
    assert [done for name, done, _ in told if name == SEARCHING] == [2, 3]
    assert (again, rows(tmp_path)) == (measured[1], rows(measured[0]))


def test_the_folder_is_locked_once_from_the_first_game_to_the_last_search(tmp_path, monkeypatch):
    locks, steps = [], set()
    monkeypatch.setattr(evaluation, "locked", lambda path: locks.append(path) or locked(path))

    def try_the_lock(name, done, total):
        with pytest.raises(InputError, match="in use"), locked(tmp_path):
            pass
        steps.add(name)

    regret("golf", "greedy", "3-3", out=tmp_path, progress=try_the_lock)
    assert (steps, locks) == ({"greedy", SEARCHING}, [tmp_path])


def test_the_costliest_game_opens_in_watch_and_its_odds_are_saved(kabal, measured, tmp_path):
    folder, found = measured
    ran = kabal("regret", "golf", "--deals=1,3,7", "--reshuffles=40", "--out", folder)
    assert ["ppo", f"{100 * found.agents['ppo'].regret:.2f}"] in [
        row.split()[:3:2] for row in ran.out.splitlines()
    ]
    command = shlex.split(ran.out.split(" kabal ")[1].splitlines()[0])
    assert kabal(*command, "--out", tmp_path / "game.json").code == 0
    saved = json.loads((tmp_path / "game.json").read_text())
    steps = zip(saved["action_values"], saved["actions"], strict=False)
    given_up = sum(max(values.values()) - values[str(action)] for values, action in steps)
    assert given_up == pytest.approx(found.agents["greedy"].costliest[0]["regret"], abs=1e-5)
    assert "exact win probability" in kabal("watch", tmp_path / "game.json").out


def test_a_dataset_holds_every_position_with_its_values(measured, no_search):
    folder, _ = measured
    path = dataset("golf", "1,3,7", folder, reshuffles=40, test_deals=True)
    with np.load(path, allow_pickle=False) as saved:
        data = dict(saved)
    assert len(data["actions"]) == len(rows(folder))
    assert np.array_equal(np.isfinite(data["action_values"]), data["masks"])
    game = saved_game(folder, "ppo", 3, 5)
    own = (data["agent"] == 1) & (data["deal"] == 3) & (data["repeat"] == 5)
    assert data["actions"][own].tolist() == game.actions
    assert np.array_equal(data["observations"][own], [g.observation() for g in game.history()[:-1]])
    assert np.nanmax(data["action_values"][own][0]) == pytest.approx(0.242103, abs=1e-5)
    assert list(load_result(folder).agents) == ["greedy", "ppo"]


def test_an_illegal_action_gives_up_all_that_was_left():
    agent = regret("golf", lambda observations, masks: masks.argmin(1), "3-3").agents["<lambda>"]
    assert (agent.regret, agent.by_kind["illegal"]) == pytest.approx([0.242103] * 2, abs=1e-5)
    assert (agent.share_of_optimum, agent.mistake_rate) == pytest.approx((0, 1), abs=1e-5)


@pytest.mark.parametrize("game", [path.stem for path in sorted(SHIPPED.iterdir())])
def test_the_shipped_positions_rank_agents_with_no_search(game, no_search):
    with np.load(SHIPPED / f"{game}.npz") as saved:
        best = dict(
            zip(map(bytes, saved["observations"]), np.nanargmax(saved["values"], 1), strict=True)
        )

    def perfect(observations, masks):
        return np.array([best[bytes(cells)] for cells in observations.astype(np.int8)])

    agents = regret(game, ["random", "greedy", perfect]).agents
    assert min(agents["random"].regret, agents["greedy"].regret) > 0.01
    assert agents["random"].regret > agents["greedy"].regret or not has_fair_values(GAMES[game])
    assert (agents["perfect"].regret, agents["perfect"].mistake_rate) == pytest.approx(
        (0, 0), abs=1e-5
    )
    assert agents["greedy"].share_of_optimum is None


def test_the_shipped_positions_are_many_small_and_of_the_shipped_optima():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 3 * 10**6
    with np.load(SHIPPED / "golf.npz") as saved:
        assert len(set(map(bytes, saved["observations"]))) >= 20_000
        assert len(set(saved["deal"].tolist())) >= 1000
        first = np.flatnonzero(saved["move"] == 1)[0]
        deal = int(saved["deal"][first])
        assert np.array_equal(saved["observations"][first], Game(GAMES["golf"], deal).observation())
        assert np.nanmax(saved["values"][first]) == pytest.approx(
            known_optimum(GAMES["golf"], deal), abs=1e-5
        )


def test_the_regret_on_shipped_positions_is_the_mean_of_a_decision(kabal):
    def first(observations, masks):
        return masks.argmax(axis=1)

    with np.load(SHIPPED / "golf.npz") as saved:
        values = saved["values"]
    chosen = values[np.arange(len(values)), np.isfinite(values).argmax(axis=1)]
    cards = np.isfinite(values[:, 1:]).argmax(axis=1) + 1
    found = regret("golf", first)
    assert found.agents["first"].regret == pytest.approx((np.nanmax(values, 1) - chosen).mean())
    assert (found.deals, found.to_json()["per"]) == (1068, "decision")
    assert found.baselines["first_listed_card"].regret == pytest.approx(
        (np.nanmax(values, 1) - values[np.arange(len(values)), cards]).mean()
    )
    shown = kabal("regret", "golf", "--agents=greedy").out
    assert "per 1,000 decisions" in shown
    assert (
        f"first listed card {1000 * found.baselines['first_listed_card'].regret:.2f}"
        in " ".join(shown.split())
    )


def test_agents_that_were_not_asked_again_are_named(kabal, measured, tmp_path):
    folder = shutil.copytree(measured[0], tmp_path / "copy")
    ran = kabal(
        "regret", "golf", "--agents=ppo", "--deals=1,3,7", "--reshuffles=40", "--out", folder
    )
    assert "shown as saved earlier: greedy." in ran.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("regret tripeaks", "no positions are shipped for tripeaks, only for golf,"),
        ("regret pyramids", "or a folder of saved games"),
        ("regret golf --bounds", "add --deals"),
        ("regret golf --agents solver", "solver sees every card"),
        ("regret golf --reshuffles 3", "add --deals"),
        ("regret golf --out x", "add --deals or --positions"),
        ("regret golf --positions 5 --deals 1-2", "leave out --deals"),
        ("regret golf --positions 50000 --out x", "from 1 to 42,623"),
        ("regret tripeaks --rule face_down=false --agents greedy", "no positions are shipped"),
    ],
)
def test_what_cannot_be_measured_is_refused_by_name(kabal, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    ran = kabal(*arguments.split())
    assert (ran.code, cause in ran.err, list(tmp_path.iterdir())) == (2, True, [])


def test_a_file_of_the_users_is_not_replaced(tmp_path):
    (tmp_path / "decisions.csv").write_text("mine")
    with pytest.raises(InputError, match=r"did not write .*decisions\.csv"):
        regret("golf", "greedy", "1-1", out=tmp_path, overwrite=True)
    assert (tmp_path / "decisions.csv").read_text() == "mine"
