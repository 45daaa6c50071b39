"""Fail if a run of the first paper's experiments breaks its main orderings at R = 0.5.

    python scripts/check_orderings.py FOLDER

FOLDER holds the output folders `leaders_fig3_4` and `leaders_fig7_8`.
"""

import sys
from pathlib import Path

import pandas as pd

CONSTRAINED = ["One-shot", "Iterative Rounding", "Rollout", "CSMP"]
BLIND = ["SMP", "RXN"]


def at_half(folder):
    summary = pd.read_csv(folder / "summary.csv")
    return summary[summary["domain.radius"] == 0.5].set_index("method")


def orderings(single, shared):
    """Each ordering, and whether it holds in the two summaries."""
    jaccard, objective = single["jaccard"], single["objective"]
    rivals = [method for method in CONSTRAINED + BLIND if method != "Rollout"]
    coupled = shared["jaccard"][[f"C-{method}" for method in CONSTRAINED]]
    return {
        "Rollout has the highest Jaccard index": jaccard["Rollout"] > jaccard[rivals].max(),
        "Rollout has the lowest objective": objective["Rollout"] < objective[rivals].min(),
        "SMP and RXN have the lowest Jaccard index": jaccard[BLIND].max()
        < jaccard[CONSTRAINED].min(),
        "SMP and RXN have the highest objective": objective[BLIND].min()
        > objective[CONSTRAINED].max(),
        "Shared leaders are easier than one output's": coupled.mean() > jaccard[CONSTRAINED].mean(),
    }


def main(folder):
    found = orderings(at_half(folder / "leaders_fig3_4"), at_half(folder / "leaders_fig7_8"))
    for claim, holds in found.items():
        print("holds: " if holds else "BROKEN:", claim)
    return 0 if all(found.values()) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
