"""The index set of Theorem 2.4, printed with output weights μ ≥ 0 for the spare units."""

from functools import partial

import numpy as np
from sympy import Integral, S, latex, symbols

import asymptotics as asy
from asymptotics.reporting import Formula, Text
from asymptotics_papers.rynkiewicz.gains import compare
from asymptotics_papers.rynkiewicz.settings import DEFAULT

MODEL = DEFAULT.settings["(c) k⁰ = 0, k = 1"]
x, t = symbols("x", real=True), symbols("t", positive=True)
CURVATURE = 6 * x**2 - 6 * x + 1  # orthogonal to 1 and x on [0, 1]


def law(run: asy.Run, model: asy.ReluModel, signed: bool) -> np.ndarray:
    """χ²₁ + sup (μ·G)₊², over μ = ±1 or over μ = 1 alone."""
    limit = asy.extra_unit_law(model.truth, model.inputs, model.spare[0])
    draws, rng = run.pick(quick=30_000, full=400_000), run.rng("law of the index set")
    largest = limit.process.supremum(draws, rng, two_sided=signed)
    return np.maximum(largest, 0) ** 2 + rng.chisquare(limit.df, draws)


def membership(signed: bool) -> asy.Evidence:
    """Can the set hold the limit of the networks −u·φ(x − ½), as u → 0?"""
    bend = t**2 * (1 - t) ** 2 / 2
    identities = [
        asy.Step(
            rf"Let $L(d) = E\,d(X)\,({latex(CURVATURE)})$. It is 0 for a constant.",
            Integral(CURVATURE, (x, 0, 1)), "=", 0,
        ),
        asy.Step(
            r"For $\phi(x - t)$ it is this square.",
            Integral((x - t) * CURVATURE, (x, t, 1)), "=", bend,
        ),
        asy.Step(
            r"Likewise for $\phi(t - x)$.", Integral((t - x) * CURVATURE, (x, 0, t)), "=", bend
        ),
    ]  # fmt: skip
    needed = -bend.subs(t, S.Half)
    least = -S.Infinity if signed else S.Zero  # of L = μ·bend, over the allowed μ
    if least <= needed:
        concave = asy.Step(
            "With μ = −1.", Integral((S.Half - x) * CURVATURE, (x, S.Half, 1)), "=", needed
        )
        return asy.prove(identities, "The set holds it.", goal=concave)
    conclusion = Text(
        r"So $L \ge 0$ on the printed set and on its closure. But the networks "
        r"$-u\,\phi(x - 1/2)$ tend to $f_0$ with one generalised derivative for all $u$, and "
        rf"$L(-\phi(x - 1/2)) = {latex(needed)}$. That limit is missing from the set."
    )
    signs = [asy.Step("", step.left, ">=", 0) for step in identities]
    missing = asy.Step("", Integral((S.Half - x) * CURVATURE, (x, S.Half, 1)), "<", 0)
    squares = asy.Step("A square is not negative.", bend, ">=", 0)
    proof = asy.disprove([*identities, squares], "The set misses it.", goal=[*signs, missing])
    return proof.adding(conclusion)


def check(run: asy.Run, signed: bool) -> asy.Evidence:
    """The exact argument and the simulation must agree."""
    exact = membership(signed)
    # A refutation needs sizes far apart, at all of which the law of the gain has settled.
    plan = dict.fromkeys([30, 300, 3000], run.pick(quick=1800, full=7000))
    [seen] = compare(run, partial(law, signed=signed), [MODEL], plan).values()
    gains = seen.samples[seen.sizes[-1]]
    fits, limit = asy.Estimate.mean(gains), asy.Estimate.mean(law(run, MODEL, signed))
    if exact.verdict == seen.verdict == asy.Verdict.REFUTED:
        verdict, finding = asy.Verdict.REFUTED, "With μ ≥ 0 the set misses every concave direction"
    elif exact.verdict.holds and seen.verdict.holds:
        verdict = seen.verdict
        finding = (
            f"With μ of either sign the law matches exact fits, to {seen.within:.0%} in variance"
        )
    else:
        verdict, finding = asy.Verdict.INCONCLUSIVE, "The simulation does not confirm the algebra"
    return asy.Evidence(
        verdict,
        f"{finding}: the law has mean {limit}, the gain has mean {fits}, and the law's 5% test "
        f"has size {seen.true_size[-1]}.",
        {"law_mean": limit, "gain_mean": fits, "distance": seen.distances[-1]},
        [*(() if exact.verdict.holds else exact.details), seen.figure(MODEL.name)],
    )


claim = asy.Claim(
    id="rynkiewicz/index-set",
    title="Theorem 2.4: the printed index set",
    statement=[
        r"The limit set $\mathcal{D}$ consists of these functions, scaled to norm 1, where $g$ is "
        "in the tangent space of the true network and the sum is over the spare units:",
        Formula(r"g(x) + \sum_i \mu_i\,\phi(w_i \cdot x + b_i), \qquad \mu_i \ge 0."),
    ],
    assumptions=[r"$\Theta$ lets an output weight take either sign, as in the paper's model."],
    rests_on=["rynkiewicz/lemma-2.3"],
    design=(
        "Take $X$ uniform on [0, 1], $f_0 = 0$, and one unit that faces either way and bends in "
        "[0.1, 0.9], so that B-2 holds. The witness is exact. Beside it, exact least-squares fits "
        "to normal noise are compared with the law that the set gives."
    ),
    experiment=partial(check, signed=False),
    control=asy.Control(
        r"The same set, with each $\mu_i$ any real number.", partial(check, signed=True)
    ),
    survives=(
        r"Theorem 2.4 stands with $\mathcal{D}$ as defined before Theorem 2.2, the set of all "
        "limits of generalised derivatives. Only its explicit description changes."
    ),
    remarks=(
        r"As printed, $k - k^0 < t_2 < \cdots < t_{k^0 + 1} \le k$ forces $t_{k^0 + 1} = k$ when "
        r"$k^0 \ge 1$, which leaves no room for a spare unit. We read it as $t_1 < t_2$."
    ),
)
