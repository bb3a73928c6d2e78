"""The search for the global minimum: continuation in the penalty, and moves between minima."""

import numpy as np

from asymptotics.arrays import Array
from asymptotics.fitting.moves import Move, Neighbourhood, random_units, split_units
from asymptotics.fitting.newton import Descent, Goal
from asymptotics.fitting.objective import Point, Problem


class Search:
    """Remembers the units of the minima it has seen, as candidates for later additions."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem, self.rng = problem, rng
        self.seen = np.empty((0, problem.inputs + 1))

    def cold_start(self, prices: Array) -> Array:
        """Nodes from a wide random network, fitted under a light penalty that is then raised."""
        problem = self.problem.head(max(4096, 200 * self.problem.inputs))
        count = min(int(np.isfinite(prices).sum()), 20)
        units = random_units(problem, count, self.rng, 1.0)
        v = 0.1 * problem.variance**0.5 * self.rng.normal(size=count)
        nodes = np.column_stack([units, v])
        level = 0.0003 * problem.variance
        for _ in range(6):
            capped = np.where(np.isfinite(prices), np.minimum(prices, level), np.inf)
            point = Point.cheapest(problem.rough, nodes, capped)
            nodes = Descent(problem, point, 1e-2).run(Goal(100, gain=1e-4 * point.value / 10)).nodes
            self._remember(nodes)
            level *= 4
            if level >= prices.min(initial=np.inf):
                break
        return nodes

    def improve(self, nodes: Array, prices: Array) -> Point:
        """Descend from `nodes`, then make moves until none of the promising ones helps."""
        best = self._settle(nodes, prices)
        for _ in range(10 + 3 * len(prices)):
            for move in self._moves(best):
                bar = best.value * (1 - 3 * 1e-06)
                trial = self._settle(move.nodes, prices, bar)
                if trial.value < bar:
                    self._remember(best.nodes)
                    best = trial
                    break
            else:
                break
        self._remember(best.nodes)
        return best

    def _settle(self, nodes: Array, prices: Array, bar: float = np.inf) -> Point:
        point = Point.cheapest(self.problem.rough, nodes, prices)
        for _ in range(3):
            gain = 1e-06 * min(bar, point.value)
            point = Descent(self.problem, point).run(Goal(200, gain=gain, bar=bar))
            if point.costs @ point.norms <= np.sort(point.costs) @ -np.sort(-point.norms) + gain:
                break
            point = Point.cheapest(point.error, point.nodes, prices)
        return point

    def _moves(self, point: Point) -> list[Move]:
        problem = self.problem
        fresh = [random_units(problem, 16, self.rng, size) for size in (0.7, 2.0)]
        units = np.vstack([self.seen, split_units(problem, point), *fresh])
        near = Neighbourhood(problem, point, units)
        removals = [m for m in near.removals()[:3] if m.change < 1.0 * m.price]
        additions = [m for m in near.additions(2) if m.change <= 0.9 * m.price]
        return sorted(removals + additions, key=lambda move: move.change)

    def _remember(self, nodes: Array) -> None:
        units = nodes[:, :-1]
        metric = self.problem.metric[:-1, :-1]
        old, new = (((a @ metric) * a).sum(axis=1) for a in (self.seen, units))
        distances = old[:, None] + new - 2 * np.abs(self.seen @ metric @ units.T)
        distinct = (distances > 0.1 * new).all(axis=1)
        self.seen = np.vstack([units, self.seen[distinct]])[:48]
