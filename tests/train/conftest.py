import pytest

from kabal.train.runs import folder


@pytest.fixture(autouse=True)
def no_curves(monkeypatch):
    """Drawing them takes longer than most of these runs do."""
    monkeypatch.setattr(folder, "draw_curves", lambda *_: None)
