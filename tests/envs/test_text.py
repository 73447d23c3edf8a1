import re
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from kabal import Game, InputError, load_agent
from kabal.agents.calling import play_game
from kabal.render.prompt import prompt_for
from tests.laid_out import laid_out
from tests.spread import every_game, every_variant

CELLS = {"-": 0, "?": 14} | {rank: value for value, rank in enumerate("A23456789TJQK", start=1)}


def observation_in(prompt, rules):
    """From the text alone. The rules give only the order and the sizes of the cells."""
    layout, lines = rules.layout, dict(re.findall(r"^([^:\n]+): (.*)", prompt, re.MULTILINE))

    def cells(label, size=0):
        words = lines.get(label, "").replace("empty", "").split()
        return [CELLS[word[0]] for word in words] + [0] * (size - len(words))

    rows = [cell for label in lines if label.startswith("Row") for cell in cells(label)]
    peaks = sorted((s for s in layout.slots if s.in_peak), key=lambda slot: (slot.y, slot.x))
    in_rows = dict(zip(peaks, rows, strict=True))
    columns = [iter(cells(label, 52)) for label in lines if label.startswith("Column")]
    tableau = [in_rows[s] if s.in_peak else next(columns[s.lane]) for s in layout.slots]
    piles = [
        cell
        for label in lines
        if label.startswith(("Waste", "Stock"))
        for cell in cells(label, layout.waste_size if "Waste" in label else layout.stock_size)
    ]
    unseen = np.bincount(cells("Ranks of the unseen cards, sorted"), minlength=14)[1:]
    if "First pass" in lines:
        left = lines["Passes left after this one"].replace("any", "7")[0]
        flags = [lines[label] == "yes" for label in ("First pass", "This pass has removed a card")]
    else:
        left, flags = 0, [1, 0 in tableau or np.count_nonzero(tableau + piles) < layout.cards]
    return np.array([*tableau, *piles, *unseen, int(left), *flags], np.int16)


def scripted_reply(prompt, rules, agent):
    """Sets up a game from the text, asks the agent, and names its cards as the text does."""
    twin = Game.from_observation(rules, observation_in(prompt, rules))
    (action,) = agent(twin.observation()[None], twin.mask()[None])
    moves = prompt.split("Legal moves:\n")[1].split("\n\n")[0].splitlines()
    return f"Let me see.\nMove: {dict(zip(twin.legal_actions(), moves, strict=True))[action]}"


def text_env(game="golf", **arguments):
    return gymnasium.make("kabal/Text-v0", game=game, **arguments)


@every_game
def test_a_player_that_reads_only_the_text_and_asks_ppo_gets_exactly_its_results(rules):
    env, agent = text_env(rules, reward="win"), load_agent("ppo", rules)
    for deal in (1, 2, 3):
        (prompt, info), over, paid = env.reset(options={"deal": deal}), False, 0
        while not over:
            prompt, reward, over, _, info = env.step(scripted_reply(prompt, rules, agent))
            paid += reward
        played = play_game(agent, Game(rules, deal))
        assert env.unwrapped.game.actions == played.actions
        assert (paid, info["score"], info["unreadable"]) == (played.won, played.score(), 0)


@every_variant
def test_the_text_holds_the_whole_observation_and_no_unseen_card(rules):
    game, random = Game(rules, 5), np.random.default_rng(0)
    while legal := game.legal_actions():
        prompt = prompt_for(game)
        assert observation_in(prompt, rules).tolist() == game.observation().tolist()
        assert prompt_for(game.resampled(seed=1)) == prompt
        game.step(random.choice(legal))


def test_it_keeps_gymnasiums_contract():
    check_env(text_env("pyramid", passes=2, deals="1-9").unwrapped, skip_render_check=True)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_an_async_batch_gives_the_prompts_of_a_sync_one():
    def prompts(mode):
        with closing(gymnasium.make_vec("kabal/Text-v0", 2, mode, game="golf")) as envs:
            return envs.reset(seed=[3, 4])[0], envs.step(("Move: draw", "play 8♦"))[0]

    assert prompts("sync") == prompts("async")


def test_each_move_may_be_refused_a_set_number_of_times_and_is_told_why(caplog):
    env = text_env(retries=1)
    for _ in range(10):
        env.reset(options={"deal": 4})
        prompt, reward, over, _, info = env.step("Move: play 8♦")
        assert (reward, over, info["legal_moves"]) == (0, False, ["draw", "play 4C"])
        assert "8D does not go on 3H" in prompt and prompt in env.observation_space
        assert env.step("play 4C")[1:3] == (0.02, False)
        assert env.step("pass")[2] is False
        _, reward, over, _, info = env.step("pass")
        assert (reward, over, info["illegal_action"], info["unreadable"]) == (0, True, True, 3)
    assert not caplog.records


@pytest.mark.parametrize("reward", ["cards", "score"])
def test_forced_moves_are_made_and_paid_for(reward):
    env = text_env("pyramid", reward=reward)
    numbers = gymnasium.make("kabal/Pyramid-v0", reward=reward)
    (_, info), over, paid, steps = env.reset(options={"deal": 7}), False, 0, 0
    while not over:
        assert len(info["legal_moves"]) > 1
        _, gain, over, _, info = env.step(info["legal_moves"][-1])
        paid, steps = paid + gain, steps + 1
    numbers.reset(options={"deal": 7})
    actions = env.unwrapped.game.actions
    assert steps < len(actions)
    assert paid == pytest.approx(sum(numbers.step(action)[1] for action in actions))


@pytest.mark.parametrize(("waste", "paid"), [("3C", 1.02), ("9C", 0)])
def test_a_game_without_a_choice_ends_at_its_first_step(waste, paid):
    env = text_env()
    _, info = env.reset(options={"game": laid_out("golf", {0: "2C"}, waste=waste)})
    assert env.step(info["legal_moves"][0])[1:3] == (paid, True)
    env.reset(options={"game": laid_out("golf", {0: "2C"}, waste=waste)})
    assert env.unwrapped.refuse("it was cut short")[1:3] == (paid, True)


def test_bad_arguments_are_refused():
    for arguments, cause in [({"retries": -1}, "retries"), ({"view": "table"}, "unknown switch")]:
        with pytest.raises((InputError, TypeError), match=cause):
            text_env(**arguments)
    (env := text_env()).reset(seed=0)
    with pytest.raises(InputError, match="a reply in words"):
        env.step(0)
