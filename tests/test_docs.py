import re
from pathlib import Path

import pytest

from kabal import GAMES
from kabal.games.catalogue import env_id
from kabal.games.engine.observation import observation_size
from kabal.games.switches import SWITCHES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_tables_of_games_switches_and_spaces_match_the_catalogue():
    games, environments = text_of("docs/games.md"), text_of("docs/environments.md")
    for name, rules in GAMES.items():
        assert f"| `{name}` | `{env_id(name)}` |" in games
        sizes = f"{observation_size(rules.layout)} | {len(rules.action_names)}"
        assert f"| `{rules.layout.name}` | {sizes} |" in environments
    assert all(f"| `{switch}` |" in games for switch in SWITCHES)


@pytest.mark.parametrize("page", ["README.md", "docs/environments.md"])
def test_the_python_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", text_of(page), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}
