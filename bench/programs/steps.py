"""Time steps: a few whole-array statements and several small writes, repeated."""

from types import ModuleType

from .table import Array, Results, program, single


@program((64, 1000, 4000), lambda r, n: single(0.1 + 0.3 * r(n, n)))
def wave(np: ModuleType, speed: Array) -> Results:
    n = len(speed)
    u, old, trace = np.zeros_like(speed), np.zeros_like(speed), np.zeros((200, n), speed.dtype)
    for t in range(200):
        new = 2 * u - old
        new[1:-1, 1:-1] += speed[1:-1, 1:-1] * (
            u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]
        )
        new[0], new[-1] = u[1], u[-2]
        new[:, 0], new[:, -1] = u[:, 1], u[:, -2]
        new[n // 2, n // 2] += 1 / (1 + (t - 20) ** 2)
        trace[t] = new[n // 2 - 9]
        old, u = u, new
    return u, trace


@program((48, 600, 3000), lambda r, n: [1 + 0.01 * r(n, n)])
def shallow_water(np: ModuleType, h: Array) -> Results:
    u, v = np.zeros_like(h), np.zeros_like(h)
    for _ in range(100):
        u[:, 1:-1] -= 0.1 * (h[:, 2:] - h[:, :-2]) - 0.01 * v[:, 1:-1]
        v[1:-1, :] -= 0.1 * (h[2:, :] - h[:-2, :]) + 0.01 * u[1:-1, :]
        u[:, 0] = u[:, -1] = 0
        v[0, :] = v[-1, :] = 0
        east, north = h * u, h * v
        h[1:-1, 1:-1] -= 0.1 * (east[1:-1, 2:] - east[1:-1, :-2] + north[2:, 1:-1] - north[:-2, 1:-1])
        h[0, :], h[-1, :] = h[1, :], h[-2, :]
        h[:, 0], h[:, -1] = h[:, 1], h[:, -2]
    return h, u, v


@program((32, 300, 1500), lambda r, n: [*single(1 + 0.01 * r(9, n, 2 * n)), r(n, 2 * n) < 0.02])
def lattice_boltzmann(np: ModuleType, f: Array, solid: Array) -> Results:
    moves = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)]
    weights, opposite = [4 / 9] + [1 / 9] * 4 + [1 / 36] * 4, [0, 3, 4, 1, 2, 7, 8, 5, 6]
    for _ in range(40):
        for k, move in enumerate(moves):
            f[k] = np.roll(f[k], move, axis=(0, 1))
        bounced = f[opposite]
        density = f.sum(axis=0)
        uy, ux = (sum(m[d] * f[k] for k, m in enumerate(moves) if m[d]) / density for d in (0, 1))
        for k, (y, x) in enumerate(moves):
            along = y * uy + x * ux
            f[k] += 1.2 * (weights[k] * density * (1 + 3 * along + 4.5 * along**2 - 1.5 * (ux**2 + uy**2)) - f[k])
        f[:, solid] = bounced[:, solid]
    return (f,)


@program((64, 800, 4000), lambda r, n: single(1 - 0.5 * r(n, n), 0.25 * r(n, n)))
def gray_scott(np: ModuleType, u: Array, v: Array) -> Results:
    def laplacian(a: Array) -> Array:
        p = np.pad(a, 1, mode="wrap")
        return p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2] - 4 * a

    for _ in range(200):
        reaction = u * v * v
        u += 0.16 * laplacian(u) - reaction + 0.035 * (1 - u)
        v += 0.08 * laplacian(v) + reaction - 0.1 * v
    return u, v


@program((65, 1025, 4097), lambda r, n: [r(n, n)])
def multigrid(np: ModuleType, rhs: Array) -> Results:
    def smooth(u: Array, f: Array) -> None:
        n = len(u) - 1
        for i, j in (1, 1), (2, 2), (1, 2), (2, 1):
            u[i:n:2, j:n:2] = 0.25 * (
                u[i - 1 : n - 1 : 2, j:n:2]
                + u[i + 1 :: 2, j:n:2]
                + u[i:n:2, j - 1 : n - 1 : 2]
                + u[i:n:2, j + 1 :: 2]
                + f[i:n:2, j:n:2]
            )

    def cycle(u: Array, f: Array) -> Array:
        smooth(u, f)
        if len(u) > 5:
            left = np.zeros_like(u)
            left[1:-1, 1:-1] = (
                f[1:-1, 1:-1] + u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]
            )
            coarse = 2 * left[::2, ::2]
            error = cycle(np.zeros_like(coarse), coarse)
            u[::2, ::2] += error
            u[1::2, ::2] += 0.5 * (error[1:] + error[:-1])
            u[::2, 1::2] += 0.5 * (error[:, 1:] + error[:, :-1])
            u[1::2, 1::2] += 0.25 * (error[1:, 1:] + error[:-1, 1:] + error[1:, :-1] + error[:-1, :-1])
        smooth(u, f)
        return u

    u = np.zeros_like(rhs)
    for _ in range(10):
        cycle(u, rhs)
    return (u,)


@program((16, 100, 300), lambda r, n: [r(n, n, n)])
def conjugate_gradients(np: ModuleType, b: Array) -> Results:
    def apply(p: Array) -> Array:
        q = 6.01 * p
        q[1:] -= p[:-1]
        q[:-1] -= p[1:]
        q[:, 1:] -= p[:, :-1]
        q[:, :-1] -= p[:, 1:]
        q[:, :, 1:] -= p[:, :, :-1]
        q[:, :, :-1] -= p[:, :, 1:]
        return q

    x, r, p, size = np.zeros_like(b), b.copy(), b.copy(), np.sum(b * b)
    for _ in range(50):
        q = apply(p)
        step = size / np.sum(p * q)
        x += step * p
        r -= step * q
        size, before = np.sum(r * r), size
        if size < 1e-20:
            break
        p = r + size / before * p
    return (x,)
