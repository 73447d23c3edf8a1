import subprocess
import sys
from pkgutil import iter_modules

import pytest

import kabal as package
from kabal.cli import commands
from kabal.cli.app import COMMANDS
from kabal.core import jit


@pytest.mark.parametrize(("cached", "said"), [(True, "start at once"), (False, "KABAL_CACHE_DIR")])
def test_the_compile_notice_promises_only_what_is_cached(
    kabal, tmp_path, monkeypatch, cached, said
):
    def one():
        return 1

    one.__module__ = "kabal.core.jit"
    monkeypatch.setattr(jit, "_cache_folder", lambda _: tmp_path if cached else None)
    monkeypatch.setattr("kabal.cli.commands.games.games", lambda: jit.compiled(one)())
    assert said in kabal("games").err


def test_the_help_and_the_gymnasium_ids_need_no_numba():
    code = (
        "import sys, gymnasium, kabal.cli.app\n"
        "try: kabal.cli.app.main(['--help'])\n"
        "finally: print('kabal/Golf-v0' in gymnasium.registry, 'numba' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.endswith("True False\n")
    assert all(summary in printed for summary in COMMANDS.values())


def test_every_command_is_listed_and_has_its_own_help(kabal):
    assert set(COMMANDS) == {module.name for module in iter_modules(commands.__path__)}
    for name in COMMANDS:
        assert kabal(name, "--help").out.startswith(f"Usage: kabal {name} ")


def test_a_misspelt_command_gets_a_suggestion(kabal):
    ran = kabal("evalute")
    assert ran.code == 2 and "Did you mean 'evaluate'" in ran.err


def test_every_public_name_loads():
    assert all(getattr(package, name) is not None for name in dir(package))
