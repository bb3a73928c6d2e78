"""Every type of result offers the same things."""

import importlib
import json
import pkgutil

import numpy as np
import pytest
import sympy
from matplotlib.figure import Figure
from scipy import stats

import asymptotics as asy
from asymptotics.claims.claim import evidence_of
from asymptotics.demos import self_check
from asymptotics.reproductions.designs import Simulation
from asymptotics.verdicts.evidence import Result

x, noise = np.random.default_rng(0).normal(size=(2, 60))
X, y = x[:, None], np.tanh(2 * x) + noise / 10
ZERO, ONE_NODE = asy.ReluNetwork.from_kinks(), asy.TanhNetwork.from_nodes([(1, 0, 1)])
SIZES = np.array([10, 100, 1000])
DRAWS = dict(zip(SIZES.tolist(), np.random.default_rng(1).normal(size=(3, 500)), strict=True))


def audit():
    control = asy.Control("", lambda run: asy.check("x <= 1", x="0..1"))
    claim = asy.Claim(
        id="a/b",
        title="A bound",
        statement="",
        experiment=lambda run: asy.check("x <= 1", x="0..2"),
        control=control,
    )
    return asy.verify(claim, jobs=1)


MAKERS = {
    "Audit": audit,
    "BrokenLine": lambda: asy.fit_kink(x, y),
    "ClaimResult": lambda: audit().claims[0],
    "CurveOrders": lambda: asy.curve_orders(lambda t: [(1 + t, 0, 0.5), (1 - t, 0, 0.5)], ONE_NODE),
    "DemoResult": lambda: asy.demo("uniform-maximum"),
    "Evidence": lambda: asy.tends_to_one({n: t < n for n, t in DRAWS.items()}, "it"),
    "Exponent": lambda: asy.lojasiewicz_exponent(sympy.Symbol("x") ** 4),
    "ExtraUnitLaw": lambda: asy.extra_unit_law(ZERO, stats.uniform(), asy.Kinks((0.1, 0.9)), 10),
    "ExtraUnitTest": lambda: asy.extra_unit_test(x, y, 0, draws=19, starts=1),
    "Fit": lambda: asy.fit_group_lasso(X, y, 2, 0.01),
    "GainLaw": lambda: asy.gain_law(ZERO, [0, 1, 2], 1, draws=200),
    "Growth": lambda: asy.fit_growth(DRAWS),
    "HingeGeometry": lambda: asy.hinge_geometry(0.1),
    "InequalityCheck": lambda: asy.check("n^2 <= 2^n", n="1..9:int"),
    "KinkTest": lambda: asy.kink_test(x, y, draws=199),
    "LimitCheck": lambda: asy.compare_to_law(DRAWS, stats.norm()),
    "Mark": lambda: self_check(1, bool, ""),
    "MultistartFit": lambda: asy.fit_relu_multistart(x, y, starts=2),
    "Probe": lambda: asy.probe("E[x] = 1", {"n": SIZES.repeat(20), "x": x}),
    "Rate": lambda: asy.fit_rate(SIZES, 1 / SIZES, theory="1/n"),
    "Rates": lambda: asy.fit_rates({"n": SIZES, "a": 1 / SIZES, "b": SIZES}, error=["a", "b"]),
    "ReluFit": lambda: asy.fit_relu(x, y),
    "Reproduction": lambda: asy.reproduce(Simulation(50, 1, 1, 2, (0.1,)), reps=2, recipe_reps=0),
    "Selection": lambda: asy.select_hidden_nodes(x, y, 2, repeats=0),
    "Study": lambda: asy.sweep(lambda n, rng: rng.random(), SIZES, 3),
    "TunedPath": lambda: asy.GroupLassoRegressor(2).fit(X, y).path_,
}


def descendants(kind):
    return {kind}.union(*map(descendants, kind.__subclasses__()))


def test_every_type_of_result_is_tried():
    for module in pkgutil.walk_packages(asy.__path__, "asymptotics."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    ours = [kind for kind in descendants(Result) if kind.__module__.startswith("asymptotics.")]
    names = {kind.__name__ for kind in ours if not kind.__module__.startswith("asymptotics.cli")}
    assert {name for name in names - {"Result", "Stored"} if name[0] != "_"} == set(MAKERS)


@pytest.mark.parametrize("name", MAKERS)
def test_the_protocol(name, tmp_path):
    result, ax = MAKERS[name](), Figure().subplots()
    assert type(result).__name__ == name
    assert isinstance(result.summary, str) and result.summary
    assert result.verdict is None or result.verdict in list(asy.Verdict)
    assert all(isinstance(warning, str) for warning in result.warnings)
    assert "object at" not in str(result) + repr(result) and len(repr(result)) < 1000
    assert result._repr_html_() and result.plot(ax) is ax
    stored = json.loads(result.to_json())
    assert (stored["format"], stored["summary"]) == (1, result.summary)
    assert evidence_of(result).verdict == (result.verdict or "inconclusive")
    result.save(tmp_path)
    assert json.loads((tmp_path / "results.json").read_text()) == stored
    assert "<h1" in (tmp_path / "index.html").read_text()


@pytest.mark.parametrize(
    "thing", [ZERO, ONE_NODE, asy.mixture((0.5, 0), (0.5, stats.chi2(1))), asy.Kinks()], ids=repr
)
def test_networks_and_laws_display_as_more_than_a_repr(thing):
    assert str(thing) != repr(thing) and thing._repr_html_()


def test_fit_rate_reads_what_the_command_reads(command, tmp_path):
    rows = [f"{n};{str(k / n).replace('.', ',')}" for n in SIZES for k in (1, 2, 3)]
    (file := tmp_path / "results.csv").write_text("\n".join(["Run 3", "", "N;Error", *rows]))
    rate = asy.fit_rate(file, theory="1/n")
    assert rate.slope == pytest.approx(-1) and "row 1" in rate.notes[0]
    assert json.loads(rate.to_json()) == command("rate", file, "--theory", "1/n", "--json").json
    np.save(tmp_path / "errors.npy", np.outer(1 / SIZES, [1, 2]))
    assert asy.fit_rate(SIZES, data=str(tmp_path / "errors.npy")).slope == pytest.approx(-1)
