"""Stored results are reused when the inputs are the same, and only then."""

import configparser
import ctypes
import functools
import glob
import importlib
import mmap
import os
import random
import sqlite3
import string
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.csv
import pyarrow.parquet
import pytest

import asymptotics as asy
from asymptotics.studies.processes import streamed
from asymptotics.studies.sweeps import EditedTrial

pytestmark = pytest.mark.filterwarnings("error::asymptotics.studies.sweeps.EditedTrial")


@pytest.fixture
def sweep(tmp_path, monkeypatch):
    """A stored sweep in a folder of its own: its values, and whether it had work to do."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(trial, reps=60, **options):
        steps = []
        options = {"store": "s.db", "progress": lambda *step: steps.append(step), **options}
        return asy.sweep(trial, [1, 2], reps, **options).frame["value"].tolist(), bool(steps)

    yield run
    sys.modules.pop("helper", None)


def seldom(read):
    """Neither the first replicate nor an extreme one reads the input, so no replay would see it."""

    def trial(n, rng):
        value = rng.random()
        return value + read() / 1000 if 0.4 < value < 0.45 else value

    return trial


def write_helper(value, more=""):
    Path("helper.py").write_text(f"{more}\ndef f(): return {value}")
    sys.modules.pop("helper", None)
    importlib.invalidate_caches()


def in_container():
    modules = {"a": [importlib.import_module("helper")]}
    return lambda: modules["a"][0].f()


def from_path():
    spec = importlib.util.spec_from_file_location("loose", Path("helper.py").absolute())
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return functools.partial(lambda given: given.f(), module)


def already_imported():
    importlib.import_module("helper")
    return lambda: importlib.import_module("hel" + "per").f()


ROUTES = {
    "file": lambda: lambda: float(np.loadtxt("data.txt")),
    "variable": lambda: lambda: float(os.getenv("SHIFT")),
    "container": in_container,
    "argument": lambda: functools.partial(lambda m: m.f(), importlib.import_module("helper")),
    "importlib": lambda: lambda: importlib.import_module("helper").f(),
    "importlib, imported before": already_imported,
    "path": from_path,
}


@pytest.mark.parametrize("route", ROUTES)
def test_an_edited_input_starts_afresh_and_undoing_it_returns(
    sweep, monkeypatch, either_start, route
):
    def run(value, comment="", **options):
        Path("data.txt").write_text(str(value))
        monkeypatch.setenv("SHIFT", str(value))
        write_helper(value, comment)
        return sweep(seldom(ROUTES[route]()), **options)

    first, _ = run(1)
    with pytest.warns(EditedTrial, match="experiment 1"):
        second, _ = run(2)
    assert first != second == sweep(seldom(lambda: 2), store=None)[0]
    assert run(1, "# a comment") == (first, False)


def test_an_edit_to_a_file_that_is_read_in_c_is_seen(sweep, tmp_path):
    trial = seldom(lambda: pd.read_parquet(tmp_path / "data.parquet")["x"].item())
    pd.DataFrame({"x": [1]}).to_parquet("data.parquet")
    first, _ = sweep(trial)
    assert sweep(trial) == (first, False)
    pd.DataFrame({"x": [2]}).to_parquet("data.parquet")
    with pytest.warns(EditedTrial, match=r"data\.parquet"):
        assert sweep(trial)[0] != first


def write_data(value):
    """The value in files of every kind, in a variable, and as the number of optional files."""
    frame = pd.DataFrame({"x": [value]})
    for folder in ("set1", "extra"):
        os.makedirs(folder, exist_ok=True)
    for name in ("d1.parquet", "set1/part.parquet"):
        frame.to_parquet(name)
    frame.to_csv("d1.csv", index=False)
    Path("d1.data").unlink(missing_ok=True)
    with closing(sqlite3.connect("d1.data")) as connection:
        frame.to_sql("t", connection, if_exists="replace")
    Path("d1.txt").write_text(str(value))
    for name in ("extra/local.ini", "more.ini"):
        Path(name).write_text("[a]") if value > 1 else Path(name).unlink(missing_ok=True)
    os.environ["SHIFT_1"] = str(value)


def warm(cache, *args, **named):
    load = cache(lambda name: float(Path(name).read_text()))
    load(*args, **named)
    return lambda: load(*args, **named)


def in_c(name):
    buffer, c = ctypes.create_string_buffer(999), ctypes.CDLL(None)
    c.read(file := c.open(name.encode(), 0), buffer, 999), c.close(file)
    return sum(buffer.raw)


def mapped():
    with open("d1.txt") as file:
        held = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return lambda: held[0]


def queried():
    with closing(sqlite3.connect("D1.DATA".lower())) as connection:
        return connection.execute("SELECT x FROM t").fetchone()[0]


HIDDEN = {
    "parquet": lambda: lambda: pd.read_parquet("D1.PARQUET".lower())["x"].item(),
    "data set": lambda: lambda: pd.read_parquet("SET1".lower())["x"].item(),
    "csv in C": lambda: lambda: pyarrow.csv.read_csv("D1.CSV".lower())["x"][0].as_py(),
    "only named": lambda: lambda k=1: in_c(f"d{k}.parquet"),
    "named, of any kind": lambda: lambda: in_c("d1.txt"),
    "database": lambda: queried,
    "program": lambda: lambda: float(subprocess.check_output(["cat", "D1.TXT".lower()])),
    "memmap": lambda: lambda: int(np.memmap("D1.TXT".lower())[0]),
    "mapped before": mapped,
    "exists": lambda: lambda: os.path.exists("more.ini"),
    "is_file": lambda: lambda: Path("more.ini").absolute().is_file(),
    "failed open": lambda: lambda: len(configparser.ConfigParser().read("more.ini")),
    "glob": lambda: lambda: len(glob.glob("*.ini")),
    "rglob": lambda: lambda: len(list(Path().rglob("local.*"))),
    "listdir": lambda: lambda: len(os.listdir("extra")),
    "walk": lambda: lambda: len(next(os.walk("extra"))[2]),
    "warm cache": lambda: warm(functools.cache, "d1.txt"),
    "warm, by keyword": lambda: warm(functools.lru_cache(4, typed=True), name="d1.txt"),
    "copied environment": lambda: lambda k=1: float(dict(os.environ)[f"SHIFT_{k}"]),
    "copy, computed name": lambda: lambda: float(os.environ.copy()["shift".upper() + "_1"]),
    "shell": lambda: lambda: float(subprocess.check_output("cat d1.txt", shell=True)),
    "template": lambda: lambda: float(string.Template("$SHIFT_1").substitute(os.environ)),
}


@pytest.mark.parametrize("route", HIDDEN)
def test_an_input_that_is_not_plainly_opened_counts_and_nothing_else(sweep, monkeypatch, route):
    monkeypatch.setenv("SHIFT_1", "")
    write_data(2)
    first, _ = sweep(seldom(HIDDEN[route]()))
    Path("unrelated.txt").touch()
    assert sweep(seldom(HIDDEN[route]())) == (first, False)
    write_data(1)
    with pytest.warns(EditedTrial):
        second, _ = sweep(seldom(HIDDEN[route]()))
    assert first != second
    write_data(2)
    assert sweep(seldom(HIDDEN[route]())) == (first, False)


def test_an_optional_module_that_appears_is_an_edit(sweep):
    def optional():
        with suppress(ImportError):
            return importlib.import_module("helper").f()
        return 0

    first, _ = sweep(seldom(optional))
    assert sweep(seldom(optional)) == (first, False)
    write_helper(1)
    with pytest.warns(EditedTrial, match="helper"):
        assert sweep(seldom(optional))[0] != first


def test_a_cache_that_is_older_than_its_file_gives_results_of_its_own(sweep):
    Path("d1.txt").write_text("1")
    outdated = seldom(warm(functools.cache, "d1.txt"))
    Path("d1.txt").write_text("2")
    first, _ = sweep(outdated)
    with pytest.warns(EditedTrial):
        assert sweep(seldom(warm(functools.cache, "d1.txt")))[0] != first


def test_filling_a_cache_is_no_edit(sweep):
    Path("d1.txt").write_text("1")
    first, _ = sweep(seldom(load := functools.cache(lambda: float(Path("d1.txt").read_text()))))
    load()
    assert sweep(seldom(load)) == (first, False)


@pytest.mark.filterwarnings("ignore:the trial draws")
@pytest.mark.parametrize("make", [np.random.default_rng, np.random.RandomState, random.Random])
def test_the_state_of_an_outside_generator_is_no_edit(sweep, make):
    first, _ = sweep(functools.partial(held := lambda other, n, rng: other.random(), make()))
    assert sweep(functools.partial(held, make())) == (first, False)


@pytest.mark.parametrize(
    "read",
    [
        lambda: float(Path("data.txt").read_text()),
        lambda: float(os.environ["shift".upper()]),
        lambda: os.path.exists("data.txt") or os._exit(1),
        lambda: unseen(),
    ],
    ids=["file", "variable", "crash", "unseen"],
)
def test_a_failure_does_not_outlast_its_cause(sweep, monkeypatch, read):
    assert np.isnan(sweep(seldom(read))[0]).any()
    Path("data.txt").write_text("1")
    monkeypatch.setenv("SHIFT", "1")
    with warnings.catch_warnings(action="ignore", category=EditedTrial):
        assert sweep(seldom(read))[0] == sweep(seldom(lambda: 1), store=None)[0]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_trial_that_saves_and_lists_its_own_files_resumes(sweep, jobs):
    def trial(n, rng):
        os.makedirs("out/fits", exist_ok=True)
        if not os.path.exists(name := f"out/fits/{(value := rng.random())}.parquet"):
            pyarrow.parquet.write_table(pyarrow.table({"x": [value]}), name)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "scratch").touch()
            return value + len(os.listdir(folder)) * bool(glob.glob("out/*/*"))

    first, _ = sweep(trial, 20, jobs=jobs)
    assert sweep(trial, 20, jobs=jobs) == (first, False)


def test_a_moved_project_resumes_unless_its_data_differ(sweep, monkeypatch):
    def trial(n, rng):
        scale = float(Path("data.txt").absolute().read_text())
        return seldom(lambda: scale)(n, rng)

    os.mkdir("a")
    monkeypatch.chdir("a")
    Path("data.txt").write_text("1")
    first, _ = sweep(trial)
    os.rename("../a", "../b")
    assert sweep(trial) == (first, False)
    os.rename("../b", "../c")
    Path("data.txt").write_text("2")
    with pytest.warns(EditedTrial):
        assert sweep(trial)[0] != first


def test_the_state_of_our_workers_is_no_edit(sweep):
    def trial(n, rng):
        return next(streamed(lambda: [n], seconds=5))

    sweep(trial, 1)
    trial(1, None)
    assert sweep(trial, 1) == ([1, 2], False)


def test_an_edit_to_an_unused_function_of_a_helper_is_no_edit(sweep):
    write_helper(1)
    first, _ = sweep(seldom(in_container()))
    write_helper(1, "def plot(): pass")
    assert sweep(seldom(in_container())) == (first, False)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.filterwarnings("ignore:running on one process")
def test_a_worker_runs_the_helper_that_the_caller_has(sweep, either_start, jobs):
    write_helper("SCALE", "SCALE = 1")
    helper = importlib.import_module("helper")
    run = functools.partial(sweep, lambda n, rng: helper.f(), 1, jobs=jobs, store=None)
    assert run()[0] == [1, 1]
    helper.SCALE = 2
    assert run()[0] == [2, 2]
    Path("helper.py").write_text("def f(): return 30")
    assert run()[0] == [2, 2]
    importlib.reload(helper)
    assert run()[0] == [30, 30]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_helper_that_only_the_trial_imports_needs_no_reload(sweep, jobs):
    def trial(n, rng):
        import helper

        return helper.f()

    Path("helper.py").write_text("def f(): return 1")
    assert sweep(trial, 1, jobs=jobs)[0] == [1, 1]
    Path("helper.py").write_text("def f(): return 22")
    with pytest.warns(EditedTrial):
        assert sweep(trial, 1, jobs=jobs)[0] == [22, 22]


def unseen():
    """The number in data.txt, read as a C library would read it: without Python's knowing."""
    return float(subprocess.check_output([sys.executable, "-Sc", "print(open('data.txt').read())"]))


