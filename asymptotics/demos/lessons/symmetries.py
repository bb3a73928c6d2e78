"""A tanh network's weights converge only up to sign flips and the order of its nodes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

import asymptotics as asy
from asymptotics.demos import BLACK, Demo, Slide, errors
from asymptotics.reporting import Formula, Plot, Points

TRUTH = asy.TanhNetwork.from_nodes([(2, 1.5, 1.5), (1, -1.5, -1)])  # a node is (u, b, v)
MODEL = asy.TanhModel(TRUTH, noise=stats.norm(0, 0.1), inputs=stats.uniform(-4, 8))


@dataclass(frozen=True)
class Settings:
    align: bool = True  # whether to flip and reorder the nodes before comparing them
    sizes: tuple[int, ...] = (100, 400, 1600, 6400, 25_600)
    reps: int = 14

    def broken(self) -> list[str]:
        return [] if self.align else ["the distance ignores sign flips and the order of the nodes"]


def experiment(s: Settings, seed: int) -> Slide:
    def trial(n: int, rng: np.random.Generator) -> dict[str, Any]:
        X, y = MODEL.sample(n, rng)
        fit = asy.fit_group_lasso(X, y, 2, penalty=0, box=5, seed=int(rng.integers(2**31)))
        net = fit.network
        raw = np.linalg.norm(np.append(net.nodes - TRUTH.nodes, net.b2))
        distance = asy.distance_to_minimal(net, TRUTH) if s.align else raw
        weights = dict(zip(["u1", "b1", "u2", "b2"], net.nodes[:, :2].flat, strict=True))
        return {"distance": distance if fit.converged else np.nan, **weights}

    study = asy.sweep(trial, s.sizes, s.reps, seed=seed)
    rate = asy.fit_rate(study, error="distance", theory="n^-1/2", seed=seed)
    fits, copies = study.frame, np.vstack([TRUTH.nodes, -TRUTH.nodes])
    layers = [
        *(Points(fits[f"u{i}"], fits[f"b{i}"], f"fitted node {i}", i - 1) for i in (1, 2)),
        Points(copies[:, 0], copies[:, 1], "± a true node", BLACK),
    ]
    plots = [
        Plot(layers, "weight $u$", "bias $b$", "One function, several sets of weights"),
        errors(rate, "To the nearest copy of the truth" if s.align else "To the truth as written"),
    ]
    return Slide(rate, plots, "Two nodes have 2!·2² = 8 equivalent sets of weights.")


demo = Demo(
    title="The symmetries of a network",
    statement=[
        r"Fit $f(x) = \sum_i v_i \tanh(u_i x + b_i) + c$ by least squares. Reordering the nodes, "
        r"or negating one's $(u, b, v)$, keeps $f$. The weights converge at the usual rate:",
        Formula(r"E\, d(\hat{\alpha}_n, \alpha^*) \asymp n^{-1/2}."),
    ],
    assumptions=[
        "The fit has as many nodes as the truth needs.",
        "The distance d is the least over sign flips and orderings.",
    ],
    settings=Settings(),
    experiment=experiment,
    failures={"symmetries-ignored": {"align": "false", "reps": "30"}},
    largest_n=10**6,
)
