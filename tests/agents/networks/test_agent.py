import json
import re
import shutil
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

from kabal import GAMES, Game, InputError, afterstate_agent, afterstates, load_agent, rules_for
from kabal.agents.calling import play_game
from kabal.agents.loading import SHIPPED
from kabal.agents.networks.agent import TrainedAgent
from kabal.agents.networks.weights import load_weights
from kabal.evaluate import evaluate
from kabal.train.settings import settings_for

# Wins on validation deals 1000001-1001000. Each `weights.json` records them too.
WINS = {
    "golf": 203,
    "golf-strict": 96,
    "putt-putt": 607,
    "tripeaks": 657,
    "black-hole": 769,
    "pyramid": 600,
    "pyramid-one-pass": 35,
    "pyramid-strict": 19,
    "pyramid-unlimited": 645,
    "par-pyramid": 575,
    "tuts-tomb": 534,
    "apophis": 614,
    "giza": 356,
    "double-pyramid": 966,
}
STROKES = 4.0
ROUNDING = 3  # another processor's arithmetic may tip a few close choices


@pytest.mark.parametrize("game", GAMES)
def test_the_shipped_weights_are_as_strong_as_they_were(game):
    standing = evaluate(game, "ppo", "1000001-1001000").agents["ppo"]
    assert standing.wins >= WINS[game] - ROUNDING
    assert standing.illegal == 0


def test_the_agent_for_the_score_takes_fewer_strokes_than_the_one_for_the_win():
    score, win = evaluate("golf", ["ppo-score", "ppo"], "1000001-1000400").agents.values()
    assert score.score <= STROKES < win.score


@pytest.mark.parametrize("game", ["tripeaks", "pyramid"])
def test_the_agent_for_the_score_says_how_to_train_one_for_another_game(game):
    with pytest.raises(InputError, match=f"kabal train {game} --objective score"):
        load_agent("ppo-score", game)


