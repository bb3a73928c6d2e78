"""The empirical risk Rₙ of tanh networks with one input, at its worst over the box ‖α‖∞ ≤ W."""

import numpy as np
from numpy.polynomial import chebyshev, legendre

from asymptotics.arrays import Array
from asymptotics.networks.tanh import TanhNetwork

STARTS, STEPS = 24, 60


def largest_deviation(
    truth: TanhNetwork,
    x: Array,
    noise: Array,
    variance: float,
    hidden: int,
    box: float,
    rng: np.random.Generator,
) -> float:
    """sup |Rₙ − R| for x uniform on [−1, 1], by projected ascent from many starts.

    With g = f − f*, Rₙ − R = (Pₙ − P)g² − 2Pₙ(εg) + Pₙε² − σ². As g is smooth, the sample enters
    only through weights on a few interpolation nodes.
    """
    nodes, quadrature = legendre.leggauss(int(16 + 10 * max(box, np.abs(truth.u).max(initial=0))))
    basis, at_nodes = (chebyshev.chebvander(points, len(nodes) - 1) for points in (x, nodes))
    moments = np.column_stack([basis.mean(axis=0), noise @ basis / len(x)])
    mass, noisy = np.linalg.solve(at_nodes.T, moments).T
    square, offset = mass - quadrature / 2, np.mean(noise**2) - variance
    target = truth(nodes[:, None])

    signs = np.repeat([1.0, -1.0], STARTS)
    alpha = rng.uniform(-2 * box, 2 * box, (2 * STARTS, 3 * hidden + 1)).clip(-box, box)
    best = 0.0
    for step in np.geomspace(box / 2, box / 200, STEPS):
        u, b, v = np.split(alpha[:, :-1, None], 3, axis=1)
        unit = np.tanh(u * nodes + b)
        g = (v * unit).sum(axis=1) + alpha[:, -1:] - target
        best = max(best, np.abs(g**2 @ square - 2 * g @ noisy + offset).max())
        pull, inner = (square * g - noisy)[:, None], v * (1 - unit**2)
        gradient = [(pull * part).sum(axis=2) for part in (inner * nodes, inner, unit, 1.0)]
        alpha = (alpha + step * signs[:, None] * np.sign(np.hstack(gradient))).clip(-box, box)
    return float(best)


def steepest_gradient(x: Array, y: Array, box: float) -> float:
    """max ‖∇Rₙ‖ for one node, over a grid on the box that holds its corners and its centre."""
    grid, steepest = np.linspace(-box, box, 5), 0.0
    v, b2 = (part.ravel() for part in np.meshgrid(grid, grid[[0, -1]]))
    for u in grid[2:]:  # flipping the node's signs covers u < 0
        for b in grid:
            unit = np.tanh(u * x + b)
            slopes = np.array([(1 - unit**2) * x, 1 - unit**2, unit, np.ones_like(x)])
            means = slopes @ np.column_stack([unit, np.ones_like(x), y]) / len(x)
            gradients = 2 * means @ [v, b2, -np.ones_like(v)]
            gradients[:2] *= v
            steepest = max(steepest, np.linalg.norm(gradients, axis=0).max())
    return float(steepest)
