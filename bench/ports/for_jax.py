"""Ports to JAX: each is one compiled function with its loop inside, and no writes."""

import jax
import jax.numpy as jnp
from jax import lax
from programs.table import Array, Results

jax.config.update("jax_enable_x64", True)


@jax.jit
def wave(speed: Array) -> Results:
    n = len(speed)

    def step(state: Array, t: Array) -> Array:
        old, u = state
        new = (
            (2 * u - old)
            .at[1:-1, 1:-1]
            .add(speed[1:-1, 1:-1] * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]))
        )
        new = new.at[0].set(u[1]).at[-1].set(u[-2]).at[:, 0].set(u[:, 1]).at[:, -1].set(u[:, -2])
        new = new.at[n // 2, n // 2].add((1 / (1 + (t - 20) ** 2)).astype(u.dtype))
        return (u, new), new[n // 2 - 9]

    (_, u), trace = lax.scan(step, (jnp.zeros_like(speed), jnp.zeros_like(speed)), jnp.arange(200))
    return u, trace


@jax.jit
def shallow_water(h: Array) -> Results:
    def step(_: Array, state: Array) -> Array:
        h, u, v = state
        u = u.at[:, 1:-1].add(0.01 * v[:, 1:-1] - 0.1 * (h[:, 2:] - h[:, :-2]))
        v = v.at[1:-1, :].add(-0.1 * (h[2:, :] - h[:-2, :]) - 0.01 * u[1:-1, :])
        u, v = jnp.pad(u[:, 1:-1], ((0, 0), (1, 1))), jnp.pad(v[1:-1], ((1, 1), (0, 0)))
        east, north = h * u, h * v
        inner = h[1:-1, 1:-1] - 0.1 * (east[1:-1, 2:] - east[1:-1, :-2] + north[2:, 1:-1] - north[:-2, 1:-1])
        return jnp.pad(inner, 1, mode="edge"), u, v

    return lax.fori_loop(0, 100, step, (h, jnp.zeros_like(h), jnp.zeros_like(h)))


@jax.jit
def lattice_boltzmann(f: Array, solid: Array) -> Results:
    moves = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)]
    weights, opposite = [4 / 9] + [1 / 9] * 4 + [1 / 36] * 4, [0, 3, 4, 1, 2, 7, 8, 5, 6]

    def step(_: Array, f: Array) -> Array:
        f = [jnp.roll(each, move, axis=(0, 1)) for each, move in zip(f, moves, strict=True)]
        density = sum(f)
        uy, ux = (sum(m[d] * f[k] for k, m in enumerate(moves) if m[d]) / density for d in (0, 1))
        new = []
        for k, (y, x) in enumerate(moves):
            along = y * uy + x * ux
            relaxed = f[k] + 1.2 * (
                weights[k] * density * (1 + 3 * along + 4.5 * along**2 - 1.5 * (ux**2 + uy**2)) - f[k]
            )
            new.append(jnp.where(solid, f[opposite[k]], relaxed))
        return new

    return (jnp.stack(lax.fori_loop(0, 40, step, list(f))),)


@jax.jit
def gray_scott(u: Array, v: Array) -> Results:
    def laplacian(a: Array) -> Array:
        return jnp.roll(a, -1, 0) + jnp.roll(a, 1, 0) + jnp.roll(a, -1, 1) + jnp.roll(a, 1, 1) - 4 * a

    def step(_: Array, state: Array) -> Array:
        u, v = state
        reaction = u * v * v
        return u + (0.16 * laplacian(u) - reaction + 0.035 * (1 - u)), v + (0.08 * laplacian(v) + reaction - 0.1 * v)

    return lax.fori_loop(0, 200, step, (u, v))


