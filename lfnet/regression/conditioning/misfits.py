"""What functions of time add to each column's autoregression."""

import numpy as np

from lfnet.arrays import Floats, Ints

OWN_LAGS = 3


def nested_misfits(table: Floats, shapes: Floats, rows: Ints) -> Floats:
    """(columns, shapes + 1): `n ln RSS` on the column's own past and the first 0, 1, ... shapes."""
    shapes = shapes[:, rows] - shapes[:, rows].mean(axis=1, keepdims=True)
    gram = shapes @ shapes.T + 1e-9 * len(rows) * np.eye(len(shapes))
    basis = np.linalg.inv(np.linalg.cholesky(gram)) @ shapes
    misfits = np.empty((len(table), len(shapes) + 1))
    for part in np.array_split(np.arange(len(table)), 1 + table.size // 2**18):
        lagged = np.stack(
            [table[part].take(rows - lag, axis=1) for lag in range(OWN_LAGS, -1, -1)], axis=1
        )
        lagged -= lagged.mean(axis=2, keepdims=True)
        along = np.pad(lagged @ basis.T, ((0, 0), (0, 0), (1, 0)))
        taken = np.einsum("cak,cbk->ckab", along, along).cumsum(axis=1)
        left = (lagged @ lagged.swapaxes(1, 2))[:, None] - taken
        left += 1e-9 * len(rows) * np.eye(OWN_LAGS + 1)
        misfits[part] = 2 * len(rows) * np.log(np.linalg.cholesky(left)[..., -1, -1])
    return misfits
