import math

import mpmath
import numpy as np
import pytest
import sympy
import torch
from matplotlib.figure import Figure

from asymptotics.errors import InputError
from asymptotics.inference.exponents import lojasiewicz_exponent, risk_exponent
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.singularities.cases import judge_exponents
from asymptotics.singularities.tracing import Untraceable, trace

x, y, z = sympy.symbols("x y z")
VALLEYS = [(x**2 + y**6, 6), ((y - x**2) ** 2 + x**6, 6), (x**4 + (x - y**2) ** 2, 8)]


def assert_exponent(result, expected):
    assert result.finding == "finite"
    assert result.exponent == pytest.approx(expected, rel=0.01)
    assert result.interval[0] <= expected <= result.interval[1]


def linear_map(seed, decades):
    rng = np.random.default_rng(seed)
    return 10 ** rng.uniform(-decades, decades, (2, 1)) * np.linalg.qr(rng.normal(size=(2, 2)))[0]


def distorted(f, seed, decades):
    images = sympy.Matrix(linear_map(seed, decades)) * sympy.Matrix([x, y])
    return f.xreplace(dict(zip([x, y], images, strict=True)))


def opaque(f):
    """The same function behind an operation that cannot be read as a formula."""
    return lambda v: f(v.roll(1).roll(-1))


@pytest.mark.parametrize(("f", "expected"), VALLEYS)
def test_the_exponent_survives_rotation_and_rescaling(f, expected):
    assert_exponent(lojasiewicz_exponent(f), expected)
    for seed in range(2):
        assert_exponent(lojasiewicz_exponent(distorted(f, seed, 3), seed=seed), expected)


@pytest.mark.parametrize(
    ("f", "expected"),
    [
        (x**4 + (x - y**2) ** 2 + (y - z**2) ** 2, 16),
        ((y - x**2) ** 4 + x**10, 10),
        (1 - sympy.cos(x) + y**4, 4),
        (x**2 / 10**12 + 10**12 * y**6, 6),  # looks like 2 down to distance 10⁻⁶
        (x**2 - 100 * x**4, 2),  # negative only far away
        (x**2 - 0.2 * x * y + 0.01 * y**2 + y**6, 6),  # a perfect square in decimals only
        (abs(x) ** 1.5, 1.5),
    ],
)
def test_known_exponents(f, expected):
    assert_exponent(lojasiewicz_exponent(f), expected)


def test_the_worst_curve_is_the_parabola_and_lies_under_the_cloud():
    result = lojasiewicz_exponent((y - 1 - 3 * (x - 2) ** 2) ** 2 + (x - 2) ** 6, {"x": 2, y: 1})
    across, up = np.transpose(result.curve.points)
    assert up[-5:] == pytest.approx(3 * across[-5:] ** 2, rel=1e-6, abs=0)
    assert "y ≈ 3·r^2" in str(result)
    assert result.typical == pytest.approx(2, abs=0.1)
    envelope, cloud = result.envelope, result.cloud
    floor = np.interp(cloud.log_distances, envelope.log_distances[::-1], envelope.log_values[::-1])
    assert (floor < cloud.log_values).all()
    assert len(result.plot(Figure().subplots()).lines) == 2


def test_rounded_coefficients_stop_the_search_instead_of_deciding_it():
    result = lojasiewicz_exponent(sympy.expand(distorted(VALLEYS[1][0], 20, 1)))
    assert_exponent(result, 6)
    assert "rounded" in result.warnings[0]


@pytest.mark.parametrize(
    ("f", "finding"),
    [
        (sympy.exp(-1 / x**2), "infinite"),
        (sympy.exp(-1 / x**2) + y**2, "infinite"),
        ((x - y) ** 2, "not isolated"),
        (x**2 * y**2, "not isolated"),
    ],
)
def test_functions_without_a_finite_exponent(f, finding):
    result = lojasiewicz_exponent(f)
    assert (result.finding, result.exponent) == (finding, math.inf)
    assert result.summary[:20] in str(result)


@pytest.mark.parametrize("f", [x**3 + y**2, (y - x**2) * (y - 2 * x**2), (y - x**2) ** 2 - x**20])
def test_a_negative_function_comes_with_a_witness(f):
    result = lojasiewicz_exponent(f)
    assert result.finding == "negative"
    assert math.isnan(result.exponent)
    assert f.subs({name: sympy.Rational(value) for name, value in result.witness.items()}) < 0


def test_a_slope_that_never_settles_is_not_called_an_exponent():
    assert lojasiewicz_exponent(sympy.exp(-(abs(x) ** -0.1))).finding == "unsettled"


def test_a_function_that_is_not_real_on_one_side_is_flagged():
    assert "not a real number" in lojasiewicz_exponent(sympy.sqrt(x)).warnings[0]


def test_the_worst_point_of_a_zero_set_is_where_its_pieces_cross():
    assert_exponent(lojasiewicz_exponent(x**2 * y**2, distance=sympy.Min(abs(x), abs(y))), 4)