@jax.jit
def multigrid(rhs: Array) -> Results:
    def smooth(u: Array, f: Array) -> Array:
        n = len(u) - 1
        for i, j in (1, 1), (2, 2), (1, 2), (2, 1):
            u = u.at[i:n:2, j:n:2].set(
                0.25
                * (
                    u[i - 1 : n - 1 : 2, j:n:2]
                    + u[i + 1 :: 2, j:n:2]
                    + u[i:n:2, j - 1 : n - 1 : 2]
                    + u[i:n:2, j + 1 :: 2]
                    + f[i:n:2, j:n:2]
                )
            )
        return u

    def cycle(u: Array, f: Array) -> Array:
        u = smooth(u, f)
        if len(u) > 5:
            left = jnp.pad(
                f[1:-1, 1:-1] + u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1], 1
            )
            coarse = 2 * left[::2, ::2]
            error = cycle(jnp.zeros_like(coarse), coarse)
            u = u.at[::2, ::2].add(error).at[1::2, ::2].add(0.5 * (error[1:] + error[:-1]))
            u = u.at[::2, 1::2].add(0.5 * (error[:, 1:] + error[:, :-1]))
            u = u.at[1::2, 1::2].add(0.25 * (error[1:, 1:] + error[:-1, 1:] + error[1:, :-1] + error[:-1, :-1]))
        return smooth(u, f)

    return (lax.fori_loop(0, 10, lambda _, u: cycle(u, rhs), jnp.zeros_like(rhs)),)


@jax.jit
def conjugate_gradients(b: Array) -> Results:
    def apply(p: Array) -> Array:
        w = jnp.pad(p, 1)
        return (
            6.01 * p
            - w[:-2, 1:-1, 1:-1]
            - w[2:, 1:-1, 1:-1]
            - w[1:-1, :-2, 1:-1]
            - w[1:-1, 2:, 1:-1]
            - w[1:-1, 1:-1, :-2]
            - w[1:-1, 1:-1, 2:]
        )

    def step(state: Array) -> Array:
        k, x, r, p, before = state
        q = apply(p)
        length = before / jnp.sum(p * q)
        r = r - length * q
        size = jnp.sum(r * r)
        return k + 1, x + length * p, r, r + size / before * p, size

    return (
        lax.while_loop(lambda s: (s[0] < 50) & (s[4] >= 1e-20), step, (0, jnp.zeros_like(b), b, b, jnp.sum(b * b)))[1],
    )


@jax.jit
def tridiagonal(lower: Array, diagonal: Array, upper: Array, x: Array) -> Results:
    def forward(before: Array, row: Array) -> Array:
        w = row[0] / before[0]
        now = row[1] - w * row[2], row[3] - w * before[1]
        return now, now

    def backward(after: Array, row: Array) -> Array:
        now = (row[0] - row[1] * after) / row[2]
        return now, now

    _, (d, y) = lax.scan(forward, (diagonal[0], x[0]), (lower[1:], diagonal[1:], upper[:-1], x[1:]), unroll=8)
    d, y = jnp.concatenate([diagonal[:1], d]), jnp.concatenate([x[:1], y])
    return (lax.scan(backward, jnp.zeros_like(x[0]), (y, upper, d), reverse=True, unroll=8)[1],)


@jax.jit
def elimination(a: Array) -> Results:
    n, rows = len(a), jnp.arange(len(a))

    def eliminate(k: Array, a: Array) -> Array:
        pivot = jnp.argmax(jnp.where(rows >= k, jnp.abs(a[:, k]), -1))
        row = a[pivot] / a[pivot, k]
        a = a.at[pivot].set(a[k]).at[k].set(row)
        return a - jnp.outer(jnp.where(rows > k, a[:, k], 0), row)

    a = lax.fori_loop(0, n, eliminate, a)
    return (
        lax.fori_loop(0, n, lambda i, x: x.at[n - 1 - i].set(a[n - 1 - i, n] - a[n - 1 - i, :n] @ x), jnp.zeros(n)),
    )


@jax.jit
def viterbi(transition: Array, emission: Array) -> Results:
    def forward(score: Array, seen: Array) -> Array:
        options = score[:, None] + transition
        return options.max(axis=0) + seen, options.argmax(axis=0)

    score, came_from = lax.scan(forward, emission[0], emission[1:])
    first, rest = lax.scan(lambda state, row: (row[state], state), score.argmax(), came_from, reverse=True)
    return score, jnp.concatenate([first[None], rest])
