import numpy as np
import pytest
from scipy import stats

from asymptotics import InputError, Run, Verdict, compare_to_law, find_claims, verify
from asymptotics.convergence.growth import fit_growth
from asymptotics.convergence.limits.cases import judge_limits
from asymptotics.inference.relu import grids
from asymptotics.networks.relu import ReluNetwork
from asymptotics_papers.rynkiewicz import (
    bounded_overfitting,
    gains,
    growth,
    index_set,
    theorem_2_4,
    uniqueness,
)
from asymptotics_papers.rynkiewicz.settings import DEFAULT, Design

SETTINGS = list(DEFAULT.settings.values())
OTHER = Design(stats.t(5), 0.02, stats.norm(), ReluNetwork.from_kinks([-0.4], [2], -1), 0.2)
CHANGED = [OTHER.settings[name] for name in ("(b) k⁰ = 1, k = 2", "(c) k⁰ = 1, k = 2")]


@pytest.mark.parametrize("setting", SETTINGS + CHANGED, ids=lambda setting: setting.name)
def test_fits_have_the_mean_of_the_law(setting):
    law, seen = (
        theorem_2_4.supremum_law(Run(), setting),
        setting.gains(150, np.random.default_rng(0), 200),
    )
    assert np.mean(seen) == pytest.approx(law.mean.value, abs=3.5 * stats.sem(seen))


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("lemma-2.1", "proved"),
        ("assumption-b1", "proved"),
        ("assumption-b2", "refuted"),
        ("uniqueness", "refuted"),
        ("lemma-2.3", "refuted"),
    ],
)
def test_the_exact_claims(name, verdict):
    [result] = verify(f"rynkiewicz/{name}", jobs=1).claims
    assert result.verdict == verdict and result.control.flipped
    assert bool(result.survives) == (verdict == "refuted")


def test_every_claim_rests_on_claims_of_the_paper():
    claims = find_claims("rynkiewicz")
    assert len(claims) == 10
    assert {id for claim in claims for id in claim.rests_on} <= {claim.id for claim in claims}


def test_rescaling_alone_does_not_repair_uniqueness():
    x = np.linspace(-5, 5, 101)
    pair = uniqueness.twins(uniqueness.rescalings)
    f, g = (b + sum(a * np.maximum(w * (x - t), 0) for a, w, t in units) for b, units in pair)
    assert f == pytest.approx(g) and len(pair[0][1]) == 2


def test_only_the_signed_index_set_holds_a_concave_limit():
    assert [index_set.membership(signed).verdict for signed in (False, True)] == [
        "refuted",
        "proved",
    ]


def test_a_wrong_kernel_changes_the_verdict_on_the_limit_law(monkeypatch):
    design, run = Design(), Run()
    setting = design.settings["(c) k⁰ = 0, k = 1"]

    def verdict():
        checks = gains.compare(run, theorem_2_4.supremum_law, [setting])
        return judge_limits(checks, "the gain", "the law").verdict

    assert verdict() is Verdict.SUPPORTED
    # Every pair of hinges is given the correlation 1.
    monkeypatch.setattr(grids, "_root", lambda gram: np.ones((len(gram), 1)))
    assert verdict() is Verdict.REFUTED


@pytest.mark.parametrize(
    ("changes", "hypothesis"), [({"inputs": "cauchy"}, "variance"), ({"margin": "0"}, "B-2")]
)
def test_a_design_without_a_limit_law_is_no_test(changes, hypothesis):
    [result] = verify("rynkiewicz/theorem-2.4", changes=changes, jobs=1).claims
    assert result.verdict is Verdict.INCONCLUSIVE and hypothesis in result.broken_hypotheses[0]


def test_a_design_names_what_it_breaks_and_refuses_what_it_cannot_run():
    assert not OTHER.broken()
    assert Design(noise=stats.t(2)).broken() == ["the noise must have a finite variance"]
    for bad in (
        {"sigma": 0},
        {"relu": ReluNetwork.from_kinks([2], [1])},
        {"relu": ReluNetwork.from_kinks()},
    ):
        with pytest.raises(InputError):
            Design(**bad)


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
    sizes = (30, 300, 3000, 30_000)
    seen = fit_growth({n: rng.normal(slope * np.log(np.log(n)), 1, 1000) for n in sizes})
    monkeypatch.setattr(growth, "simulate", lambda run, margin: seen)
    assert bounded_overfitting.is_bounded(Run(), margin).verdict == verdict


def test_only_an_undecided_setting_is_taken_to_a_larger_n(monkeypatch):
    def quantiles(run, setting, n, reps):
        unlucky = setting is SETTINGS[1] and n == 500
        return stats.chi2(3).ppf((np.arange(reps) + 0.5) / reps) * (1.1 if unlucky else 1)

    monkeypatch.setattr(gains, "gains", quantiles)
    checks = gains.compare(Run(), lambda run, setting: stats.chi2(3), SETTINGS[:3]).values()
    assert [check.sizes[-1] for check in checks] == [500, 1000, 500]
    assert all(check.verdict is Verdict.SUPPORTED for check in checks)
