import json
import re
from pathlib import Path

import numpy as np
import pytest
import sympy
from sympy.parsing import sympy_parser

from asymptotics.reporting.document import spans
from asymptotics.reporting.linear import linear


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\tfrac{1}{4f}", "1/(4f)"),
        (r"\dfrac12 x", "(1/2) x"),
        (r"2\frac{a}{b}", "2(a/b)"),
        (r"\frac{a}{b}^2", "(a/b)^2"),
        (r"1/\frac{a}{b}", "1/(a/b)"),
        (r"\frac{(a)(b)}{(c + d)}", "((a)(b))/(c + d)"),
        (r"{a + b \over c}", "(a + b)/c"),
        (r"\binom{n}{2}", "binomial(n, 2)"),
        (r"{n \choose k}^2", "binomial(n, k)^2"),
        (r"\sqrt[3]{x + 1}", "(x + 1)^(1/3)"),
        (r"\sqrt{n}x", "√(n)x"),
        (r"\sqrt{2n}^3", "(√(2n))^3"),
        (r"x^23", "x^2 3"),
        (r"x_ij", "x_i j"),
        (r"{x^2}^3", "(x^2)^3"),
        (r"e^{-x^{a^{b + 1}}}", "e^(-x^(a^(b + 1)))"),
        (r"n\log n", "n log n"),
        (r"\hat\theta_n - \bar{X}", "θ\u0302_n - X\u0304"),
        (r"\overline{XY}", "bar(XY)"),
        (r"a \ne b \not\in \mathbb{R}", "a ≠ b ∉ ℝ"),
        (r"X_n \xrightarrow{d} Z", "X_n →^(d) Z"),
        (r"\begin{pmatrix}a&b\\c&d\end{pmatrix}", "[a, b; c, d]"),
        (r"95\% \text{ of } \operatorname{Var} X", "95%  of  Var X"),
    ],
)
def test_each_construct_keeps_its_meaning(latex, text):
    assert linear(latex) == text


@pytest.mark.parametrize(
    "latex", [r"\mine{a}{b}", r"\underbrace{a}_b", r"\frac{a}", "{a", "a}", "5% x", "{" * 5000]
)
def test_what_is_not_understood_is_shown_as_its_source(latex):
    assert linear(latex) == f"${latex}$"


def test_random_expressions_read_back_with_the_same_value():
    rng, (x, y) = np.random.default_rng(0), sympy.symbols("x y", positive=True)
    builders = [
        *(lambda a, b: a + b, lambda a, b: a * b, lambda a, b: a / b, lambda a, b: a ** (1 / b)),
        *(lambda a, b: sympy.sqrt(a) * b, lambda a, b: sympy.root(a, 3) / b),
        lambda a, b: sympy.binomial(a + b + x, x),
    ]

    def drawn(depth):
        if not depth:
            return [x, y, sympy.Integer(2), sympy.Rational(3, 14)][rng.integers(4)]
        return builders[rng.integers(len(builders))](drawn(depth - 1), drawn(rng.integers(depth)))

    rules = (*sympy_parser.standard_transformations, sympy_parser.implicit_multiplication)
    for _ in range(150):
        expression = drawn(3)
        text = re.sub(r"√(\d+|\w)", r"√(\1)", linear(sympy.latex(expression)))
        text = text.replace("√", " sqrt").replace("^", "**").replace("·", "*")
        back = sympy_parser.parse_expr(text, {"x": x, "y": y}, rules)
        values = [sympy.N(it.subs({x: 1.3, y: 0.7})) for it in (expression, back)]
        assert abs(values[1] / values[0] - 1) < 1e-6, (expression, text)


def formulas(stored):
    if isinstance(stored, str):
        yield from (piece for piece, is_math in spans(stored) if is_math)
    elif isinstance(stored, dict) and stored.get("kind") == "formula":
        yield stored["latex"]
    elif isinstance(stored, dict | list):
        for part in stored.values() if isinstance(stored, dict) else stored:
            yield from formulas(part)


def test_every_formula_of_the_audit_is_set_with_all_its_digits_and_fractions():
    audit = Path(__file__).parents[2] / "reports" / "audit" / "results.json"
    found = set(formulas(json.loads(audit.read_bytes())))
    assert len(found) > 200
    for latex in found:
        text = linear(latex)
        assert "\\" not in text
        assert sorted(re.findall(r"\d+", text)) == sorted(re.findall(r"\d+", latex))
        assert text.count("/") == latex.count("/") + latex.count("frac")
