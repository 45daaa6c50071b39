"""Cyclic orthogonal least squares (Materassi, Innocenti, Giarré and Salapaka, arXiv:1103.0744).

The paper's baseline. It fits a constant to each run, and knows of no other input.
"""

from functools import partial

import numpy as np

from lfnet.arrays import Floats, Ints
from lfnet.network.methods.nodewise import NodeFit, Nodewise
from lfnet.network.node import NodeModel
from lfnet.network.options import NetworkOptions
from lfnet.network.prune import EXACT, refit
from lfnet.network.result import NetworkEstimate
from lfnet.parallel import parallel_map
from lfnet.regression.blocks import explained, partial_out, remove_levels
from lfnet.regression.estimate import Choice
from lfnet.series.series import Series

# Without `max_parents`, a slot is added while it removes this share of the squared residual.
_WORTH_A_SLOT = 0.2


def cols(series: Series, options: NetworkOptions) -> NetworkEstimate:
    """Give each node its best few parents."""
    setup, slots = Nodewise(series, options), options.max_parents
    fits = parallel_map(partial(_fit_node, slots), setup.network.nodes, label="Nodes")
    if slots is None:
        most = max(int((fit.scores >= 1).sum()) for fit in fits)
        reason = f"each node adds parents while they cut its residual by {_WORTH_A_SLOT:.0%}"
        return setup.estimate(fits, [Choice("max_parents", most, reason)])
    return setup.estimate(fits, [Choice("max_parents", slots)])


def _fit_node(slots: int | None, node: NodeModel) -> NodeFit:
    terms, targets = node.samples()
    starts = node.run_starts
    search = _ParentSearch(remove_levels(np.hstack([terms, targets]), starts)[0], node.widths)
    parents = np.flatnonzero(node.required).tolist()
    fixed, misfit = len(parents), search.misfits(parents)[0]
    while len(parents) < min(slots or np.inf, len(node.widths)):
        more, lower = search.cycle([*parents, int(search.misfits(parents)[1].argmin())], fixed)
        spare_rows = len(terms) - len(starts) - 1 - node.widths[more].sum()
        if slots is None and (lower >= (1 - _WORTH_A_SLOT) * misfit or spare_rows < 1):
            break
        parents, misfit = more, lower
    links = np.isin(np.arange(len(node.widths)), parents)
    structure = refit(
        terms[:, links.repeat(node.widths)], targets, links, [starts] * len(targets.T)
    )
    return NodeFit.of(node, structure, np.maximum(1 - search.misfits(parents)[1] / misfit, 0))


class _ParentSearch:
    """Squared residuals of sets of parents, from a centred table of terms and then targets."""

    def __init__(self, table: Floats, widths: Ints) -> None:
        self.gram, self.floor = table.T @ table, EXACT * len(table)
        self.widths, self.starts, self.terms = widths, widths.cumsum() - widths, widths.sum()

    def misfits(self, parents: list[int]) -> tuple[float, Floats]:
        """With these parents, and (links,) with each other link added to them."""
        taken = np.isin(np.arange(len(self.widths)), parents)
        rest = partial_out(self.gram, np.flatnonzero(taken.repeat(self.widths)))
        misfit, added = np.trace(rest[self.terms :, self.terms :]), np.full(len(taken), np.inf)
        for width in set(self.widths[~taken].tolist()):
            links = ~taken & (self.widths == width)
            terms = self.starts[links, None] + np.arange(width)
            own = rest[terms[:, :, None], terms[:, None, :]] + self.floor * np.eye(width)
            added[links] = misfit - explained(own, rest[terms, self.terms :]).sum(axis=1)
        return max(misfit, self.floor), np.maximum(added, self.floor)

    def cycle(self, parents: list[int], fixed: int) -> tuple[list[int], float]:
        """Give each slot after the `fixed` ones its best parent, until a pass changes nothing."""
        misfit, changed = self.misfits(parents)[0], True
        while changed:
            changed = False
            for slot in range(fixed, len(parents)):
                misfits = self.misfits(parents[:slot] + parents[slot + 1 :])[1]
                if misfits.min() < misfit - self.floor:
                    parents[slot], misfit, changed = int(misfits.argmin()), misfits.min(), True
        return parents, misfit
