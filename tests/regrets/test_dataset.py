"""What a dataset may hold, and which files it and `regret` may replace."""

import json
import shutil

import numpy as np
import pytest

from kabal import Game, InputError, rules_for
from kabal.deals.sets import deal_set
from kabal.evaluate import dataset, load_result, regret
from kabal.games.cards import card_names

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


@pytest.mark.parametrize("name", ["dataset.json", "dataset.npz", "regret.json"])
def test_the_labels_vouch_for_no_file_of_the_users(folder, name):
    (folder / name).write_text('{"format": 1}')
    with pytest.raises(InputError, match=f"did not write .*{name}"):
        dataset(SMALL, "train:2", folder, **GAMES)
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


@pytest.mark.parametrize(
    ("resave", "checksum"),
    [
        (by_move, True),
        (lambda rows: rows.replace(b",", b";"), False),
        (lambda rows: rows.replace(b"\n", b"\r\n"), False),
    ],
)
def test_decisions_that_a_spreadsheet_has_saved_are_refused_and_kept(folder, resave, checksum):
    if not checksum:
        labels = json.loads((folder / "labels.json").read_text())
        del labels["sha256"]
        (folder / "labels.json").write_text(json.dumps(labels))
    table = folder / "decisions.csv"
    table.write_bytes(rows := resave(table.read_bytes()))
    with pytest.raises(InputError, match=r"decisions\.csv has changed"):
        regret(SMALL, ["greedy", "random"], "train:2", reshuffles=2, out=folder)
    assert table.read_bytes() == rows


@pytest.mark.parametrize("limits", [{"columns": 4, "rows": 3}, {"memory": 2**20}])
def test_a_search_too_large_is_refused_before_any_game(limits):
    with pytest.raises(InputError, match="the fair-play optimum"):
        regret("golf", lambda observations, masks: pytest.fail("it played"), "1-9", **limits)
