"""The excess risk of a tanh network as a landscape, with Q as its zero set."""

import numpy as np

from asymptotics.networks.optimal import OptimalSet
from asymptotics.networks.risk import Quadrature, Residuals
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.singularities.landscape import Expansion, Landscape, Level, soft_minimum
from asymptotics.singularities.precision import Real, Reals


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
