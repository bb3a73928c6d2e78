"""Which claims rest on which, and so what a refutation touches."""

from collections.abc import Mapping, Sequence

import numpy as np

from asymptotics.arrays import Array
from asymptotics.claims.results import ClaimResult
from asymptotics.reporting import Plot, literal
from asymptotics.reporting.plots import Graph, Node
from asymptotics.verdicts.verdict import Verdict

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
    """Each claim stands to the right of those it rests on. Implied arrows are left out."""
    uses = {id: [other for other in results[id].rests_on if other in ids] for id in ids}
    links = [
        (other, id)
        for id in ids
        for other in uses[id]
        if not any(other in foundations(results, via) for via in uses[id] if via != other)
    ]
    linked = [id for id in ids if any(id in link for link in links)]
    if not linked:
        return None
    edges = [(linked.index(a), linked.index(b)) for a, b in links]
    x = _columns(len(linked), edges)
    y = _heights(x, edges)
    nodes = []
    for k, id in enumerate(linked):
        name, verdict = literal(id.rpartition("/")[2]), results[id].verdict
        mark = "*" if verdict.holds and repaired(results, id) else ""
        nodes.append(Node(x[k], y[k], f"{name}\n{verdict}{mark}", verdict.tone))
    return Plot([Graph(nodes, edges)], title=title, wide=True)


def _columns(count: int, edges: Sequence[tuple[int, int]]) -> Array:
    x = np.zeros(count)
    for _ in range(count):
        for a, b in edges:
            x[b] = min(max(x[b], x[a] + 1), count)
    for a in set(range(count)) - {b for _, b in edges}:  # a starting point waits until it is needed
        x[a] = min(x[b] for source, b in edges if source == a) - 1
    return x


def _heights(x: Array, edges: Sequence[tuple[int, int]]) -> Array:
    """Shuffle each column's rows while that keeps arrows level and clear of other boxes."""
    rng, rows = np.random.default_rng(0), max(np.unique(x, return_counts=True)[1].max(), 3) + 1
    a, b = np.array(edges).T[:, :, None]
    along = (x - x[a]) / np.maximum(x[b] - x[a], 1)

    def cost(y: Array) -> float:
        crossed = (np.abs(y[a] + along * (y[b] - y[a]) - y) < 0.8) & (along > 0) & (along < 1)
        return float(np.sum((y[a] - y[b]) ** 2) + 50 * crossed.sum())

    y = np.array([np.sum(x[:k] == x[k]) for k in range(len(x))], dtype=float)
    for column in rng.choice(x, 2000):
        trial = y.copy()
        trial[x == column] = rng.permutation(rows)[: np.sum(x == column)]
        y = min(trial, y, key=cost)
    return -np.unique(y, return_inverse=True)[1].astype(float)  # no row is left empty
