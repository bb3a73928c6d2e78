"""Render a table as LaTeX."""

from collections.abc import Sequence

from asymptotics.reporting.document import Cell, Table, spans

ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "\n": " ", "\r": " "}
)


def booktabs(table: Table, label: str | None = None) -> str:
    """A float that needs \\usepackage{booktabs}."""
    header, *rows = map(_row, (table.header, *table.rows))
    lines = [
        r"\begin{table}",
        r"  \centering",
        *([rf"  \caption{{{escaped(table.caption)}}}"] if table.caption else []),
        *([rf"  \label{{{label}}}"] if label else []),
        rf"  \begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
        *(r"    \toprule", header, r"    \midrule", *rows, r"    \bottomrule"),
        r"  \end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Sequence[Cell]) -> str:
    text = " & ".join(map(escaped, cells))
    guard = "{}" if text.lstrip().startswith(("[", "*")) else ""  # or the line break reads them
    return rf"    {guard}{text} \\"


def escaped(cell: Cell) -> str:
    pieces = spans(cell if isinstance(cell, str) else cell.text)
    return "".join(
        f"${piece}$" if is_math else piece.translate(ESCAPES) for piece, is_math in pieces
    )
