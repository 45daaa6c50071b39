"""A fit's answer in a sentence, and the sentences that say how late, how much and how sure."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lfnet.analysis.lead_lag import NOTABLE_LAG, Timing
from lfnet.analysis.responses import Response
from lfnet.arrays import Floats
from lfnet.leaders.result import LeaderEstimate
from lfnet.network.result import NetworkEstimate
from lfnet.regression.estimate import Choice
from lfnet.regression.model import LinearModel
from lfnet.report.columns import form_of
from lfnet.series.sampling import Sampling
from lfnet.series.step import Step
from lfnet.words import counted, listed, percent, printable

_NOTABLE_TURN = 0.15  # of a curve's range
_PASSING = 0.05


def leader_answer(estimate: LeaderEstimate, step: Step) -> str:
    """Who leads whom, how late and by how much; or that no signal does."""
    if not estimate.leaders:
        if not estimate.together:
            return "No leader: no link found."
        moving = counted(sum(map(len, estimate.together)), "signal")
        return f"No leader: {moving} move together, and none is shown to drive the rest."
    edges = estimate.edges[estimate.edges["source"].isin(estimate.leaders)]
    sources = set(edges["source"])
    names = [name for name in estimate.leaders if name in sources] or estimate.leaders
    ending = "s" * (len(names) == 1)
    followers = sorted(set(edges["target"]))
    if not followers:
        return f"{listed(names)} lead{ending}, but no signal follows."
    whom = listed(followers) if len(followers) <= 3 else counted(len(followers), "signal")
    main = edges.drop_duplicates("target")
    by = delay(step, main["lag"].min(), main["lag"].max())
    lead = f"{listed(names)} lead{ending} {whom} by {by}"
    whose = "their" if len(followers) > 1 and ending else "its"
    subject = ", and accounts" if ending else "; the main link to each accounts"
    return lead + _share(subject, main["adds"], whose) + "."


def network_answer(estimate: NetworkEstimate, step: Step) -> str:
    """The link that adds most, or else what moves together, and how many events there are."""
    edges, pairs = estimate.edges, len(estimate.same_time_links)
    clauses = ["No directed link found" if pairs or len(estimate.weak_links) else "No link found"]
    if len(edges):
        top = edges.iloc[0]
        after = f"{'after' if top['lag'] else 'in'} {delay(step, top['lag'])}"
        link = f"{printable(top['source'])} drives {printable(top['target'])} {after}"
        link += _share(", and accounts", edges["adds"][:1], "its")
        clauses = [link if len(edges) == 1 else f"Strongest of {len(edges):,} links: {link}"]
    elif weak := len(estimate.weak_links):
        clauses = [f"No strong link found, and {counted(weak, 'weak one')}"]
    if pairs > len(edges):
        verb = "moves" if pairs == 1 else "move"
        clauses.append(f"{counted(pairs, 'pair')} of signals {verb} together")
    if len(estimate.events):
        clauses.append(f"the inputs show {counted(len(estimate.events), 'event')}")
    return "; ".join(clauses) + "."


def delay(step: Step, *lags: int) -> str:
    """One lag, or a range, as a time. A response that peaks at lag 0 takes less than a sample."""
    if not max(lags):
        return f"less than {step.words(1)}"
    if not min(lags):
        return f"up to {step.words(max(lags))}"
    size, unit = step.scale(max(lags))
    if min(lags) * size < 1 and step.scale(min(lags))[1] != unit:
        return " to ".join(dict.fromkeys(map(step.words, lags)))
    return step.words(*lags)


def _share(subject: str, adds: pd.Series, whose: str) -> str:
    if adds.isna().any():
        return ""
    shares = " to ".join(dict.fromkeys(map(percent, (adds.min(), adds.max()))))
    return f"{subject} for {shares} of {whose} otherwise unexplained variance"


def link_details(
    link: Any, response: Response, curve: pd.DataFrame, model: LinearModel, step: Step
) -> Iterator[str]:
    """How late, how much and how sure, for a row of `edges` and its rows of `curves`."""
    source, target = printable(response.source), printable(response.target)
    starts = f"after {step.words(link.onset)}" if link.onset else f"within {step.words(1)}"
    peaks = f"peaks after {step.words(link.lag)}" if link.lag else "peaks at once"
    timing = peaks if link.onset == link.lag else f"starts {starts} and {peaks}"
    interval = f"90% interval: {step.words(link.lag_lower, link.lag_upper)}"
    yield f"How late: the response of {target} to {source} {timing} ({interval})."

    sampling = model.sampling
    changes = [name in sampling.differenced for name in (response.source, response.target)]
    if changes[0] != changes[1]:
        source, target = (
            f"the change per sample of {n}" if c else n
            for n, c in zip((source, target), changes, strict=True)
        )
    end = response.table().iloc[-1]
    effect = f"a lasting rise of 1 in {source} {'lowers' if link.gain < 0 else 'raises'} {target}"
    bounds = [end["step_lower"], end["step_upper"]]
    if bounds[0] < 0 < bounds[1]:
        effect = (
            f"a lasting rise of 1 in {source} changes {target} in the end by {_number(link.gain)}"
        )
    else:
        effect += f" by {_number(abs(link.gain))}"
        bounds = sorted(map(abs, bounds))
    scaled = {scale.name for scale in sampling.scales} & {response.source, response.target}
    where = "near their medians, " if scaled else ""
    if len(curve):
        partners = _partners(model, response)
        how = f", and depends on {listed(partners, 4)}. On average, as" if partners else ". As"
        yield f"How much: the link is nonlinear{how} {_course(curve, response, sampling)}."
    else:
        yield f"How much: {where}{effect} (90% interval: {' to '.join(map(_number, bounds))})."

    sure = []
    if pd.notna(link.p_value):
        sure.append(_chances(link))
    if hasattr(link, "frequency"):
        sure.append(f"the link came back in {percent(link.frequency)} of the bootstrap draws")
    if sure:
        yield f"How sure: {'; '.join(sure)}."


def _partners(model: LinearModel, response: Response) -> list[str]:
    """The columns by which the source is multiplied in the target's equation."""
    source, target = map(model.names.index, (response.source, response.target))
    terms = (term for each in model.equations if each.target == target for term in each.terms)
    columns = {column for term in terms if source in term.sources for column in term.sources}
    return [model.names[column] for column in sorted(columns - {source})]


