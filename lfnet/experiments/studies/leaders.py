"""Experiments on finding leaders, for one output or for all signals."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lfnet.analysis.missing import fit_with_gaps
from lfnet.arrays import Ints
from lfnet.errors import InputError
from lfnet.experiments.found import Found
from lfnet.experiments.metrics import LEADER_METRICS
from lfnet.experiments.studies.leader_metrics import gap_percent, recovery
from lfnet.experiments.studies.recovery import filter_error
from lfnet.experiments.study import Method, Outcome, Progress, Sample, Study
from lfnet.leaders.fit import estimate_leaders
from lfnet.leaders.methods.answer import Answer, pose, solve
from lfnet.leaders.methods.selection import LeaderSet
from lfnet.leaders.options import METHODS, SOLVERS, LeaderOptions
from lfnet.leaders.result import LeaderEstimate
from lfnet.settings import with_options

_CURVE_POINTS = 16

_Keys: Any = with_options(Method, LeaderOptions, "method", "domain", "target", "groups", "stop_at")


class LeaderMethod(_Keys):
    """The options of `fit_leaders`. All but `auto` default to the true order and count.

    Without `gaps`, the method gets empty cells as they are.
    """

    def options(self, **told: Any) -> LeaderOptions:
        given = self.model_dump(exclude={"heuristic", "label", "stop"}, exclude_none=True)
        return LeaderOptions(method=self.heuristic, **told | given)


class LeaderStudy(Study):
    method = LeaderMethod
    heuristics = METHODS
    solvers = SOLVERS
    metrics = LEADER_METRICS

    def check(self, method: LeaderMethod, problem: str) -> None:
        if method.voting and problem != "shared":
            raise InputError("voting is among all signals, so it needs `problem: shared`")
        if method.stop and method.heuristic != "relaxation":
            raise InputError("`stop` applies to the heuristic relaxation only")
        method.options()

    def check_data(self, method: LeaderMethod, sample: Sample) -> None:
        options = _options(method, sample, None)
        if METHODS[method.heuristic].needs_domain and sample.domain is None:
            raise InputError(
                f"{method.heuristic} needs a domain for the filters; give the spec one, as in "
                "`domain: {type: ball, radius: 1}`, or use auto, swap or exact"
            )
        if method.heuristic == "true_leaders" and not options.required:
            raise InputError("true_leaders needs data whose leaders are known; give `data.truth`")
        order = sample.domain and sample.domain.order
        if order is not None and options.order not in (None, order):
            raise InputError(f"the generated domains have order {order}; leave out `order`")
        METHODS[method.heuristic].require(sample.series, options)

    def prepare(
        self,
        method: LeaderMethod,
        sample: Sample,
        reference: Outcome | None,
        rng: np.random.Generator,
    ) -> Callable[[], Answer | LeaderEstimate | None]:
        return partial(_fit, method, sample, _options(method, sample, reference))

    def score(
        self,
        method: LeaderMethod,
        sample: Sample,
        answer: Answer | LeaderEstimate | None,
        reference: Outcome | None,
    ) -> Outcome:
        if answer is None:
            return _unfitted([], sample)
        found = _found(answer, sample)
        metrics = recovery(found, sample) | _bounded(answer.objective, answer.lower_bound)
        if isinstance(answer, LeaderEstimate):
            metrics |= {"leaders_found": len(answer.leaders), "order": answer.order}
        elif relaxed := answer.selection.relaxed:
            metrics["iterations"] = relaxed.iterations
            if reference and reference.found:
                error = filter_error(found, reference.found)
                metrics["nmse_percent"] = error and 100 * error**2
        return Outcome(metrics, answer.status, found)

    def score_set(self, leaders: list[str], sample: Sample, order: int | None) -> Outcome:
        """Judge bare leaders as a heuristic's: polish them, and hold them against the bound."""
        usable = [name for name in leaders if name != sample.target]
        method = LeaderMethod(heuristic="true_leaders", order=order, max_leaders=len(usable) or 1)
        try:
            options = replace(_options(method, sample, None), required=usable)
            answer = _fit(method, sample, options) if usable else _leaderless(sample, options)
        except InputError:  # data that the paper's problem cannot take, such as grouped columns
            answer = None
        if answer is None:
            return _unfitted(leaders, sample)
        bound = None
        if sample.domain and isinstance(answer, Answer):
            count = max(len(usable), len(sample.leaders or ()), 1)
            relaxed = replace(options, method="relaxation", required=(), max_leaders=count)
            bound = solve(sample.series, relaxed).lower_bound
        found = replace(_found(answer, sample), leaders=leaders)
        metrics = recovery(found, sample) | _bounded(answer.objective, bound)
        return Outcome(metrics | {"leaders_found": len(leaders)}, found=found)

    def convergence(
        self, method: LeaderMethod, sample: Sample, now: Callable[[], float]
    ) -> list[Progress]:
        """Solve the relaxation afresh under ever higher limits, so that no solver is disturbed."""
        options = _options(method, sample, None)
        if not METHODS[method.heuristic].needs_domain or None in (
            options.order,
            options.max_leaders,
        ):
            return []

        def progress(limit: int | None) -> Progress:
            limited = replace(options, method="relaxation", voting=False, max_iterations=limit)
            start = now()
            relaxed = solve(sample.series, limited).selection.relaxed
            assert relaxed
            return Progress(
                relaxed.iterations, now() - start, relaxed.objective, relaxed.lower_bound
            )

        end = progress(options.max_iterations)
        limits = np.geomspace(1, max(end.iterations, 1), _CURVE_POINTS).round().astype(int)
        return [*map(progress, np.unique(limits)[:-1].tolist()), end]


