import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from asymptotics.cli.main import main


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=3, help="times that a sweep is killed")


@pytest.fixture
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data files are not beside this checkout")
    return folder


@pytest.fixture
def command(capsys, monkeypatch):
    """Run `asymptotics ...` in this process."""
    monkeypatch.setenv("ASYMPTOTICS_DEBUG", "1")

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        parsed = json.loads(out) if "--json" in arguments and out else None
        return SimpleNamespace(status=status, out=out, err=err, json=parsed)

    return run
