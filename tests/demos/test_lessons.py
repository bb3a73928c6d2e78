"""Each demo's verdict flips when an assumption breaks, and its exact curves are right."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Lasso

import asymptotics as asy
from asymptotics.demos.catalogue import TEXTBOOK, catalogue
from asymptotics.demos.lessons import adaptive_lasso, hodges, kde, wilks
from asymptotics.reporting.document import spans
from asymptotics.reporting.drawing import image
from asymptotics.reporting.mathematics import set_formula

ENTRIES = catalogue()


def layer(result, label, panel=0):
    (found,) = [each for each in result.figure.plots[panel].layers if each.label.startswith(label)]
    return np.array(found.x), np.array(found.y)


@pytest.mark.parametrize("name", ENTRIES)
def test_verdict(name):
    result, fails = asy.demo(name), bool(ENTRIES[name].changes)
    assert result.verdict == ("refuted" if fails else "supported")
    assert len(result.broken) == fails
    assert ("Broken assumption" in str(result)) == fails
    assert all(plot.x_label and plot.y_label and plot.title for plot in result.figure.plots)
    if fails:
        assert image(result.figure.plots[-1], "svg")
    else:
        for part in [*result.demo.statement, *result.demo.assumptions]:
            pieces = spans(part) if isinstance(part, str) else [(part.latex, True)]
            assert all(set_formula(text, True) for text, is_math in pieces if is_math)


def test_a_scipy_law_is_a_change():
    result = asy.demo("clt", law=stats.t(1.5))
    assert (result.verdict, result.broken) == ("refuted", ("the law has no finite variance",))
    assert result.to_json() == asy.demo("clt", law="t(1.5)").to_json()
    assert result.to_json() != asy.demo("clt", law="t(1.5)", seed=1).to_json()


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("clt", {"law": stats.bernoulli(0.5), "sizes": np.array([4, 40, 1000])}),
        ("clt-heavy-tails", {"law": stats.uniform}),
        ("clt", {"law": "geom(0.001)"}),
        ("delta-method", {"g": "cos(x)"}),
        ("delta-method", {"g": "1/x", "mean": 2e6}),
        ("delta-method", {"g": "exp(x)", "mean": -28}),
        ("bootstrap-maximum", {"m": "sqrt(n)", "sizes": [200, 2000, 50_000], "reps": 7000}),
        ("kde-kink", {"x": 1}),
        ("hodges", {"theta": 0.5}),
        ("lasso", {"correlation": 0.3}),
    ],
)
def test_a_change_within_the_assumptions_keeps_the_theorem(name, changes):
    result = asy.demo(name, **changes)
    assert (result.verdict, result.broken) == ("supported", ())


def test_the_verdict_does_not_come_from_the_assumptions():
    harmless = asy.demo("adaptive-lasso", penalty="0.1")
    assert harmless.broken and harmless.verdict == "supported"
    assert "sufficient without being needed" in str(harmless)
    early = asy.demo("hodges", theta=0.01)  # the threshold passes θ only at n = 10⁸
    assert early.verdict == "inconclusive" and "may be too small" in early.evidence.summary
    assert asy.demo("hodges", theta=0.01, sizes=[10**9, 10**10, 10**11]).verdict == "supported"


@pytest.mark.parametrize("g", ["max(x,0)", "abs(x) + 2*x", "abs(x)", "floor(x)", "cbrt(x)"])
def test_the_delta_method_needs_a_derivative(g):
    result = asy.demo("delta-method", g=g, mean=0)
    assert (result.verdict, result.broken) == ("refuted", ("g is not differentiable at μ",))


def test_failed_replicates_are_explained():
    assert (
        "g is not defined" in asy.demo("delta-method", g="log(x/(1-x))", mean=0.3).evidence.summary
    )


def test_a_density_is_smooth_far_in_its_tail():
    assert not kde.Settings(x=5.0).broken()
    assert kde.Settings(stats.laplace(0, 1e-6)).broken()


def test_hodges_risk():
    numbers = asy.demo("hodges").numbers
    assert (round(numbers["risk_at_zero"], 3), round(numbers["worst_risk"], 2)) == (0.019, 5.58)
    means = stats.norm.ppf((np.arange(10**5) + 0.5) / 10**5, 0.2, 0.1)
    brute = 100 * np.mean((means * (abs(means) > 0.3) - 0.2) ** 2)
    assert hodges.risk(0.2, 100, 0.3) == pytest.approx(brute, rel=1e-3)


@pytest.mark.parametrize("boundary", [False, True])
def test_wilks_exact_tail_against_likelihoods(boundary):
    x = np.random.default_rng(0).exponential(size=(5, 100_000))
    best = np.maximum(x.mean(axis=0), 1 if boundary else 0)
    ratios = 2 * (stats.expon.logpdf(x, scale=best) - stats.expon.logpdf(x)).sum(axis=0)
    t = np.array([0.1, 1, 4])
    seen = (ratios[:, None] > t).mean(axis=0)
    assert wilks.exact_tail(t, 5, boundary) == pytest.approx(seen, abs=0.006)


def test_exact_curves_against_closed_forms():
    n, mean_error = layer(asy.demo("uniform-maximum"), "exact")
    assert mean_error == pytest.approx(1 / (n + 1), rel=1e-3)
    n, rmse = layer(asy.demo("kde"), "exact", panel=1)
    f = stats.norm.pdf(0)
    assert rmse[-1] == pytest.approx(np.sqrt(f**2 / 36 + f / 2) * n[-1] ** -0.4, rel=0.02)
    z, density = layer(asy.demo("delta-method"), "exact")
    square = stats.ncx2(1, 10, loc=-np.sqrt(10) / 2, scale=1 / (2 * np.sqrt(10)))
    assert density[z > -1] == pytest.approx(square.pdf(z[z > -1]), abs=0.002)
    clt = asy.demo("clt")
    (n, exact), (_, bound) = layer(clt, "exact", panel=1), layer(clt, "Berry", panel=1)
    assert exact[-1] == pytest.approx(f / (3 * np.sqrt(n[-1])), rel=0.01)  # Edgeworth's term
    assert bound == pytest.approx(0.4748 * (12 / np.e - 2) / np.sqrt(n), rel=1e-4)


@pytest.mark.parametrize("gamma", [0, 1])
def test_selection_against_scikit_learn(gamma):
    rng, n, penalty = np.random.default_rng(0), 8, 0.2
    gram = np.array([[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]])
    X = np.sqrt(n) * np.linalg.qr(rng.normal(size=(n, 3))).Q @ np.linalg.cholesky(gram).T
    Y = X @ adaptive_lasso.BETA + rng.normal(size=(60, n))
    first = np.linalg.lstsq(X, Y.T)[0].T
    lasso = Lasso(penalty, fit_intercept=False, tol=1e-10, max_iter=10**5)
    signs = [
        np.sign(lasso.fit(X * abs(b) ** gamma, y).coef_) for b, y in zip(first, Y, strict=True)
    ]
    expected = np.equal(signs, [1, 1, 0]).all(axis=1)
    assert 0 < expected.sum() < 60
    assert (adaptive_lasso.selects(first, gram, penalty, gamma) == expected).all()


def test_textbook_demos_leave_torch_unloaded():
    script = f"""
import sys, asymptotics
for name in {TEXTBOOK}:
    asymptotics.demo(name, reps=50).to_json()
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
