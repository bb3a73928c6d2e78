"""Which claims rest on which, and so what a refutation touches."""

from collections.abc import Mapping, Sequence

import numpy as np

from asymptotics.claims.results import ClaimResult
from asymptotics.inference.evidence import Verdict
from asymptotics.reporting import Plot, literal
from asymptotics.reporting.plots import Graph, Node

Results = Mapping[str, ClaimResult]


def foundations(results: Results, id: str) -> list[str]:
    """The claims of this run that a proof uses, directly or not."""
    found = [id]
    for known in found:
        found += [other for other in results[known].rests_on if other in results.keys() - found]
    return found[1:]


def repaired(results: Results, id: str) -> list[str]:
    return [
        other for other in foundations(results, id) if results[other].verdict is Verdict.REFUTED
    ]


def graph(results: Results, ids: Sequence[str], title: str) -> Plot | None:
    """Each claim stands one column to the right of the last that it rests on."""
    links = [(other, id) for id in ids for other in results[id].rests_on if other in ids]
    linked = [id for id in ids if any(id in link for link in links)]
    if not linked:
        return None
    column = dict.fromkeys(linked, 0)
    for _ in linked:
        for source, target in links:
            column[target] = min(max(column[target], column[source] + 1), len(linked))
    height: dict[str, float] = {}
    for x in sorted(set(column.values())):
        here = [id for id in linked if column[id] == x]
        here.sort(key=lambda id: -np.mean([height.get(a, 0) for a, b in links if b == id] or [0]))
        zigzag = (0.28 if x % 2 else -0.22) if len(here) == 1 else 0
        height |= {id: 0.5 - (k + 0.5) / len(here) + zigzag for k, id in enumerate(here)}
    nodes = [
        Node(
            column[id],
            height[id],
            f"{literal(id.rpartition('/')[2])}\n{results[id].verdict}"
            + ("*" if results[id].verdict.holds and repaired(results, id) else ""),
            results[id].verdict.tone,
        )
        for id in linked
    ]
    edges = [(linked.index(a), linked.index(b)) for a, b in links]
    return Plot([Graph(nodes, edges)], title=title, wide=True)
