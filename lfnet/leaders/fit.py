"""From a series and options to a leader fit."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from lfnet.errors import InputError
from lfnet.leaders.options import METHODS, LeaderOptions
from lfnet.leaders.result import LeaderEstimate, RunnerUp
from lfnet.regression.estimate import Choice
from lfnet.regression.links import explained_shares, link_table
from lfnet.regression.model import Equation, LinearModel
from lfnet.series.lagged import require_rows, usable_rows
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series

if TYPE_CHECKING:
    from lfnet.leaders.methods.answer import Answer


def estimate_leaders(series: Series, options: LeaderOptions) -> LeaderEstimate:
    """Find the leaders of a series by `options.method`."""
    if options.method == "auto":
        return METHODS["auto"].load()(series, options)
    from lfnet.leaders.methods.answer import solve  # the default fit does without numba

    sampling = Sampling(options.stride or 1, series.names if options.difference else ())
    sampled = sampling.apply(series)
    options, choices = _with_sizes(sampled, options)
    answer = solve(sampled, options)
    model = LinearModel(series.names, _equations(sampled, answer, options.intercept), sampling)
    return LeaderEstimate(
        method=options.method,
        model=model,
        edges=link_table(model, sampled),
        explained=explained_shares(model, sampled),
        status=answer.status,
        choices=choices,
        leaders=answer.leaders,
        objective=answer.objective,
        lower_bound=answer.lower_bound,
        runners_up=[
            RunnerUp(answer.named(leaders), value) for leaders, value in answer.selection.runners_up
        ],
    )


def check_auto(series: Series, options: LeaderOptions) -> None:
    """Refuse, without fitting, what the default fit would."""
    from lfnet.leaders.auto.fit import SPARE_ROWS
    from lfnet.leaders.auto.rules import Rules

    Rules.of(series, options)
    depth = options.order or 1
    require_rows(usable_rows(series, depth), depth + SPARE_ROWS, depth)


def check_posed(series: Series, options: LeaderOptions) -> None:
    """Likewise for the other methods, which ask the default fit for sizes that are not given."""
    from lfnet.leaders.methods.answer import pose

    (check_auto if None in (options.order, options.max_leaders) else pose)(series, options)


def _with_sizes(series: Series, options: LeaderOptions) -> tuple[LeaderOptions, tuple[Choice, ...]]:
    """The options with an order and a count. What nothing else settles, the default fit does."""
    order, count = options.order, options.max_leaders
    order_reason = count_reason = "given"
    if order is None and options.domain and options.domain.order is not None:
        order, order_reason = options.domain.order, "the length of the domain's filters"
    if count is None and options.method == "true_leaders":
        count = max(len(options.required), 1)
    if order is None or count is None:
        plain = replace(
            options, order=order, method="auto", voting=False, stride=1, difference=False
        )
        guide = estimate_leaders(series, plain)
        if order is None:
            order, order_reason = guide.order, "as in the default fit"
        if count is None:
            count, count_reason = len(guide.leaders), "as many as the default fit finds"
        if count == 0:
            raise InputError(
                f"the default fit finds no leader, so {options.method} needs to be told how many "
                "to pick; give max_leaders"
            )
    choices = Choice("order", order, order_reason), Choice("max_leaders", count, count_reason)
    return replace(options, order=order, max_leaders=count), choices


def _equations(series: Series, answer: "Answer", intercept: bool) -> tuple[Equation, ...]:
    """One equation for each follower. The relaxation has no followers, and gives all targets'."""
    problem, taps = answer.problem, len(answer.filters)
    means = np.zeros((taps, len(series.names)))
    if intercept:
        rows = usable_rows(series, taps - 1)
        means = np.array([series.values[rows - lag].mean(axis=0) for lag in range(taps)])
    selection = answer.selection
    leading = () if selection.relaxed else problem.own_target[list(selection.leaders)]
    equations = []
    for number, target in enumerate(problem.targets.tolist()):
        if number in leading:
            continue
        linked = answer.filters[:, :, number].any(axis=0)
        coefficients = answer.filters[:, linked, number].T.ravel()
        sources, lags = problem.sources[linked].repeat(taps), np.arange(len(coefficients)) % taps
        offset = means[0, target] - coefficients @ means[lags, sources]
        equations.append(Equation(target, sources, lags, coefficients, float(offset)))
    return tuple(equations)
