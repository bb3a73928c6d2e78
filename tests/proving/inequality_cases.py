"""Inequalities with their ranges. Each false one is a true one with a small slip."""

REAL, POSITIVE, UNIT, COUNT = "-inf..inf", "(0, inf)", "0..1", "1..inf:int"

TRUE = [
    ("sin(x) <= x", {"x": "0..inf"}),
    ("x - x^3/6 <= sin(x)", {"x": "0..inf"}),
    ("1 + x <= exp(x)", {"x": REAL}),
    ("log(1 + x) <= x", {"x": "(-1, inf)"}),
    ("x/(1 + x) <= log(1 + x)", {"x": "0..inf"}),
    ("2x/pi <= sin(x)", {"x": "0..pi/2"}),
    ("1 - x^2/2 <= cos(x)", {"x": REAL}),
    ("cosh(x) <= exp(x^2/2)", {"x": REAL}),
    ("tanh(x) <= x", {"x": "0..inf"}),
    ("x(1 - x) <= 1/4", {"x": UNIT}),
    ("2 x y <= x^2 + y^2", {"x": REAL, "y": REAL}),
    ("sqrt(x y) <= (x + y)/2", {"x": POSITIVE, "y": POSITIVE}),
    ("x y + y z + z x <= x^2 + y^2 + z^2", {"x": REAL, "y": REAL, "z": REAL}),
    ("abs(x + y) <= abs(x) + abs(y)", {"x": REAL, "y": REAL}),
    ("1 + n x <= (1 + x)^n", {"x": "0..inf", "n": COUNT}),
    ("(1 + 1/n)^n < e", {"n": COUNT}),
    ("n^2 <= 2^n", {"n": "4..inf:int"}),
    ("sqrt(2 pi n) (n/e)^n <= n!", {"n": "1..200:int"}),
    ("2(p - q)^2 <= p log(p/q) + (1 - p) log((1 - p)/(1 - q))", {"p": "(0, 1)", "q": "(0, 1)"}),
    ("0 <= x^4 y^2 + x^2 y^4 - 3 x^2 y^2 + 1", {"x": REAL, "y": REAL}),
    ("sqrt(x + 1) - sqrt(x) <= 1/(2 sqrt(x))", {"x": POSITIVE}),
    ("(x + 0.1) + 0.2 <= x + 0.3", {"x": REAL}),
    ("exp(-x) <= 1 - x + x^2/2", {"x": "0..inf"}),
    ("log(x) <= x/e", {"x": POSITIVE}),
    ("sin(x)^2 + cos(x)^2 <= 1", {"x": "0..10"}),
    ("x^x >= 0.6922", {"x": "(0, 1]"}),
]

FALSE = [
    ("sin(x) < x", {"x": "0..1"}),
    ("sin(x) <= x", {"x": "-0.001..1"}),
    ("x - x^3/6.001 <= sin(x)", {"x": "0..inf"}),
    ("1 + x + x^2/2 <= exp(x)", {"x": "-1e-9..inf"}),
    ("1 + 1.000001x <= exp(x)", {"x": REAL}),
    ("log(1 + x) <= x - x^2/2 + x^3/3.01", {"x": "0..inf"}),
    ("0.6367x <= sin(x)", {"x": "0..pi/2"}),
    ("sin(x) < 1", {"x": "0..3"}),
    ("cosh(x) <= exp(x^2/2.001)", {"x": REAL}),
    ("x(1 - x) <= 0.249999999999", {"x": UNIT}),
    ("2 x y < x^2 + y^2", {"x": POSITIVE, "y": POSITIVE}),
    ("2.000001 x y <= x^2 + y^2", {"x": REAL, "y": REAL}),
    ("x y + y z + z x <= x^2 + y^2 + 0.9999 z^2", {"x": REAL, "y": REAL, "z": REAL}),
    ("1 + n x < (1 + x)^n", {"x": POSITIVE, "n": COUNT}),
    ("(1 + 1/n)^n < 2.71828", {"n": COUNT}),
    ("n^2 <= 2^n", {"n": COUNT}),
    ("n! <= sqrt(2 pi n) (n/e)^n exp(1/(12n + 1))", {"n": "1..200:int"}),
    ("2.001(p - q)^2 <= p log(p/q) + (1 - p) log((1 - p)/(1 - q))", {"p": "(0, 1)", "q": "(0, 1)"}),
    ("0 <= x^4 y^2 + x^2 y^4 - 3.0001 x^2 y^2 + 1", {"x": REAL, "y": REAL}),
    ("log(n) >= n^0.02", {"n": "3..inf:int"}),
    ("1 <= log(n)", {"n": "2..inf:int"}),
    ("x^x >= 0.69221", {"x": "(0, 1]"}),
    ("1e-40 <= x^2 - 1.4678x + 0.53860921", {"x": UNIT}),
    ("0 < (x^2 - 2)^2", {"x": "0..5"}),
    ("sin(n) <= 0.99999999", {"n": "1..100000:int"}),
    ("exp(-1e6 (x - 0.7234)^2) + x/10 <= 1", {"x": UNIT}),
]

