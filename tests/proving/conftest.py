import pytest


@pytest.fixture
def in_process(monkeypatch):
    """Run `check` here and with no time limit, so that it sees what a test has patched."""
    monkeypatch.setattr(
        "asymptotics.proving.inequalities.check.streamed",
        lambda function, *arguments, seconds: function(*arguments),
    )
