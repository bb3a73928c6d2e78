import numpy as np
import pytest
from scipy import stats

from asymptotics import Run, Verdict, compare_to_law
from asymptotics.inference.growth import fit_growth
from asymptotics.inference.limit_cases import judge_limits
from verify.rynkiewicz import bounded_overfitting, theorem_2_4
from verify.rynkiewicz.settings import DEFAULT

SETTINGS = list(DEFAULT.settings.values())


@pytest.mark.parametrize("setting", SETTINGS, ids=lambda setting: setting.name)
def test_exact_fits_have_the_mean_of_the_law(setting):
    rng, law = np.random.default_rng(0), theorem_2_4.supremum_law(Run(), setting)
    gains = [setting.gain(200, rng) for _ in range(300)]
    assert np.mean(gains) == pytest.approx(law.mean(), abs=3.5 * stats.sem(gains))


def test_one_wrong_setting_refutes_the_whole():
    rng = np.random.default_rng(1)
    samples = {n: rng.chisquare(3, 1000) for n in (10, 1000)}
    right, wrong = (compare_to_law(samples, stats.chi2(df)) for df in (3, 4))
    assert judge_limits({"a": right, "b": right}, "T", "χ²").verdict is Verdict.SUPPORTED
    mixed = judge_limits({"a": right, "b": wrong}, "T", "χ²")
    assert mixed.verdict is Verdict.REFUTED and "1 of 2" in mixed.summary


@pytest.mark.parametrize(
    ("margin", "slope", "verdict"),
    [(0, 2, "refuted"), (0, 0, "inconclusive"), (0.1, 0, "supported"), (0.1, 2, "inconclusive")],
)
def test_boundedness_is_decided_only_when_algebra_and_simulation_agree(
    margin, slope, verdict, monkeypatch
):
    rng = np.random.default_rng(2)
    seen = fit_growth({n: rng.normal(slope * np.log(np.log(n)), 1, 200) for n in (30, 30_000)})
    monkeypatch.setattr(bounded_overfitting, "growth", lambda run, margin: seen)
    assert bounded_overfitting.is_bounded(Run(), margin).verdict == verdict


def test_only_an_undecided_setting_is_taken_to_a_larger_n(monkeypatch):
    def gains(run, setting, n, reps):
        unlucky = setting is SETTINGS[1] and n == 500
        return (
            stats.chi2(3).ppf((np.arange(reps) + 0.5) / reps) + 0.24 * unlucky
        )  # just past the floor

    monkeypatch.setattr(theorem_2_4, "gains", gains)
    checks = theorem_2_4.compare(Run(), lambda run, setting: stats.chi2(3), SETTINGS[:3]).values()
    assert [check.sizes[-1] for check in checks] == [500, 1000, 500]
    assert all(check.verdict is Verdict.SUPPORTED for check in checks)
