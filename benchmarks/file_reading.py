"""How often a row of data is taken for a total, how often a total is missed, and reading times."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from asymptotics.tables.reading import read_table

DRAWS = {
    "two decimals": lambda rng, shape: rng.normal(50, 15, shape).round(2),
    "whole numbers to 100": lambda rng, shape: rng.integers(1, 100, shape),
    "small counts": lambda rng, shape: rng.poisson(3, shape),
}
ENDINGS = {"none": None, "Total": "sum", "Mean": "mean", "unlabelled sum": "sum"}


def totals(path: Path, files: int, rng: np.random.Generator) -> None:
    print("Files read wrongly, of", files, "with 10 to 60 rows and two columns of numbers")
    for kind, draw in DRAWS.items():
        wrong = dict.fromkeys(ENDINGS, 0)
        for ending, statistic in ENDINGS.items():
            for _ in range(files):
                size = int(rng.integers(10, 61))
                frame = pd.DataFrame(
                    draw(rng, (size, 2)), [f"s{k}" for k in range(size)], dtype=float
                )
                if statistic:
                    frame.loc[ending if ending.istitle() else ""] = frame.agg(statistic).round(2)
                frame.to_csv(path, header=["x", "y"], index_label="site", float_format="%g")
                wrong[ending] += len(read_table(path)) != size
        print(f"  {kind}: {wrong}")


def times(path: Path, rng: np.random.Generator, rows: int = 10**6) -> None:
    frame = pd.DataFrame({"n": 100 * rng.integers(1, 9, rows), "rep": range(rows)})
    frame["error"] = rng.random(rows)
    writers = {
        "numbers": lambda: frame.to_csv(path, index=False),
        "with levels": lambda: frame.assign(m=["a", "None"] * (rows // 2)).to_csv(
            path, index=False
        ),
        "decimal commas": lambda: frame.to_csv(path, index=False, sep=";", decimal=","),
        "quoted names": lambda: frame.rename("p{}".format).to_csv(path, quoting=2),
    }
    for name, write in writers.items():
        write()
        seconds = []
        for _ in range(5):
            start = time.process_time()
            read_table(path)
            seconds.append(time.process_time() - start)
        print(f"{rows:,} rows, {name}: {min(seconds):.2f} CPU seconds, the least of five")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        generator = np.random.default_rng(options.seed)
        totals(Path(folder, "table.csv"), options.files, generator)
        times(Path(folder, "table.csv"), generator)
