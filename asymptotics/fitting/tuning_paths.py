"""A path of fits with a score for each, and the choice among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from asymptotics.arrays import Array, Index
from asymptotics.fitting.fit import Fit
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.reporting import Block, Cloud, Figure, Line, Plot, Points, Table, Text
from asymptotics.reporting.plots import Layer, Scale
from asymptotics.verdicts.evidence import Result

Criterion = Literal["aic", "bic", "cv"]
CRITERIA: tuple[Criterion, ...] = ("aic", "bic", "cv")


def parameters(nodes: int, inputs: int) -> int:
    return nodes * (inputs + 2) + 1


def information(fit: Fit, n: int, criterion: str) -> float:
    """n·log(mean squared error) + c·(k(d + 2) + 1) for k live nodes: c = 2 (AIC) or log n (BIC)."""
    per_parameter = {"aic": 2.0, "bic": np.log(n)}[criterion]
    size = parameters(fit.network.live, fit.network.inputs)
    return float(n * np.log(max(fit.mean_squared_error, 1e-300)) + per_parameter * size)


def most_nodes(n: int, inputs: int) -> int:
    """The most nodes that AIC and BIC may choose, since near p = n any noise is fitted exactly.

    A network needs 2 rows a parameter, and a single node 1.5.
    """
    return max((n // 2 - 1) // (inputs + 2), int(n >= 1.5 * parameters(1, inputs)))


@dataclass(frozen=True, eq=False, repr=False)
class TunedPath(Result):
    """Fits by falling penalty. A fit with too many parameters for the rows scores infinity.

    `errors` are the standard errors of each score's difference from the least: zero, except for
    cross-validation. The choice is the fit with the fewest nodes among those within that error.
    """

    heading = "A path of group Lasso fits"

    penalties: Array
    fits: Sequence[Fit]
    criterion: Criterion
    scores: Array
    errors: Array
    symbol: str = "ζ"

    @property
    def nodes(self) -> Index:
        return np.array([fit.network.live for fit in self.fits])

    @property
    def choice(self) -> int:
        close = self.scores - self.errors <= self.scores.min()
        return int(np.lexsort((self.scores, self.nodes, ~close))[0])

    @property
    def penalty(self) -> float:
        return float(self.penalties[self.choice])

    @property
    def fit(self) -> Fit:
        return self.fits[self.choice]

    @property
    def network(self) -> TanhNetwork:
        return self.fit.network

    @property
    def excess(self) -> Array:
        """Each score less the least."""
        least = self.scores.min()
        return self.scores - least if np.isfinite(least) else self.scores

    @property
    def summary(self) -> str:
        chosen = f"{self.network.live} node(s), at {self.symbol} = {self.penalty:.3g}"
        return f"Among {len(self.fits)} fits, {self.criterion.upper()} chooses {chosen}."

    @property
    def warnings(self) -> list[str]:
        return self.fit.warnings

    def facts(self) -> dict[str, Any]:
        fits = [
            {
                "penalty": float(self.penalties[i]),
                "nodes": fit.network.live,
                "error": float(fit.mean_squared_error),
                "score": float(self.scores[i]),
                "converged": fit.converged,
                "chosen": i == self.choice,
            }
            for i, fit in enumerate(self.fits)
        ]
        return {"criterion": self.criterion, "fits": fits, "network": self.network.to_dict()}

    def path_plot(self) -> Plot:
        """The norm of every live node against the penalty. Nodes are joined by rank."""
        width = max(1, *(fit.network.hidden for fit in self.fits))
        norms = -np.sort([-fit.network.padded(width).norms for fit in self.fits]).T
        kept = self.network.live
        layers: list[Layer] = [
            Line(self.penalties, row, colour=0 if rank < kept else None)
            for rank, row in enumerate(norms[: max(self.nodes.max(), 1)])
        ]
        penalties = np.tile(self.penalties, (len(norms), 1))
        layers.append(Cloud(penalties[norms > 0], norms[norms > 0]))
        label = f"chosen: {kept} node{'s' * (kept != 1)}"
        layers.append(Line([self.penalty] * 2, [0, norms.max() or 1], label, 1, "dashed"))
        scale: Scale = "log" if self.penalties.all() else "linear"
        return Plot(layers, f"penalty {self.symbol}", "node norms, largest first", x_scale=scale)

    def criterion_plot(self) -> Plot:
        """The score against the number of nodes."""
        shown, name = np.isfinite(self.scores), self.criterion.upper()
        height = 1 + self.excess if self.criterion != "cv" else self.scores
        best = [self.choice] if shown.any() else []
        layers = [
            Points(self.nodes[shown], height[shown], "fits"),
            Points(self.nodes[best], height[best], "chosen", 1),
        ]
        label = "cross-validated error" if self.criterion == "cv" else f"1 + {name} − least {name}"
        scale: Scale = "log" if height.all() else "linear"
        limits = -0.5, max(self.nodes.max(), 8) + 0.5  # wide enough for whole-number ticks
        return Plot(layers, "hidden nodes", label, y_scale=scale, x_limits=limits)

    def describe(self) -> list[Block]:
        return [Text(self.summary), Figure([self.path_plot(), self.criterion_plot()]), self.table()]

    def table(self) -> Table:
        style = ".3g" if self.criterion == "cv" else ",.1f"
        rows = [
            [
                f"{self.penalties[i]:.3g}" + " (chosen)" * (i == self.choice),
                str(fit.network.live),
                f"{fit.mean_squared_error:.5g}",
                f"{self.excess[i]:{style}}" if np.isfinite(self.scores[i]) else "too few rows",
                "yes" if fit.converged else f"no: residual {fit.residual:.1e}",
            ]
            for i, fit in enumerate(self.fits)
        ]
        score = f"{self.criterion.upper()} above the least"
        return Table([f"Penalty {self.symbol}", "Nodes", "Error", score, "Converged"], rows)
