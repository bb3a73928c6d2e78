"""After Theorem 2.4: "the degree of over-fitting is bounded in probability"."""

from functools import partial

import numpy as np
import sympy as sp
from scipy.spatial import ConvexHull

from asymptotics import Claim, Control, Estimate, Evidence, Run, Verdict
from asymptotics.arrays import Array
from asymptotics.fitting.relu.exact import relu_gain
from asymptotics.inference.growth import Growth, fit_growth
from asymptotics.inference.relu.geometry import HingeGeometry, hinge_geometry
from asymptotics.inference.relu.scans import spike_gain
from asymptotics.networks.relu import Kinks, hinges
from asymptotics.reporting import Block, Bullets, Figure, Formula, Heading, Line, Plot, Table, Text

MARGIN = 0.1  # of the repair
HEURISTIC = 2  # the gain of a free unit should grow like 2·log log n


def gain(n: int, rng: np.random.Generator, margin: float) -> Array:
    return relu_gain(rng.random(n), 0, rng.normal(size=n), Kinks((margin, 1 - margin)))


def growth(run: Run, margin: float) -> Growth:
    sizes = run.pick(quick=[30, 300, 3000, 30_000], full=[30, 300, 3000, 30_000, 300_000])
    reps = run.pick(quick=[1200, 600, 600, 250], full=[8000, 4000, 4000, 2000, 500])
    study = run.sweep(f"growth {margin}", partial(gain, margin=margin), sizes, reps)
    return fit_growth(study.samples())


def is_bounded(run: Run, margin: float) -> Evidence:
    """Is the gain bounded in probability when the kink stays `margin` from the edges?"""
    exact, seen = hinge_geometry(margin), run.shared(growth, margin)
    slope = f"the mean gain has slope {seen.slope} against log log n"
    numbers: dict[str, Estimate | str | int] = {
        "inner_product": str(exact.correlation),
        "curve_length": str(exact.length),
        "slope": seen.slope,
        "failed": seen.failed,
    }
    if exact.endless and seen.grows:
        summary = (
            "One spare unit can bend ever closer to the edge of the data, in infinitely many "
            f"nearly orthogonal directions, so over-fitting is unbounded: {slope}."
        )
        details = [*witness(exact), *comparison(run), *faster(run)]
        trusted = ["The multivariate central limit theorem, and Slepian's inequality."]
        return Evidence(Verdict.REFUTED, summary, numbers, details, trusted)
    if exact.length.is_finite and seen.is_flat(HEURISTIC):
        summary = f"With the kink {margin} from the edges, over-fitting does not grow: {slope}."
        curve = Text(
            f"The normalised hinges now trace a curve of finite length ${sp.latex(exact.length)}$ "
            "in $L^2$, and no two have inner product below "
            f"${sp.latex(exact.least_correlation)}$: the witness is gone."
        )
        return Evidence(Verdict.SUPPORTED, summary, numbers, [curve])
    summary = f"The simulation does not confirm the geometry, so try the full profile: {slope}."
    return Evidence(Verdict.INCONCLUSIVE, summary, numbers, comparison(run))


def witness(exact: HingeGeometry) -> list[Block]:
    x, widths = np.linspace(0, 1, 513), 4.0 ** -np.arange(4)
    units = hinges(x, 1 - widths) * np.sqrt(3 / widths**3)
    lines = [Line(x, units[:, j], f"h = {sp.Rational(h)}", j) for j, h in enumerate(widths)]
    return [
        Text(
            "Let $d_h$ be the hinge $(x - 1 + h)_+$, scaled to norm 1 in $L^2$. Symbolic "
            "integration gives, for every width $h$ and $r < 1$, a value that increases with $r$:"
        ),
        Formula(
            rf"\rho(r) = E\,d_h(X)\,d_{{rh}}(X) = {sp.latex(exact.correlation)}, "
            rf"\qquad \lim_{{r \to 0}} \rho(r) = {sp.latex(exact.least_correlation)}"
        ),
        Figure([Plot(lines, "x", "$d_h(x)$", "Hinges of norm 1 that shrink onto the edge")]),
        Bullets(
            [
                r"Fix $r$ and $m$. The hinges of widths $r, r^2, \ldots, r^m$ have pairwise inner "
                r"products of at most $\rho = \rho(r) < 1$.",
                r"Regress $Y$ on one of them. Its coefficient tends to 0, so the fit lies in "
                r"$\Theta$ with probability tending to 1, even if $\Theta$ is bounded.",
                r"So the gain is at least the best of these $m$ fits, which tends in law to "
                r"$\max_j W_j^2$, for standard normal $W_j$ with correlations of at most $\rho$.",
                r"By Slepian's inequality $\max_j W_j$ is stochastically at least "
                r"$\sqrt{\rho}\,Z_0 + \sqrt{1 - \rho}\,\max_j Z_j$, for independent standard "
                r"normal $Z_j$. That grows without limit in $m$, and $m$ was arbitrary: the gain "
                "tends to infinity in probability.",
            ]
        ),
    ]