def test_a_torch_function_is_searched_beyond_float64_when_it_is_a_formula():
    matrix = torch.tensor(linear_map(0, 1))

    def f(v):
        a, b = matrix @ v
        return a**4 + (a - b**2) ** 2

    precise, rough = lojasiewicz_exponent(f, [0, 0]), lojasiewicz_exponent(opaque(f), [0, 0])
    assert_exponent(precise, 8)
    assert_exponent(rough, 8)
    assert precise.digits > 100
    assert rough.digits == 16
    assert "float64" in rough.warnings[-1]


@pytest.mark.parametrize("wrap", [opaque, lambda f: f])
def test_a_torch_function_with_a_circle_of_zeros(wrap):
    f = wrap(lambda v: (v @ v - 1) ** 4)
    assert_exponent(lojasiewicz_exponent(f, [1, 0], distance=lambda v: (v.norm() - 1).abs()), 4)


@pytest.mark.parametrize(
    ("f", "finding"),
    [
        (lambda v: v[0] ** 2 - v[1] ** 6, "negative"),
        (lambda v: (v[0] - v[1]) ** 2, "not isolated"),
        (lambda v: torch.exp(-1 / (v @ v)), "infinite"),
        (lambda v: (1 - torch.cos(v)).sum(), "finite"),  # rounds to zero near 10⁻⁸
    ],
)
def test_the_findings_in_float64(f, finding):
    assert lojasiewicz_exponent(opaque(f), [0, 0]).finding == finding


def test_tracing_gives_the_formula_or_declines():
    probe = np.array([0.3, -0.2])
    formula = trace(lambda v: (2 - v).prod() / torch.stack([v[1], v[0] ** 2]).sum(), [x, y], probe)
    assert formula == [(2 - x) * (2 - y) / (x**2 + y)]
    for f in [
        lambda v: v[0] if v[0] > 0 else v[1],
        lambda v: v[0].item() * v[1],
        lambda v: torch.add(v[0], v[1], alpha=2),
        lambda v: v.norm(p=1),
    ]:
        with pytest.raises(Untraceable):
            trace(f, [x, y], probe)


def test_a_seed_replays_and_no_global_state_changes():
    digits = mpmath.mp.dps
    assert lojasiewicz_exponent(x**2 + y**4, seed=3) == lojasiewicz_exponent(x**2 + y**4, seed=3)
    assert mpmath.mp.dps == digits


@pytest.mark.parametrize(
    ("f", "options", "cause"),
    [
        ("x**2", {}, "sympy expression or a torch function"),
        (x > 0, {}, "scalar"),
        (sympy.Integer(0), {}, "variables"),
        (sum(sympy.symbols("a:g")), {}, "variables"),
        (sympy.Function("g")(x), {}, "cannot be evaluated"),
        (x**2 + 1, {}, "not zero"),
        (1 / x**2, {}, "does not tend to zero"),
        (sympy.I * x, {}, "not real"),
        (x**2, {"at": {"w": 1}}, "not a variable"),
        (x**2, {"at": ["0"]}, "real number"),
        (x**2, {"box": 0}, "box"),
        (x**2, {"starts": 0}, "starts"),
        (lambda v: v @ v, {}, "finite vector"),
        (lambda v: v @ v, {"at": [1]}, "not zero"),
        (lambda v: v[2], {"at": [0]}, "IndexError"),
        (lambda v: v**2, {"at": [0, 0]}, "one number"),
        (lambda v: (v @ v).float(), {"at": [0]}, "float64"),
    ],
)
def test_bad_input_is_refused(f, options, cause):
    with pytest.raises(InputError, match=cause):
        lojasiewicz_exponent(f, **options)


@pytest.mark.parametrize(("node", "redundant", "cause"), [(1, 5, "redundant"), (3, 1, "box")])
def test_a_network_out_of_reach_is_refused(node, redundant, cause):
    with pytest.raises(InputError, match=cause):
        risk_exponent(TanhNetwork.from_nodes([[node, 0, 1]]), redundant)


@pytest.mark.parametrize(
    ("f", "verdict"), [(x**4, "supported"), ((x - y) ** 2, "refuted"), (x**3, "inconclusive")]
)
def test_an_exponent_is_evidence_with_the_verdict_of_its_case(f, verdict):
    result = lojasiewicz_exponent(f)
    assert result.evidence().verdict == judge_exponents({"f": result}).verdict == verdict


def test_the_command_gives_the_same_keys_in_time_and_out_of_it(command, tmp_path):
    found = command("exponent", "x^4", "--json").json
    slow = "x^4 + (x - y^2)^2 + (y - z^2)^2"
    late = command("exponent", slow, "--seconds", 0.01, "--json", "--out", tmp_path).json
    assert found["exponent"] == pytest.approx(4) and found.keys() == late.keys()
    assert (late["finding"], late["exponent"], late["interval"]) == ("inconclusive", None, None)
    assert "did not finish" in (tmp_path / "index.html").read_text(encoding="utf-8")
