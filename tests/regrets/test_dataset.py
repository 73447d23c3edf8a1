"""What a dataset may hold, and which files it and `regret` may replace."""

import json
import shutil

import numpy as np
import pytest

from kabal import Game, InputError, rules_for, solve
from kabal.deals.sets import deal_set
from kabal.evaluate import dataset, load_result, regret
from kabal.evaluate.saved.reading import saved_game
from kabal.games.cards import card_names
from kabal.render.prompt import prompt_for

SMALL = rules_for("golf", columns=6, rows=8)  # hardly any stock, so the search is quick
GAMES = {"agents": "greedy", "reshuffles": 2}


def tableaux(deals):
    return {deal[:48].tobytes() for deal in next(deals.in_blocks())}


def test_fresh_deals_for_training_are_none_of_those_for_testing(tmp_path):
    for folder, test_deals in (("training", False), ("testing", True)):
        dataset(SMALL, "fresh:2", tmp_path / folder, test_deals=test_deals, **GAMES)
    training, testing = (load_result(tmp_path / f).spec.deals for f in ("training", "testing"))
    assert (training.name, testing.name) == ("train:2", "fresh:2")
    tested = tableaux(deal_set(SMALL.layout, "fresh:100"))
    assert tableaux(testing) <= tested
    assert not tableaux(training) & tested
    with np.load(tmp_path / "training/dataset.npz") as data:
        opening = Game(SMALL, training.cards([0])[0]).observation()
        assert np.array_equal(data["observations"][0], opening)


@pytest.mark.parametrize(
    "deals", ["200000,617", card_names(Game("golf", 617).cards).translate({67: "S", 83: "C"})]
)
def test_a_test_deal_is_refused_by_its_number_or_its_ranks(tmp_path, deals):
    with pytest.raises(InputError, match=r"deal 617 is one of the test deals.*--test-deals"):
        dataset("golf", deals, tmp_path, **GAMES)
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    regret(SMALL, deals="train:2", out=folder, **GAMES)
    return folder


@pytest.fixture
def folder(labelled, tmp_path):
    return shutil.copytree(labelled, tmp_path / "copy")


@pytest.mark.parametrize("name", ["dataset.json", "dataset.npz", "prompts.jsonl"])
def test_a_file_of_the_users_is_not_replaced(folder, name):
    (folder / name).write_text('{"format": 1}')
    with pytest.raises(InputError, match=f"did not write .*{name}"):
        dataset(SMALL, "train:2", folder, prompts=True, **GAMES)
    assert (folder / name).read_text() == '{"format": 1}'


def test_a_dataset_that_the_user_has_filtered_is_kept(folder):
    np.savez(dataset(SMALL, "train:2", folder, **GAMES), mine=[1])
    with pytest.warns(UserWarning, match="kept as"):
        dataset(SMALL, "train:2", folder, **GAMES)
    with np.load(folder / "dataset-2.npz") as kept:
        assert list(kept) == ["mine"]


def test_another_agent_in_the_folder_has_the_tableaux_searched_anew(folder):
    both = {"agents": ["greedy", "random"], "deals": "train:2", "reshuffles": 2}
    assert regret(SMALL, **both, out=folder) == regret(SMALL, **both)
    assert b"\nrandom," in (folder / "decisions.csv").read_bytes()


def by_move(rows):
    header, *others = rows.splitlines(keepends=True)
    return header + b"".join(sorted(others, key=lambda row: int(row.split(b",")[3])))


@pytest.mark.parametrize("resave", [by_move, lambda rows: rows.replace(b",", b";")])
def test_decisions_that_a_spreadsheet_has_saved_are_refused_and_kept(folder, resave):
    table = folder / "decisions.csv"
    table.write_bytes(rows := resave(table.read_bytes()))
    with pytest.raises(InputError, match=r"decisions\.csv has changed"):
        regret(SMALL, ["greedy", "random"], "train:2", reshuffles=2, out=folder)
    assert table.read_bytes() == rows


def test_a_search_too_large_is_refused_before_any_game():
    with pytest.raises(InputError, match=r"the fair-play optimum.*--bounds"):
        regret("golf", lambda observations, masks: pytest.fail("it played"), "1-9", memory=2**20)


def test_a_stock_too_long_for_the_fair_play_optimum_gives_bounds():
    found = regret("golf", "random", "1-9", columns=4, rows=3)
    assert not found.exact and found.agents["random"].unproven > 0


def test_pyramid_has_every_position_with_nothing_hidden_and_the_solvers_values(tmp_path):
    with np.load(dataset("pyramid", "1000001-1000012", tmp_path, agents="random")) as saved:
        data = dict(saved)
    games = [saved_game(tmp_path, "random", deal) for deal in range(1000001, 1000013)]
    seen = [each for game in games for each in game.history()[:-1] if 14 not in each.observation()]
    assert np.array_equal(data["observations"], [each.observation() for each in seen])
    assert np.array_equal(np.isfinite(data["action_values"]), data["masks"])
    assert set(np.nanmax(data["action_values"], axis=1)) == {0, 1}
    for game, values in list(zip(seen, data["action_values"], strict=True))[::7]:
        for action in game.legal_actions():
            after = Game(game.rules, game.cards, [*game.actions, action])
            assert values[action] == (solve(after).verdict == "win")


def test_positions_that_the_solver_cannot_decide_are_left_out_and_said_to_be(tmp_path):
    def values(**budget):
        with np.load(dataset("giza", "train:6", tmp_path, agents="greedy", **budget)) as saved:
            return {
                bytes(o): v.tobytes()
                for o, v in zip(saved["observations"], saved["action_values"], strict=True)
            }

    with pytest.warns(UserWarning):
        few = values(nodes=3000)
    assert few.items() < values().items()


@pytest.mark.parametrize(
    "rules", [rules_for("black-hole"), rules_for("golf", columns=7, rows=6)], ids=["solver", "fair"]
)
def test_prompts_are_distinct_exact_and_spread_over_the_deals(tmp_path, rules):
    agents = {"one": "greedy", "twin": "greedy"}
    path = dataset(rules, "train:6", tmp_path, agents=agents, reshuffles=2, prompts=True)
    rows = list(map(json.loads, (tmp_path / "prompts.jsonl").read_text().splitlines()))
    with np.load(path) as saved:
        data = dict(saved)
    useful = np.nanmax(data["action_values"], 1) - np.nanmin(data["action_values"], 1) > 1e-5
    assert len({row["prompt"] for row in rows}) == len(rows)
    assert len(rows) == len(np.unique(data["observations"][useful], axis=0)) < useful.sum()
    by_prompt = {}
    for at in np.flatnonzero(useful):
        deal, repeat, move = (int(data[key][at]) for key in ("deal", "repeat", "move"))
        game = saved_game(tmp_path, "one", deal, repeat).after(move - 1)
        by_prompt[prompt_for(game)] = game, data["action_values"][at], deal
    for row in rows:
        game, values, _ = by_prompt[row["prompt"]]
        assert [values[game.parse_move(m)] for m in row["moves"]] == pytest.approx(
            row["values"], abs=1e-6
        )
        assert len(row["moves"]) == len(game.legal_actions())
    deals = set(data["deal"][useful].tolist())
    assert {by_prompt[row["prompt"]][2] for row in rows[: len(deals)]} == deals
