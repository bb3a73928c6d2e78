import pytest

from asymptotics.studies import pool


@pytest.fixture(params=["fork", "spawn"])
def either_start(request, monkeypatch):
    """Workers start as on Linux, and as on macOS and Windows."""
    if request.param == "spawn":
        monkeypatch.setattr(pool, "can_fork", lambda: False)
    elif not pool.can_fork():
        pytest.skip("this process cannot fork")
    return request.param
