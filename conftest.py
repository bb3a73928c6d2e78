import matplotlib
import numpy as np
import pytest

import asymptotics as asy


@pytest.fixture(autouse=True)
def _examples_in_docstrings(request, doctest_namespace):
    """They may use `asy` and `np`, and write files."""
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace.update(asy=asy, np=np)
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
        matplotlib.use("agg")
