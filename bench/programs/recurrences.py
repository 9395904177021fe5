"""Dynamic programming: a table is filled from the parts that are known already."""

from types import ModuleType

from .table import Array, Results, program


@program((128, 600, 3000), lambda r, n: [(1 + 1000 * r(n, n)).astype("int32")])
def floyd_warshall(np: ModuleType, distance: Array) -> Results:
    for k in range(len(distance)):
        distance[:] = np.minimum(distance, distance[:, k, None] + distance[k])
    return (distance,)


@program((600, 4000, 20_000), lambda r, n: [(1 + 60 * r(n)).astype(int).tolist(), r(n), 10 * n])
def knapsack(np: ModuleType, weights: list[int], values: Array, capacity: int) -> Results:
    best = np.zeros(capacity + 1)
    for item, weight in enumerate(weights):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + values[item])
    return (best,)


@program((40, 250, 500), lambda r, n: [(2 + 50 * r(n + 1)).astype(int)])
def matrix_chain(np: ModuleType, extents: Array) -> Results:
    n = len(extents) - 1
    cost = np.zeros((n, n), np.int64)
    for length in range(1, n):
        for i in range(n - length):
            j = i + length
            joining = extents[i] * extents[j + 1] * extents[i + 1 : j + 1]
            cost[i, j] = np.min(cost[i, i:j] + cost[i + 1 : j + 1, j] + joining)
    return (cost,)


@program((400, 4000, 20_000), lambda r, n: [(4 * r(n)).astype(int), (4 * r(n)).astype(int)])
def common_subsequence(np: ModuleType, a: Array, b: Array) -> Results:
    length = np.zeros((len(a) + 1, len(b) + 1), np.int32)
    for i in range(len(a)):
        reached = np.where(b == a[i], length[i, :-1] + 1, length[i, 1:])
        length[i + 1, 1:] = np.maximum.accumulate(reached)
    return (length,)
