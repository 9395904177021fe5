"""Stencils in one to three dimensions, as textbooks of physics and weather give them."""

from types import ModuleType

from .table import Array, Results, program


@program((2000, 100_000, 10_000_000), lambda r, n: [r(n)])
def rod(np: ModuleType, a: Array) -> Results:
    b = a.copy()
    for _ in range(400):
        b[1:-1] = (a[:-2] + a[1:-1] + a[2:]) / 3
        a[1:-1] = (b[:-2] + b[1:-1] + b[2:]) / 3
    return (a,)


@program((64, 700, 4000), lambda r, n: [r(n, n)])
def jacobi(np: ModuleType, a: Array) -> Results:
    b = a.copy()
    for _ in range(80):
        b[1:-1, 1:-1] = 0.25 * (a[1:-1, :-2] + a[1:-1, 2:] + a[:-2, 1:-1] + a[2:, 1:-1])
        a[1:-1, 1:-1] = 0.25 * (b[1:-1, :-2] + b[1:-1, 2:] + b[:-2, 1:-1] + b[2:, 1:-1])
    return (a,)


@program((20, 80, 300), lambda r, n: [r(n, n, n)])
def heat_cube(np: ModuleType, u: Array) -> Results:
    for _ in range(50):
        centre = u[1:-1, 1:-1, 1:-1]
        u[1:-1, 1:-1, 1:-1] = centre + 0.1 * (
            (u[2:, 1:-1, 1:-1] - 2 * centre + u[:-2, 1:-1, 1:-1])
            + (u[1:-1, 2:, 1:-1] - 2 * centre + u[1:-1, :-2, 1:-1])
            + (u[1:-1, 1:-1, 2:] - 2 * centre + u[1:-1, 1:-1, :-2])
        )
    return (u,)


@program((64, 600, 4000), lambda r, n: [r(n, n), r(100)])
def yee_grid(np: ModuleType, ez: Array, source: Array) -> Results:
    n = len(ez)
    hx, hy = np.zeros((n, n - 1)), np.zeros((n - 1, n))
    for t in range(len(source)):
        hx -= 0.5 * (ez[:, 1:] - ez[:, :-1])
        hy += 0.5 * (ez[1:] - ez[:-1])
        ez[1:-1, 1:-1] += 0.5 * (hy[1:, 1:-1] - hy[:-1, 1:-1] - hx[1:-1, 1:] + hx[1:-1, :-1])
        ez[0] = source[t]
    return ez, hx, hy


@program((32, 400, 3000), lambda r, n: [0.01 * r(n, n), 0.01 * r(n, n)])
def cavity(np: ModuleType, u: Array, v: Array) -> Results:
    def along_x(a: Array) -> Array:
        return 0.5 * (a[1:-1, 2:] - a[1:-1, :-2])

    def along_y(a: Array) -> Array:
        return 0.5 * (a[2:, 1:-1] - a[:-2, 1:-1])

    def neighbours(a: Array) -> Array:
        return a[1:-1, 2:] + a[1:-1, :-2] + a[2:, 1:-1] + a[:-2, 1:-1]

    def advanced(a: Array, u: Array, v: Array, force: Array) -> Array:
        carried = u[1:-1, 1:-1] * along_x(a) + v[1:-1, 1:-1] * along_y(a)
        return a[1:-1, 1:-1] + 0.1 * (neighbours(a) - 4 * a[1:-1, 1:-1] - carried - force)

    p = np.zeros_like(u)
    for _ in range(15):
        b = 10 * (along_x(u) + along_y(v)) - along_x(u) ** 2 - 2 * along_y(u) * along_x(v) - along_y(v) ** 2
        for _ in range(15):
            p[1:-1, 1:-1] = 0.25 * (neighbours(p) - b)
            p[:, -1] = p[:, -2]
            p[:, 0] = p[:, 1]
            p[0, :] = p[1, :]
            p[-1, :] = 0
        old_u, old_v = u.copy(), v.copy()
        u[1:-1, 1:-1] = advanced(old_u, old_u, old_v, along_x(p))
        v[1:-1, 1:-1] = advanced(old_v, old_u, old_v, along_y(p))
        u[0, :] = u[:, 0] = u[:, -1] = 0
        v[0, :] = v[-1, :] = v[:, 0] = v[:, -1] = 0
        u[-1, :] = 1
    return u, v, p


@program((24, 128, 1024), lambda r, n: [r(n + 4, n + 4, n // 2), 0.02 * r(n, n, n // 2)])
def horizontal_diffusion(np: ModuleType, field: Array, rate: Array) -> Results:
    for _ in range(20):
        curve = 4 * field[1:-1, 1:-1] - (field[2:, 1:-1] + field[:-2, 1:-1] + field[1:-1, 2:] + field[1:-1, :-2])
        east, north = curve[1:, 1:-1] - curve[:-1, 1:-1], curve[1:-1, 1:] - curve[1:-1, :-1]
        east = np.where(east * (field[2:-1, 2:-2] - field[1:-2, 2:-2]) > 0, 0, east)
        north = np.where(north * (field[2:-2, 2:-1] - field[2:-2, 1:-2]) > 0, 0, north)
        field[2:-2, 2:-2] -= rate * (east[1:] - east[:-1] + north[:, 1:] - north[:, :-1])
    return (field,)


@program((24, 160, 1024), lambda r, n: [r(n, n, 40), r(n, n, 41) - 0.5])
def vertical_advection(np: ModuleType, q: Array, wind: Array) -> Results:
    levels = q.shape[2]
    ratio, rest = np.zeros_like(q), np.zeros_like(q)
    for _ in range(4):
        ratio[:, :, 0], rest[:, :, 0] = 0, q[:, :, 0]
        for k in range(1, levels):
            below, above = -0.25 * wind[:, :, k], 0.25 * wind[:, :, k + 1]
            scale = 1 / (1 - below - above - below * ratio[:, :, k - 1])
            ratio[:, :, k] = above * scale
            rest[:, :, k] = (q[:, :, k] - below * rest[:, :, k - 1]) * scale
        q[:, :, -1] = rest[:, :, -1]
        for k in range(levels - 2, -1, -1):
            q[:, :, k] = rest[:, :, k] - ratio[:, :, k] * q[:, :, k + 1]
    return (q,)
