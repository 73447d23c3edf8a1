import pytest


@pytest.fixture(autouse=True)
def no_charts(monkeypatch):
    """Drawing would take most of the time. The folders that a module's tests share have charts."""
    monkeypatch.setattr("kabal.evaluate.saved.chart.save_chart", lambda *_: None)
    monkeypatch.setattr("kabal.regrets.chart.save_chart", lambda *_: None)
