import numpy as np
import pytest

import asymptotics as asy


@pytest.mark.parametrize(
    ("value", "above", "below"),
    [
        (5, "supported", "refuted"),
        (-3, "refuted", "supported"),
        (4.9, "inconclusive", "inconclusive"),
        (np.nan, "inconclusive", "inconclusive"),
    ],
)
def test_a_threshold_is_passed_only_by_four_standard_errors(value, above, below):
    estimate = asy.Estimate.normal(value, 1)
    assert (estimate.above(1), estimate.below(1)) == (above, below)


def test_the_weakest_design_gives_the_verdict_and_the_summary():
    held, failed = asy.Evidence("supported", "Held.", {"k": 1}), asy.Evidence("refuted", "Failed.")
    both = held.together_with({"easy": held, "hard": failed})
    assert (both.verdict, both.summary, both.numbers) == ("refuted", "Failed.", {"k": 1})
    assert held.together_with({}) == held


def test_theories_beside_a_rate_are_judged_without_changing_its_verdict():
    n = np.repeat([100, 1000, 10_000], 400)
    errors = abs(np.random.default_rng(0).normal(size=len(n))) / np.sqrt(n)
    rate = asy.fit_rate(n, errors, theory="O(n^-1/4)")
    evidence = asy.judge_rate(rate, "The error", {"sharper": "O(1/n)"})
    table = next(block for block in evidence.details if "Theory" in getattr(block, "header", ()))
    assert [row[-1].text for row in table.rows] == ["refuted", "supported"]
    assert evidence.verdict == "supported"
    assert str(rate.compare("1/n")).startswith("Refuted.")
