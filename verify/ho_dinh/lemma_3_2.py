"""Lemma 3.2: the excess risk is at least a power of the distance to the optimal networks."""

from fractions import Fraction
from functools import partial

from asymptotics import Claim, Control, Evidence, Run, Verdict
from asymptotics.inference.exponents import Exponent, Finding, risk_exponent
from asymptotics.inference.witness_curves import CurveOrders, curve_orders
from asymptotics.networks.risk import Quadrature
from asymptotics.reporting import Block, Figure, Formula, Heading, Table, Text
from verify.ho_dinh.steep_curves import TRUTHS, WITNESSES

Case = tuple[str, int]  # f*, and the number m of redundant nodes
Searches = dict[Case, Exponent]
CASES = [("tanh x", 0), ("0", 1), ("tanh x", 1), ("0", 2)]
VERDICTS = {
    Finding.FINITE: Verdict.SUPPORTED,
    Finding.INFINITE: Verdict.REFUTED,
    Finding.NOT_ISOLATED: Verdict.REFUTED,
}


def experiment(run: Run) -> Evidence:
    found = search(run, CASES, Quadrature.uniform())
    curves = [curve_orders(witness.nodes, TRUTHS[witness.truth]) for witness in WITNESSES]
    verdict, summary = judge(found)
    if verdict.holds and (doubt := doubts(found, curves)):
        verdict, summary = Verdict.INCONCLUSIVE, doubt
    elif verdict.holds:
        summary += f"; for 3, an explicit curve shows ν ≥ {curves[-1].exponent:.0f}"
    numbers = {f"ν for {name(case)}": result.estimate for case, result in found.items()} | {
        f"witness {index + 1}": curve.exponent for index, curve in enumerate(curves)
    }
    details = [*envelopes(found), *witnesses(curves), *rates(curves)]
    return Evidence(verdict, f"{summary}.", numbers, details)


def three_inputs(run: Run) -> Evidence:
    found = search(run, CASES[:1], Quadrature.finite([-1, 0.3, 1]))
    verdict, summary = judge(found)
    count = "One node and $b_2$ have four weights, and three inputs fix only three of them."
    details = [Text(count), *(Text(result.summary) for result in found.values())]
    return Evidence(verdict, f"{summary}.", details=details)


def search(run: Run, cases: list[Case], law: Quadrature) -> Searches:
    seed = int(run.rng("lemma-3.2").integers(2**32))
    sizes = run.pick(quick={"octaves": 6, "starts": 16}, full={"octaves": 9, "starts": 32})
    return dict(zip(cases, run.map(partial(blind, law, seed, sizes), cases), strict=True))


def blind(law: Quadrature, seed: int, sizes: dict[str, int], case: Case) -> Exponent:
    return risk_exponent(TRUTHS[case[0]], case[1], law, seed=seed, **sizes)


def judge(found: Searches) -> tuple[Verdict, str]:
    verdicts = {
        case: VERDICTS.get(each.finding, Verdict.INCONCLUSIVE) for case, each in found.items()
    }
    verdict = Verdict.of_all(*verdicts.values())
    worst = next(name(case) for case in found if verdicts[case] is verdict)
    if verdict is Verdict.REFUTED:
        return verdict, f"For {worst}, the excess risk falls below every power of the distance to Q"
    if verdict is Verdict.INCONCLUSIVE:
        return verdict, f"For {worst}, the slope had not settled; the full profile searches further"
    steepest = {m: max(found[case].exponent for case in found if case[1] == m) for _, m in found}
    exponents = ", ".join(f"{exponent:.1f}" for exponent in steepest.values())
    counts = ", ".join(map(str, steepest))
    return verdict, f"A blind search finds a finite ν = {exponents} for {counts} redundant nodes"


def doubts(found: Searches, curves: list[CurveOrders]) -> str:
    """A search that misses a known valley could have missed a bottomless one."""
    for witness, curve in zip(WITNESSES, curves, strict=True):
        case = witness.truth, witness.redundant
        if not (abs(curve.distance - 1) < 0.01 and abs(curve.risk - witness.order) < 0.01):
            return f"The witness curve for {name(case)} does not have its stated orders"
        if case in found and found[case].exponent < 0.95 * curve.exponent:
            return f"For {name(case)} the search missed a known valley; try the full profile"
    return ""


def name(case: Case) -> str:
    return f"f* = {case[0]}, m = {case[1]}"


def envelopes(found: Searches) -> list[Block]:
    axes = r"\,(R - \sigma^2)", r"\,d(\alpha, \mathcal{Q})"
    plots = [result.envelope_plot(name(case), *axes) for case, result in found.items()]
    rows = [
        [case[0], str(case[1]), str(result.estimate), f"{result.typical:.1f}", result.finding]
        for case, result in found.items()
    ]
    header = ["$f^*$", "$m$", "Blind search", "Random points", "Finding"]
    caption = (
        r"The exponent $\nu$. An interval shows how far the slope was still moving. A regression "
        "on the random points sees only typical directions."
    )
    return [
        Figure(plots[:2]),
        Figure(plots[2:], r"$\nu$ is the slope of the lower envelope, not of the cloud."),
        Table(header, rows, caption),
        *(Text(f"{name(case)}: {text}") for case, each in found.items() for text in each.warnings),
    ]


def witnesses(curves: list[CurveOrders]) -> list[Block]:
    rows = [
        [each.truth, str(each.redundant), each.text, f"{curve.risk:.3f}", f"{curve.distance:.3f}"]
        for each, curve in zip(WITNESSES, curves, strict=True)
    ]
    header = ["$f^*$", "$m$", "Nodes $(u, b, v)$", r"Order of $R - \sigma^2$", "Order of $d$"]
    box = max(curve.box for curve in curves)
    caption = (
        "Orders in $t$ between $10^{-5}$ and $10^{-6}$, with the risk in 150 digits and $b_2$ set "
        rf"so that $f(0) = f^*(0)$. The curves lie in any box with $W > {box + 0.005:.2f}$."
    )
    return [Heading("Witness curves"), Table(header, rows, caption)]


def rates(curves: list[CurveOrders]) -> list[Block]:
    least: dict[int, int] = {}
    for witness, curve in zip(WITNESSES, curves, strict=True):
        if curve.exponent >= 1:
            least[witness.redundant] = max(least.get(witness.redundant, 0), round(curve.exponent))
    rows = [
        [str(m), str(nu), f"$n^{{-{Fraction(1, 2 * nu)}}}$", f"× {4**nu:,}"]
        for m, nu in least.items()
    ]
    header = [
        "Redundant nodes $m$",
        r"$\nu$ at least",
        "Best bound",
        "Growth of $n$ that halves it",
    ]
    return [
        Heading("What it does to the rates"),
        Text(
            r"With $\zeta_n = n^{-a}$, the bound of Theorem 3.4 falls, up to logarithms, with "
            r"exponent $\min\{1/2 - a,\ 1/(2\nu),\ a/(\nu - 1)\}$. No schedule beats $1/(2\nu)$."
        ),
        Table(header, rows, "The steepest witness for each number of redundant nodes."),
    ]


claim = Claim(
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
    control=Control(
        r"The same inequality holds when $X$ takes only the three values $-1$, $0.3$ and $1$.",
        three_inputs,
    ),
)
