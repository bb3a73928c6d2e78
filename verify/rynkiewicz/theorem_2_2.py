"""Theorem 2.2: on one sample, the gain is the supremum of the squared score, up to o_P(1)."""

from functools import partial

import numpy as np

import asymptotics as asy
from asymptotics.reporting import Cloud, Figure, Formula, Line, Plot, Table
from asymptotics_papers.rynkiewicz.settings import DEFAULT

WITHIN = 0.15  # of the gap at the first n: a gap of order n^(−1/2) falls to about half of this


def trial(
    n: int, rng: np.random.Generator, model: asy.ReluModel, scores: dict[str, asy.ScoreSupremum]
) -> dict[str, float]:
    x, noise = model.sample(n, rng)
    return {"gain": float(model.gain_on(x, noise))} | {k: s(x, noise) for k, s in scores.items()}


def both_sides(run: asy.Run, model: asy.ReluModel) -> asy.Study:
    index_sets = {"whole": model.spare[0], "tangent": None}
    scores = {k: asy.ScoreSupremum.of(model.truth, model.inputs, s) for k, s in index_sets.items()}
    sizes = [30, 150, 750, 3750 if model.truth.hidden == 0 else 1500]  # two units cost O(n²)
    reps, both = run.pick(quick=160, full=1200), partial(trial, model=model, scores=scores)
    return run.sweep(f"both sides {model.name}", both, sizes, reps)


def check(run: asy.Run, index_set: str) -> asy.Evidence:
    """Does the gap between the gain and the supremum over this index set vanish?"""
    slopes, verdicts, gaps, clouds, rows = {}, [], [], [], []
    for colour, model in enumerate(DEFAULT.one_spare):
        study = run.shared(both_sides, model)
        frame = study.frame.assign(gap=abs(study.frame["gain"] - study.frame[index_set]))
        rate = asy.fit_rate(frame["n"], frame["gap"])
        slopes[f"slope {model.name}"] = rate.estimate
        draws = {n: gap.to_numpy() for n, gap in frame.groupby("n")["gap"]}
        verdicts.append(asy.compare_to_law(draws, 0, within=WITHIN).verdict)
        means = {n: asy.Estimate.mean(gap.dropna()) for n, gap in frame.groupby("n")["gap"]}
        gaps.append(asy.Estimate.points(list(means), means.values(), model.name, colour))
        last = frame[frame["n"] == max(means)]
        clouds.append(Cloud(last[index_set], last["gain"], model.name, colour))
        slope, failed = str(rate.estimate), str(len(study.failures))
        rows.append((model.name, verdicts[-1].badge, slope, str(means[max(means)]), failed))
    verdict = asy.Verdict.of_all(*verdicts)
    finding = {
        "supported": f"vanishes, to within {WITHIN:.0%} of its size at the first n",
        "refuted": "does not vanish, even as slowly as 1/log n",
    }.get(verdict, "may or may not vanish")
    plots = [
        Plot(gaps, "n", "mean |gain − supremum|", x_scale="log", y_scale="log"),
        Plot([Line([0, 12], [0, 12], "", None), *clouds], "supremum", "gain", "At the last n"),
    ]
    return asy.Evidence(
        verdict,
        f"On the same sample, the gap between the two sides {finding}: its mean has slopes "
        f"{' and '.join(map(str, slopes.values()))} against n, on log scales.",
        slopes,
        [Figure(plots), Table(["setting", "verdict", "slope", "last mean gap", "failed"], rows)],
    )


claim = asy.Claim(
    id="rynkiewicz/theorem-2.2",
    title="Theorem 2.2: the fall in the sum of squares is a supremum of squared scores",
    statement=[
        r"With $\mathcal{D}$ the set of limits of $(f - f_0)/\|f - f_0\|_2$ as $f \to f_0$,",
        Formula(
            r"\mathrm{SSE}(f_0) - \mathrm{SSE}(\hat{f}) = \sup_{d \in \mathcal{D}} \left(\max"
            r"\left\{ \frac{1}{\sqrt{n}} \sum_{t=1}^{n} \varepsilon_t d(X_t), 0 \right\}\right)^2 "
            "+ o_P(1)."
        ),
    ],
    assumptions=["B-1.", "B-2, which the design meets by restricting the spare kink."],
    rests_on=["rynkiewicz/lemma-2.1", "rynkiewicz/assumption-b1", "rynkiewicz/assumption-b2"],
    design=(
        "The two settings (c) of Theorem 2.4: $X$ is uniform on [0, 1], $f_0$ is 0 or "
        f"$(x - 1/2)_+$, the noise is normal with σ = {DEFAULT.sigma}, and one spare kink keeps "
        "from the edges and the true kink. Each sample gives both sides, in units of σ²: the left "
        r"by exact least squares, and the right with the norms of the input law. The gap must "
        "tend to 0 in probability. Its size at the first n is its 90% quantile there."
    ),
    experiment=partial(check, index_set="whole"),
    control=asy.Control(
        r"The same, with $\mathcal{D}$ cut down to the tangent space, as in a regular model.",
        partial(check, index_set="tangent"),
    ),
)
