"""The data, widths and penalties of the two experiments."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from asymptotics.arrays import Array
from asymptotics.errors import InputError, require
from asymptotics.networks.tanh import TanhNetwork
from asymptotics.networks.tanh_model import TanhModel
from asymptotics.tables import columns
from asymptotics.tables.notes import Notes

BOSTON_COLUMNS = (
    *("crim", "zn", "indus", "chas", "nox", "rm", "age"),
    *("dis", "rad", "tax", "ptratio", "b", "lstat", "medv"),
)


@dataclass(frozen=True, eq=False)
class Split:
    X: Array
    y: Array
    X_test: Array
    y_test: Array


@dataclass(frozen=True, eq=False)
class Simulation:
    """Section 4.1: inputs, parameters and noise are all N(0, 1)."""

    n: int = 5000
    inputs: int = 5
    true_nodes: int = 10
    hidden: int = 20
    penalties: tuple[float, ...] = (0.001, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1)

    name: ClassVar = "simulation"
    subsection: ClassVar = "1: the simulation"
    unit: ClassVar = "data sets"
    unpenalised: ClassVar = False
    # replicates, and those with the recipe
    sizes: ClassVar = {"quick": (24, 4), "full": (100, 100)}

    def draw(self, rng: np.random.Generator) -> Split:
        model = TanhModel(TanhNetwork.normal(self.true_nodes, self.inputs, rng))
        return Split(*model.sample(self.n, rng), *model.sample(self.n, rng))

    def described(self) -> str:
        return (
            f"Each data set has {self.n:,} rows from a new network of {self.true_nodes} nodes on "
            f"{self.inputs} inputs. Inputs, parameters and noise are N(0, 1), and nothing is "
            f"rescaled. Test errors, which the paper does not give, are on {self.n:,} new rows."
        )


@dataclass(frozen=True, eq=False)
class Boston:
    """Section 4.2: a random quarter of the rows is the test set."""

    X: Array
    y: Array
    hidden: int = 50
    penalties: tuple[float, ...] = (0.1, 0.3, 0.5, 0.7, 1.0)

    name: ClassVar = "boston"
    subsection: ClassVar = "2: Boston housing"
    unit: ClassVar = "splits"
    unpenalised: ClassVar = True
    sizes: ClassVar = {"quick": (12, 12), "full": (50, 50)}

    @classmethod
    def load(cls, table: pd.DataFrame | None = None) -> Self:
        """From a table of the 14 usual columns, or by default from mlxtend."""
        if table is None:
            return cls(*require("mlxtend.data", "boston").boston_housing_data())
        named = {columns.plain(name): name for name in table}
        named.setdefault("b", named.get("black"))  # its name in R's MASS
        if all(named.get(name) is not None for name in BOSTON_COLUMNS):
            table = table[[named[name] for name in BOSTON_COLUMNS]]
        elif any(isinstance(name, str) for name in table) or table.shape[1] != 14:
            raise InputError(f"the Boston data need the columns {', '.join(BOSTON_COLUMNS)}")
        if len(table) != 506:
            cause = f"the Boston data have 506 rows, not {len(table):,}"
            raise InputError(". ".join([cause, *Notes.of(table).on_rows]))
        values = table.apply(columns.numbers)
        for name in table:
            columns.refuse(table[name], ~np.isfinite(values[name]), "is not a finite number")
        data = values.to_numpy()
        return cls(data[:, :-1], data[:, -1])

    @property
    def n(self) -> int:
        return 3 * len(self.y) // 4

    def draw(self, rng: np.random.Generator) -> Split:
        train, test = np.split(rng.permutation(len(self.y)), [self.n])
        spread = self.X[train].std(axis=0)
        X = (self.X - self.X[train].mean(axis=0)) / np.where(spread > 0, spread, 1)
        return Split(X[train], self.y[train], X[test], self.y[test])

    def described(self) -> str:
        return (
            f"Each split trains on {self.n} of the {len(self.y)} census tracts. X is standardised "
            "on the training rows and the price is left as it is, in thousands of dollars. One "
            "input, B = 1000(Bk − 0.63)², is derived from the share Bk of Black residents and "
            "builds in an assumption about race and prices. It is kept only to match the paper."
        )


Design = Simulation | Boston
