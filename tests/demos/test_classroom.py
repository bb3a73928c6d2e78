"""Sliders and self-checks."""

import sys

import numpy as np
from scipy import stats

from asymptotics.demos import matches_law, matches_mean, self_check, slider
from asymptotics.demos.self_checks import STANDARD_ERRORS
from asymptotics.reporting import Line, Plot


def picture(n):
    return Plot([Line([0, 1], [0, n])], title=f"n is {n}")


def test_a_slider_redraws():
    control, view = slider(picture, n=[1, 10, 100]).children
    assert "n is 10:" in view.value
    control.value = 100
    assert "n is 100:" in view.value


def test_without_the_extra_there_is_one_frame(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    html = slider(picture, n=[1, 10, 100])._repr_html_()
    assert "n is 10:" in html and "pip install" in html


def test_marks():
    marks = [self_check(answer, lambda x: x > 1, "A hint.") for answer in (..., 0, "two", 2)]
    assert [mark.correct for mark in marks] == [None, False, False, True]
    assert "cannot use text" in marks[2].message and "A hint." in marks[1].message


def test_only_a_students_own_function_shows_pythons_error():
    number = self_check(0.5, lambda law: matches_law(law, [0, 1]), "")
    assert "must be a scipy law" in number.message and "Error" not in number.message
    assert "cannot use a number" in self_check(0.5, lambda f: f(0), "").message
    assert "ZeroDivisionError" in self_check(lambda n: 1 / n, lambda f: f(0), "").message


def test_a_right_level_of_a_test_almost_never_fails():
    """Exactly, for the skewed indicators that the notebooks check, at their fewest draws."""
    size, hits = 8000, np.arange(1, 8000)
    errors = np.sqrt(hits * (size - hits) / (size - 1)) / size
    passes = abs(hits / size - 0.05) <= STANDARD_ERRORS * errors
    assert stats.binom.pmf(hits[passes], size, 0.05).sum() > 1 - 1e-4
    low, high = hits[passes][[0, -1]]
    seen = [matches_mean(0.05, np.arange(size) < k) for k in (low - 1, low, high, high + 1)]
    assert seen == [False, True, True, False]


def test_laws():
    draws = np.random.default_rng(0).normal(size=(50, 5000))
    assert all(matches_law(stats.norm(), row) for row in draws)
    assert not any(matches_law(stats.norm(scale=1.3), row) for row in draws)
