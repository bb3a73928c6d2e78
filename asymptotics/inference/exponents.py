"""The Łojasiewicz exponent of a tanh network's excess risk, whose zero set is Q."""

import numpy as np

from asymptotics.errors import InputError, whole
from asymptotics.networks.optimal import MOST_NODES, OptimalSet
from asymptotics.networks.risk import Quadrature, Residuals
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.singularities.exponents import lojasiewicz_exponent
from asymptotics.singularities.landscape import Expansion, Landscape, Level, soft_minimum
from asymptotics.singularities.precision import Real, Reals
from asymptotics.singularities.results import Exponent
from asymptotics.singularities.search import Options, search

__all__ = ["Exponent", "lojasiewicz_exponent", "risk_exponent"]


def risk_exponent(
    truth: TanhNetwork,
    redundant: int,
    law: Quadrature | None = None,
    *,
    box: float = 1.6,
    octaves: int = 6,
    starts: int = 16,
    seed: int = 0,
) -> Exponent:
    """The least ν with E(f_α − f*)² ≥ C·d(α, Q)^ν, where Q holds the networks equal to f*.

    Parameters
    ----------
    truth, redundant
        f*, and how many more nodes than it f_α has.
    law
        That of X, by default uniform on [−1, 1]ᵈ.
    box, octaves
        The search keeps ‖α‖∞ ≤ `box`, and halves the distance from 1/4, for `octaves` radii.
    starts, seed
        The number of random starts, and their seed.

    Examples
    --------
    >>> round(asy.risk_exponent(asy.TanhNetwork.from_nodes([(1, 0, 1)]), redundant=0).exponent)
    2
    """
    options = Options(box, starts, seed)
    redundant = whole("redundant", redundant, int(not truth.live), MOST_NODES - truth.live)
    radii = [2.0 ** -(2 + octave) for octave in range(whole("octaves", octaves, 4, 24))]
    if abs(np.append(truth.nodes, truth.b2)).max() > box:
        raise InputError(f"the truth lies outside the box ‖α‖∞ ≤ {box}")
    landscape = RiskLandscape(truth, redundant, law or Quadrature.uniform(truth.inputs), box)
    return search(landscape, radii, dict.fromkeys(landscape.names, 0.0), options)


class RiskLandscape(Landscape):
    """f(α) = E(f_α − f*)² and d(α, Q), over networks with `redundant` nodes to spare."""

    most_digits = 150

    def __init__(self, truth: TanhNetwork, redundant: int, law: Quadrature, box: float) -> None:
        shape = TanhNetwork.from_nodes(np.zeros((truth.live + redundant, truth.inputs + 2)))
        self.dimension, self.box, self._shape = shape.nodes.size + 1, box, shape.nodes.shape
        self._optimal, self._residuals = OptimalSet(shape, truth), Residuals(truth, law)
        nodes, inputs = range(1, shape.hidden + 1), range(1, shape.inputs + 1)
        weights = ["u"] if len(inputs) == 1 else [f"u{k}" for k in inputs]
        self.names = [f"{name}[{i}]" for i in nodes for name in (*weights, "b", "v")] + ["b₂"]

    def value(self, x: Reals) -> Real:
        residuals = self._residuals(x)
        return residuals @ residuals

    def expansion(self, x: Reals) -> Expansion:
        """Gauss and Newton's: H = 2JᵀJ."""
        residuals, jacobian = self._residuals.with_jacobian(x)
        gradient, root = 2 * residuals @ jacobian, jacobian * 2**0.5
        return Expansion(residuals @ residuals, gradient, root, is_root=True)

    def level(self, x: Reals) -> Level:
        offsets = self._optimal.offsets(self._network(x))
        distances = np.sqrt((offsets**2).sum(axis=1))
        return soft_minimum(distances, offsets / distances[:, None])

    def distance(self, x: Reals) -> float:
        return self._optimal.distance(self._network(x))

    def _network(self, x: Reals) -> TanhNetwork:
        return TanhNetwork.from_nodes(x[:-1].reshape(self._shape), x[-1])
