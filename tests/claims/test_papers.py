"""The whole audit, and faults planted in the library that it must notice."""

import ast
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import asymptotics as asy
from asymptotics.networks import distances
from asymptotics_papers.ho_dinh import two_step_checks
from asymptotics_papers.ho_dinh.design import DESIGN, FIXED

VERDICTS = {
    "ho-dinh": {
        "proved": "lemma-2.5 merging-inequality",
        "refuted": "sign-flip set-inclusion lemma-2.6 lemma-2.7",
        "supported": "lemma-2.1 lemma-3.1 lemma-3.2 lemma-3.3 theorem-3.4 theorem-3.5 theorem-3.6 "
        "theorem-3.7 group-lasso-selection",
    },
    "rynkiewicz": {
        "proved": "lemma-2.1 assumption-b1",
        "refuted": "assumption-b2 uniqueness lemma-2.3 index-set bounded-overfitting",
        "supported": "theorem-2.2 theorem-2.4 weight-decay",
    },
}


@pytest.mark.parametrize("paper", VERDICTS)
def test_the_audit(paper, tmp_path):
    audit = asy.verify(paper, seed=1, jobs=1)
    expected = {
        f"{paper}/{id}": verdict for verdict, ids in VERDICTS[paper].items() for id in ids.split()
    }
    assert {claim.id: claim.verdict for claim in audit.claims} == expected
    assert all(
        claim.control.flipped and set(claim.rests_on) <= set(expected) for claim in audit.claims
    )
    assert all(claim.survives for claim in audit.claims if claim.verdict == "refuted")
    audit.save(tmp_path)
    page = (tmp_path / "index.html").read_text()
    assert 'class="unset"' not in page
    assert not re.search(r"\$|\\[a-z]{2}", re.sub(r"<img.*?>", "", page, flags=re.DOTALL))
    assert asy.Audit.load(tmp_path).to_json() == audit.to_json()


def test_the_papers_use_only_the_public_library():
    imported = set()
    for file in (Path(__file__).parents[2] / "verify").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                imported.add(node.module)
            elif isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
    ours = {name for name in imported if name.partition(".")[0] == "asymptotics"}
    assert ours == {"asymptotics", "asymptotics.reporting"}


def never_exact(monkeypatch, size):
    """Fits that never select, and whose distance and surplus are about size(n)."""

    def trial(n, rng):
        found = {"matched": 1, "converged": 1, "exact": 0}
        found |= dict.fromkeys(["distance", "surplus"], size(n) * rng.uniform(0.9, 1.1))
        return {f"{step} {k}": v for step in two_step_checks.STEPS for k, v in found.items()}

    fits = asy.sweep(trial, 10 ** np.arange(2, 6), 60, jobs=1)
    monkeypatch.setattr(two_step_checks, "study", lambda *_: fits)


def test_a_lawful_design_that_only_delays_the_limit_refutes_nothing(monkeypatch):
    never_exact(monkeypatch, lambda n: 1)
    verdicts = [
        two_step_checks.check_selection(asy.Run(), design, "adaptive", "exact").verdict
        for design in (DESIGN, FIXED, replace(DESIGN, lam=DESIGN.lam / 10**6))
    ]
    assert verdicts == ["refuted", "refuted", "inconclusive"]


@pytest.mark.parametrize(
    ("size", "selection", "rate"),
    [(lambda n: 1, "refuted", "refuted"), (lambda n: n**-0.25, "inconclusive", "supported")],
)
def test_a_chance_of_0_or_a_slow_rate_is_refuted_only_by_what_stays(
    size, selection, rate, monkeypatch
):
    never_exact(monkeypatch, size)
    run = asy.Run()
    assert two_step_checks.check_selection(run, DESIGN, "adaptive", "exact").verdict == selection
    assert two_step_checks.check_rate(run, DESIGN, "adaptive", DESIGN.lam, {}).verdict == rate


def test_a_wrong_sign_in_the_distance_changes_a_verdict(monkeypatch):
    def one_sign(a, b):
        return np.linalg.norm(a[:, None] + b, axis=2)

    monkeypatch.setattr(distances, "_distances_up_to_sign", one_sign)
    audit = asy.verify("ho-dinh/lemma-2.6", "ho-dinh/lemma-2.7", jobs=1)
    assert [claim.verdict for claim in audit.claims] == ["inconclusive"] * 2


def test_a_fitter_stopped_early_changes_a_verdict(monkeypatch):
    for name in ("fit_group_lasso", "fit_adaptive_group_lasso"):
        hasty = partial(getattr(asy, name), search=False, max_steps=1)
        monkeypatch.setattr(asy, name, hasty)
    sweep = asy.Run.sweep
    monkeypatch.setattr(
        asy.Run, "sweep", lambda run, name, trial, n, reps: sweep(run, name, trial, n[:4], reps)
    )
    (result,) = asy.verify("ho-dinh/theorem-3.4", jobs=1).claims
    assert result.verdict == "inconclusive" and "converged" in result.summary
