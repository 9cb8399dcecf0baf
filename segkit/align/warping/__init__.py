"""DTW and soft-DTW (Cuturi and Blondel, 2017).

The recursion, for x with n frames and y with m, and the names that its terms have in this package:

    D[i, j] = |x[i] - y[j]|^2                                           `costs`
    R[i, j] = D[i, j] + min_gamma(R[i-1, j-1], R[i-1, j], R[i, j-1])    `totals`; R[-1, -1] = 0, other edges infinite
    min_gamma(a, b, c) = -gamma log(exp(-a / gamma) + exp(-b / gamma) + exp(-c / gamma)), and min(a, b, c) at gamma 0
    E[i, j] = dR[n-1, m-1] / dD[i, j]                                   `alignment`: the chance that a path visits i, j

A cell's three predecessors are called `diagonal`, `above` and `left`, in that order. Their `shares` are the slopes of
min_gamma, and sum to 1. E is found by sending a mass of 1 back from the last cell, split by each cell's shares.

The memory layout:

- Row i may use the columns from `lows[i]` up to `highs[i]`. Both never fall. `band.Cells` holds them for a batch.
- Rows are worked on in strips of `STRIP`. D[i, j] is stored at `costs[i, j - offsets[i // STRIP]]`, and E likewise.
  The offsets are 0, unless the costs are packed: each strip then starts at its first usable column, so that memory
  grows with the width of the band.
- R is never stored whole. Plain DTW keeps one row of it, and a byte for each cell's move. Soft-DTW sweeps each strip as
  a wavefront, whose lane r is at step t in row r and column t - r of the strip, and keeps
  `shares[strip, t, predecessor * STRIP + r]`.
"""
