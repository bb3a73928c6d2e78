"""Choose the penalties of Ho & Dinh's two steps, one after the other, on automatic grids."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from asymptotics.arrays import Array, real
from asymptotics.errors import InputError, whole
from asymptotics.fitting.fit import Fit
from asymptotics.fitting.group_lasso import adaptive_weights, group_lasso_path
from asymptotics.fitting.tuning_paths import CRITERIA, Criterion, TunedPath, information, most_nodes
from asymptotics.networks.tanh import TanhNetwork

RATIO = 2.5  # between neighbours on an automatic grid
SMALLEST = 1e-6  # penalty on an automatic grid, for y of variance 1
ALL = slice(None)
Rows = NDArray[np.bool_] | slice


def fold_labels(n: int, folds: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """A random fold for each row, in equal shares."""
    return rng.permutation(n) % folds


class Tuner:
    """Tunes on X of shape (n, d) and y of shape (n,), as given. Grids suit a standardised X."""

    def __init__(
        self,
        X: Array,
        y: Array,
        hidden: int,
        criterion: Criterion = "bic",
        folds: int = 5,
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        if criterion not in CRITERIA:
            raise InputError(f"criterion must be one of {', '.join(CRITERIA)}: got {criterion!r}")
        self.X, self.y, self.criterion = X, y, criterion
        self.n, self.inputs = X.shape
        self.variance = float(y.var()) or 1.0
        self._solve = partial(group_lasso_path, hidden=hidden, seed=seed, device=device)
        self._held_out: list[NDArray[np.bool_]] = []
        self._fold_paths: dict[TunedPath, list[list[Fit]]] = {}  # each path without each fold
        if criterion == "cv":
            rng = np.random.default_rng(whole("seed", seed, 0))
            labels = fold_labels(self.n, whole("folds", folds, 2), rng)
            self._held_out = [labels == label for label in np.unique(labels)]

    def first_step(self, penalties: ArrayLike | None = None) -> TunedPath:
        """The group Lasso path."""
        if penalties is None:
            grid, fits = self._automatic_path()
        else:
            grid = _falling(penalties)
            fits = self._path(grid)
        folds = [self._path(grid, ~out) for out in self._held_out]
        return self._scored(grid, fits, folds, "ζ")

    def second_step(
        self, first: TunedPath, penalties: ArrayLike | None = None, gamma: float = 2.0
    ) -> TunedPath:
        """The adaptive path. Each fold has weights of its own, so its rows stay unseen."""
        weights = adaptive_weights(first.network, gamma)
        grid = self._adaptive_grid(first, weights) if penalties is None else _falling(penalties)
        fits = self._path(grid, start=first.network, weights=weights)
        initials = [fold[first.choice].network for fold in self._fold_paths[first]]
        folds = [
            self._path(grid, ~out, initial, adaptive_weights(initial, gamma))
            for out, initial in zip(self._held_out, initials, strict=True)
        ]
        return self._scored(grid, fits, folds, "λ")

    def refit(self, path: TunedPath) -> TunedPath:
        """The best fit of each size up to the chosen one, refitted under a very light penalty.

        On a path, small networks meet large penalties, so a spare node can win merely by being
        shrunk less. Here all sizes compete on equal terms. If the path jumped over the size just
        below the best, that size is fitted too.
        """
        light = 0.05 * path.fit.mean_squared_error * (self.inputs + 2) / self.n
        order = np.argsort(path.scores, kind="stable")
        sizes, firsts = np.unique(path.nodes[order], return_index=True)
        kept = order[firsts[sizes <= path.network.live]]

        samples: list[Rows] = [ALL, *(~out for out in self._held_out)]
        solvers = [partial(self._solve, self.X[r], self.y[r], penalties=[light]) for r in samples]
        lists = [  # the refits on all the rows, and then those without each fold
            [solve(start=fits[i].network, search=False)[0] for i in kept]
            for solve, fits in zip(solvers, [path.fits, *self._fold_paths[path]], strict=True)
        ]
        tried = {*sizes.tolist(), -1, 0}
        while True:
            refits = self._scored(np.full(len(lists[0]), light), lists[0], lists[1:], "ζ")
            size = refits.network.live - 1
            if size in tried:
                return refits
            tried.add(size)
            for solve, fits in zip(solvers, lists, strict=True):
                start = _largest(fits[refits.choice].network, size)
                fits.insert(refits.choice, solve(start=start, hidden=size)[0])

    def _path(
        self,
        grid: Array,
        rows: Rows = ALL,
        start: TanhNetwork | None = None,
        weights: Array | None = None,
    ) -> list[Fit]:
        return self._solve(self.X[rows], self.y[rows], penalties=grid, start=start, weights=weights)

    def _top(self) -> float:
        """A penalty that kills every node, even one that explains y through d equal inputs."""
        return self.inputs**0.25 * max(self.variance, self.variance**0.5)

    def _floor(self, noise: float) -> float:
        """About the penalty below which a node pays by fitting noise of this variance."""
        return max(0.5 * noise * (self.inputs + 2) / self.n, SMALLEST * self.variance)

    def _automatic_path(self) -> tuple[Array, list[Fit]]:
        """From the top to the noise floor, which falls as the fits reveal less noise."""
        grid = _geometric(self._top(), 0.005 * self.variance)
        fits = self._path(grid)
        while grid[-1] > self._floor(fits[-1].mean_squared_error) and not self._too_wide(fits):
            grid, last = np.append(grid, grid[-1] / RATIO), fits[-1].network
            fits += self._path(grid[-1:], start=last if last.live else None)
        return grid, fits

    def _too_wide(self, fits: Sequence[Fit]) -> bool:
        """Is the last fit far wider than the best, and worse even if its shrinkage were undone?

        Lifting the penalty is taken to lower the error by at most the penalty's own value.
        """
        scores = self._information(fits, "aic" if self.criterion == "cv" else self.criterion)
        best, last = fits[int(scores.argmin())], fits[-1]
        if last.network.live < min(last.network.hidden, best.network.live + 3):
            return False
        left = max(2 - last.objective / max(last.mean_squared_error, 1e-300), 1e-300)
        return bool(scores[-1] + self.n * np.log(left) >= scores.min() - 1)

    def _adaptive_grid(self, first: TunedPath, weights: Array) -> Array:
        """From a penalty that kills the largest node to one that hardly touches the smallest."""
        finite = weights[np.isfinite(weights) & (weights > 0)]
        if not finite.size:
            return np.array([self._top()])
        low = min(self._floor(first.fit.mean_squared_error), first.penalty or np.inf)
        return _geometric(self._top() / finite.min(), low / finite.max())

    def _information(self, fits: Sequence[Fit], criterion: str) -> Array:
        most = most_nodes(self.n, self.inputs)
        return np.array(
            [information(f, self.n, criterion) if f.network.live <= most else np.inf for f in fits]
        )

    def _scored(
        self, grid: Array, fits: list[Fit], folds: list[list[Fit]], symbol: str
    ) -> TunedPath:
        if self.criterion == "cv":
            scores, errors = self._cross_validated(grid, folds)
        else:
            scores, errors = self._information(fits, self.criterion), np.zeros(len(fits))
        path = TunedPath(grid, tuple(fits), self.criterion, scores, errors, symbol)
        self._fold_paths[path] = folds
        return path

    def _cross_validated(self, grid: Array, folds: list[list[Fit]]) -> tuple[Array, Array]:
        losses = np.empty((len(grid), self.n))
        for out, fold in zip(self._held_out, folds, strict=True):
            losses[:, out] = [(fit.network(self.X[out]) - self.y[out]) ** 2 for fit in fold]
        scores = losses.mean(axis=1)
        return scores, (losses - losses[scores.argmin()]).std(axis=1) / self.n**0.5


def _largest(network: TanhNetwork, count: int) -> TanhNetwork:
    return TanhNetwork.from_nodes(network.nodes[np.argsort(-network.norms)[:count]], network.b2)


def _geometric(top: float, bottom: float) -> Array:
    steps = int(np.clip(np.ceil(np.log(top / bottom) / np.log(RATIO)), 1, 30))
    return np.geomspace(top, bottom, steps + 1)


def _falling(penalties: ArrayLike) -> Array:
    return np.unique(real(penalties, "penalties"))[::-1]