# In x alone, by the rule that each needs.
TEXTBOOK = [
    # a singular end
    ("log(x) <= x - 1", POSITIVE),
    ("x log(x) >= x - 1", POSITIVE),
    ("x/(1 + x) <= log(1 + x)", "(-1, inf)"),
    ("exp(x) <= 1/(1 - x)", "(-inf, 1)"),
    ("x <= tan(x)", "[0, pi/2)"),
    ("x <= atanh(x)", "[0, 1)"),
    # strict, with equality only at an open end
    ("sin(x) < x", POSITIVE),
    ("x^2 < x", "(0, 1)"),
    # a limit
    ("x log(x) <= x^2 - x", POSITIVE),
    ("1/(x + 1) < log(1 + 1/x)", POSITIVE),
    ("(1 + 1/x)^x < e", POSITIVE),
    ("1 - erf(x) <= exp(-x^2)/(x sqrt(pi))", POSITIVE),
    # factors
    ("sin(x)/x <= 1", POSITIVE),
    ("2(x - 1)/(x + 1) <= log(x)", "1..inf"),
    ("x^2/(2 + 2x/3) <= (1 + x) log(1 + x) - x", "0..inf"),
    # absolute values and logarithms
    ("|sin(x)| <= |x|", REAL),
    ("cosh(x) <= exp(x^2/2)", REAL),
]

# Each with a point where it is false or undefined.
NEAR_MISSES = [
    ("log(x) < x - 1", POSITIVE, "1"),
    ("log(x) >= -1000", "(0, 1)", "1e-500"),
    ("x log(x) >= x - 1 + 1e-40", POSITIVE, "1"),
    ("log(1 + x) <= x", "(-1.000001, inf)", "-1"),
    ("log(1 + x) <= x", "[-1, inf)", "-1"),
    ("exp(x) <= 1/(1 - x)", "(-inf, 1.000001)", "1.0000001"),
    ("x <= tan(x)", "[0, 1.5708)", "1.570799"),
    ("-1/x >= -1", "(-1, 1)", "1/2"),
    ("sin(x) < x", "0..inf", "0"),
    ("x^2 < x", "(0, 1]", "1"),
    ("0 < (x - 1/3)^2 exp(x)", "(0, 1)", "1/3"),
    ("x log(x) <= -1e-40", "(0, 1/2)", "1e-50"),
    ("1/(x + 0.499999) < log(1 + 1/x)", POSITIVE, "1e9"),
    ("(1 + 1/x)^x < e - 1e-40", POSITIVE, "1e50"),
    ("1 - erf(x) <= 0.999 exp(-x^2)/(x sqrt(pi))", POSITIVE, "30"),
    ("x (1 + sin(x)) >= 1", "10..inf", "7pi/2"),
    ("sin(x)/x <= 1 - 1e-40", POSITIVE, "1e-30"),
    ("2(x - 1)/(x + 1) <= log(x)", "0.999999..inf", "0.999999"),
    ("0 <= (x - 1e-40)^3/(1 + x)", POSITIVE, "1e-41"),
    ("|sin(x)| <= x", "-1e-40..inf", "-1e-40"),
    ("|sin(x)| <= 0.999999 |x|", REAL, "1e-9"),
    ("cosh(x) <= exp(0.499999 x^2)", REAL, "1e-9"),
    ("-exp(x) >= -x^2", "0..1", "1"),
]
