"""What the reader left out of a table or decided about it. The notes travel in its `attrs`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from asymptotics.tables.columns import places


@dataclass(frozen=True, eq=False)
class Notes:
    """`written` has the cells of each column of numbers or dates as they were typed."""

    on_rows: tuple[str, ...] = ()
    on_columns: Mapping[Any, Sequence[str]] = field(default_factory=dict)
    written: Mapping[Any, pd.Series] = field(default_factory=dict)

    @classmethod
    def of(cls, table: pd.DataFrame | pd.Series) -> Self:
        return table.attrs.get("notes") or cls()

    def attach(self, table: pd.DataFrame) -> pd.DataFrame:
        table.attrs["notes"] = self
        return table

    def after(self, on_rows: Iterable[str]) -> Self:
        return replace(self, on_rows=(*on_rows, *self.on_rows))

    def about(self, used: Iterable[Any]) -> list[str]:
        """The notes on rows, and those on the columns that were `used`."""
        on_used = (note for name in dict.fromkeys(used) for note in self.on_columns.get(name, ()))
        return [*self.on_rows, *on_used]

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # pandas copies attrs at every step


def left_out(rows: Collection[Any], why: str) -> list[str]:
    """The note on these rows, if there are any."""
    return [f"Left out {places(rows)}: {why}."] if len(rows) else []
