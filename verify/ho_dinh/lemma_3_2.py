"""Lemma 3.2: the excess risk is at least a power of the distance to the optimal networks."""

from dataclasses import replace
from functools import partial

import asymptotics as asy
from asymptotics.reporting import Formula, Text
from asymptotics_papers.ho_dinh.steep_curves import (
    TRUTHS,
    WITNESSES,
    Case,
    best_rates,
    orders_table,
)

CASES = [Case("tanh x", 0), Case("0", 1), Case("tanh x", 1), Case("0", 2)]
AXES = r"\,(R - \sigma^2)", r"\,d(\alpha, \mathcal{Q})"


def blind(case: Case, law: asy.Quadrature, seed: int, effort: dict[str, int]) -> asy.Exponent:
    return asy.risk_exponent(TRUTHS[case.truth], case.redundant, law, seed=seed, **effort)


def search(run: asy.Run, cases: list[Case], law: asy.Quadrature) -> dict[str, asy.Exponent]:
    seed = int(run.rng("lemma-3.2").integers(2**32))
    effort = run.pick(quick={"octaves": 6, "starts": 16}, full={"octaves": 9, "starts": 32})
    found = run.map(partial(blind, law=law, seed=seed, effort=effort), cases)
    return dict(zip(map(str, cases), found, strict=True))


def experiment(run: asy.Run) -> asy.Evidence:
    found = search(run, CASES, asy.Quadrature.uniform())
    curves = {each: asy.curve_orders(each.nodes, TRUTHS[each.case.truth]) for each in WITNESSES}
    known = {str(witness.case): curve.exponent for witness, curve in curves.items()}
    numbers = {f"witness {k}": curve.exponent for k, curve in enumerate(curves.values(), 1)}
    evidence = asy.judge_exponents(found, known, *AXES)
    evidence = evidence.adding(*orders_table(curves), *best_rates(curves), **numbers)
    if not evidence.verdict.holds:
        return evidence
    for witness, curve in curves.items():
        if not (abs(curve.distance - 1) < 0.01 and abs(curve.risk - witness.order) < 0.01):
            return evidence.undecided(f"A witness for {witness.case} lacks its stated orders.")
    steepest = [max(found[str(c)].exponent for c in CASES if c.redundant == m) for m in range(3)]
    summary = (
        f"A blind search finds a finite ν = {', '.join(f'{nu:.1f}' for nu in steepest)} for "
        f"0, 1, 2 redundant nodes; for 3, an explicit curve shows ν ≥ {WITNESSES[-1].order}."
    )
    return replace(evidence, summary=summary)


def three_inputs(run: asy.Run) -> asy.Evidence:
    found = search(run, CASES[:1], asy.Quadrature.finite([-1, 0.3, 1]))
    evidence = asy.judge_exponents(found, None, *AXES).adding(
        Text("One node and $b_2$ have four weights, and three inputs fix only three of them.")
    )
    return evidence.saying("The excess risk falls below every power of the distance to Q.")


claim = asy.Claim(
    id="ho-dinh/lemma-3.2",
    title="Lemma 3.2: the Łojasiewicz inequality",
    statement=[
        r"Let $\mathcal{Q}$ be the networks with the same map as $f^*$. There are $C_4, \nu > 0$ "
        r"such that, for every $\alpha$ in the box $\|\alpha\|_\infty \le W$,",
        Formula(r"R(\alpha) - \sigma^2 \ge C_4\, d(\alpha, \mathcal{Q})^{\nu}."),
    ],
    assumptions=[
        "The support of $X$ has an interior. The paper leaves this unsaid; the control drops it.",
        "The true network is minimal and lies in the box.",
    ],
    design=[
        r"One input, uniform on $[-1, 1]$, and $m = H - H^*$ redundant nodes. The excess risk is "
        r"$E(f - f^*)^2$ by quadrature, and $d(\alpha, \mathcal{Q})$ is exact. From random starts "
        r"in $\|\alpha\|_\infty \le 1.6$, a search minimises the risk at a given distance and "
        r"follows each valley as the distance is halved. The limiting log-log slope is $\nu$.",
        "The search is never given a witness curve, and a search proves only a lower bound on "
        r"$\nu$. The lemma is supported if every slope settles, none below a known witness. It is "
        r"refuted if a slope diverges or the risk vanishes away from $\mathcal{Q}$.",
    ],
    experiment=experiment,
    control=asy.Control(
        r"The same inequality holds when $X$ takes only the three values $-1$, $0.3$ and $1$.",
        three_inputs,
    ),
)
