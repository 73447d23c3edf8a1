"""The Inspect tasks, found by name as a user's Inspect finds them, with its mock model."""

import re
import subprocess
import sys
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai.log import read_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from kabal import GAMES, load_agent
from kabal.evaluate import evaluate, regret
from kabal.regrets.sampling import SHIPPED, shipped_for
from tests.envs.test_text import scripted_reply


@pytest.fixture
def run(tmp_path):
    def metrics(task, reply, options=(), stop="stop", tokens=0, **arguments):
        def output(messages, *_):
            said = ModelOutput.from_content("mockllm", reply(messages[-1].text), stop)
            said.usage = ModelUsage(output_tokens=tokens)  # or the mock fetches a tokenizer
            return said

        model = get_model("mockllm/model", custom_outputs=output)
        (log,) = inspect_ai.eval(
            task, model, task_args=arguments, log_dir=str(tmp_path), display="none", **dict(options)
        )
        assert log.status == "success", log.error
        return figures_of(log) if log.results and log.results.scores else log

    return metrics


def figures_of(log):
    (score,) = log.results.scores
    return {name: figure.value for name, figure in score.metrics.items()}


def first_card(prompt):
    return "Move: " + re.search(r"(?m)^(play|pair|remove) .*", prompt)[0]


def as_ppo(game):
    agent = load_agent("ppo", game)
    return lambda prompt: scripted_reply(prompt, GAMES[game], agent)


@pytest.mark.parametrize("game", sorted(path.stem for path in SHIPPED.glob("*.npz")))
def test_regret_gives_a_model_and_the_baselines_the_figures_of_kabal_regret(run, game):
    shown = run("kabal/regret", first_card, game=game, positions=20, seed=3)
    found = regret(game, ["random", "greedy", "ppo"], positions=20, seed=3)
    expected = {**found.agents, **found.baselines, "regret": found.baselines["first_listed_card"]}
    for name, agent in expected.items():
        figures = [shown[key] / 1000 for key in (name, f"{name}_low", f"{name}_high")]
        assert figures == pytest.approx([agent.regret, *agent.interval], abs=1e-7)
    assert shown["regret"] > 0 and shown["unreadable"] == 0


def test_a_prompt_shows_the_position_that_was_shipped(run):
    shown = run("kabal/regret", as_ppo("golf"), positions=60, seed=3)
    assert shown["regret"] == pytest.approx(shown["ppo"]) and shown["ppo"] < shown["greedy"]


def test_an_unreadable_reply_is_counted_and_scored_as_the_worst_move_in_a_part_of_a_run_too(run):
    shown = run("kabal/regret", lambda _: "Hmm.", {"limit": 20, "epochs": 2}, positions=100)
    shipped = shipped_for(GAMES["golf"])
    assert shown["unreadable"] == 100
    assert shown["regret"] / 1000 == pytest.approx(shipped.gaps.mean(), rel=0.15)


def test_play_gives_a_model_and_the_baselines_the_results_of_kabal_evaluate(run):
    shown = run("kabal/play", as_ppo("pyramid"), game="pyramid", deals=[1, "3-4"])
    agents = evaluate("pyramid", ["random", "greedy", "ppo"], "1,3-4").agents
    for name, agent in agents.items():
        assert shown[name] / 100 == pytest.approx(agent.win_rate)
        assert shown[f"{name}_cards_left"] == pytest.approx(agent.cards_left)
    assert (shown["won"], shown["cards_left"]) == (shown["ppo"], shown["ppo_cards_left"])
    assert shown["won"] > 0 and shown["unreadable"] == 0


def test_a_game_of_unreadable_replies_or_one_cut_short_is_lost(run):
    shown = run("kabal/play", lambda _: "Hmm.", deals="4-4", kings="wrap")
    assert (shown["won"], shown["cards_left"], shown["unreadable"]) == (0, 35, 100)
    shown = run("kabal/play", as_ppo("golf"), {"message_limit": 6}, deals="4-4")
    assert shown["won"] == 0 and shown["ppo_cards_left"] < shown["cards_left"] < 35


TASKS = {"kabal/regret": {"positions": 12}, "kabal/play": {"deals": "4-5"}}


@pytest.mark.parametrize("task", TASKS)
def test_the_same_replies_again_change_no_figure_under_any_reducer(run, task):
    once = run(task, first_card, **TASKS[task])
    for reducers in ([], ["pass_at_2", "max"]):
        epochs = {"epochs": inspect_ai.Epochs(2, reducers)}
        assert run(task, first_card, epochs, **TASKS[task]) == pytest.approx(once)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    ("stop", "tokens", "unreadable"),
    [("max_tokens", 0, 100), ("unknown", 8, 100), ("unknown", 7, 0)],
)
def test_a_reply_that_hit_its_token_limit_is_unreadable(run, task, stop, tokens, unreadable):
    shown = run(task, first_card, {"max_tokens": 8, "limit": 1}, stop, tokens, **TASKS[task])
    assert shown["unreadable"] == unreadable


@pytest.mark.parametrize("task", TASKS)
def test_a_log_is_scored_later_as_the_docs_say(run, task):
    page = (Path(__file__).parents[2] / "docs" / "language-models.md").read_text(encoding="utf-8")
    scorers = re.findall(r"inspect score LOG --scorer (\S+)", page)
    log = run(task, first_card, {"score": False}, **TASKS[task])
    flags = ["--scorer", dict(zip(TASKS, scorers, strict=True))[task], "--overwrite"]
    command = [sys.executable, "-m", "inspect_ai", "score", log.location, *flags]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, capture_output=True)
    assert figures_of(read_eval_log(log.location)) == run(task, first_card, **TASKS[task])
