"""A graph as its connectivity matrix, which stays readable where arrows would not."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lfnet.report.style import INK, plain


def draw_matrix(axes: Axes, sizes: pd.Series, nodes: pd.DataFrame, label: str) -> None:
    """`sizes` is indexed by source and target. Lines part the `team`s of the `nodes`."""
    nodes = nodes.sort_values("team", kind="stable")
    names = nodes["node"].tolist()
    cells = sizes.reindex(pd.MultiIndex.from_product([names, names]), fill_value=0.0)
    grid = cells.to_numpy(float).reshape(len(names), -1)
    image = axes.imshow(grid, cmap="Blues", vmin=0, vmax=grid.max() or 1.0)
    ticks, size = [plain(name, 16) for name in names], min(9, 180 / len(names))
    axes.set_xticks(range(len(names)), ticks, rotation=90, size=size)
    axes.set_yticks(range(len(names)), ticks, size=size)
    axes.set(xlabel="Target", ylabel="Source")
    axes.spines[:].set_visible(True)
    for edge in np.flatnonzero(np.diff(pd.factorize(nodes["team"])[0])) + 0.5:
        axes.axhline(edge, color=INK, linewidth=0.8)
        axes.axvline(edge, color=INK, linewidth=0.8)
    axes.figure.colorbar(image, axes.inset_axes((1.04, 0, 0.04, 1)), label=label)
