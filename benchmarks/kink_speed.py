"""CPU time of the kink estimate beside R's segmented, on the same data, and of the whole test.

It needs Rscript and the package segmented. Run it with OMP_NUM_THREADS=1 on a quiet machine.
"""

import resource
import statistics
import subprocess
import tempfile
import time

import numpy as np

import asymptotics as asy

# The median time and the least RSS of several runs with the default settings.
SEGMENTED = """
suppressMessages(library(segmented))
given <- commandArgs(TRUE)
d <- matrix(readBin(given[1], "double", file.size(given[1]) / 8), ncol = 2)
x <- d[, 1]; y <- d[, 2]; line <- lm(y ~ x); set.seed(0)
run <- function() {t <- system.time(f <- segmented(line, ~x)); c(sum(t[1:2]), sum(resid(f)^2))}
runs <- replicate(as.integer(given[2]), run())
cat(sprintf("%.17g", c(median(runs[1, ]), min(runs[2, ]))))
"""


def segmented(x, y, repeats):
    with tempfile.NamedTemporaryFile() as file:
        np.array([x, y]).tofile(file.name)
        command = ["Rscript", "-e", " ; ".join(SEGMENTED.strip().splitlines()), file.name]
        done = subprocess.run([*command, str(repeats)], capture_output=True, check=True)
    return map(float, done.stdout.split()[-2:])


def seconds(repeats, function, *arguments, **options):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function(*arguments, **options)
        times.append(time.process_time() - start)
    return statistics.median(times)


def row(n, repeats):
    rng = np.random.default_rng(n)
    x = rng.random(n)
    y = 1 + x + 2 * np.maximum(x - 0.6, 0) + rng.normal(0, 0.3, n)
    theirs, their_rss = segmented(x, y, repeats)
    ours, rss = seconds(3 * repeats, asy.fit_kink, x, y), asy.fit_kink(x, y).rss
    tests = [
        seconds(repeats // 2, asy.kink_test, x, y, errors=errors, draws=2000)
        for errors in ("robust", "gaussian")
    ]
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    times = f"{1000 * ours:.3g} ms", f"{1000 * theirs:,.0f} ms", f"{theirs / ours:.0f}"
    whole = (f"{took:.2f} s" for took in tests)
    return f"{n:,}", *times, f"{their_rss - rss:.1e}", *whole, f"{memory:.0f} MB"


if __name__ == "__main__":
    header = "n", "`fit_kink`", "`segmented`", "Ratio", "Its RSS less ours"
    header += "`kink_test`", "with `gaussian`", "Peak memory"
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for n, repeats in ((1000, 9), (100_000, 3)):
        print("|", " | ".join(row(n, repeats)), "|", flush=True)
