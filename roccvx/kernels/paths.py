"""Areas and hulls of batches of polylines."""

import numpy as np

from roccvx.arrays import Floats, Numbers
from roccvx.kernels import kernel


@kernel
def trapezoids(above: Numbers) -> Floats:
    """The area under each row's polyline, from the two classes' masses."""
    areas = np.empty(above.shape[1])
    for row in range(areas.size):
        x, y = above[0, row], above[1, row]
        even = odd = 0.0  # two sums, so that neither addition waits for the other
        for cell in range(x.size - 1):
            even, odd = odd + float(x[cell] - x[cell + 1]) * (float(y[cell]) + y[cell + 1]), even
        areas[row] = (even + odd) / (2.0 * x[0] * y[0])
    return areas


@kernel
def lift_to_hull(x: Floats, y: Floats) -> None:
    """Move each row's points onto their convex hull, keeping each ``x + y``, which must fall."""
    corners = np.empty(x.shape[1], np.int64)
    for row in range(len(x)):
        f, t, count = x[row], y[row], 0
        for c in range(f.size):
            while count > 1:
                a, b = corners[count - 2], corners[count - 1]
                if (f[b] - f[a]) * (t[c] - t[b]) > (t[b] - t[a]) * (f[c] - f[b]):
                    break
                count -= 1
            corners[count] = c
            count += 1
        for side in range(count - 1):
            a, b = corners[side], corners[side + 1]
            length = max(f[a] - f[b] + t[a] - t[b], 1e-300)
            for c in range(a + 1, b):
                share = (f[c] - f[b] + t[c] - t[b]) / length
                f[c], t[c] = f[b] + share * (f[a] - f[b]), t[b] + share * (t[a] - t[b])
