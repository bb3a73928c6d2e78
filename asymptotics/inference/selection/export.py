"""A selection as JSON."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from asymptotics.fitting.tuning_paths import TunedPath
from asymptotics.inference.selection import report
from asymptotics.inference.selection.resampling import MODELS

if TYPE_CHECKING:
    from asymptotics.inference.selection.selection import Selection


def facts(selection: "Selection") -> dict[str, Any]:
    model, again = selection.estimator, selection.resampling
    paths = {"group_lasso": model.initial_path_, "adaptive": model.path_, "refit": model.final_}
    return {
        "hidden_nodes": selection.hidden_nodes,
        "hidden": model.hidden,
        "criterion": model.criterion,
        "summary": report.summary(selection),
        "warnings": selection.warnings,
        "notes": selection.notes,
        "rows": selection.rows,
        "subset": selection.subset
        and [it if isinstance(it, int) else str(it) for it in selection.subset],
        "inputs": selection.inputs,
        "seed": selection.seed,
        "stability": selection.stability,
        "resampled_counts": again and again.counts,
        "held_out_error": again and {name: asdict(again.error(name)) for name in MODELS},
        "held_out_excess": again and {name: asdict(again.excess(name)) for name in MODELS[1:]},
        "paths": {name: _fits(path) for name, path in paths.items()},
        "network": {name: value.tolist() for name, value in asdict(model.network_).items()},
    }


def _fits(path: TunedPath) -> list[dict[str, Any]]:
    return [
        {
            "penalty": float(path.penalties[i]),
            "nodes": fit.network.live,
            "error": float(fit.mean_squared_error),
            "score": float(path.scores[i]),
            "converged": bool(fit.converged),
            "chosen": i == path.choice,
        }
        for i, fit in enumerate(path.fits)
    ]
