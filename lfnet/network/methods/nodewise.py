"""What the paper's methods and COLS share: settings before the fit, and the tables after it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lfnet.arrays import Floats
from lfnet.network.assemble import DrivenEquation, assemble
from lfnet.network.node import LaggedNetwork, NodeModel, Structure
from lfnet.network.options import NetworkOptions
from lfnet.network.result import NetworkEstimate
from lfnet.network.rules import link_rules
from lfnet.regression.estimate import Choice
from lfnet.series.sampling import Sampling
from lfnet.series.series import Series

_PAPER_ORDER = 2


@dataclass(frozen=True, eq=False)
class NodeFit:
    """equations: one per target column. scores: (links,). gap: of a solve that fell short."""

    equations: list[DrivenEquation]
    scores: Floats
    gap: float | None = None

    @classmethod
    def of(
        cls, node: NodeModel, structure: Structure, hints: Floats, gap: float | None = None
    ) -> "NodeFit":
        """Parents score above 1, by their filters' norms, and other links below, by `hints`."""
        sizes, widths = hints.copy(), node.widths[structure.links]
        squares = (structure.coefficients**2).sum(axis=1)
        sizes[structure.links] = np.sqrt(np.add.reduceat(squares, widths.cumsum() - widths))
        scores = structure.links + sizes / (1 + sizes)
        return cls(node.equations(structure), scores, gap)


class Nodewise:
    """A series made ready for per-node fits."""

    def __init__(self, series: Series, options: NetworkOptions) -> None:
        self.options = options
        self.sampling = Sampling(options.stride or 1, series.names if options.difference else ())
        self.sampled = self.sampling.apply(series)
        if options.order is None:
            self.order = Choice("order", _PAPER_ORDER, "as in the paper")
        else:
            self.order = Choice("order", options.order)
        lags = range(0 if options.same_time else 1, int(self.order.value) + 1)
        self.network = LaggedNetwork(
            self.sampled, lags, *link_rules(series, options), options.standardize
        )

    def estimate(self, fits: Sequence[NodeFit], choices: Sequence[Choice]) -> NetworkEstimate:
        """Join the fits of all nodes."""
        scores = np.zeros((len(fits), len(fits)))
        for node, fit in zip(self.network.nodes, fits, strict=True):
            scores[node.candidates, node.agent] = fit.scores
        driven = [equation for fit in fits for equation in fit.equations]
        gaps = [fit.gap for fit in fits if fit.gap is not None]
        notes = []
        if gaps:
            notes.append(
                f"The solver stopped short of its tolerance on {len(gaps)} of {len(fits)} nodes, "
                f"with a relative gap of up to {max(gaps):.2g}."
            )
        return assemble(
            self.sampled,
            sorted(driven, key=lambda equation: equation.filters.target),
            method=self.options.method,
            status="iteration_limit" if gaps else "converged",
            sampling=self.sampling,
            scores=scores,
            choices=[self.order, *choices],
            notes=notes,
        )
