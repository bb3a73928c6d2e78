"""Theorem 2.4: the fall in the sum of squares tends to the supremum of a Gaussian process."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from scipy import stats

from asymptotics import Claim, Control, Estimate, Evidence, LimitCheck, Run, Verdict, compare_to_law
from asymptotics.arrays import Array
from asymptotics.claims.settings import text
from asymptotics.inference.limit_cases import judge_limits, limit_figure
from asymptotics.inference.relu.laws import extra_unit_law
from asymptotics.inference.relu.limit import GainLaw, gain_law
from asymptotics.reporting import Block, Bullets, Formula, Table
from verify.rynkiewicz.settings import DEFAULT, STARTS, Design, PlaneSetting, Setting

GAIN = "Over-fitting by least squares"
NO_LAW = Evidence(Verdict.INCONCLUSIVE, "There is no limit law to compare the fits with.")


def supremum_law(run: Run, setting: Setting) -> GainLaw:
    """The theorem's law, from the covariance kernel, without fitting anything."""
    draws, rng = run.pick(quick=20_000, full=200_000), run.rng(f"law {setting.name}")
    spare = setting.units[setting.truth.hidden :]
    return gain_law(setting.truth, setting.inputs, len(setting.units), spare, draws=draws, seed=rng)


def counting_law(run: Run, setting: Setting) -> Any:
    inputs = len(setting.inputs) if isinstance(setting, PlaneSetting) else 1
    return stats.chi2((inputs + 2) * len(setting.units) + 1)


def gains(run: Run, setting: Setting, n: int, reps: int) -> Array:
    return run.sweep(f"gain {setting.name}", setting.gains, [n], reps, batch=50).samples()[n]


def compare(
    run: Run, law: Callable[[Run, Setting], Any], settings: Iterable[Setting]
) -> dict[str, LimitCheck]:
    exact = run.pick(quick={10: 400, 70: 400, 500: 1200}, full={10: 3000, 100: 3000, 1000: 6000})
    searched = run.pick(quick={30: 400, 300: 700}, full={30: 2000, 150: 2000, 750: 3000})

    def check(setting: Setting, longer: bool = False) -> LimitCheck:
        design = searched if isinstance(setting, PlaneSetting) else exact
        design = design | ({2 * max(design): design[max(design)]} if longer else {})
        samples = {n: run.shared(gains, setting, n, reps) for n, reps in design.items()}
        return compare_to_law(samples, law(run, setting))

    checks = {setting: check(setting) for setting in settings}
    if Verdict.of_all(*(c.verdict for c in checks.values())) is Verdict.INCONCLUSIVE:
        checks |= {s: check(s, longer=True) for s, c in checks.items() if not c.verdict.holds}
    return {setting.name: c for setting, c in checks.items()}


def tails(design: Design, checks: dict[str, LimitCheck]) -> Table:
    rows = []
    for setting in (design.settings[f"(c) k⁰ = {k}, k = {k + 1}"] for k in (0, 1)):
        check = checks[setting.name]
        process = extra_unit_law(setting.truth, setting.inputs, setting.units[-1])
        for u in (6, 9, 12, 15):
            fits = Estimate.proportion(check.samples[check.sizes[-1]] > u)
            limit, bound = cast(GainLaw, check.law).tail(u), process.davies_bound(u)
            rows.append((setting.name, str(u), str(fits), str(limit), f"{bound:.4f}"))
    header = ["setting", "u", "exact fits", "limit law", "Davies's bound"]
    return Table(header, rows, "The chance that the gain exceeds u, at the last n.")


def experiment(run: Run) -> Evidence:
    if not run.settings.has_law:
        return NO_LAW
    checks = compare(run, supremum_law, run.settings.settings.values())
    details: list[Block] = [
        *(limit_figure(*item) for item in checks.items()),
        tails(run.settings, checks),
    ]
    return judge_limits(checks, GAIN, "the Gaussian supremum", details)


def control(run: Run) -> Evidence:
    if not run.settings.has_law:
        return NO_LAW
    checks = compare(run, counting_law, run.settings.settings.values())
    name = max(checks, key=lambda name: checks[name].distances[-1].value)
    return judge_limits(
        checks, GAIN, "the χ² that counts parameters", [limit_figure(name, checks[name])]
    )


def described(design: Design) -> list[str | Block]:
    f, margin = design.relu, design.margin
    return [
        f"The noise has the law {text(design.noise)}, centred and scaled to σ = {design.sigma}. (A "
        "larger σ has the same limit, but needs a larger n.) With one input, $X$ has the law "
        f"{text(design.inputs)}, and the truth with one unit bends at {f.kinks[0]:g}, by "
        f"{f.a[0] * abs(f.w[0, 0]):g}. Every replicate draws new inputs and finds the exact global "
        "minimum. The law is built from the covariance kernel, without fitting anything.",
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
        "An exact law exceeds the noise floor once in 1,000. If that leaves the claim undecided, "
        "the undecided settings are taken once to twice the last n.",
    ]


claim = Claim(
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
    control=Control(
        r"The gain tends to $\chi^2$ with $k(d + 2) + 1$ degrees of freedom, one for each "
        "parameter. (With no unit at all, that is right.)",
        control,
    ),
)
