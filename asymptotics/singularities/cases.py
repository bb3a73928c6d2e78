"""One verdict on a Łojasiewicz inequality that was searched in several cases."""

from collections.abc import Mapping

from asymptotics.reporting import Block, Figure, Table, Text
from asymptotics.singularities.results import Exponent
from asymptotics.verdicts.evidence import Evidence
from asymptotics.verdicts.verdict import Verdict

SHORTFALL = 0.95  # a search that stays below this share of a known exponent has missed its valley


def judge_exponents(
    found: Mapping[str, Exponent],
    at_least: Mapping[str, float] | None = None,
    f: str = "f",
    d: str = "d",
) -> Evidence:
    """Is f ≥ C·d^ν for some ν, in every case?

    Parameters
    ----------
    found, at_least
        By case, each search and the exponent that a witness shows. A search that misses a known
        valley could have missed one with no finite exponent, so it supports nothing.
    f, d
        The names of the function and the distance, in LaTeX.

    Examples
    --------
    >>> from sympy.abc import x
    >>> asy.judge_exponents({"x⁴": asy.lojasiewicz_exponent(x**4)}, at_least={"x⁴": 4}).verdict
    'supported'
    """
    verdict = Verdict.of_all(*(each.verdict for each in found.values()))
    worst = next(case for case in found if found[case].verdict is verdict)
    numbers = {f"ν for {case}": each.estimate for case, each in found.items()}
    if verdict is Verdict.REFUTED:
        summary = f"For {worst}, it falls below every power of the distance."
        return Evidence(verdict, summary, details=[Text(found[worst].summary)])
    summary = f"A search finds a finite ν in each of {len(found)} case(s)."
    evidence = Evidence(verdict, summary, numbers, _envelopes(found, f, d))
    if verdict is Verdict.INCONCLUSIVE:
        return evidence.undecided(f"For {worst}, the slope had not settled: search further.")
    for case, known in (at_least or {}).items():
        if case in found and found[case].exponent < SHORTFALL * known:
            return evidence.undecided(f"For {case}, the search missed a known valley.")
    return evidence


def _envelopes(found: Mapping[str, Exponent], f: str, d: str) -> list[Block]:
    plots = [each.envelope_plot(case, f, d) for case, each in found.items()]
    rows = [
        [case, str(each.estimate), f"{each.typical:.1f}", each.finding]
        for case, each in found.items()
    ]
    caption = (
        r"The exponent $\nu$ is the slope of the lower envelope. An interval shows how far it was "
        "still moving. A regression on the random points sees only typical directions."
    )
    return [
        *(Figure(plots[k : k + 2]) for k in range(0, len(plots), 2)),
        Table(["Case", "Search", "Random points", "Finding"], rows, caption),
        *(Text(f"{case}: {text}") for case, each in found.items() for text in each.warnings),
    ]