@pytest.mark.parametrize(
    "trial",
    [
        lambda n, rng: rng.random() + (unseen() if n == 2 else 0),
        lambda n, rng: value + unseen() if (value := rng.random()) > 0.9 else value,
    ],
    ids=["one cell", "rare branch"],
)
def test_a_replay_catches_what_was_not_seen(sweep, trial):
    Path("data.txt").write_text("1")
    first, _ = sweep(trial, 20)
    Path("data.txt").write_text("1.000000000001")
    assert sweep(trial, 20) == (first, False)
    Path("data.txt").write_text("1.0001")
    with pytest.warns(EditedTrial, match="its value at n="):
        assert sweep(trial, 20)[0] != first


def test_a_running_time_is_no_edit_even_if_it_is_rounded(sweep):
    def trial(n, rng):
        pause, start = 0.1 * unseen(), time.time()
        time.sleep(pause)
        seconds = time.time() - start
        return {"value": rng.random(), "seconds": seconds, "rounded": round(seconds, 1)}

    Path("data.txt").write_text("1")
    first, _ = sweep(trial, 2)
    Path("data.txt").write_text("0")
    assert sweep(trial, 2) == (first, False)


def test_the_trials_own_files_are_no_inputs(sweep):
    def trial(n, rng):
        Path("count").write_text(str(int(Path("count").read_text()) + 1))
        np.savetxt("scratch.txt", [rng.random()])
        return float(np.loadtxt("scratch.txt"))

    Path("count").write_text("0")
    first, _ = sweep(trial)
    assert sweep(trial) == (first, False)


