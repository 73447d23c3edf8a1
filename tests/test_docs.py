import re
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import typer.main

from kabal import GAMES, Game, InputError
from kabal.cli.app import app
from kabal.games.catalogue import env_id
from kabal.games.engine.observation import observation_size
from kabal.games.replies import move_in_reply
from kabal.games.switches import SWITCHES
from kabal.train.settings import settings_table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def examples_in(page):
    return re.findall(r"```python\n(.*?)```", text_of(page), re.DOTALL)


# tests/libraries runs the first page. The second gives a signature, which examples/ fills in.
RUN_ELSEWHERE = ("libraries.md", "training.md")
RUNNABLE = [page for page in PAGES if examples_in(page) and page.name not in RUN_ELSEWHERE]


def test_the_tables_of_games_switches_and_spaces_match_the_catalogue():
    games, environments = text_of("docs/games.md"), text_of("docs/environments.md")
    for name, rules in GAMES.items():
        assert f"| `{name}` | `{env_id(name)}` |" in games
        sizes = f"{observation_size(rules.layout)} | {len(rules.action_names)}"
        assert f"| `{rules.layout.name}` | {sizes} |" in environments
    assert all(f"| `{switch}` |" in games for switch in SWITCHES)


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    try:
        for example in examples_in(page):
            if example.startswith("# mine.py"):
                Path("mine.py").write_text(example)
            if "from trl import" not in example:  # it needs a model from the hub
                exec(example, {})
    finally:
        sys.modules.pop("mine", None)


def commands_in(page):
    """The words of each shell line, up to a comment or a redirection."""
    blocks = "".join(re.findall(r"```sh\n(.*?)```", text_of(page), re.DOTALL))
    lines = (re.sub(r"\s[>|] .*", "", line) for line in blocks.replace("\\\n", "").splitlines())
    return list(filter(None, (shlex.split(line, comments=True) for line in lines)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_shell_commands_parse_and_name_what_exists(page):
    """They are not run: many train or evaluate for minutes, or need a user's files."""
    group = typer.main.get_command(app)
    for words in commands_in(page):
        match words:
            case ["kabal", name, *arguments]:
                command = group.get_command(typer.Context(group), name)
                assert command, words
                command.make_context(name, arguments)
            case ["python", "-m", module, *_]:
                assert find_spec(module), words
            case ["python", script, *_] if script.startswith("examples/"):
                assert (ROOT / script).exists(), words
            case ["make", target]:
                assert f"\n{target}:" in text_of("Makefile"), words


def test_the_readmes_policy_is_evaluated_and_reported_as_it_says(kabal, tmp_path, monkeypatch):
    section = text_of("README.md").split("## Benchmark your policy")[1]
    monkeypatch.chdir(tmp_path)
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    Path("mine.py").write_text(section.split("```python\n")[1].split("```")[0])
    evaluate, report, _ = section.split("```sh\n")[1].split("\n```")[0].splitlines()
    try:
        assert kabal(*shlex.split(evaluate, comments=True)[1:], "--deals=1-100").code == 0
    finally:
        sys.modules.pop("mine", None)
    assert "| planner | mine:act |" in kabal(*shlex.split(report, comments=True)[1:]).out
    assert Path("results.png").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


def example_with(word):
    return next(example for example in examples_in("docs/language-models.md") if word in example)


def test_the_replies_in_the_docs_are_read_as_they_say():
    game = Game("golf", 4, ["play 4C"])
    section = text_of("docs/language-models.md").split("| reply | read as |")[1]
    rows = re.findall(r"\| `(.*)` \| `?([\w ]+)`? \|", section)
    assert rows
    for reply, move in rows:
        if move == "unreadable":
            with pytest.raises(InputError):
                move_in_reply(game, reply)
        else:
            assert game.describe(move_in_reply(game, reply)) == move


def test_the_text_env_shows_the_prompt_that_the_docs_do(capsys):
    page = text_of("docs/language-models.md")
    exec(example_with("Text-v0"), {})
    assert re.search(r"```text\n.*?\n\n(.*?)```", page, re.DOTALL)[1] in capsys.readouterr().out


def test_the_stable_baselines_example_runs():
    exec(examples_in("docs/libraries.md")[0], {})


def test_the_table_of_settings_matches_the_trainer():
    page = text_of("docs/training.md")
    assert all("| `{}` | {} | {} |".format(*row) in page for row in settings_table())


def test_the_position_in_the_docs_gets_advice(kabal, tmp_path):
    section = text_of("docs/replays.md").split("## Advice")[1]
    (tmp_path / "mine.txt").write_text(section.split("```\n")[2])
    ran = kabal("advise", "pyramid", tmp_path / "mine.txt", "--agents=greedy")
    assert (ran.code, "estimates" in ran.out) == (0, False)


def test_the_table_of_games_won_is_the_report_of_the_shipped_reference(kabal):
    assert kabal("report", "--reference").out in text_of("docs/results.md")
