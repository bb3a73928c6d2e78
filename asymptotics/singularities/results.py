"""The estimate of a Łojasiewicz exponent, with the curve that shows it."""

import math
from dataclasses import field
from typing import TYPE_CHECKING, Any

import numpy as np

from asymptotics.reporting import Block, Cloud, Figure, Line, Plot, Points, Table, Text, literal
from asymptotics.reporting.document import Formula
from asymptotics.reporting.records import Many, Named, Numbers, record
from asymptotics.singularities.readings import Finding
from asymptotics.verdicts.estimate import Estimate
from asymptotics.verdicts.evidence import Evidence, Result
from asymptotics.verdicts.verdict import Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

VERDICTS = {  # on the claim that some ν exists
    Finding.FINITE: Verdict.SUPPORTED,
    Finding.INFINITE: Verdict.REFUTED,
    Finding.NOT_ISOLATED: Verdict.REFUTED,
}
LOWER_BOUND = (
    "A search proves only a lower bound: a steeper valley that it missed would raise the exponent. "
    "The interval shows how far the slope was still moving; it is not a confidence interval."
)


@record
class Trace:
    """Pairs (log₁₀ d, log₁₀ f). They are logarithms because f can be far below any float."""

    log_distances: Numbers = ()
    log_values: Numbers = ()


@record
class Curve(Trace):
    """A trace from far to near, with its (k, n) points as offsets from the zero."""

    points: Many[Numbers] = ()

    @property
    def slopes(self) -> list[float]:
        return (np.diff(self.log_values) / np.diff(self.log_distances)).tolist()

    def leading_terms(self) -> list[str]:
        """Each coordinate as c·r^p, where r is the distance; 0 if it falls faster than any."""
        tail, logs = np.array(self.points)[-3:], np.array(self.log_distances)[-3:]
        with np.errstate(all="ignore"):
            powers = np.diff(np.log10(abs(tail)), axis=0) / np.diff(logs)[:, None]
        terms = []
        for value, (earlier, power) in zip(tail[-1], powers.T, strict=True):
            if abs(value) < 1e-250 or not abs(float(power) - float(earlier)) < 0.05:
                terms.append("0" if abs(value) < 1e-3 * 10 ** logs[-1] else f"{value:.3g}")
                continue
            size = math.copysign(10 ** (math.log10(abs(value)) - power * logs[-1]), value)
            order = {"0": "", "1": "·r"}.get(text := f"{round(power, 2):zg}", f"·r^{text}")
            terms.append(f"{size:.3g}{order}")
        return [term.replace("-", "−") for term in terms]


@record
class Exponent(Result):
    """The least ν with f ≥ C·d^ν near the zero set, as far as a search can tell.

    `exponent` is infinite if there is no such ν, and NaN if f is negative; `witness` is then the
    point that shows it. `curve` is the worst curve, `envelope` the lowest value found at each
    distance, and `cloud` random points for comparison.
    """

    heading = "How flat is the function at its zero?"
    finding: Finding
    summary: str
    exponent: float = math.nan
    interval: tuple[float, float] = (math.nan, math.nan)
    variables: Many[str] = ()
    curve: Curve = field(default_factory=Curve)
    envelope: Trace = field(default_factory=Trace)
    cloud: Trace = field(default_factory=Trace)
    witness: Named[float] = field(default_factory=dict)
    digits: int = 0
    warnings: Many[str] = ()
    latex: str = ""  # of f, if it was read from text

    @property
    def verdict(self) -> Verdict:
        return VERDICTS.get(self.finding, Verdict.INCONCLUSIVE)

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.exponent, *self.interval)

    @property
    def typical(self) -> float:
        """The slope of a regression on the random points, which sees only typical directions."""
        x, y = np.array(self.cloud.log_distances), np.array(self.cloud.log_values)
        return float(np.polyfit(x, y, 1)[0]) if len(x) > 2 else math.nan

    def facts(self) -> dict[str, Any]:
        interval = None if self.finding is Finding.INCONCLUSIVE else self.interval
        found = {"finding": self.finding, "witness": dict(self.witness)}
        return {"exponent": self.exponent, "interval": interval, **found}

    def evidence(self) -> Evidence:
        return Evidence(self.verdict, self.summary, {"exponent": self.estimate}, self.describe())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the lower envelope under the cloud of random points."""
        return self.envelope_plot().draw(ax)

    def envelope_plot(self, title: str = "", f: str = "f", d: str = "d") -> Plot:
        """The plot as data; `f` and `d` are the LaTeX names of the function and the distance."""
        cloud, envelope = self.cloud, self.envelope
        layers: list[Cloud | Points | Line] = [
            Cloud(cloud.log_distances, cloud.log_values, "random points"),
            Points(envelope.log_distances, envelope.log_values, "lowest found"),
        ]
        x, y = np.array(self.curve.log_distances), np.array(self.curve.log_values)
        if math.isfinite(self.exponent) and len(x) > 1:
            line = y[-1] + self.exponent * (x - x[-1])
            layers.append(Line(x, line, f"slope {self.exponent:.2f}", colour=1, dash="dashed"))
        return Plot(layers, rf"$\log_{{10}} {d}$", rf"$\log_{{10}} {f}$", title)

    def describe(self) -> list[Block]:
        blocks: list[Block] = [Formula(f"f = {self.latex}")] if self.latex else []
        negative = self.finding is Finding.NEGATIVE
        blocks += [Text(literal(self.summary), "bad" if negative else self.verdict.tone)]
        blocks += [Text(literal(warning), "unsure") for warning in self.warnings]
        if negative or self.finding in (Finding.NOT_ISOLATED, Finding.INCONCLUSIVE):
            return blocks
        if self.finding is Finding.FINITE:
            terms = zip(self.variables, self.curve.leading_terms(), strict=True)
            curve = literal(", ".join(f"{name} ≈ {term}" for name, term in terms))
            blocks += [Text(f"The worst curve, as offsets from the zero at distance r: {curve}.")]
        caption = "The lowest values found at each distance, under random points."
        blocks += [self._table(), Figure([self.envelope_plot()], caption)]
        return blocks if self.finding is Finding.INFINITE else [*blocks, Text(LOWER_BOUND)]

    def _table(self) -> Table:
        columns = np.array(self.curve.log_distances)[1:], np.array(self.curve.log_values)[1:]
        rows = [
            [f"{10**log_distance:.3g}", f"{log_value:.4g}".replace("-", "−"), f"{slope:.5g}"]
            for log_distance, log_value, slope in zip(*columns, self.curve.slopes, strict=True)
        ]
        return Table(["Distance", "log₁₀ f", "Local slope"], rows[-6:], "Along the worst curve.")
