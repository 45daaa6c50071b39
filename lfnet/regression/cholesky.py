"""Cholesky factors inside kernels, where a call to LAPACK would cost more than a small system.

A factor is a lower triangle whose diagonal holds reciprocals. Kernels in other files call these, so
after an edit here, delete the `__pycache__` folders.
"""

import numpy as np

from lfnet.arrays import Floats
from lfnet.jit import kernel


@kernel
def factor_in_place(matrix: Floats, least: float) -> bool:
    """False if a pivot is under `least` of its diagonal entry. That unknown is then held at 0."""
    trusted = True
    for j in range(len(matrix)):
        for i in range(j, len(matrix)):
            entry = matrix[i, j]
            for k in range(j):
                entry -= matrix[i, k] * matrix[j, k]
            if i > j:
                matrix[i, j] = entry * matrix[j, j]
            elif entry > least * matrix[j, j]:
                matrix[j, j] = 1 / np.sqrt(entry)
            else:
                matrix[j, j], trusted = 0.0, False
    return trusted


@kernel
def solve_in_place(triangle: Floats, vector: Floats) -> None:
    for i in range(len(vector)):
        entry = vector[i]
        for k in range(i):
            entry -= triangle[i, k] * vector[k]
        vector[i] = entry * triangle[i, i]
    for i in range(len(vector) - 1, -1, -1):
        vector[i] = entry = vector[i] * triangle[i, i]
        for k in range(i):
            vector[k] -= triangle[i, k] * entry
