"""Theorem 2.4: the fall in the sum of squares tends to the supremum of a Gaussian process."""

from typing import Any

from scipy import stats

import asymptotics as asy
from asymptotics.reporting import Block, Bullets, Formula
from asymptotics_papers.rynkiewicz.gains import compare, tails
from asymptotics_papers.rynkiewicz.settings import DEFAULT, STARTS, Design

GAIN = "Over-fitting by least squares"
NO_LAW = asy.Evidence(asy.Verdict.INCONCLUSIVE, "There is no limit law to compare the fits with.")


def supremum_law(run: asy.Run, model: asy.ReluModel) -> asy.GainLaw:
    draws, rng = run.pick(quick=20_000, full=200_000), run.rng(f"law {model.name}")
    hidden = len(model.units)
    return asy.gain_law(model.truth, model.inputs, hidden, model.spare, draws=draws, seed=rng)


def counting_law(run: asy.Run, model: asy.ReluModel) -> Any:
    return stats.chi2((model.dimension + 2) * len(model.units) + 1)


def experiment(run: asy.Run) -> asy.Evidence:
    if not run.settings.has_law:
        return NO_LAW
    checks = compare(run, supremum_law, run.settings.settings.values())
    evidence = asy.judge_limits(checks, GAIN, "the Gaussian supremum")
    figures = [check.figure(name) for name, check in checks.items()]
    return evidence.adding(*figures, tails(run.settings.one_spare, checks))


def control(run: asy.Run) -> asy.Evidence:
    if not run.settings.has_law:
        return NO_LAW
    checks = compare(run, counting_law, run.settings.settings.values())
    worst = max(checks, key=lambda name: checks[name].distances[-1].value)
    evidence = asy.judge_limits(checks, GAIN, "the χ² that counts parameters")
    return evidence.adding(checks[worst].figure(worst))


def described(design: Design) -> list[str | Block]:
    f, margin = design.truth, design.margin
    noise, inputs = asy.law_name(design.noise), asy.law_name(design.inputs)
    return [
        f"The noise has the law {noise}, centred and scaled to σ = {design.sigma}. (A larger σ has "
        f"the same limit, but needs a larger n.) With one input, $X$ has the law {inputs}, and the "
        f"truth with one unit bends at {f.kinks[0]:g}, by {f.a[0] * abs(f.w[0, 0]):g}. Every "
        "replicate draws new inputs and finds the exact global minimum. The law is built from the "
        "covariance kernel, without fitting anything.",
        Bullets(
            [
                r"(a) No spare unit. The law is $\chi^2$ with $k^0(d + 1) + 1$ degrees of freedom. "
                "For $k^0 = 2$, the kinks are the 30% and 70% points of $X$, and each unit stays "
                "near its own.",
                "(b) One free spare unit, $X$ on 3 of its quantiles (6 if $k^0 = 1$). The law "
                "is the largest squared projection of a normal vector on finitely many cones.",
                f"(c) One spare unit, facing either way. Its kink keeps {margin:.0%} of the inputs "
                "from each edge and 20% from the true kink, while a true unit stays within 5%. The "
                r"law is that of (a) plus an independent $\sup G^2$, where $G$ is the standardised "
                "process of hinges, less their tangent part. The skewed noise is exponential.",
                "With d = 2, $X$ is uniform on $[-1, 1]^2$, and a spare kink is any line within "
                f"1/2 of the origin. The fit is the best of {STARTS} local searches, so its gain "
                "is a lower bound. A search that does not converge counts as failed.",
            ]
        ),
        "If the claim is left undecided, the undecided settings are taken once to twice the last "
        "n. Each round spends half of the error rates.",
    ]


claim = asy.Claim(
    id="rynkiewicz/theorem-2.4",
    title="Theorem 2.4: over-fitting tends to the supremum of a Gaussian process",
    statement=[
        "Fit a ReLU network with $k$ units by least squares, when the truth $f_0$ needs $k^0$. "
        "The gain is the fall in the sum of squares, in units of the noise variance:",
        Formula(
            r"\frac{\mathrm{SSE}(f_0) - \mathrm{SSE}(\hat{f})}{\sigma^2} \to "
            r"\sup_{d \in \mathcal{D}} \left(\max\{W(d), 0\}\right)^2"
        ),
        r"in distribution. Here $\mathcal{D}$ holds the limits of $(f - f_0)/\|f - f_0\|_2$ as "
        r"$f \to f_0$, and $W$ is the centred Gaussian process with covariance "
        r"$E\,d_1(X)\,d_2(X)$.",
    ],
    assumptions=[
        r"$Y = f_0(X) + \varepsilon$, with noise of mean 0 and variance $\sigma^2$ given $X$.",
        "B-1: along any path out of $f_0$, the risk grows quadratically in the distance.",
        r"B-2: the functions $(f - f_0)/\|f - f_0\|_2$ form a Donsker class. It holds "
        "in the settings below, but not for a free spare unit (rynkiewicz/bounded-overfitting).",
        r"$\mathcal{D}$ is the true limit set, where a spare unit's output weight has any sign. "
        r"The printed set asks for $\mu \geq 0$.",
    ],
    design=described,
    rests_on=["rynkiewicz/theorem-2.2", "rynkiewicz/index-set"],
    settings=DEFAULT,
    experiment=experiment,
    control=asy.Control(
        r"The gain tends to $\chi^2$ with $k(d + 2) + 1$ degrees of freedom, one for each "
        "parameter. (With no unit at all, that is right.)",
        control,
    ),
)
