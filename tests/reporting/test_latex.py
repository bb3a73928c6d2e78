import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from pylatexenc.latexencode import get_builtin_uni2latex_dict

from asymptotics.reporting import literal
from asymptotics.reporting.latex import escaped


def compiled(folder, body):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    source = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}"
    (folder / "paper.tex").write_text(source + r"\end{document}", "utf-8")
    options = ["-draftmode", "-interaction=batchmode", "-halt-on-error"]
    run = subprocess.run(["pdflatex", *options, "paper.tex"], cwd=folder, capture_output=True)
    log = (folder / "paper.log").read_text("utf-8", "replace")
    assert run.returncode == 0 and "Missing character" not in log, log[-1500:]


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("λ=0.1", r"\ensuremath{\lambda}=0.1"),
        ("β\u0302", r"\ensuremath{\hat{{\ensuremath{\beta}}}}"),
        ("e\u0301te\u0301", r"\'et\'e"),
        ("$λ_n$", r"${\ensuremath{\lambda}}_n$"),
    ],
)
def test_names_become_macros(name, latex):
    assert escaped(name) == latex


def test_every_character_compiles_as_text_and_as_mathematics(tmp_path):
    points = {*get_builtin_uni2latex_dict(), *range(1, 0x500), *range(0x2000, 0x2100)}
    names = [*map(chr, sorted(points)), "x̄", "σ̂", "避", "👩‍🎨"]
    lines = [escaped(f"a{literal(it)}b" + f" ${it}$" * (not it.isascii())) for it in names]
    compiled(tmp_path, "\\par\n".join(lines))


def test_the_table_and_sentences_of_a_rate_compile(command, tmp_path):
    n = np.repeat([10, 100, 1000], 5)
    error = np.random.default_rng(0).uniform(1, 2, len(n)) / n
    names = ["λ=0.1", "β̂ OLS", "Łoś ≲ ℓ₁", "Лассо 回帰"]
    frames = [pd.DataFrame({"n": n, "‖θ̂ − θ‖²": error, "method": name}) for name in names]
    pd.concat(frames).to_csv(tmp_path / "r.csv", index=False)
    options = ["--by", "method", "--theory", "1/n", "--name", "λ=0.1=$λ_1$", "--out", tmp_path]
    assert command("rate", tmp_path / "r.csv", *options).status == 0
    assert r"\lambda}}_1$" in (tmp_path / "table.tex").read_text("utf-8")
    compiled(tmp_path, r"\input{table}\input{sentences}")
