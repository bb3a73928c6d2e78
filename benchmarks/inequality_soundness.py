"""Random inequalities whose truth an independent oracle knows: is any verdict wrong?

    python benchmarks/inequality_soundness.py --count 2000 --seed 0

Each is f(x) <= g(x) + c on a range, with c placed a margin above or below the greatest f − g. Half
the margins are below 2⁻⁶⁰ of the sides. The oracle is mpmath at 1,000 bits: it tries every point of
an integer range, and on a real one refines each local maximum of a grid by golden sections.
"""

import argparse
import time
from collections import Counter

import mpmath
import numpy as np

import asymptotics as asy

mp = mpmath.MPContext()
mp.prec = 1000
GRID, SECTIONS, PLACES = 400, 260, 85
UNARY = {
    "exp({})": mp.exp,
    "exp(-({})^2)": lambda x: mp.exp(-x * x),
    "log(1 + ({})^2)": lambda x: mp.log(1 + x * x),
    "sqrt(1 + ({})^2)": lambda x: mp.sqrt(1 + x * x),
    "gamma(1 + tanh({})^2)": lambda x: mp.gamma(1 + mp.tanh(x) ** 2),
    "1/(2 + cos({}))": lambda x: 1 / (2 + mp.cos(x)),
    "Phi({})": mp.ncdf,
    "abs({})": abs,
    **{f"{name}({{}})": getattr(mp, name) for name in ("sin", "atan", "tanh", "erf", "asinh")},
}
BINARY = {"({} + {})": mp.fadd, "({} - {})": mp.fsub, "({})*({})": mp.fmul}
LEAVES = {"2^-x": lambda x: 2**-x, "(1 - 2^-x)": lambda x: 1 - 2**-x, "1/x": lambda x: 1 / x}


def formula(rng, depth, whole):
    """Its text, and the same function written apart from the parser."""
    if depth == 0:
        if whole:
            text = rng.choice(list(LEAVES))
            return text, LEAVES[text]
        a = int(rng.integers(1, 7))
        return f"{a}*x/4", lambda x: a * x / 4
    table = UNARY if rng.random() < 0.65 else BINARY
    text = str(rng.choice(list(table)))
    texts, parts = zip(
        *(formula(rng, depth - 1, whole) for _ in range(text.count("{}"))), strict=True
    )
    return text.format(*texts), lambda x: table[text](*(part(x) for part in parts))


def greatest(h, low, high, whole):
    if whole:
        return max(h(mp.mpf(k)) for k in range(low, high + 1))
    with mp.workprec(100):
        grid = mp.linspace(low, high, GRID)
        values = [h(x) for x in grid]
    best = max(h(mp.mpf(low)), h(mp.mpf(high)))
    peaks = [k for k in range(GRID) if values[k] == max(values[max(k - 1, 0) : k + 2])]
    for k in sorted(peaks, key=values.__getitem__)[-3:]:
        a, b = grid[max(k - 1, 0)], grid[min(k + 1, GRID - 1)]
        with mp.workprec(400):
            c = b - (b - a) / mp.phi
            at_c = h(c)
            for _ in range(SECTIONS):
                d = a + b - c
                (c, at_c), (d, at_d) = sorted([(c, at_c), (d, h(d))])
                a, b, c, at_c = (a, d, c, at_c) if at_c > at_d else (c, b, d, at_d)
        best = max(best, h(c))
    return best


def problem(rng, tight):
    whole = rng.random() < 0.4
    (f, left), (g, right) = (formula(rng, int(rng.integers(1, 3)), whole) for _ in "fg")
    low = int(rng.integers(1, 130) if whole else rng.integers(-2, 2))
    high = low + int(rng.integers(1, 40 if whole else 3))
    top, true = greatest(lambda x: left(x) - right(x), low, high, whole), rng.random() < 0.5
    bits = rng.integers(61, 250 if whole else 150) if tight else rng.integers(2, 30)
    bound = top + (1 if true else -1) * mp.mpf(2) ** -int(bits) * (1 if tight else 1 + abs(top))
    constant = f"{int(mp.nint(bound * 10**PLACES))}e-{PLACES}"
    return (
        f"{f} {rng.choice(['<', '<='])} {g} + ({constant})",
        f"{low}..{high}{':int' * whole}",
        true,
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    tally, start = Counter(), time.perf_counter()
    for k in range(options.count):
        tight = k % 2 == 1
        claim, span, true = problem(np.random.default_rng([options.seed, k]), tight)
        verdict = asy.check(claim, x=span).verdict
        tally["tight" if tight else "loose", true, verdict] += 1
        if verdict.holds != true and verdict != "inconclusive":
            print(f"{k}: {verdict}, but it is {true}: {claim} on {span}", flush=True)
    for (kind, true, verdict), count in sorted(tally.items()):
        print(f"{kind:6} {true!s:6} {verdict:13} {count}")
    print(f"{time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()
