"""A fit's answer in a sentence."""

from statistics import fmean

from lfnet.leaders.result import LeaderEstimate
from lfnet.network.result import NetworkEstimate
from lfnet.regression.estimate import Estimate
from lfnet.words import counted, listed, percent, printable


def leader_answer(estimate: LeaderEstimate) -> str:
    """Who leads whom, at what lag and how well; or that no signal does."""
    if not estimate.leaders:
        return _no_leader_answer(estimate)
    edges = estimate.edges[estimate.edges["source"].isin(estimate.leaders)]
    sources = set(edges["source"])
    names = [name for name in estimate.leaders if name in sources] or estimate.leaders
    leaders = f"{listed(names)} {'leads' if len(names) == 1 else 'lead'}"
    followers = sorted(set(edges["target"]))
    if not followers:
        return f"{leaders}, but no signal follows."
    whom = listed(followers) if len(followers) <= 3 else counted(len(followers), "signal")
    first, last = edges["lag"].min(), edges["lag"].max()
    lags = f"lag {first}" if first == last else f"lags {first} to {last}"
    return f"{leaders} {whom} at {lags}{_how_well(estimate, followers)}."


def _how_well(estimate: Estimate, followers: list[str]) -> str:
    """The mean share explained, and what it is a share of."""
    model, whose = estimate.model, "its" if len(followers) == 1 else "their"
    share = fmean(estimate.explained[name] for name in followers)
    if share <= 0:
        return f", but the fit is no better than {whose} mean"
    linked = [each for each in model.equations if (each.sources != each.target).any()]
    what = f"{whose} variance"
    if all(model.names[each.target] in model.sampling.differenced for each in linked):
        what = f"the variance of {whose} changes"
    if any(each.target in each.sources for each in linked):
        return f"; with {whose} own past, that explains {percent(share)} of {what}"
    return f", which explains {percent(share)} of {what}"


def _no_leader_answer(estimate: LeaderEstimate) -> str:
    if not estimate.together:
        return "No leader: no signal is shown to follow another."
    moving = counted(sum(map(len, estimate.together)), "signal")
    return f"No leader: {moving} move together, with no evidence of which comes first."


def network_answer(estimate: NetworkEstimate) -> str:
    edges = estimate.edges
    clauses = ["No directed link"]
    if len(edges):
        top = edges.loc[edges["strength"].idxmax()]
        link = f"{printable(top['source'])} → {printable(top['target'])} at lag {top['lag']}"
        which = "only link" if len(edges) == 1 else f"strongest of {len(edges):,} links"
        clauses = [f"The {which} is {link}"]
    if pairs := len(estimate.same_time_links):
        verb = "moves" if pairs == 1 else "move"
        clauses.append(f"{counted(pairs, 'pair')} of signals {verb} together within one sample")
    if len(estimate.events):
        clauses.append(f"the inputs show {counted(len(estimate.events), 'event')}")
    return "; ".join(clauses) + "."
