"""The lines of docs/libraries.md, run against the real libraries.

They are heavy, so `make libraries-check` gives them an environment of their own.
"""

import re
from pathlib import Path

import numpy as np
import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "libraries.md").read_text(encoding="utf-8")


def run(heading):
    section = PAGE.split(f"## {heading}\n")[1]
    exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], names := {})
    return names


@pytest.fixture(autouse=True)
def no_forfeits(caplog, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    yield
    assert "illegal action" not in "".join(r.getMessage() for r in caplog.get_records("call"))


def test_tianshou_plays_whole_games_by_the_mask():
    assert run("Tianshou")["played"].lens.min() >= 16  # a legal game draws the whole stock


def test_torchrl_plays_a_whole_game_by_the_mask():
    rollout = run("TorchRL")["rollout"]
    assert rollout["next", "terminated"][-1].item() and len(rollout) >= 16
    assert rollout["action_mask"].gather(1, rollout["action"][:, None]).all()


def test_torchrl_makes_an_env_from_its_id():
    from torchrl.envs import GymEnv

    import kabal

    assert len(GymEnv("kabal/Golf-v0").rollout(3)) >= 1
    assert GymEnv("kabal/Pyramid-v0").unwrapped.rules == kabal.GAMES["pyramid"]


def test_minari_records_infos_and_makes_the_env_again():
    dataset = run("Minari")["dataset"]
    episode = dataset[0]
    assert episode.infos["action_mask"][np.arange(len(episode)), episode.actions].all()
    assert len(episode.infos["cards_left"]) == len(episode) + 1
    observation, info = dataset.recover_environment().reset(seed=0)
    assert set(observation) == {"observation", "action_mask"} and "cards_left" in info
