import math

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from asymptotics import InputError
from asymptotics.formulas.parser import parse
from asymptotics.reporting.mathematics import set_formula


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("n^2/2", 8),
        ("-n**2", -16),
        ("2^3^2", 512),
        ("2n + 1", 9),
        ("n - 1 - 1", 2),
        ("n^{-1/2}", 0.5),
        ("1/√n", 0.5),
        ("n⁻²", 1 / 16),
        ("log log n", math.log(math.log(4))),
        ("Ln n / n", math.log(4) / 4),
        ("log^2 n", math.log(4) ** 2),
        ("|1 - n| max(1, n, 2)", 12),
        ("2|1 - n||n|", 24),
        ("binomial(n + 1, 2)", 10),
        ("erfc(n/4)", math.erfc(1)),
        ("Phi(1) - Φ(-n/4)", math.erf(0.5**0.5)),
        ("|2 - |1 - n||", 1),
        ("1e-2 (n + pi - e)", 0.01 * (4 + math.pi - math.e)),
    ],
)
def test_numpy_and_sympy_read_a_formula_as_a_person_would(text, value):
    term = parse(text)
    assert term.evaluate({"n": 4.0}) == pytest.approx(value)
    assert float(term.to_sympy({"n": sympy.Integer(4)})) == pytest.approx(value)
    assert set_formula(term.latex(), True)


@pytest.mark.parametrize(
    "text", ["a - (b - c)", "-(a + b)*c", "a/(b*c)", "(a^b)^c", "a^(-b)", "-a^2 + (-b)", "a*b/c"]
)
def test_the_echo_reads_back_as_the_same_formula(text):
    assert parse(str(parse(text))) == parse(text)


def test_a_number_with_an_exponent_is_bracketed_like_the_product_it_is_shown_as():
    assert parse("n/2e5").latex() == r"n/\left(2\cdot 10^{5}\right)"
    assert parse("2e5^n").latex() == r"\left(2\cdot 10^{5}\right)^{n}"


def test_a_rate_may_have_a_bare_fraction_as_its_power():
    assert parse("n^-1/2", fractional_powers=True).evaluate({"n": 4.0}) == 0.5
    assert parse("n^-2/(1 + 3)", fractional_powers=True).evaluate({"n": 4.0}) == 0.5


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "n +",
            "(n",
            "n)",
            "1/2n",
            "n.real",
            "open('x')",
            "__import__('os')",
            "n; n",
            "sin 2n",
            "e^-2n",
            "n^1/2",
            "1/0",
            "binomial(n)",
            "binomial n",
        ),
        *("9^9^9", "1e999999999", "(n^100)^100", "(" * 100 + "n" + ")" * 100, "n+" * 499 + "n"),
    ],
)
def test_nonsense_and_absurd_sizes_are_refused(text):
    with pytest.raises(InputError):
        parse(text)


PIECES = st.sampled_from([*"n2.+-*/^()|, e", "log", "sqrt", "max(", "0", "²", "pi"])


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(PIECES, max_size=12).map("".join) | st.text(max_size=8))
def test_any_text_is_read_or_refused_cleanly(text):
    try:
        term = parse(text)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert term.evaluate(dict.fromkeys(term.variables, np.float64(2))).shape == ()
        assert term.latex()
