"""What a competent user would write instead of our fitter, and the paper's own recipe.

The stock optimisers minimise the objective with ‖w‖ smoothed to √(‖w‖² + ε²). They start from
small random weights and run up the penalties from the last fit. Each has the memory layout and the
form of tanh that its library runs fastest, and two settings. "Converged" aims at our residual of
1e-6. "Loose" stops at a residual near 1e-4, about the soonest that keeps its objective.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
import optimistix
import torch
from scipy.optimize import minimize

from asymptotics.arrays import Array
from asymptotics.networks.tanh import TanhNetwork

jax.config.update("jax_enable_x64", True)

MOST_STEPS = 5000

Solve = Callable[[Array, float], Array]  # (start, penalty) → parameters
Path = Callable[[], list[TanhNetwork]]


@dataclass(frozen=True)
class Smoothed:
    smoothing: float
    tolerance: float

    def solver(self, X: Array, y: Array, start: Array) -> Solve:
        raise NotImplementedError

    def __call__(
        self, X: Array, y: Array, hidden: int, penalties: Sequence[float], seed: int
    ) -> Path:
        """Compile, and return the path to be timed."""
        inputs = X.shape[1]
        scales = np.append(np.full(inputs, inputs**-0.5), [0.5, 0.1 * y.std()])
        draws = np.random.default_rng(seed).normal(size=(hidden, inputs + 2))
        start = np.append(scales * draws, y.mean())
        solve = self.solver(X, y, start)

        def path() -> list[TanhNetwork]:
            flat, networks = start, []
            for penalty in penalties:
                flat = solve(flat, penalty)
                nodes = flat[:-1].reshape(hidden, -1)
                live = np.linalg.norm(nodes, axis=1, keepdims=True) > 3 * self.smoothing
                networks.append(TanhNetwork.from_nodes(nodes * live, flat[-1]))
            return networks

        return path


class SciPy(Smoothed):
    """L-BFGS-B with a hand-derived gradient."""

    def solver(self, X: Array, y: Array, start: Array) -> Solve:
        inputs, targets = torch.tensor(np.vstack([X.T, np.ones(len(y))])), torch.tensor(y)
        inputs = inputs.contiguous()

        @torch.inference_mode()
        def value_and_gradient(flat: Array, penalty: float) -> tuple[float, Array]:
            w = flat[:-1].reshape(-1, len(inputs) + 1)
            v, sizes = w[:, -1], np.sqrt(np.vecdot(w, w) + self.smoothing**2)
            s = (torch.from_numpy(2 * w[:, :-1]) @ inputs).sigmoid_()  # (1 + tanh z) / 2
            r = torch.addmv(targets, s.T, torch.from_numpy(2 * v), beta=-1).add_(flat[-1] - v.sum())
            total = r.sum().item()
            along_v = 2 * (s @ r).numpy() - total
            along_u = 4 * v * ((inputs * r) @ s.addcmul_(s, s, value=-1).T).numpy()
            gradient = 2 / len(y) * np.vstack([along_u, along_v]).T + penalty * w / sizes[:, None]
            value = r.dot(r).item() / len(y) + penalty * sizes.sum()
            return value, np.append(gradient, 2 * total / len(y))

        options = {"maxiter": MOST_STEPS, "maxcor": 20, "ftol": self.tolerance, "gtol": 1e-6}
        return lambda flat, penalty: (
            minimize(value_and_gradient, flat, (penalty,), "L-BFGS-B", True, options=options).x
        )


@dataclass(frozen=True)
class Optimistix(Smoothed):
    """BFGS, the whole solve compiled."""

    dtype: type = np.float64

    def solver(self, X: Array, y: Array, start: Array) -> Solve:
        data = jnp.asarray(X.T, self.dtype), jnp.asarray(y, self.dtype)

        def solve(flat: Array, penalty: float, steps: int = MOST_STEPS) -> Array:
            with jax.enable_x64(self.dtype is np.float64):
                numbers = self.dtype(penalty), *data
                return np.asarray(_bfgs(self, flat.astype(self.dtype), numbers, steps), float)

        solve(start, 1.0, steps=1)
        return solve


class _Budgeted(optimistix.BFGS):
    """BFGS whose budget is data, so that a run of one step compiles the real thing."""

    def terminate(self, fn, y, args, options, state, tags):  # type: ignore[no-untyped-def]
        done, result = super().terminate(fn, y, args, options, state, tags)
        return done | (state.num_accepted_steps >= options["steps"]), result


@jax.jit(static_argnums=0)
def _bfgs(peer: Optimistix, start: jax.Array, numbers: tuple, steps: int) -> jax.Array:
    def objective(flat: jax.Array, numbers: tuple) -> jax.Array:
        penalty, inputs, y = numbers
        w = flat[:-1].reshape(-1, len(inputs) + 2)
        f = w[:, -1] @ jnp.tanh(w[:, :-2] @ inputs + w[:, -2:-1]) + flat[-1]
        return jnp.mean((f - y) ** 2) + penalty * jnp.sqrt((w**2).sum(1) + peer.smoothing**2).sum()

    solver = _Budgeted(rtol=peer.tolerance, atol=peer.tolerance)
    return optimistix.minimise(
        objective, solver, start, numbers, {"steps": steps}, max_steps=MOST_STEPS, throw=False
    ).value


def autograd_recipe(X: Array, y: Array, hidden: int, penalty: float, seed: int) -> TanhNetwork:
    """The paper's 10,000 proximal gradient steps at rate 0.01, in plain float32 torch."""
    inputs, targets = torch.tensor(X, dtype=torch.float32), torch.tensor(y, dtype=torch.float32)
    rng = np.random.default_rng(seed)
    w, b2 = (
        torch.tensor(rng.normal(size=size), dtype=torch.float32, requires_grad=True)
        for size in [(hidden, X.shape[1] + 2), ()]
    )
    for _ in range(10_000):
        f = torch.tanh(torch.addmm(w[:, -2], inputs, w[:, :-2].T)) @ w[:, -1] + b2
        along_w, along_b2 = torch.autograd.grad(torch.nn.functional.mse_loss(f, targets), (w, b2))
        with torch.no_grad():
            w -= 0.01 * along_w
            b2 -= 0.01 * along_b2
            w *= (1 - 0.01 * penalty / w.norm(dim=1, keepdim=True)).clamp(min=0)
    return TanhNetwork.from_nodes(w.detach().numpy(), b2.item())
