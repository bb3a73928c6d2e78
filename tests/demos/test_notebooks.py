"""Every notebook runs with no answers, with wrong ones, and with its solutions."""

import os
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

FOLDER = Path(__file__).parents[2] / "notebooks"
WRONG = {  # the mistakes that a student is likely to make
    "1-rates": ["slope = -1 / 2", "local_slope = lambda n: -1 / 2", "constant = 1.25"],
    "2-limit-laws": [
        "log_law = stats.norm(scale=1 / 4)",
        "gap_law = stats.expon(scale=1 / 3)",
        "critical = 3.84",
    ],
    "3-identifiability": [
        "copies = 12",
        "disguise = network([(1, 0, 1), (2, 0, 1), (-2, 0, -1)])",
        "order = 2",
    ],
    "4-lojasiewicz": ["exponent = 4", "curve = (t**3, t)", "slope = -1 / 3"],
    "5-choosing-nodes": [
        "shrink = lambda z, lam: np.sign(z) * np.maximum(abs(z) - lam, 0)",
        "zeta = sympy.log(n) / sympy.sqrt(n)",
        "extra = np.sqrt(5)",
    ],
    "6-relu-overfitting": ["regular = stats.chi2(4)", "cosine = np.sqrt", "critical = 7.81"],
    "7-refereeing": ["witness = -2", "least = 0.34", "greatest = 0.707"],
}


def tagged(cells, tag):
    return [cell for cell in cells if tag in cell.metadata.get("tags", ())]


def test_every_notebook_is_tested_and_has_solutions():
    for folder in (FOLDER, FOLDER / "solutions"):
        assert {path.stem for path in folder.glob("*.ipynb")} == WRONG.keys()


@pytest.mark.parametrize("name", WRONG)
def test_notebook(name, tmp_path):
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", 4)
    solutions = nbformat.read(FOLDER / "solutions" / f"{name}.ipynb", 4)
    assert not any(cell.get("outputs") for cell in notebook.cells + solutions.cells)
    checks = tagged(notebook.cells, "check")
    right = [cell.source for cell in tagged(solutions.cells, "answer")]
    for answers in (WRONG[name], right):
        for answer, check in zip(answers, checks, strict=True):
            again = new_code_cell(check.source, metadata=check.metadata)
            notebook.cells += [new_code_cell(answer), again]

    home = {"IPYTHONDIR": str(tmp_path), "MPLBACKEND": "inline"}
    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path, env=os.environ | home)
    nbformat.write(notebook, tmp_path / f"{name}.ipynb")

    marks = [cell.outputs[-1].data["text/plain"] for cell in tagged(notebook.cells, "check")]
    expected = ["No answer yet"] * 3 + ["Not yet."] * 3 + ["Correct."] * 3
    assert all(mark.startswith(start) for mark, start in zip(marks, expected, strict=True)), marks
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    shown = [output.get("data", {}) for output in outputs]
    assert any("image/png" in data or 'class="plot' in data.get("text/html", "") for data in shown)
