"""What a paper's figure and table call the axes and the groups."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Self

from asymptotics.errors import InputError
from asymptotics.reporting import literal
from asymptotics.tables import columns
from asymptotics.tables.levels import folded


@dataclass(frozen=True)
class Labels:
    """These are the user's choice, so `$…$` in them is mathematics. Names from data stay text."""

    x: str | None = None
    y: str | None = None
    names: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def checked(
        cls, groups: Collection[str], x: str | None, y: str | None, names: Mapping[str, str]
    ) -> Self:
        parts = {part for group in groups for part in (group, *_parts(group))}
        spelt = {folded(part): part for part in sorted(parts)}
        names = {it if it in parts else spelt.get(folded(it), it): names[it] for it in names}
        refuse_unknown(names.keys() - parts, groups)
        for text in (x, y, *names.values()):
            if text and "$" in text:
                from asymptotics.reporting.drawing import check_label

                check_label(text)
        return cls(x, y, dict(names))

    def of(self, group: str) -> str:
        """A name may stand for a whole group, or for one level of several."""
        renamed = ", ".join(self.names.get(part, literal(part)) for part in _parts(group))
        return self.names.get(group, renamed)


def refuse_unknown(unknown: Collection[str], groups: Collection[str]) -> None:
    if unknown:
        known = columns.listed(groups) or "there is one"
        raise InputError(f"no group is called {columns.listed(unknown)}: {known}")


def _parts(group: str) -> list[str]:
    return group.split(", ")
