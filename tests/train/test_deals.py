"""Training on chosen deals."""

import json

import numpy as np
import pytest

from kabal import Game, InputError
from kabal.deals.sets import deal_set
from kabal.games.cards import card_name
from kabal.train import AfterstateVectorEnv, train
from tests.train.test_run import TINY, weights


def as_text(number):
    return " ".join(map(card_name, Game("golf", number).cards))


def test_an_env_deals_from_its_set_and_a_change_holds_from_the_next_game():
    def dealt(after):
        return {row.tobytes() for row in after.cells[after.first_actions == 0, :35]}

    def tableaux(*deals):
        return {Game("golf", deal).observation()[:35].tobytes() for deal in deals}

    envs = AfterstateVectorEnv("golf", 32, deals="2000001-2000003")
    after, _ = envs.reset(seed=0)
    assert dealt(after) == tableaux(2000001, 2000002, 2000003)
    envs.deals = "fresh:1"
    after = envs.step(after.offsets[:-1], resign=True).after
    assert dealt(after) == tableaux(deal_set(envs.rules.layout, "train:1").cards([0])[0])
    envs.deals = None
    assert len(dealt(envs.step(after.offsets[:-1], resign=True).after)) == 32


def test_test_deals_are_refused_by_number_and_by_their_cards():
    envs = AfterstateVectorEnv("golf", deals="train:9")
    for deals in (617, np.array([2000001, 617]), as_text(617)):
        with pytest.raises(InputError, match="deal 617 is one of the test deals"):
            envs.deals = deals
    assert envs.deals == "train:9"


def test_a_run_is_never_validated_on_deals_that_it_or_its_curriculum_trained_on(tmp_path):
    def curriculum(variables, _):
        variables["self"].env.deals = as_text(1000005)
        return True

    train("golf", tmp_path, deals=[1000001, 1000003], callback=curriculum, steps=300, **TINY)
    training = json.loads((tmp_path / "weights.json").read_text())["training"]
    assert training["validation_deals"] == "1000002,1000004,1000006-1000007"
    assert "--deals 1000001,1000003" in training["command"]


def test_a_run_resumes_on_the_deals_of_its_file_and_on_no_others(tmp_path):
    file, moved = tmp_path / "deals.txt", tmp_path / "moved.txt"
    file.write_text(as_text(2000001))
    train("golf", tmp_path / "whole", deals=file, steps=900, **TINY)
    train("golf", tmp_path / "run", deals=file, steps=900, callback=lambda *_: False, **TINY)
    file.rename(moved)
    file.write_text(as_text(2000002))
    with pytest.raises(InputError, match="begun with other deals than"):
        train("golf", tmp_path / "run", resume=True)
    train("golf", tmp_path / "run", resume=True, deals=moved)
    train("golf", tmp_path / "other", deals=file, steps=900, **TINY)
    assert weights(tmp_path / "run") == weights(tmp_path / "whole") != weights(tmp_path / "other")
