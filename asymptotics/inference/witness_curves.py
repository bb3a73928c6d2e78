"""Check a curve of tanh networks that is offered as a witness for a Łojasiewicz exponent."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import mpmath
import numpy as np

from asymptotics.networks.optimal import distance_to_optimal
from asymptotics.networks.risk import Quadrature, Residuals
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.reporting import Block, Figure, Line, Plot, Text
from asymptotics.reporting.records import record
from asymptotics.verdicts.evidence import Result

DIGITS = 150
TIMES = ("1e-5", "1e-6")  # float64 still holds d(α, Q) to ten digits
NodeCurve = Callable[[Any], Sequence[Sequence[Any]]]


@record
class CurveOrders(Result):
    """E(f − f*)² ≍ t^`risk` and d(α, Q) ≈ `scale`·t^`distance`, inside ‖α‖∞ ≤ `box`."""

    heading = "Orders along a curve of networks"
    risk: float
    distance: float
    scale: float
    box: float

    @property
    def exponent(self) -> float:
        """The lower bound on ν that the curve gives; NaN unless it approaches Q."""
        return self.risk / self.distance if self.distance > 0.01 else math.nan

    @property
    def summary(self) -> str:
        shown = f"ν ≥ {self.exponent:.2f}" if self.exponent >= 0 else "it gives no bound on ν"
        return f"Risk ≍ t^{self.risk:z.2f} and distance ≍ t^{self.distance:z.2f}, so {shown}."

    def facts(self) -> dict[str, float]:
        return {**asdict(self), "exponent": self.exponent}

    def describe(self) -> list[Block]:
        log_t, orders = np.array([-1.0, 0.0]), {"risk": self.risk, "distance": self.distance}
        lines = [Line(log_t, orders[name] * log_t, name, k) for k, name in enumerate(orders)]
        plot = Plot(lines, r"change in $\log_{10} t$", r"change in $\log_{10}$")
        return [Text(self.summary), Figure([plot], "The slopes are the orders in t.")]


def curve_orders(
    nodes: NodeCurve, truth: TanhNetwork, law: Quadrature | None = None
) -> CurveOrders:
    """The p and q with E(f − f*)² ≍ tᵖ and d(α, Q) ≍ t^q as t → 0, so that ν ≥ p/q.

    Parameters
    ----------
    nodes
        Takes t, with 150 digits, to the rows (u, b, v) of f. Its b₂ makes f(0) = f*(0).
    truth, law
        f*, and the law of X, by default uniform on [−1, 1]ᵈ.

    Examples
    --------
    >>> truth = asy.TanhNetwork.from_nodes([(1, 0, 1)])
    >>> asy.curve_orders(lambda t: [(1 + t, 0, 0.5), (1 - t, 0, 0.5)], truth).summary
    'Risk ≍ t^4.00 and distance ≍ t^1.00, so ν ≥ 4.00.'
    """
    residuals = Residuals(truth, law or Quadrature.uniform(truth.inputs))
    at_origin = Residuals(truth, Quadrature.finite(np.zeros((1, truth.inputs))))
    logs, box = [], 0.0
    with mpmath.workdps(DIGITS):
        for t in map(mpmath.mpf, TIMES):
            rows = np.array([[*map(mpmath.mpf, node)] for node in nodes(t)])
            alpha = np.append(rows, mpmath.mpf(0))
            alpha[-1] = -at_origin(alpha)[0]
            distance = distance_to_optimal(TanhNetwork.from_nodes(rows, alpha[-1]), truth)
            risk = (residuals(alpha) ** 2).sum()
            logs.append([float(mpmath.log(each)) for each in (t, risk, distance)])
            box = max(box, float(abs(alpha).max()))
    by_time, by_risk, by_distance = (near - far for far, near in zip(*logs, strict=True))
    order = by_distance / by_time
    return CurveOrders(by_risk / by_time, order, math.exp(logs[-1][2] - order * logs[-1][0]), box)
