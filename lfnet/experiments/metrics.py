"""What each metric is called, what it means, and which way is better, in the order of columns."""

from typing import Literal, NamedTuple

Best = Literal["highest", "lowest"]


class Metric(NamedTuple):
    label: str
    meaning: str = ""
    best: Best | None = None


def _high(label: str, meaning: str) -> Metric:
    return Metric(label, meaning, "highest")


def _low(label: str, meaning: str) -> Metric:
    return Metric(label, meaning, "lowest")


SECONDS = _low("Time (s)", "Wall time of the method alone, without data, scoring or compilation.")

_FILTER_ERROR = _low(
    "Filter error", "The distance from the true filter coefficients, relative to their norm."
)

LEADER_METRICS = {
    "objective": _low(
        "Objective",
        "Half the sum of squared residuals. For the method auto, an information criterion.",
    ),
    "lower_bound": Metric("Lower bound", "An objective that no set of leaders can beat."),
    "gap_percent": _low(
        "Gap to the bound (%)", "The objective less the lower bound, relative to the objective."
    ),
    "jaccard": _high(
        "Jaccard index",
        "Leaders that are both found and true, as a share of those that are either.",
    ),
    "exact": _high("Exact recovery", "1 if the leaders found are the true ones, else 0."),
    "f1": _high("F1 score", "The harmonic mean of the leaders' precision and recall."),
    "aupr": _high(
        "AUPR",
        "The area under the precision-recall curve (average precision), with signals ranked "
        "leaders first and then by the norm of their filters.",
    ),
    "filter_error": _FILTER_ERROR,
    "nmse_percent": _low(
        "NMSE (%)",
        "The normalised squared distance from the filters of the method that it stops by.",
    ),
    "iterations": Metric("Iterations", "Those of the relaxation's solver."),
    "leaders_found": Metric("Leaders found", "How many leaders the method chose."),
    "order": Metric("Order chosen", "The longest delay of the fitted filters."),
}

NETWORK_METRICS = {
    "exact": _high("Share of exact graphs", "1 if the links found are the true ones, else 0."),
    "ppv": _high("PPV", "Precision: the share of links found that are true."),
    "sensitivity": _high("Sensitivity", "Recall: the share of true links that are found."),
    "f1": _high("F1 score", "The harmonic mean of PPV and sensitivity."),
    "aupr": _high(
        "AUPR",
        "The area under the precision-recall curve (average precision), with ordered pairs "
        "ranked by the method's scores.",
    ),
    "ppv_undirected": _high("PPV, undirected", "PPV with each link's direction ignored."),
    "sensitivity_undirected": _high(
        "Sensitivity, undirected", "Sensitivity with each link's direction ignored."
    ),
    "filter_error": _FILTER_ERROR,
    "pfe_percent": Metric("PFE (%)", "The largest residual, relative to the largest value."),
    "links": Metric("Links", "How many links were found."),
    "false_links": _low("False links", "How many of the links found are not true."),
    "events": Metric("Events", "How many jumps were found in the signals' inputs."),
    "event_ppv": _high("PPV of events", "The share of jumps found that are near a true one."),
    "event_sensitivity": _high("Sensitivity to events", "The share of true jumps that are found."),
    "across_teams": Metric(
        "Share of strength across teams", "The part of the links' strength that joins opponents."
    ),
    "links_across_teams": Metric("Links across teams", "How many links join opponents."),
}
