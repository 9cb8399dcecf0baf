"""The product of an exponential kernel with a matrix, as two linear recurrences."""

import numpy as np

from segkit.core.arrays import Floats
from segkit.core.jit import compiled


@compiled
def two_sided_sum(matrix: Floats, decay: Floats) -> Floats:
    """Row i becomes the sum of all rows j, each times the product of the `decay` steps between i and j."""
    frames, dims = matrix.shape
    result = matrix.copy()
    before, after = np.zeros(dims), np.zeros(dims)
    for i in range(1, frames):
        j = frames - 1 - i
        for d in range(dims):
            before[d] = decay[i - 1] * (before[d] + matrix[i - 1, d])
            result[i, d] += before[d]
        for d in range(dims):
            after[d] = decay[j] * (after[d] + matrix[j + 1, d])
            result[j, d] += after[d]
    return result
