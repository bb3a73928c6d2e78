"""The search for the global minimum: continuation in the penalty, and moves between minima."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from asymptotics.arrays import Array
from asymptotics.fitting.curvature import InverseHessian
from asymptotics.fitting.moves import Move, Neighbourhood, random_units, split_units
from asymptotics.fitting.newton import Descent
from asymptotics.fitting.objective import Point, Problem, capacity
from asymptotics.fitting.steps import Goal

SETTLED = 1e-5  # relative promised gain at which two minima can be compared
PLATEAU = 1e-3  # relative gain in a polish which shows that the descent had not settled
BETTER = 3e-6  # relative gain that counts as a new minimum
NARROWEST, WIDEST = 8, 20  # nodes of the random start; moves add or remove the rest
CHEAP = 40  # parameters up to which trials cost so little that unlikely moves get one
CROWDED = 0.1  # parameters a row from which a network fits much noise
COLLAPSE = 0.7  # the share of nodes left, at most, when a higher penalty ends that
REMEMBERED = 24


class Search:
    """Remembers the units of the minima it has seen, as candidates for later additions."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem, self.rng = problem, rng
        self._seen = np.empty((0, problem.inputs + 1))

    def cold_start(self, lambdas: Array) -> Array:
        """Nodes from a wide random network, fitted under a light penalty that is then raised."""
        problem, slots = self.problem, capacity(lambdas)
        if not slots:
            return np.empty((0, problem.inputs + 2))
        nodes, target = self._random_nodes(min(max(slots, NARROWEST), WIDEST)), lambdas.min()
        levels = 3e-4 * problem.variance * 4.0 ** np.arange(6)
        few, many = (problem.head(max(rows, 200 * problem.inputs)) for rows in (1000, 8192))
        nodes = self._warm_up(few, nodes, min(levels[0], target), steps=20).nodes
        for level in levels[levels < target / 2]:
            nodes = self._warm_up(many, nodes, level).nodes
        if many is not problem or len(nodes) > slots:
            point = self._warm_up(many, nodes, target)
            while len(point.nodes) > slots:
                smaller = next(Neighbourhood(many, point).removals(np.inf))
                point = self._warm_up(many, smaller.nodes, target)
            nodes = point.nodes
        return nodes

    def path(self, nodes: Array, lambdas: list[Array], goal: Goal) -> list[Descent]:
        """A polished minimum for each of the increasing `lambdas`, each started at the last."""
        found: list[Descent] = []
        for row in lambdas:
            descent = self._improve(nodes, row, grow=not found)
            if found and nodes.size > CROWDED * self.problem.n:
                descent = self._restarted(descent, len(nodes))
            found.append(descent)
            nodes = descent.point.nodes
        above = None
        for index in reversed(range(len(lambdas))):  # hand better minima back down the path
            descent = found[index]
            if not _beats(above, descent.point, PLATEAU):  # or the polish would go to waste
                descent = self._finish(descent, goal, grow=not index)
            found[index] = self._better(descent, above, goal)
            above = found[index].point
        # A fit that has just improved may in turn beat the one above, and so on.
        for _ in range(len(lambdas)):
            before = found.copy()
            for index in range(1, len(lambdas)):
                found[index] = self._better(found[index], found[index - 1].point, goal)
            for index in reversed(range(len(lambdas) - 1)):
                found[index] = self._better(found[index], found[index + 1].point, goal)
            if found == before:
                break
        return found

    def _better(self, descent: Descent, rival: Point | None, goal: Goal) -> Descent:
        """`descent`, unless the rival's nodes beat it at its own λ and so make a new start."""
        if rival is None or not _beats(rival, descent.point, 1e-9):
            return descent
        improved = self._improve(rival.nodes, descent.point.lambdas, grow=True)
        return self._finish(improved, goal, grow=True)

    def _restarted(self, descent: Descent, before: int) -> Descent:
        """Try a new start where a noisy network has collapsed, perhaps taking true nodes along."""
        point = descent.point
        if not 0 < len(point.nodes) <= COLLAPSE * before:
            return descent
        start = self._random_nodes(round(COLLAPSE * before))
        nodes = self._warm_up(self.problem, start, point.lambdas.min() / 4, steps=20).nodes
        other = self._improve(nodes, point.lambdas, grow=False)
        return other if other.point.value < point.value else descent

    def _random_nodes(self, count: int) -> Array:
        v = 0.1 * self.problem.variance**0.5 * self.rng.normal(size=count)
        return np.column_stack([random_units(self.problem, count, self.rng, 1.0), v])

    def _warm_up(self, problem: Problem, nodes: Array, level: float, steps: int = 40) -> Point:
        point = Point.assigned(problem.rough, nodes, np.full(len(nodes), level))
        # Bent steps would kill more nodes here, where the output weights change many times over.
        point = Descent(problem, point, bend=0.0).run(Goal(steps, gain=SETTLED * problem.variance))
        self._remember(point.nodes)
        return point

    def _finish(self, descent: Descent, goal: Goal, grow: bool) -> Descent:
        """Polish; search again if the polish shows that the search had paused on a plateau."""
        for _ in range(2):
            settled = descent.point.value
            point = descent.polish(goal).point
            if point.value >= settled * (1 - PLATEAU) or descent.steps >= goal.steps:
                return descent
            descent = self._improve(point.nodes, point.lambdas, grow, descent.inverse)
        return descent.polish(goal)

    def _improve(
        self, nodes: Array, lambdas: Array, grow: bool, inverse: InverseHessian | None = None
    ) -> Descent:
        """Descend from `nodes`, then make moves until none of the promising ones helps."""
        problem = self.problem
        point = Point.assigned(problem.rough, nodes, lambdas)
        self._remember(point.nodes)
        best = self._settle(Descent(problem, point, inverse))
        for _ in range(10 + 3 * len(lambdas)):
            bar = best.point.value * (1 - BETTER)
            for move in self._moves(best.point, grow):
                point = Point.assigned(problem.rough, move.nodes, lambdas)
                if point.value > bar + 3 * move.penalty and point.nodes.size > CHEAP:
                    continue  # the first-order prediction was far off
                inverse = move.inverse if len(point.nodes) == len(move.nodes) else None
                trial = self._settle(Descent(problem, point, inverse), bar)
                if trial.point.value < bar:
                    self._remember(best.point.nodes)
                    best = trial
                    break
            else:
                break
        return best

    def _settle(self, descent: Descent, bar: float = np.inf) -> Descent:
        """Descend far enough to compare minima; again if the nodes then want other slots."""
        for _ in range(3):
            gain = SETTLED * min(bar, descent.point.value)
            point = descent.run(Goal(200, gain=gain, bar=bar))
            if point.costs @ point.norms <= np.sort(point.costs) @ -np.sort(-point.norms) + gain:
                break
            descent = Descent(self.problem, Point.assigned(point.error, point.nodes, point.lambdas))
        return descent

    def _moves(self, point: Point, grow: bool) -> Iterator[Move]:
        """The moves worth a trial. Additions come only if `grow`: a rising penalty needs none."""
        problem = self.problem
        if not capacity(point.lambdas):
            return
        if len(point.nodes) and point.value > problem.null_error:
            yield Move(point.nodes[:0], np.inf)
        near = Neighbourhood(problem, point, self._candidates(point) if grow else None)
        yield from near.prunings(limit=-0.5)
        if grow and point.nodes.size <= CHEAP:
            yield from islice(near.removals(limit=1.0), 3)
            yield from islice(near.additions(limit=0.8), 2)
        else:
            yield from islice(near.removals(limit=0.35), 2)
            yield from islice(near.additions(limit=-0.3), 1)

    def _candidates(self, point: Point) -> Array:
        fresh = [random_units(self.problem, 16, self.rng, size) for size in (0.7, 2.0)]
        return np.vstack([self._seen, split_units(self.problem, point), *fresh])

    def _remember(self, nodes: Array) -> None:
        units, metric = nodes[:, :-1], self.problem.metric[:-1, :-1]
        old, new = (np.vecdot(a @ metric, a) for a in (self._seen, units))
        distances = old[:, None] + new - 2 * np.abs(self._seen @ metric @ units.T)
        distinct = self._seen[(distances > 0.1 * new).all(axis=1)]
        self._seen = np.vstack([units, distinct])[:REMEMBERED]


def _beats(rival: Point | None, point: Point, margin: float) -> bool:
    """Whether, at the λ of `point`, the rival is lower by this relative margin."""
    if rival is None:
        return False
    value = rival.fit.value + float(point.lambdas[rival.slots] @ rival.norms)
    return value < point.value * (1 - margin)
