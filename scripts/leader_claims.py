"""The first paper's claims about its figures. Each gives a truth value for every radius.

The arguments are tables of means, with a row for each radius and a column for each method.
"""

ONE, ROUND, ROLL, TRUE = "One-shot", "Iterative Rounding", "Rollout", "True leaders"
CONSTRAINED, BLIND = [ONE, ROUND, ROLL, "CSMP"], ["SMP", "RXN"]
TIE = 1.01

single_output = {
    "The gap between the relaxation and the true leaders grows with R": lambda _, cost: (
        (cost[TRUE] - cost["Relaxation"]).diff().dropna() > 0
    ),
    "SMP and RXN have the largest objective": lambda _, cost: (
        cost[BLIND].min(axis=1) > cost[CONSTRAINED].max(axis=1)
    ),
    "Their Jaccard index stays below 0.25": lambda score, _: score[BLIND].max(axis=1) < 0.25,
    "The methods that use the domains beat them": lambda score, _: (
        score[CONSTRAINED].min(axis=1) > score[BLIND].max(axis=1)
    ),
    "Those methods' Jaccard index falls with R": lambda score, _: (
        score[CONSTRAINED].mean(axis=1).diff().dropna() < 0
    ),
    "Rollout has the highest Jaccard index": lambda score, _: (
        score[ROLL] >= score[CONSTRAINED + BLIND].max(axis=1)
    ),
    "Rollout has the lowest objective": lambda _, cost: (
        cost[ROLL] <= TIE * cost[CONSTRAINED + BLIND].min(axis=1)
    ),
    "Its objective is within 25% of the true leaders'": lambda _, cost: (
        cost[ROLL] <= 1.25 * cost[TRUE]
    ),
    "Iterative Rounding is ahead of One-shot": lambda score, _: score[ROUND] >= score[ONE],
    "CSMP is behind those two for R up to 0.25": lambda score, _: (
        score["CSMP"] < score[[ONE, ROUND]].min(axis=1)
    ).loc[:0.25],
    "It is ahead of them from R = 1": lambda score, _: (
        score["CSMP"] > score[[ONE, ROUND]].max(axis=1)
    ).loc[1.0:],
}


def shared(score, cost, single_score):
    coupled, voting = ([f"{kind}-{method}" for method in CONSTRAINED] for kind in "CD")
    both = coupled + voting
    heuristics = [method for method in both if "CSMP" not in method]

    def no_worse(kind, methods):
        other = "D" if kind == "C" else "C"
        better = [cost[f"{kind}-{m}"] <= TIE * cost[f"{other}-{m}"] for m in methods]
        return (sum(better) == len(methods)).loc[0.75:]

    return {
        "All methods but RXN are alike up to R = 0.5 (objectives within 10%)": (
            cost[both].max(axis=1) <= 1.1 * cost[both].min(axis=1)
        ).loc[:0.5],
        "Both forms of RXN have a larger objective than the rest": (
            cost[["C-RXN", "D-RXN"]].min(axis=1) > cost[both].max(axis=1)
        ),
        "Above 0.5, both forms of CSMP beat most heuristics": (
            cost[["C-CSMP", "D-CSMP"]].max(axis=1) < cost[heuristics].median(axis=1)
        ).loc[0.75:],
        "Coupled Rollout has the lowest objective": (
            cost["C-Rollout"] <= TIE * cost[both].min(axis=1)
        ),
        "Above 0.5, CSMP, Rollout and Iterative Rounding do best coupled": no_worse(
            "C", ["CSMP", ROLL, ROUND]
        ),
        "Above 0.5, One-shot and RXN do best decoupled": no_worse("D", [ONE, "RXN"]),
        "Shared leaders are easier than one output's": (
            score[coupled].mean(axis=1) > single_score[CONSTRAINED].mean(axis=1)
        ),
    }
