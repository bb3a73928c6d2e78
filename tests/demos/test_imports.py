"""Users copy demos and notebooks, so these import public names only."""

import ast
import importlib
import inspect
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
PUBLIC = {"asymptotics", "asymptotics.demos", "asymptotics.reporting"}
COPIED = [*ROOT.glob("asymptotics/demos/lessons/[a-z]*.py"), *ROOT.glob("notebooks/**/*.ipynb")]


def exported(module):
    plain = [k for k, v in vars(module).items() if k[0] != "_" and not inspect.ismodule(v)]
    return getattr(module, "__all__", plain)


def private_imports(source):
    found = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names if alias.name not in PUBLIC]
        elif isinstance(node, ast.ImportFrom):
            module = "asymptotics." * bool(node.level) + (node.module or "")
            public = exported(importlib.import_module(module)) if module in PUBLIC else ()
            found += [f"{module}.{alias.name}" for alias in node.names if alias.name not in public]
    return [name for name in found if name.startswith("asymptotics")]


@pytest.mark.parametrize("file", sorted(COPIED), ids=lambda file: str(file.relative_to(ROOT)))
def test_only_public_names_are_imported(file):
    source = file.read_text(encoding="utf-8")
    if file.suffix == ".ipynb":
        cells = nbformat.reads(source, 4).cells
        source = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    assert not private_imports(source)


@pytest.mark.parametrize(
    "line",
    [
        "from asymptotics.demos.pictures import errors",
        "from asymptotics.demos import pictures",
        "import asymptotics.inference.orders",
        "from ..pictures import errors",
    ],
)
def test_a_private_import_is_noticed(line):
    assert private_imports(line)
