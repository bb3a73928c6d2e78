"""Run the audit on several seeds, and show any claim whose verdict changes."""

import argparse
from collections import Counter, defaultdict

import asymptotics as asy

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claims", nargs="*")
    parser.add_argument("--first-seed", type=int, default=9001)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    verdicts = defaultdict(Counter)
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        for claim in asy.verify(*options.claims, seed=seed, jobs=options.jobs).claims:
            verdicts[claim.id][claim.verdict.value] += 1
            if not claim.control.flipped:
                print(f"seed {seed}, {claim.id}: {claim.summary}", flush=True)
                print(f"  control: {claim.control.evidence.summary}", flush=True)
    for id, counts in verdicts.items():
        print(id, dict(counts))
