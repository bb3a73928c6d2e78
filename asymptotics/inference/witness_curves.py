"""Check a curve of tanh networks that is offered as a witness for a Łojasiewicz exponent."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import mpmath
import numpy as np

from asymptotics.networks.optimal import distance_to_optimal
from asymptotics.networks.risk import Quadrature, Residuals
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.reporting.records import record

DIGITS = 150
TIMES = ("1e-5", "1e-6")  # float64 still holds d(α, Q) to ten digits
NodeCurve = Callable[[Any], Sequence[Sequence[Any]]]


@record
class CurveOrders:
    """E(f − f*)² ≍ t^`risk` and d(α, Q) ≈ `scale`·t^`distance`, inside ‖α‖∞ ≤ `box`."""

    risk: float
    distance: float
    scale: float
    box: float

    @property
    def exponent(self) -> float:
        """The lower bound on ν that the curve gives; NaN unless it approaches Q."""
        return self.risk / self.distance if self.distance > 0.01 else math.nan


def curve_orders(
    nodes: NodeCurve, truth: TanhNetwork, law: Quadrature | None = None
) -> CurveOrders:
    """The orders in t → 0 along the networks `nodes(t)`, with b₂ set so that f(0) = f*(0).

    `nodes` takes an mpmath number to rows (u, b, v). The risk is computed with 150 digits.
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
