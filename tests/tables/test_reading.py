import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asymptotics as asy
from asymptotics.tables import delimited, reading
from asymptotics.tables.regression import regression_data

CELLS = st.sampled_from(
    ["", "n", "error", "1", "20", "300", "0.5", "0,5", "1,000", "-", "#", "x y", "inf"]
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.lists(CELLS, max_size=4), max_size=7))
def test_any_grid_gives_a_rate_or_one_line(rows):
    try:
        rate = asy.fit_rate(delimited.read("\n".join(map("\t".join, rows)).encode() + b"\n"))
    except asy.InputError as error:
        assert "\n" not in str(error)
    else:
        assert np.isfinite(rate.slope)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.sampled_from(",;\t"), st.sampled_from(".,"), st.integers(0, 2**32 - 1))
def test_what_pandas_writes_is_read_back(tmp_path_factory, separator, decimal, seed):
    rng, path = np.random.default_rng(seed), tmp_path_factory.mktemp("table") / "t.csv"
    values = rng.normal(size=(rng.integers(4, 9), 3)) * 10.0 ** rng.integers(-8, 8, 3)
    frame = pd.DataFrame(values, columns=["a", "b c", "d"]).assign(name="x, y; z")
    frame.to_csv(path, sep=separator, decimal=decimal, index=False)
    pd.testing.assert_frame_equal(
        reading.read_table(path).reset_index(drop=True),
        frame,
        check_dtype=False,
        check_column_type=False,
    )


@pytest.mark.parametrize("limit", ["reading.MAX_BYTES", "grids.MAX_CELLS"])
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(f"asymptotics.tables.{limit}", 100)
    (tmp_path / "t.csv").write_text("n,error\n" + "1,2\n" * 100)
    with pytest.raises(asy.InputError, match="at most 100"):
        reading.read_table(tmp_path / "t.csv")


def test_a_word_in_another_case_is_the_same_level():
    table = pd.DataFrame(
        {"y": np.arange(8.0) ** 2, "site": ["North", "south", "NORTH", "South"] * 2}
    )
    assert regression_data(table, "y").inputs == ("site=south",)


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf", b"\n\n"])
def test_an_empty_file_is_called_so(read, content):
    with pytest.raises(asy.InputError, match="it is empty"):
        read(content)