def comparison(run: Run) -> list[Block]:
    labels = {"any kink": 0, f"kink in [{MARGIN}, {1 - MARGIN}]": MARGIN}
    cases = {label: run.shared(growth, margin) for label, margin in labels.items()}
    free, kept = cases.values()
    scale = np.log(np.log(list(free.samples)))
    guide = free.means[min(free.means)].value + HEURISTIC * (scale - scale[0])
    layers = [case.points(label, colour) for colour, (label, case) in enumerate(cases.items())]
    plot = Plot(
        [Line(scale, guide, "slope 2 (heuristic)", None, "dashed"), *layers],
        "log log n",
        "mean gain",
    )
    rows = [
        [f"{n:,}", f"{len(draws):,}", str(free.means[n]), str(kept.means[n])]
        for n, draws in free.samples.items()
    ]
    rows.append(["slope", "", str(free.slope), str(kept.slope)])
    caption = f"Mean gain of the exact fit. {free.failed + kept.failed} fits failed."
    return [Figure([plot]), Table(["n", "replicates", *cases], rows, caption)]


def spikes(n: int, rng: np.random.Generator) -> dict[str, float]:
    noise, disc = rng.normal(size=n), np.sqrt(rng.random(n)) * np.exp(2j * np.pi * rng.random(n))
    corners = ConvexHull(np.column_stack([disc.real, disc.imag])).vertices
    return {
        "three units, one input": spike_gain(noise),
        "one unit, two inputs on a disc": spike_gain(noise, corners),
    }


def faster(run: Run) -> list[Block]:
    reps = run.pick(quick=[400, 400, 200, 80], full=[3000, 3000, 2000, 800])
    study = run.sweep("spikes", spikes, [30, 300, 3000, 30_000], reps)
    cases = {label: fit_growth(study.samples(label), np.log) for label in study.columns}
    exact = fit_growth(run.shared(growth, 0).samples, np.log).points("one unit, one input", 0)
    layers = [
        case.points(f"{label}, at least", i) for i, (label, case) in enumerate(cases.items(), 2)
    ]
    slopes = " and ".join(str(case.slope) for case in cases.values())
    return [
        Heading("With more units or more inputs it grows faster"),
        Text(
            "Three spare units can put a hat on any one observation. With two inputs, one unit can "
            "cut off any corner of the convex hull, and on a disc there are about $n^{1/3}$. "
            r"Fitting the best such point bounds the gain from below, by about $2 \log n$ and "
            rf"$\frac{{2}}{{3}} \log n$. The slopes against $\log n$ are {slopes}."
        ),
        Figure(
            [Plot([*layers, exact], "log n", "mean gain")],
            f"Weights are unbounded here. {len(study.failures)} replicates failed.",
        ),
    ]


claim = Claim(
    id="rynkiewicz/bounded-overfitting",
    title="Over-fitting is bounded in probability",
    statement=[
        "The paper concludes from Theorem 2.4 that, for a ReLU network with more units than the "
        "truth needs, the degree of over-fitting is bounded in probability:",
        Formula(r"\frac{\mathrm{SSE}(f_0) - \mathrm{SSE}(\hat{f})}{\sigma^2} = O_P(1)"),
    ],
    assumptions=[
        r"$Y = f_0(X) + \varepsilon$, with noise of mean 0 and variance $\sigma^2$ given $X$.",
        r"The parameter set $\Theta$ may be bounded. The witness needs only that it contains "
        "the parameters that are all at most 1 in size.",
    ],
    rests_on=["rynkiewicz/theorem-2.4", "rynkiewicz/assumption-b2"],
    design=(
        "Take $X$ uniform on [0, 1], $f_0 = 0$ and one unit. The witness is exact, and covers a "
        "bounded parameter set. Beside it, exact global fits to normal noise, with unbounded "
        r"weights, give the mean gain at each n and its slope against $\log \log n$. The verdict "
        "needs both to agree; a flat mean is taken for a growing one once in 10,000."
    ),
    experiment=partial(is_bounded, margin=0),
    control=Control(
        f"In the same model the gain is bounded in probability if the kink is kept "
        f"in [{MARGIN}, {1 - MARGIN}].",
        partial(is_bounded, margin=MARGIN),
    ),
    survives=(
        "Theorems 2.2 and 2.4 assume B-2 and stand under it: what fails is the remark that B-2 "
        "always holds for this model. Keep the kink of a spare unit away from the edges of the "
        "inputs and from the true kinks, or take inputs with finite support. The growth is also "
        "very slow: with one input and one spare unit, the gain stays small at any practical n."
    ),
)
