"""Render a table or a sentence as LaTeX that pdflatex compiles with no package but booktabs."""

import re
import unicodedata
from collections.abc import Sequence

from pylatexenc.latexencode import unicode_to_latex

from asymptotics.reporting.document import Cell, Table, spans
from asymptotics.reporting.linear import ACCENTS

# The default text font has other glyphs in the places of these, or none.
_IN_MATH = {"<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$"}
_NEEDS_T1 = re.compile(r"\\(k|guil\w+|quote\w+base|DH|dh|TH|th|DJ|dj|NG|ng)\b")
_IN_KERNEL = re.compile(r"[\x20-\u0148\u014a-\u017f\u0391-\u03c9\u2012-\u2026⁰-₎ϕϵℓ€≤≥≠≈∼∞√→∈]")
# These exist, but fail without a package or as pylatexenc writes them.
_BROKEN = re.compile(r"\\(sqsu[bp]set|leadsto)\b|^\\(flat|natural|sharp|var|Upsilon|acute)")
_ENCODING = {"replacement_latex_protection": "braces-after-macro", "unknown_char_warning": False}
_CLUSTER = re.compile(r".[\u0300-\u036f\u20d0-\u20ff]*", re.DOTALL)
_MACRO = re.compile(r"\\[a-zA-Z]+")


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
    return "".join(_math(piece) if is_math else _text(piece) for piece, is_math in spans(cell))


def _math(latex: str) -> str:
    """A user may type λ for \\lambda."""

    def symbol(cluster: str) -> str:
        text = _character(cluster)
        return f"{{{text}}}" if text.startswith(r"\ensuremath") else rf"\mbox{{{text}}}"

    return "$" + "".join(it if it.isascii() else symbol(it) for it in _clusters(latex)) + "$"


def _text(text: str) -> str:
    return "".join(map(_character, _clusters(re.sub(r"[\x00-\x1f\x7f]", " ", text))))


def _clusters(text: str) -> list[str]:
    return _CLUSTER.findall(unicodedata.normalize("NFC", text))


def _character(cluster: str) -> str:
    """One character with its accents. If the document's fonts lack it, its code point is shown."""
    if cluster in _IN_MATH:
        return _IN_MATH[cluster]
    latex = unicode_to_latex(cluster, **_ENCODING)
    if _NEEDS_T1.search(latex):
        return rf"{{\fontencoding{{T1}}\selectfont {latex}}}"
    if latex.isascii() and _IN_KERNEL.fullmatch(cluster):
        return latex
    base, *marks = list(unicodedata.normalize("NFD", cluster))
    names = {mark: name for name, mark in ACCENTS.items()}
    if marks and set(marks) <= set(names) and base.isalnum() and _IN_KERNEL.fullmatch(base):
        latex = rf"\mathrm{{{base}}}" if base.isascii() else _math(base).strip("$")
        for mark in marks:
            latex = rf"\{names[mark]}{{{latex}}}"
        return rf"\ensuremath{{{latex}}}"
    plain = unicodedata.normalize("NFKC", cluster)
    known = plain != cluster and all(map(_IN_KERNEL.fullmatch, plain))
    shown = _text(plain) if known else "".join(f"{{[U+{ord(it):04X}]}}" for it in cluster)
    if not latex.isascii() or _BROKEN.search(latex):  # XeLaTeX and LuaLaTeX take it as it is
        return shown if known else rf"\ifdefined\Umathchar {cluster}\else {shown}\fi{{}}"
    for macro in sorted(set(_MACRO.findall(latex)) - {r"\ensuremath"}):
        latex = rf"\ifcsname {macro[1:]}\endcsname {latex}\else {shown}\fi{{}}"
    return latex