@pytest.mark.parametrize("name", ["search", "ppo-score"])
def test_a_run_folder_with_the_name_of_an_agent_is_named_by_its_path(name, tmp_path, monkeypatch):
    shutil.copytree(SHIPPED / "pyramid", tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert load_agent(f"./{name}", "pyramid").trained.rules == GAMES["pyramid"]
    assert load_agent(name, "golf").rules == GAMES["golf"]


@pytest.mark.parametrize("name", [*GAMES, "golf-score"])
def test_the_shipped_weights_are_small_and_say_how_they_were_made(name):
    description = json.loads((SHIPPED / name / "weights.json").read_text())
    game = name.removesuffix("-score")
    assert (SHIPPED / name / "weights.safetensors").stat().st_size < 500_000
    assert description["rules"] == GAMES[game].to_json()
    assert description["training"]["command"].startswith(f"kabal train {game} ")
    assert all(
        description["training"][k] > 0 for k in ("steps", "cpu_seconds", "validation_win_rate")
    )


@pytest.mark.parametrize("name", [*GAMES, "golf-score"])
def test_the_shipped_weights_go_back_through_runs_of_ppo_to_one_from_nothing(name):
    commands = [run["command"] for run in load_weights(SHIPPED / name).runs]
    assert ["--init" in command for command in commands] == [False] + [True] * len(commands[1:])
    for command in commands:
        settings = dict(re.findall(r"--set (\w+)=(\S+)", command))
        assert settings_for(GAMES[command.split()[2]], **settings).policy_weight > 0
    for before, command in pairwise(commands):
        assert f"--init runs/{before.split()[2]}" in command


def test_explain_shares_the_probability_among_legal_moves_and_knows_a_finished_game():
    agent, game = load_agent("ppo", "pyramid"), Game(GAMES["pyramid"], 2)
    won = play_game(agent, game.copy())
    masks = np.array([game.mask(), won.mask()])
    shares, chances = agent.explain(np.array([game.observation(), won.observation()]), masks)
    assert shares.sum(1) == pytest.approx([1, 0])
    assert (shares[masks == 0] == 0).all()
    assert shares[0].argmax() == won.actions[0]
    assert 0 < chances[0] < 1 == chances[1]


@pytest.mark.parametrize("switches", [{}, {"reveal": True}])
@pytest.mark.parametrize("name", ["putt-putt", "tripeaks", "black-hole"])
@pytest.mark.filterwarnings("ignore:ppo was trained on")
def test_what_the_agent_remembers_changes_no_number(name, switches):
    game, agent = Game(rules_for(name, **switches), 3), load_agent("ppo", name, **switches)
    while not game.over:
        seen = game.observation()[None], game.mask()[None]
        shares, chances = agent.explain(*seen)
        afresh = TrainedAgent(game.rules, agent.trained).explain(*seen)
        assert (shares.tolist(), chances.tolist()) == (afresh[0].tolist(), afresh[1].tolist())
        game.step(agent(*seen)[0])


@pytest.mark.parametrize("name", ["ppo", "search"])
def test_the_draw_is_found_behind_any_number_of_runs(name):
    """The draw wins 82%, and the only card that plays wins none."""
    game = Game("golf", 920, [0, 1, 2, 2, 7, 7, 2, 0, 0, 7, 2, 1, 6, 3, 6, 5])
    assert len(afterstates("golf", [game.observation()])) > 32
    assert load_agent(name, "golf")([game.observation()], [game.mask()]).tolist() == [0]


@pytest.mark.parametrize("game", ["golf", "pyramid", "tuts-tomb"])
def test_its_torch_twin_gives_its_values_and_makes_an_agent(game):
    agent = load_agent("ppo", game)
    network = agent.to_torch()
    after = afterstates(game, [Game(game, deal).observation() for deal in range(1, 20)])
    logits = network(*after.inputs()).detach()
    assert logits[:, 0].sigmoid().numpy() == pytest.approx(agent.values(after.cells), abs=1e-5)
    assert network.predict(after) == pytest.approx(logits.numpy(), abs=1e-4)
    twin = afterstate_agent(game, lambda after: network.predict(after)[:, 0])
    ours, greedy = evaluate(game, {"twin": twin, "greedy": "greedy"}, "1-100").agents.values()
    assert ours.wins > greedy.wins + 5


@pytest.mark.parametrize("name", ["ppo", "search"])
@pytest.mark.parametrize("game", ["golf", "pyramid"])
def test_it_keeps_to_a_narrowed_mask(game, name):
    games = [g for deal in range(1, 30) if len((g := Game(game, deal)).legal_actions()) > 1]
    agent, rows = load_agent(name, game), np.arange(len(games))
    observations, masks = (
        np.array([g.observation() for g in games]),
        np.array([g.mask() for g in games]),
    )
    masks[rows, agent(observations, masks)] = 0
    assert masks[rows, agent(observations, masks)].all()


def test_importing_kabal_and_playing_ppo_load_neither_torch_nor_matplotlib():
    code = (
        "import sys, kabal; game = kabal.Game(kabal.GAMES['golf'], 2);"
        "kabal.load_agent('ppo', 'golf')([game.observation()], [game.mask()]);"
        "print({'torch', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_weights_for_other_rules_load_with_a_warning_if_they_fit():
    with pytest.warns(UserWarning, match="trained on golf, not putt-putt"):
        load_agent(SHIPPED / "golf", "putt-putt")
    with pytest.warns(UserWarning, match="trained on pyramid, not tuts-tomb"):
        load_agent(SHIPPED / "pyramid", "tuts-tomb")


@pytest.mark.parametrize(("weights", "game"), [("golf", "tripeaks"), ("pyramid", "apophis")])
def test_weights_that_do_not_fit_are_refused_by_name(weights, game):
    with pytest.raises(InputError, match=f"trained on {weights}, whose .* do not fit {game}"):
        load_agent(SHIPPED / weights, game)


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("weights.safetensors", lambda saved: saved[:-100], "weights.safetensors is damaged"),
        ("weights.safetensors", lambda saved: saved[:-8] + bytes(8), "checksum"),
        ("weights.safetensors", lambda saved: b"", "weights.safetensors is damaged"),
        ("weights.json", lambda saved: saved[:50], "weights.json is damaged"),
        ("weights.json", lambda saved: saved.replace(b"width", b"girth"), "damaged: 'width'"),
        ("weights.json", lambda saved: saved.replace(b'h": ', b'h": 1'), "does not hold"),
        ("weights.json", lambda saved: saved.replace(b'mat": ', b'mat": 9'), "upgrade Kabal"),
    ],
)
def test_damaged_weights_are_refused_by_name(tmp_path, name, spoil, message):
    shutil.copytree(SHIPPED / "golf", tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_bytes(spoil((tmp_path / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        load_agent(tmp_path, "golf")


def test_a_folder_with_no_weights_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"holds no weights\.safetensors"):
        load_agent(tmp_path, "golf")
