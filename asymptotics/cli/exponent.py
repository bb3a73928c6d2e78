"""`asymptotics exponent`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from asymptotics.cli.options import Json, Pdf, assignments, prepare, present


def exponent(
    function: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    at: list[str] | None = None,
    distance: str | None = None,
    seconds: float = 60.0,
    seed: int = 0,
    out: Path | None = None,
    pdf: Pdf = False,
    json: Json = False,
) -> None:
    """Estimate the Łojasiewicz exponent: the least ν with f ≥ C·distance^ν near a zero.

    Parameters
    ----------
    function
        Such as "(y - x^2)^2 + x^6".
    at
        A coordinate of the zero, as in x=1. The others are 0.
    distance
        If the zero is not isolated, the distance to the zero set, such as "abs(y)".
    seconds
        The time limit, after which the answer is inconclusive.
    seed
        For the search.
    out
        A folder for index.html, with the plot, and results.json.
    """
    from asymptotics.formulas.parser import parse
    from asymptotics.singularities.exponents import of_formula
    from asymptotics.singularities.results import Exponent, Finding
    from asymptotics.studies.processes import OutOfTime, streamed

    prepare(out, pdf)
    f, d = parse(function), parse(distance) if distance else None
    zero = {name: parse(text).constant(name) for name, text in assignments(at).items()}
    try:
        [result] = streamed(of_formula, f, zero, d, seed, seconds=seconds)
    except OutOfTime:
        summary = f"Inconclusive: the search did not finish within the limit of {seconds:g} s."
        result = Exponent(Finding.INCONCLUSIVE, summary)
    present(replace(result, latex=f.latex()), out, pdf, json)
