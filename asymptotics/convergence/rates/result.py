"""Fitted rates as results: to print, plot, save or use as evidence."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from asymptotics.convergence.rates import export, report
from asymptotics.convergence.rates.groups import Labels
from asymptotics.convergence.rates.pictures import rate_plot
from asymptotics.convergence.rates.regression import Regression, Regressions
from asymptotics.reporting.document import Block, Document
from asymptotics.verdicts.evidence import Evidence, Result
from asymptotics.verdicts.verdict import Verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _Shown(Result):
    """One rate is shown as a group of one."""

    @property
    def groups(self) -> Regressions:
        raise NotImplementedError

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        return rate_plot(self.groups, labels=self.groups.labels).draw(ax)

    def latex(self, caption: str | None = None, label: str | None = None) -> str:
        """A booktabs table. In `caption`, `$…$` is mathematics; `label` is for \\ref."""
        return export.table(self.groups, caption, label)

    def facts(self) -> dict[str, Any]:
        return export.facts(self.groups)

    def document(self) -> Document:
        return export.document(self.groups)

    def attachments(self) -> dict[str, str | bytes]:
        return export.attachments(self.groups)


class Rate(Regression, _Shown):
    """The line log(statistic of the errors) = log(constant) + slope·log n, and its diagnostics."""

    @property
    def groups(self) -> Regressions:
        return Regressions({"": self}, notes=self.notes)

    @property
    def summary(self) -> str:
        return report.summary(self)

    def evidence(self) -> Evidence:
        return report.evidence(self)

    def describe(self) -> list[Block]:
        return [*report.describe(self), *report.notes(self.groups)]

    def __repr__(self) -> str:
        return f"<Rate: slope {self.estimate}" + (f", {self.verdict}>" if self.theory else ">")


class Rates(_Shown, Regressions):
    """A `Rate` for each group, by its label. The verdict is the weakest of theirs."""

    @property
    def groups(self) -> Regressions:
        return self

    @property
    def verdict(self) -> Verdict | None:
        verdicts = [rate.verdict for rate in self.values() if rate.verdict]
        return Verdict.of_all(*verdicts) if verdicts else None

    @property
    def summary(self) -> str:
        return " ".join(self._led(group, report.summary(rate)) for group, rate in self.items())

    @property
    def warnings(self) -> list[str]:
        return [self._led(group, text) for group, rate in self.items() for text in rate.warnings]

    def labelled(
        self, x: str | None = None, y: str | None = None, names: Mapping[str, str] | None = None
    ) -> "Rates":
        """A copy with your own axis labels and `names` for the groups. `$…$` is mathematics."""
        return Rates(self, self.levels, self.notes, Labels.checked(self.levels, x, y, names or {}))

    def describe(self) -> list[Block]:
        return report.overview(self)

    def _led(self, group: str, text: str) -> str:
        return f"{group}: {text}" if group else text
