import pytest

from asymptotics.tables.notes import Notes
from asymptotics.tables.reading import read_table


@pytest.fixture
def read(tmp_path):
    """The table in a file with this content, and all the notes on it."""

    def run(content):
        path = tmp_path / "table"
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            content.save(path)
        table = read_table(path)
        return table, " ".join(Notes.of(table).about(table))

    return run
