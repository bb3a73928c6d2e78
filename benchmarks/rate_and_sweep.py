"""Time `asymptotics rate` as a whole command, and the overhead and speed-up of `sweep`."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import asymptotics as asy


def seconds(function, *args, **options):
    start = time.perf_counter()
    function(*args, **options)
    return time.perf_counter() - start


def command(*arguments):
    run = [sys.executable, "-m", "asymptotics", "rate", *arguments, "--theory", "n^-1/2"]
    return np.median([seconds(subprocess.run, run, check=True, capture_output=True) for _ in "123"])


def nothing(n, rng):
    return 1.0


def busy(n, rng):
    return np.median(rng.normal(size=n))


def report(name, figure):
    print(f"| {name} | {figure} |", flush=True)


if __name__ == "__main__":
    print("| Job | Time |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder, rng = Path(scratch), np.random.default_rng(0)
        file = folder / "results.csv"
        for sizes, reps in [(40, 100), (20, 50_000), (10_000, 100), (1_000_000, 1)]:
            n = np.linspace(100, 10**7, sizes).round().repeat(reps)
            errors = np.abs(rng.normal(size=len(n))) / np.sqrt(n)
            frame = pd.DataFrame({"n": n, "rep": np.tile(range(reps), sizes), "error": errors})
            frame.to_csv(file, index=False)
            shape = f"{sizes:,} sizes × {reps:,} replicates"
            report(f"`rate`, {shape}", f"{command(file):.2f} s")
            report("… `fit_rate` alone", f"{seconds(asy.fit_rate, frame, theory='n^-1/2'):.2f} s")
            if len(n) < 10_000:
                report("… `rate --out`", f"{command(file, '--out', folder / 'out'):.2f} s")
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        report("Peak memory of any of those commands", f"{peak / 1e6:.2f} GB")
        taken = seconds(asy.sweep, nothing, [1, 2, 3, 4], 50_000, store=folder / "s.db")
        report("`sweep` with a store, overhead a trial", f"{taken / 200_000 * 1e6:.0f} µs")
        one, two = (
            seconds(asy.sweep, busy, [10**5, 10**6], 1000, jobs=jobs, store=folder / f"{jobs}.db")
            for jobs in (1, 2)
        )
        report("`sweep`, 1 worker and 2", f"{one:.1f} s and {two:.1f} s: {one / two:.2f} times")