def test_a_copy_of_the_environment_reads_no_variable(sweep, monkeypatch):
    def trial(n, rng, environ=os.environ):
        return rng.random() + ({**environ} == environ.copy())

    monkeypatch.setenv("TERMINAL", "1")
    first, _ = sweep(trial)
    monkeypatch.setenv("TERMINAL", "2")
    assert sweep(trial) == (first, False)


def test_two_runs_that_start_together_on_different_inputs_do_not_mix(sweep, monkeypatch):
    def trial(n, rng):
        return float(os.environ["shift".upper()]) if n == 2 else 0.0

    def other_run(done, total):
        if done == 1:
            with monkeypatch.context() as patch:
                patch.setenv("SHIFT", "2")
                sweep(trial, 3)

    monkeypatch.setenv("SHIFT", "1")
    with pytest.raises(asy.InputError, match="SHIFT differs"):
        sweep(trial, progress=other_run)
    assert set(asy.Study.load("s.db").frame["value"]) == {0, 2}


def test_a_file_edited_during_the_sweep_is_not_mixed_in(sweep):
    def trial(n, rng):
        return float(Path("data.txt").read_text())

    Path("data.txt").write_text("1")
    with pytest.raises(asy.InputError, match=r"data\.txt changed during"):
        sweep(trial, progress=lambda *_: Path("data.txt").write_text("22"))
    assert set(asy.Study.load("s.db").frame["value"]) == {1}


def test_verify_does_not_repeat_a_verdict_from_old_data(sweep):
    def experiment(run):
        study = run.sweep("s", lambda n, rng: n ** -np.loadtxt("power.txt"), [10, 100, 1000], 2)
        return asy.Evidence("supported" if study.frame["value"].max() < 0.2 else "refuted", "")

    control = asy.Control("", lambda run: asy.Evidence("refuted", ""))
    claim = asy.Claim(id="a", title="a", statement="", experiment=experiment, control=control)
    for power, verdict in (("1", "supported"), ("0.5", "refuted")):
        Path("power.txt").write_text(power)
        assert asy.verify(claim, jobs=1, store="s.db")["a"].evidence.verdict == verdict