def _course(curve: pd.DataFrame, response: Response, sampling: Sampling) -> str:
    """A curve in words: where it rises and falls, and by how much."""
    source, target = (
        " ".join([*form_of(sampling, name, scaled=False), printable(name)])
        for name in (response.source, response.target)
    )
    x = curve["value"].to_numpy()
    alone, trending = (_moves(x, curve[name].to_numpy()) for name in ("expected", "with_trend"))
    course = f"{source} goes from {_number(x[0])} to {_number(x[-1])}, {target} {listed(alone)}"
    return course + f". With its slow trend, it {listed(trending)}" * (len(trending) > len(alone))


def _moves(x: Floats, y: Floats) -> list[str]:
    turns = [0]
    for place in range(1, len(y)):
        change = y[place] - y[turns[-1]]
        if len(turns) > 1 and change * (y[turns[-1]] - y[turns[-2]]) > 0:
            turns[-1] = place
        elif abs(change) > _NOTABLE_TURN * np.ptp(y):
            turns.append(place)
    moves = [f"{'rises' if d > 0 else 'falls'} by {_number(abs(d))}" for d in np.diff(y[turns])]
    if len(moves) == 2:
        return [moves[0], f"turns near {_number(x[turns[1]])}", moves[1]]
    return moves if len(moves) == 1 else [f"moves up and down within {_number(float(np.ptp(y)))}"]


def no_link_details(tests: pd.DataFrame, choices: Sequence[Choice]) -> Iterator[str]:
    """The nearest miss, and any cycle that makes the signals look related."""
    if len(tests := tests.dropna(subset="p_value")):
        best = tests.loc[tests["p_value"].idxmin()]
        pair = f"{printable(best['source'])} → {printable(best['target'])}"
        # A pair can pass its test where each drives the other, or both follow a third.
        unclear = " That shows they are related, but not that one leads." * bool(
            best["q_value"] < _PASSING
        )
        yield f"Nearest miss: {pair}, with {_chances(best)}.{unclear}"
    for choice in choices:
        if choice.name == "cycles" and choice.value not in ("", "none"):
            which = listed(str(choice.value).split(","))
            yield f"Cycles allowed for: {which}. A shared cycle alone does not show who leads."


def ranking_details(timing: Timing, step: Step) -> Iterator[str]:
    """The order of the largest group, if its first and last are shown to differ."""
    ranking = timing.ranking
    if not timing.ordered:
        return
    group = ranking[ranking["group"] == ranking["group"].mode()[0]]
    names, span = list(map(printable, group["signal"])), group["lead"].max() - group["lead"].min()
    # Signals that are level are joined by a sign, which the last lacks.
    gaps = -group["lead"].diff().to_numpy()[1:]
    signs = np.where(gaps < min(NOTABLE_LAG, span / 20), " ≈", ",").tolist()
    names = [name + sign for name, sign in zip(names, [*signs, ""], strict=True)]
    order = " ".join(names if len(names) <= 12 else [*names[:8], "...,", *names[-2:]])
    measure = "by their headings, " if timing.headings else ""
    yield f"Earliest first: {measure}{order}, over {step.words(span)} from first to last."


def _chances(test: Any) -> str:
    p, q = ("< 0.0001" if x < 1e-4 else f"= {x:.2g}" for x in (test.p_value, test.q_value))
    return f"p {p}, and q {q} after the false discovery correction"


def _number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"
