"""Sweeps that are killed, or lose a worker. `pytest --kills 20` kills more often."""

import ctypes
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import asymptotics as asy

SCRIPT = """
import sys, time
import asymptotics as asy
from asymptotics.studies.workers import connected

def trial(n, rng):
    time.sleep(0.01)
    return rng.normal(size=n).mean()

store, reps, scheduler = sys.argv[1:]
with connected(scheduler or None, 2) as jobs:
    tick = lambda *_: print(flush=True)
    asy.sweep(trial, [5, 50], int(reps), jobs=jobs, store=store, progress=tick)
"""


def mean(n, rng):
    return rng.normal(size=n).mean()


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster:
        yield cluster


@pytest.mark.parametrize("where", ["local", "dask"])
def test_a_killed_sweep_resumes_to_the_same_frame(tmp_path, request, where):
    kills, rng = request.config.getoption("kills"), np.random.default_rng(0)
    scheduler = request.getfixturevalue("cluster").scheduler_address if where == "dask" else ""
    reps, store, stored = 50 * kills, tmp_path / "s.db", [0]
    run = [sys.executable, "-c", SCRIPT, str(store), str(reps), scheduler]
    for _ in range(kills):
        with subprocess.Popen(run, stdout=subprocess.PIPE, start_new_session=True) as process:
            process.stdout.readline()
            time.sleep(rng.uniform(0, 0.25))
            os.killpg(process.pid, signal.SIGKILL)
        stored.append(len(asy.Study.load(store).frame))
    assert (np.diff(stored) > 0).all() and stored[-1] < 2 * reps
    subprocess.run(run, check=True, capture_output=True)
    assert_frame_equal(
        asy.Study.load(store).frame, asy.sweep(mean, [5, 50], reps).frame, check_exact=True
    )


def test_a_dask_worker_killed_mid_run_loses_nothing(tmp_path, cluster):
    def trial(n, rng):
        time.sleep(0.01)
        return {"value": rng.normal(size=n).mean(), "process": os.getpid()}

    with Client(cluster, set_as_default=False) as client:
        victims = list(client.run(os.getpid).values())[:1]

        def kill_one(done, total):
            if done > total / 4 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        study = asy.sweep(
            trial, [5, 50], 150, jobs=client, store=tmp_path / "s.db", progress=kill_one
        )
    assert not victims and study.frame["process"].nunique() >= 2
    assert study.frame["value"].tolist() == asy.sweep(mean, [5, 50], 150).frame["value"].tolist()


def test_a_cluster_of_one_thread_is_used_and_outlives_a_crash():
    def trial(n, rng):
        if n == 2:
            ctypes.string_at(0)
        return os.getppid()

    def experiment(run):
        (process,) = run.map(lambda _: os.getpid(), [0])
        return asy.Evidence("supported", "", {"process": process})

    killer = asy.Control("", lambda run: os._exit(3))
    claim = asy.Claim(id="a", title="a", statement="", experiment=experiment, control=killer)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=1, **options) as one, Client(one, set_as_default=False) as client:
        (worker,) = client.run(os.getpid).values()
        study = asy.sweep(trial, [1, 2], 2, jobs=client)
        result = asy.verify(claim, jobs=client)["a"]
    assert set(study.frame["value"].dropna()) == {worker} == {result.evidence.numbers["process"]}
    assert len(study.failures) and study.failures["failure"].str.contains("SIGSEGV").all()
    assert "exit code 3" in result.summary
