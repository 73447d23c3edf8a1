import json

import pytest

from tests.cli.commands.test_train import TINY


@pytest.mark.parametrize(
    ("game", "rules"),
    [("golf", ["--rule=columns=8", "--rule=rows=5"]), ("pyramid", ["--rule=rows=5"])],
)
def test_a_resized_game_works_in_every_command_and_reopens(
    kabal, tmp_path, monkeypatch, game, rules
):
    monkeypatch.chdir(tmp_path)
    commands = [
        ["train", game, *rules, *TINY, "--out=run"],
        ["train", game, *rules, "--out=run", "--resume", "--steps=900"],
        [
            "evaluate",
            game,
            *rules,
            "--agents=greedy,run,search:run,ppo,solver",
            "--deals=1-3",
            "--out=results",
        ],
        ["compare", "results"],
        ["solve", game, *rules, "--deals=1"],
        ["tournament", game, *rules, "--holes=1", "--agents=run"],
        ["watch", "results", "--agents=run", "--out=game.json"],
        ["watch", "game.json", "--out=game.html"],
    ]
    commands += [["regret", game, *rules, "--agents=run", "--deals=1-1"]] * (game == "golf")
    for command in commands:
        assert kabal(*command).code == 0, command
    name, value = rules[0].split("=")[1:]
    for file in ("run/run.json", "run/weights.json", "results/summary.json", "game.json"):
        assert json.loads((tmp_path / file).read_text())["rules"][name] == int(value)


@pytest.mark.parametrize("size", ["columns=17 rows=2", "columns=3 rows=1"])
def test_an_optimum_too_large_is_refused_before_it_is_begun(kabal, size):
    ran = kabal(
        "solve", "golf", *(f"--rule={rule}" for rule in size.split()), "--deals=1", "--fair"
    )
    assert (ran.code, "needs at least" in ran.err) == (2, True)
