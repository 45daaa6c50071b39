"""Experiments on finding leaders, for one output or for all signals."""

from functools import partial
from typing import Any, ClassVar

from lfnet.analysis.missing import fit_with_gaps
from lfnet.errors import InputError
from lfnet.experiments.studies.leader_metrics import gap_percent, jaccard, nmse_percent
from lfnet.experiments.study import Method, Outcome, Sample, Study
from lfnet.leaders.fit import estimate_leaders
from lfnet.leaders.methods.answer import Answer, solve
from lfnet.leaders.options import METHODS, SOLVERS, LeaderOptions
from lfnet.leaders.result import LeaderEstimate
from lfnet.settings import with_options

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
    metrics: ClassVar = {
        "objective": "Objective",
        "lower_bound": "Lower bound",
        "gap_percent": "Gap to the bound (%)",
        "jaccard": "Jaccard index",
        "nmse_percent": "NMSE (%)",
        "iterations": "Iterations",
        "leaders_found": "Leaders found",
        "order": "Order chosen",
    }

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

    def run(
        self, method: LeaderMethod, sample: Sample, reference: Outcome | None
    ) -> Answer | LeaderEstimate | None:
        options = _options(method, sample, reference)
        if method.gaps:
            return _with_gaps(sample, options, method.gaps)
        sized = None not in (options.order, options.max_leaders)
        if options.method == "auto" or not sized or options.stride or options.difference:
            return estimate_leaders(sample.series, options)
        return solve(sample.series, options)  # no tables are built, so none are timed

    def score(
        self,
        method: LeaderMethod,
        sample: Sample,
        answer: Answer | LeaderEstimate | None,
        reference: Outcome | None,
    ) -> Outcome:
        if answer is None:
            return Outcome({"jaccard": jaccard([], sample.leaders or []), "leaders_found": 0})
        metrics = {"objective": answer.objective, "lower_bound": answer.lower_bound}
        metrics["gap_percent"] = gap_percent(answer.objective, answer.lower_bound)
        arrays = {}
        if sample.leaders is not None:
            metrics["jaccard"] = jaccard(answer.leaders, sample.leaders)
        if isinstance(answer, LeaderEstimate):
            metrics["leaders_found"] = len(answer.leaders)
            metrics["order"] = answer.order
        elif relaxed := answer.selection.relaxed:
            metrics["iterations"], arrays["filters"] = relaxed.iterations, answer.filters
            if reference and "filters" in reference.arrays:
                metrics["nmse_percent"] = nmse_percent(answer.filters, reference.arrays["filters"])
        return Outcome(metrics, answer.status, arrays)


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
