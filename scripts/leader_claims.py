"""The first paper's claims. Each is tested at every radius or size, on paired trials.

`score`, `cost`, `time` and `error` map a radius or size to a table of trials by methods.
"""

from itertools import pairwise

import numpy as np
from verdicts import above, all_above

ONE, ROUND, ROLL, TRUE = "One-shot", "Iterative Rounding", "Rollout", "True leaders"
HEURISTICS = [ONE, ROUND, ROLL]
CONSTRAINED, BLIND = [*HEURISTICS, "CSMP"], ["SMP", "RXN"]
WHOLE, TRUNCATED = ["FCFW-NAPG", "FCFW-SPG"], ["FCFWT-NAPG", "FCFWT-SPG"]
VARIANTS = WHOLE + TRUNCATED


def each(tables, test, least=0, most=np.inf):
    return {case: test(table) for case, table in tables.items() if least <= case <= most}


def ordered(tables, higher, lower, **limits):
    return each(tables, lambda table: all_above(table, higher, lower), **limits)


def pairs_ordered(tables, higher, lower, **limits):
    """Each method of `higher` is above its counterpart in `lower`."""
    return each(tables, lambda t: min(map(above, t[higher].values.T, t[lower].values.T)), **limits)


def under(tables, methods, ceiling):
    return each(tables, lambda table: min(above(ceiling, table[method]) for method in methods))


def rising(tables, value):
    """From each radius to the next."""
    return {b: above(value(tables[b]), value(tables[a])) for a, b in pairwise(tables)}


def single_output(run):
    score, cost = run.along("radius", "jaccard"), run.along("radius", "objective")
    return {
        "The gap between the relaxation and the true leaders grows with R": rising(
            cost, lambda table: table[TRUE] - table["Relaxation"]
        ),
        "SMP and RXN have the largest objective": ordered(cost, BLIND, CONSTRAINED),
        "Their Jaccard index stays below 0.25": under(score, BLIND, 0.25),
        "The methods that use the domains beat them": ordered(score, CONSTRAINED, BLIND),
        "Those methods' Jaccard index falls with R": rising(
            score, lambda table: -table[CONSTRAINED].mean(axis=1)
        ),
        "Rollout has the highest Jaccard index": ordered(score, [ROLL], CONSTRAINED + BLIND),
        "Rollout has the lowest objective": ordered(cost, CONSTRAINED + BLIND, [ROLL]),
        "Its objective is within 25% of the true leaders'": each(
            cost, lambda table: above(1.25 * table[TRUE], table[ROLL])
        ),
        "Iterative Rounding has a higher Jaccard index than One-shot": ordered(
            score, [ROUND], [ONE]
        ),
        "CSMP is behind those two up to R = 0.25": ordered(
            score, [ONE, ROUND], ["CSMP"], most=0.25
        ),
        "It is ahead of them from R = 1": ordered(score, ["CSMP"], [ONE, ROUND], least=1),
    }


def shared(run, single_run):
    score, cost = run.along("radius", "jaccard"), run.along("radius", "objective")
    single = single_run.along("radius", "jaccard")

    def named(kinds, methods):
        return [f"{kind}-{method}" for kind in kinds for method in methods]

    def alike(table):
        return min(above(1.1 * table[a], table[b]) for a in both for b in both)

    def csmp_beats_most(table):
        outcomes = [all_above(table, [other], named("CD", ["CSMP"])) for other in heuristics]
        return sorted(outcomes, reverse=True)[len(outcomes) // 2]

    both, heuristics = named("CD", CONSTRAINED), named("CD", HEURISTICS)
    claims = {
        "All methods but RXN and SMP are alike up to R = 0.5 (objectives within 10%)": each(
            cost, alike, most=0.5
        ),
        "Both forms of RXN have a larger objective": ordered(cost, named("CD", ["RXN"]), both),
        "CSMP has a lower objective than SMP": pairs_ordered(
            cost, named("CD", ["SMP"]), named("CD", ["CSMP"])
        ),
        "Above 0.5, both forms of CSMP beat most heuristics": each(
            cost, csmp_beats_most, least=0.75
        ),
        "Above 0.5, Coupled Rollout has the lowest objective": ordered(
            cost, both, ["C-Rollout"], least=0.75
        ),
    }
    for method in "CSMP", ROLL, ROUND, ONE, "RXN":
        kinds, word = ("CD", "decoupled") if method in (ONE, "RXN") else ("DC", "coupled")
        worse, better = named(kinds, [method])
        claims[f"Above 0.5, {method} does better {word}"] = ordered(
            cost, [worse], [better], least=0.75
        )
    claims["Shared leaders are easier to find than one output's"] = {
        radius: above(
            table[both].mean(axis=1), single[radius][CONSTRAINED].head(len(table)).mean(axis=1)
        )
        for radius, table in score.items()
    }
    return claims


def log_times(run, key):
    """Times vary by factors, so they are compared as logarithms."""
    return {case: np.log(table) for case, table in run.along(key, "seconds").items()}


def heuristic_times(run):
    time = log_times(run, "solver")
    return {
        claim: {solver: all_above(table, *order) for solver, table in time.items()}
        for claim, order in {
            "One-shot is the fastest heuristic": (HEURISTICS, [ONE]),
            "Rollout is the slowest": ([ROLL], CONSTRAINED),
            "CSMP is slower than Iterative Rounding": (["CSMP"], [ROUND]),
        }.items()
    }


def single_solvers(run):
    time, error = log_times(run, "samples"), run.along("samples", "nmse_percent")
    return {
        "FW is slower than CVX": ordered(time, ["FW"], ["CVX"]),
        "From K = 250, FW reaches its iteration limit in most trials": each(
            run.along("samples", "status"),
            lambda table: above(table["FW"] == "iteration_limit", 0.5),
            least=250,
        ),
        "The four variants are faster than CVX": ordered(time, ["CVX"], VARIANTS),
        "Truncation makes them faster": pairs_ordered(time, WHOLE, TRUNCATED),
        "With truncation, SPG is faster than NAPG": ordered(time, TRUNCATED[:1], TRUNCATED[1:]),
        "Without it, NAPG is faster": ordered(time, WHOLE[1:], WHOLE[:1]),
        "FW has the smallest NMSE of the five": ordered(error, VARIANTS, ["FW"]),
        "The variants' NMSE is at most 1.58%": under(error, VARIANTS, 1.58),
    }


def shared_solvers(run):
    time, error = log_times(run, "signals"), run.along("signals", "nmse_percent")
    five = [*VARIANTS, "FW"]
    return {
        "All five are faster than CVX": ordered(time, ["CVX"], five),
        "They are so by two orders of magnitude (50 times or more)": each(
            time, lambda table: min(above(table["CVX"] - np.log(50), table[m]) for m in five)
        ),
        "FCFW is faster than FW": ordered(time, ["FW"], WHOLE),
        "Truncation makes it slower": pairs_ordered(time, TRUNCATED, WHOLE),
        "FCFW-SPG is the fastest": ordered(time, five, ["FCFW-SPG"]),
        "FW has the smallest NMSE of the five": ordered(error, VARIANTS, ["FW"]),
        "Every NMSE is under 1%": under(error, five, 1.0),
    }
