"""Theorem 2.4: the fall in the sum of squares tends to the supremum of a Gaussian process."""

from collections.abc import Callable, Iterable
from typing import Any

from scipy import stats

from asymptotics import Claim, Control, Estimate, Evidence, LimitCheck, Run, Verdict, compare_to_law
from asymptotics.arrays import Array
from asymptotics.inference.limit_cases import judge_limits, limit_figure
from asymptotics.inference.relu_laws import extra_unit_law, finite_support_law, regular_law
from asymptotics.reporting import Bullets, Formula, Table
from verify.rynkiewicz.settings import DEFAULT, Design, Setting

GAIN = "Over-fitting by exact least squares"


def supremum_law(run: Run, setting: Setting) -> Any:
    """The theorem's law, from the covariance kernel: exact in (a), and as draws in (b) and (c)."""
    draws, rng = run.pick(quick=30_000, full=400_000), run.rng(f"law {setting.name}")
    if setting.case == "a":
        return regular_law(setting.truth, setting.inputs)
    if setting.case == "b":
        return finite_support_law(setting.truth, setting.inputs, len(setting.units)).sample(
            draws, rng
        )
    return extra_unit_law(setting.truth, setting.inputs, setting.units[-1]).sample(draws, rng)


def counting_law(run: Run, setting: Setting) -> Any:
    return stats.chi2(3 * len(setting.units) + 1)


def gains(run: Run, setting: Setting, n: int, reps: int) -> Array:
    return run.sweep(f"gain {setting.name}", setting.gain, [n], reps).samples()[n]


def compare(
    run: Run, law: Callable[[Run, Setting], Any], settings: Iterable[Setting]
) -> dict[str, LimitCheck]:
    design = run.pick(quick={10: 400, 70: 400, 500: 1200}, full={10: 4000, 100: 4000, 1000: 8000})

    def check(setting: Setting, design: dict[int, int]) -> LimitCheck:
        samples = {n: run.shared(gains, setting, n, reps) for n, reps in design.items()}
        return compare_to_law(samples, law(run, setting))

    checks = {setting: check(setting, design) for setting in settings}
    if Verdict.of_all(*(c.verdict for c in checks.values())) is Verdict.INCONCLUSIVE:
        longer = design | {2 * max(design): design[max(design)]}
        checks |= {s: check(s, longer) for s, c in checks.items() if not c.verdict.holds}
    return {setting.name: c for setting, c in checks.items()}


def tails(design: Design, checks: dict[str, LimitCheck]) -> Table:
    rows = []
    for setting in (setting for setting in design.settings.values() if setting.case == "c"):
        check, law = (
            checks[setting.name],
            extra_unit_law(setting.truth, setting.inputs, setting.units[-1]),
        )
        for u in (6, 9, 12, 15):
            p = 1 - float(check.law.cdf(u))
            limit = Estimate.normal(p, (p * (1 - p) / check.law.draws) ** 0.5)
            fits = Estimate.proportion(check.samples[check.sizes[-1]] > u)
            rows.append((setting.name, str(u), str(fits), str(limit), f"{law.davies_bound(u):.4f}"))
    header = ["setting", "u", "exact fits", "limit law", "Davies's bound"]
    return Table(header, rows, "The chance that the gain exceeds u, at the last n.")


def experiment(run: Run) -> Evidence:
    checks = compare(run, supremum_law, run.settings.settings.values())
    figures = [limit_figure(name, check) for name, check in checks.items()]
    return judge_limits(
        checks, GAIN, "the Gaussian supremum", [*figures, tails(run.settings, checks)]
    )


def control(run: Run) -> Evidence:
    checks = compare(run, counting_law, run.settings.settings.values())
    name = max(checks, key=lambda name: checks[name].distances[-1].value)
    return judge_limits(
        checks, GAIN, "the χ² that counts parameters", [limit_figure(name, checks[name])]
    )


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
    design=[
        f"There is one input, the noise is normal with σ = {DEFAULT.sigma}, and $f_0$ is 0 or "
        "$(x - 1/2)_+$. (A larger σ has the same limit, but needs a larger n.) Every replicate "
        "draws new inputs and finds the exact global minimum. The law is built from the "
        "covariance kernel, without fitting anything.",
        Bullets(
            [
                r"(a) No spare unit, $X$ uniform on [0, 1]. The law is $\chi^2$ with $2k^0 + 1$ "
                "degrees of freedom.",
                "(b) One free spare unit, $X$ on 3 equally spaced points (6 if $k^0 = 1$). The law "
                "is the largest squared projection of a normal vector on finitely many cones.",
                "(c) One spare unit, facing either way, $X$ uniform. Its kink lies in [0.1, 0.9]; "
                "if $k^0 = 1$, in [0.1, 0.3] or [0.7, 0.9], while the other unit faces right and "
                r"bends in [0.45, 0.55]. The law is that of (a) plus an independent $\sup G^2$, "
                "where $G$ is the standardised process of hinges, less their tangent part.",
            ]
        ),
        "An exact law exceeds the noise floor once in 1,000. If that leaves the claim undecided, "
        "the undecided settings are taken once to twice the last n.",
    ],
    rests_on=["rynkiewicz/theorem-2.2", "rynkiewicz/index-set"],
    settings=DEFAULT,
    experiment=experiment,
    control=Control(
        r"The gain tends to $\chi^2$ with $3k + 1$ degrees of freedom, one for each parameter. "
        "(With no unit at all, that is right.)",
        control,
    ),
)