def _fit(
    method: LeaderMethod, sample: Sample, options: LeaderOptions
) -> Answer | LeaderEstimate | None:
    if method.gaps:
        return _with_gaps(sample, options, method.gaps)
    sized = None not in (options.order, options.max_leaders)
    if options.method == "auto" or not sized or options.stride or options.difference:
        return estimate_leaders(sample.series, options)
    return solve(sample.series, options)  # no tables are built, so none are timed


def _leaderless(sample: Sample, options: LeaderOptions) -> Answer:
    problem = pose(sample.series, options)
    return Answer(
        sample.series.names, problem, LeaderSet(()), np.zeros(problem.shape), problem.energy
    )


def _unfitted(leaders: list[str], sample: Sample) -> Outcome:
    found = Found.of(sample.series.agents, leaders, None)
    metrics: dict[str, float | None] = {"filter_error": None} if leaders else {}
    return Outcome(recovery(found, sample) | metrics | {"leaders_found": len(leaders)}, found=found)


def _bounded(objective: float, bound: float | None) -> dict[str, float | None]:
    bound = bound and min(bound, objective)
    return {
        "objective": objective,
        "lower_bound": bound,
        "gap_percent": gap_percent(objective, bound),
    }


def _found(answer: Answer | LeaderEstimate, sample: Sample) -> Found:
    if isinstance(answer, LeaderEstimate):
        return Found.of(sample.series.agents, answer.leaders, answer.edges, answer.filters)
    names, problem = np.array(answer.names), answer.problem
    used = (answer.filters != 0) & (problem.sources[:, None] != problem.targets)

    def ends(sources: Ints, targets: Ints) -> dict[str, Any]:
        return {
            "source": names[problem.sources[sources]],
            "target": names[problem.targets[targets]],
        }

    lags, sources, targets = used.nonzero()
    filters = ends(sources, targets) | {"lag": lags, "coefficient": answer.filters[used]}
    return Found.of(answer.names, answer.leaders, ends(*used.any(axis=0).nonzero()), filters)


def _with_gaps(sample: Sample, options: LeaderOptions, gaps: str) -> LeaderEstimate | None:
    """None where dropping rows leaves too few to fit, which counts as finding no leader."""
    try:
        return fit_with_gaps(
            sample.series, partial(estimate_leaders, options=options), gaps
        ).estimate
    except InputError:
        if gaps == "drop":
            return None
        raise


def _options(method: LeaderMethod, sample: Sample, reference: Outcome | None) -> LeaderOptions:
    told: dict[str, Any] = {}
    if method.heuristic != "auto" and sample.leaders:
        told = {"order": sample.order, "max_leaders": len(sample.leaders), "intercept": False}
    if method.heuristic == "true_leaders":
        told["required"] = sample.leaders or ()
    if method.stop and reference:
        told["stop_at"] = (1 + method.stop.within) * (reference.metrics["objective"] or 0.0)
    return method.options(domain=sample.domain, target=sample.target, **told)
