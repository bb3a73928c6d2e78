import errno
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from asymptotics.cli.main import main

CHECK = ["check", "n <= 2", "--var", "n=1..3:int"]


def test_help_imports_no_numerical_library():
    run = [sys.executable, "-X", "importtime", "-m", "asymptotics", "--help"]
    log = subprocess.run(run, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in log.stderr.splitlines()}
    assert "verify" in log.stdout and not imported & {"numpy", "sympy", "pandas", "torch"}


@pytest.mark.parametrize(
    ("fault", "status"), [(OSError(errno.ENOSPC, "No space left"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_write_that_is_cut_short_leaves_the_old_report_whole(
    command, tmp_path, monkeypatch, fault, status
):
    command(*CHECK, "--out", tmp_path)
    before, write = {file: file.read_bytes() for file in tmp_path.iterdir()}, Path.write_bytes

    def half(path, content):
        write(path, content[: len(content) // 2])
        if len(content) > 100:
            raise fault
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", half)
    assert command("check", "n <= 1", *CHECK[2:], "--out", tmp_path).status == status
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_crash_gets_one_line(monkeypatch, capsys):
    monkeypatch.setattr("asymptotics.proving.inequalities.check._decided", None)
    assert main(CHECK) == 1
    assert capsys.readouterr().err.count("\n") == 1


def test_a_missing_extra_names_the_line_that_installs_it(command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    result = command("verify", "sign-flip", "--pdf", "--out", tmp_path)
    assert result.status == 2 and "pip install 'nn-asymptotics[pdf]'" in result.err


def test_a_report_that_the_user_has_edited_is_not_replaced(command, tmp_path):
    assert [command(*CHECK, "--out", tmp_path).status for _ in range(2)] == [0, 0]
    (tmp_path / "index.html").write_text("my notes")
    result = command(*CHECK, "--out", tmp_path)
    assert result.status == 2 and "edited" in result.err
    assert (tmp_path / "index.html").read_text() == "my notes"


def test_a_disk_that_fills_at_the_last_file_leaves_no_mixed_report(command, tmp_path, monkeypatch):
    command(*CHECK, "--out", tmp_path)
    before, write = {file: file.read_bytes() for file in tmp_path.iterdir()}, Path.write_bytes

    def all_but_the_page(path, content):
        if b"<html" in content:
            raise OSError(errno.ENOSPC, "No space left")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", all_but_the_page)
    result = command("check", "n <= 1", *CHECK[2:], "--out", tmp_path, "--json")
    assert result.status == 2 and result.json["verdict"] == "refuted"
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_reused_folder_keeps_no_file_of_an_older_report(command, tmp_path):
    out, data = tmp_path / "out", tmp_path / "r.csv"
    data.write_text("n,error\n10,0.3\n100,0.1\n1000,0.03\n")
    assert command("rate", data, "--out", out, "--pdf").status == 0
    (out / "table.tex").write_text("edited")
    (out / "notes.pdf").write_text("mine")
    assert command(*CHECK, "--out", out).status == 0
    left = {file.name for file in out.iterdir()} - {".asymptotics-files"}
    assert left == {"index.html", "results.json", "table.tex", "notes.pdf"}
    assert (out / "table.tex").read_text() == "edited"


def test_the_version_is_the_installed_one(command):
    assert command("--version").out.strip() == version("nn-asymptotics")
