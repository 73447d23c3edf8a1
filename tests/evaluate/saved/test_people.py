import pytest

from kabal import GAMES, Game, InputError, load_agent
from kabal.agents.calling import play_game
from kabal.evaluate import evaluate, load_result
from kabal.evaluate.saved.people import save_person
from kabal.evaluate.saved.reading import saved_game
from kabal.evaluate.spec import spec_for

SPEC, NAME = spec_for(GAMES["golf"], "1-3", 0, None), '=Ann, "A"'


@pytest.fixture
def games():
    """Two as `greedy` plays them, and one given up."""
    ended = [play_game(load_agent("greedy", "golf"), Game("golf", n), deal=n) for n in (1, 2)]
    return [*ended, Game("golf", 3, [0])]


def test_a_person_has_no_figure_until_the_round_is_done_and_then_reads_as_an_agent(tmp_path, games):
    evaluate("golf", "greedy", "1-3", out=tmp_path)
    for played in (1, 1, 2):
        save_person(tmp_path, SPEC, NAME, games[:played], [5] * played)
        assert list(load_result(tmp_path).agents) == ["greedy"]
    save_person(tmp_path, SPEC, NAME, games, [5, 5, 5])
    person = evaluate("golf", "random", "1-3", out=tmp_path).agents[NAME]
    assert (person.seconds, person.illegal, person.settings) == (15, 0, {"person": True})
    assert person.cards_left == pytest.approx(sum(game.cards_left for game in games) / 3)
    assert [saved_game(tmp_path, NAME, n).actions for n in (1, 2, 3)] == [g.actions for g in games]


def test_nobody_takes_the_name_or_the_games_of_another(tmp_path, games):
    evaluate("golf", "greedy", "1-3", out=tmp_path)
    save_person(tmp_path, SPEC, NAME, games[:1], [5])
    for name, played, cause in [
        ("greedy", games[:1], "is an agent"),
        (NAME, [Game("golf", 1, [0])], "holds other games"),
        (NAME, games[1:2], "game 1 of .* is not one of"),
        ("two\nlines", games[:1], "on one line"),
    ]:
        with pytest.raises(InputError, match=cause):
            save_person(tmp_path, SPEC, name, played, [5])
    for resume in (False, True):
        with pytest.raises(InputError, match="holds results of"):
            agents = {NAME: lambda _, masks: masks.argmax(1)}
            evaluate("golf", agents, "1-3", out=tmp_path, resume=resume)
