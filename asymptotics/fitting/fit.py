"""What every group Lasso solver returns."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from asymptotics.fitting.objective import Point
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.reporting import Figure, Plot, Points
from asymptotics.reporting.document import Block, Table, Text
from asymptotics.verdicts.evidence import Result


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """A fitted network. Dead nodes are exact zeros.

    `residual` is the length of the shortest subgradient of the exact objective over the box, in
    float64. `converged` says that it is within the tolerance: the fit is then a stationary point,
    which does not prove it the global minimum.
    """

    heading = "A group Lasso fit"

    network: TanhNetwork
    objective: float
    mean_squared_error: float
    residual: float
    converged: bool
    status: str

    @classmethod
    def at(cls, point: Point, tolerance: float, trouble: str) -> Self:
        """The fit at a float64 point; `trouble` is the explanation if it has not converged."""
        nodes = np.zeros((len(point.lambdas), point.nodes.shape[1]))
        nodes[point.slots] = point.nodes
        converged = bool(point.residual <= tolerance)
        failure = f"not converged: residual {point.residual:.2g} exceeds {tolerance:g} {trouble}"
        return cls(
            network=TanhNetwork.from_nodes(nodes, point.fit.b2),
            objective=point.value,
            mean_squared_error=point.fit.value,
            residual=point.residual,
            converged=converged,
            status="converged" if converged else failure,
        )

    @property
    def summary(self) -> str:
        state = "is a stationary point" if self.converged else "has not converged"
        return f"The fit keeps {self.network.live} of {self.network.hidden} nodes and {state}."

    @property
    def warnings(self) -> list[str]:
        return [] if self.converged else [self.status]

    def facts(self) -> dict[str, Any]:
        return {**vars(self), "network": self.network.to_dict()}

    def describe(self) -> list[Block]:
        header = ["Live nodes", "Objective", "Mean squared error", "Optimality residual"]
        row = [
            f"{self.network.live} of {self.network.hidden}",
            f"{self.objective:.7g}",
            f"{self.mean_squared_error:.7g}",
            f"{self.residual:.1e}",
        ]
        nodes = np.arange(1, self.network.hidden + 1)
        ticks = [(node, str(node)) for node in nodes[:: len(nodes) // 12 + 1]]
        norms = Plot([Points(nodes, self.network.norms)], "node", "its norm", x_ticks=ticks)
        status = Text(self.status, None if self.converged else "unsure")
        return [Table(header, [row]), status, Figure([norms])]
