"""How often each demo gives each verdict, and names a broken assumption, over many seeds."""

import argparse
import time
from collections import Counter

import asymptotics as asy
from asymptotics.demos.catalogue import catalogue

VERDICTS = ("supported", "inconclusive", "refuted")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="by default, every demo")
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first", type=int, default=1000, help="the first seed")
    options = parser.parse_args()
    print("| Demo |", " | ".join(VERDICTS), "| broken assumption named | seconds a run |")
    print("|---|---|---|---|---|---|")
    for name in options.names or catalogue():
        seen, start = Counter(), time.perf_counter()
        for seed in range(options.first, options.first + options.seeds):
            result = asy.demo(name, seed=seed)
            seen.update({result.verdict: 1, "named": int(bool(result.broken))})
        counts = " | ".join(str(seen[key]) for key in (*VERDICTS, "named"))
        seconds = (time.perf_counter() - start) / options.seeds
        print(f"| `{name}` | {counts} | {seconds:.2f} |", flush=True)
