"""Release 0.1.0 ran this under Python 3.11 to write format_1.db, which is never to be remade."""

from dataclasses import dataclass

import asymptotics as asy


@dataclass(frozen=True)
class Design:
    scale: float = 2.0


DESIGN = Design()


def trial(n, rng, shape):
    draws = DESIGN.scale * rng.gamma(shape, size=n)
    return {"mean": float("nan") if draws[0] > 6 else draws.mean(), "largest": draws.max()}


study = asy.sweep(trial, [5, 50], 10, factors={"shape": [1, 2.5]}, seed=11, store="format_1.db")
print(len(study.frame), len(study.failures), repr(float(study.frame["mean"].sum())))
