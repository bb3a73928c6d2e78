"""After Theorem 2.4: smaller input weights, by a penalty or a box, reduce over-fitting."""

from functools import partial

import numpy as np

import asymptotics as asy
from asymptotics.reporting import Figure, Plot, Table

N = 300  # at which the remedies are compared
REMEDIES = {"l2": (0.1, 1, 10), "l1": (0.3, 1, 3), "box": (3, 1, 0.3)}  # each weakest first
NAMES = {"l2": "$L_2$ penalty", "l1": "$L_1$ penalty", "box": "box"}
TRIFLE = 0.01  # a smaller fall in the mean gain counts as none


def scan(n: int, rng: np.random.Generator) -> asy.HingeScan:
    return asy.HingeScan.of(np.sort(rng.random(n)), rng.normal(size=n))


def gains(n: int, rng: np.random.Generator, output: float) -> dict[str, float]:
    fits = scan(n, rng)
    return {"free": fits.gain()} | {
        f"{kind} {level}": fits.gain(**{kind: level}, output=output)
        for kind, levels in REMEDIES.items()
        for level in levels
    }


def check(run: asy.Run, output: float) -> asy.Evidence:
    """Does each stronger remedy lower the mean gain further, when |a| ≤ output?"""
    study = run.sweep(
        "remedies", partial(gains, output=output), [N], run.pick(quick=500, full=8000)
    )
    frame, rows, falls = study.frame, [], {}
    free = asy.Estimate.mean(frame["free"])
    for kind, levels in REMEDIES.items():
        columns = ["free", *(f"{kind} {level}" for level in levels)]
        for level, weaker, column in zip(levels, columns, columns[1:], strict=False):
            fall = falls[f"fall {column}"] = asy.Estimate.mean(frame[weaker] - frame[column])
            rows.append([NAMES[kind], str(level), str(asy.Estimate.mean(frame[column])), str(fall)])
    least = min(falls.values(), key=lambda fall: fall.value)
    verdict = least.above(TRIFLE)
    finding = {
        "supported": "Each stronger penalty or tighter box lowers",
        "refuted": "A penalty or a box does not lower",
    }.get(verdict, "A penalty or a box may or may not lower")
    header = ["remedy", "constant", "mean gain", "fall from the weaker remedy"]
    caption = f"At n = {N}, on the same {len(frame):,} samples. {len(study.failures)} fits failed."
    table = Table(header, [["none", "", str(free), ""], *rows], caption)
    summary = f"{finding} the mean gain of {free} at n = {N}: the least fall is {least}."
    return asy.Evidence(verdict, summary, {"free": free, **falls}, [table])


def boxed(n: int, rng: np.random.Generator) -> dict[str, float]:
    fits = scan(n, rng)
    return {"no box": fits.gain(), "all weights at most 1": fits.gain(box=1)}


def experiment(run: asy.Run) -> asy.Evidence:
    reps = run.pick(quick=[800, 500, 400, 200], full=[6000, 4000, 3000, 1500])
    study = run.sweep("fixed box", boxed, [30, 300, 3000, 30_000], reps)
    growths = {column: asy.fit_growth(study.samples(column)) for column in study.columns}
    layers = [growth.points(label, i) for i, (label, growth) in enumerate(growths.items())]
    box = growths["all weights at most 1"]
    rises = box.slope.above(0).holds
    caption = (
        f"A fixed box lowers the curve{', but it still rises' * rises}: inside it the slope "
        rf"against $\log \log n$ is {box.slope}. {box.failed} fits failed."
    )
    figure = Figure([Plot(layers, "log log n", "mean gain")], caption)
    return check(run, 1).adding(figure, slope_in_box=box.slope, rises_in_box=rises)


claim = asy.Claim(
    id="rynkiewicz/weight-decay",
    title="Weight decay reduces over-fitting",
    statement=(
        "Over-fitting can be reduced by reducing the size of the input weights $(w_i, b_i)$: by "
        "an $L_2$ penalty, an $L_1$ penalty, or a smaller parameter set."
    ),
    assumptions=[r"$\Theta$ bounds the output weights, and still contains $f_0$."],
    rests_on=["rynkiewicz/theorem-2.4"],
    design=(
        r"$X$ is uniform on [0, 1], $f_0 = 0$, and the noise is standard normal. One unit with "
        r"$|a| \le 1$ minimises the sum of squares plus $\lambda (w^2 + b^2)$ or "
        r"$\lambda (|w| + |b|)$, or has $|w|$ and $|b|$ in a box. Every data point is tried as the "
        "kink, facing either way, with the best weights in closed form. The baseline has no bound "
        f"at all. Each fall in the mean gain must exceed {TRIFLE} by four standard errors."
    ),
    experiment=experiment,
    control=asy.Control(
        "The same remedies work with no bound on the output weight. (They cannot: a larger $a$ "
        "undoes any shrinking of $w$ and $b$.)",
        partial(check, output=np.inf),
    ),
    remarks=(
        "The remedies act at a given $n$. They do not bound the gain as $n$ grows, since the "
        "narrow hinges that break B-2 need only small weights."
    ),
)
