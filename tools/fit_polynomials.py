#!/usr/bin/env python3
"""Derives the constants and minimax polynomials of the CPU math functions. Needs mpmath.

Rewrites constants.cl and polynomials.cl in codegen/prelude/math; with --check, only compares them.
"""

import argparse
import sys
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

from mpmath import mp  # type: ignore[import-untyped, import-not-found, unused-ignore]

Real = Any  # an mpmath number
T = TypeVar("T")
GRID_POINTS = 400
NOTICE = "// Written by tools/fit_polynomials.py; edit that instead.\n"


@dataclass(frozen=True)
class Format:
    """A binary floating-point type."""

    name: str
    width: int
    precision: int
    max_exponent: int

    def pick(self, for_float: T, for_double: T) -> T:
        return for_float if self.width == 32 else for_double

    def round(self, value: Real) -> Real:
        return mp.fadd(value, 0, prec=self.precision)

    def literal(self, value: Real) -> str:
        return self.pick("{:#.9g}f", "{!r}").format(float(self.round(value)))

    def power_of_two(self, exponent: int) -> str:
        return f"0x1p{exponent}" + self.pick("f", "")

    def bits(self, value: int) -> str:
        return hex(value) + self.pick("u", "ul")


FORMATS = (Format("float", 32, 24, 127), Format("double", 64, 53, 1023))


@dataclass(frozen=True)
class Fit:
    """Asks for the P with `terms` coefficients that minimises max |weight * (P - target)| on [low, high]."""

    name: str
    meaning: str
    terms: int
    low: Real
    high: Real
    target: Callable[[Real], Real]
    weight: Callable[[Real], Real]


def fits(f: Format) -> Iterator[Fit]:
    """Each weight turns the error of P into the relative error of the function that P serves."""
    half_ln2 = mp.ln2 / 2 * 1.002
    low, high = mp.sqrt(0.5), mp.sqrt(2)

    def odd(name: str, meaning: str, terms: int, limit: Real, g: Callable[[Real], Real]) -> Fit:
        def ratio(z: Real) -> Real:
            return g(mp.sqrt(z)) / mp.sqrt(z)

        return Fit(name, meaning, terms, 0, limit**2, lambda z: (ratio(z) - 1) / z, lambda z: z / ratio(z))

    def atanh_series(z: Real) -> Real:
        return 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z

    def scaled_erfc(t: Real) -> Real:
        a = 4 * (0.5 + t) / (0.5 - t)
        return (1 + 2 * a) * mp.exp(a * a) * mp.erfc(a)

    # fmt: off
    yield Fit("exp", "exp(r) = 1 + r + r^2 P(r)", f.pick(5, 10), -half_ln2, half_ln2,
              lambda r: (mp.expm1(r) - r) / r**2, lambda r: abs(r**2 / mp.expm1(r)))
    yield Fit("exp2", "2^r = 1 + r P(r)", f.pick(6, 11), -0.5, 0.5,
              lambda r: (2**r - 1) / r, lambda r: abs(r) / 2**r)
    yield Fit("tanh", "r / tanh(r) = 1 + r^2 P(r^2)", f.pick(2, 5), 0, (half_ln2 / 2) ** 2,
              lambda z: (mp.sqrt(z) * mp.coth(mp.sqrt(z)) - 1) / z, lambda z: z)
    yield odd("sinh", "sinh(a) = a + a^3 P(a^2)", f.pick(3, 7), mp.one, mp.sinh)
    largest_square = ((high - 1) / (high + 1)) ** 2
    yield f.pick(Fit("log", "log(1 + f) = f + f^2 P(f)", 8, low - 1, high - 1,
                     lambda f: (mp.log1p(f) - f) / f**2, lambda f: abs(f**2 / mp.log1p(f))),
                 Fit("log", "2 atanh(s) = 2 s + s^3 P(s^2)", 7, 0, largest_square, atanh_series, lambda z: z / 2))
    yield Fit("pow", "2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2)", f.pick(3, 7), 0, largest_square,
              lambda z: (atanh_series(z) - mp.mpf(2) / 3) / z, lambda z: z * z / 2)
    eighth_turn = mp.pi / 4 * f.pick(1.015, 1.002)  # the quadrant of a large angle comes from a rounded product
    yield odd("sin", "sin(r) = r + r^3 P(r^2)", f.pick(3, 6), eighth_turn, mp.sin)
    yield Fit("cos", "cos(r) = 1 + r^2 P(r^2)", f.pick(4, 7), 0, eighth_turn**2,
              lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, lambda z: z / mp.cos(mp.sqrt(z)))
    yield odd("atan", "atan(t) = t + t^3 P(t^2)", f.pick(4, 11), mp.tan(mp.pi / 8), mp.atan)
    yield odd("asin", "asin(s) = s + s^3 P(s^2)", f.pick(5, 12), mp.mpf(0.5), mp.asin)
    yield Fit("erf", "-log(erfc(a)) = a + a P(a)", f.pick(8, 23), 0, f.pick(4, 6),
              lambda a: -mp.log(mp.erfc(a)) / a - 1, lambda a: a * mp.erfc(a) / mp.erf(a))
    yield Fit("erfc", "(1 + 2 a) exp(a^2) erfc(a) = 1 + u P(u - 1/2), u = a / (a + 4)", f.pick(10, 22),
              -0.5, f.pick(0.225, 0.375), lambda t: (scaled_erfc(t) - 1) / (t + 0.5),
              lambda t: (t + 0.5) / scaled_erfc(t))
    yield Fit("cbrt", "cbrt(m) = P(m)", f.pick(4, 5), low, high, mp.cbrt, lambda m: 1 / mp.cbrt(m))
    # fmt: on


def remez(grid: list[Real], targets: list[Real], weights: list[Real], terms: int) -> tuple[list[Real], Real]:
    """Remez's exchange algorithm on a grid. Returns the coefficients, lowest first, and the largest error."""
    nodes = [(2 * i + 1) * len(grid) // (2 * terms + 2) for i in range(terms + 1)]
    for _ in range(100):
        rows = [[grid[n] ** j for j in range(terms)] + [(-1) ** i / weights[n]] for i, n in enumerate(nodes)]
        *coefficients, level = mp.lu_solve(rows, [targets[n] for n in nodes])
        errors = [w * (mp.polyval(coefficients[::-1], x) - t) for x, t, w in zip(grid, targets, weights, strict=True)]
        sizes = [abs(error) for error in errors]
        if max(sizes) <= abs(level) * 1.001:
            return coefficients, max(sizes)
        large = [(error > 0, n) for n, error in enumerate(errors) if sizes[n] >= abs(level) - 1e-60]
        nodes = [max((sizes[n], n) for _, n in run)[1] for _, run in groupby(large, lambda pair: pair[0])]
        while len(nodes) > terms + 1:
            # Dropping an end, or two neighbours, keeps the signs alternating.
            spans = [slice(0, 1), slice(-1, None)]
            if len(nodes) > terms + 2:
                spans += [slice(i, i + 2) for i in range(len(nodes) - 1)]
            heights = [max(sizes[n] for n in nodes[span]) for span in spans]
            del nodes[spans[heights.index(min(heights))]]
    raise ArithmeticError("the exchange algorithm did not converge")


def solve(fit: Fit, f: Format) -> tuple[list[Real], Real]:
    """Rounds one coefficient at a time and refits the higher ones, so that they absorb its rounding error."""
    cosines = (mp.cospi(mp.mpf(2 * i + 1) / (2 * GRID_POINTS)) for i in range(GRID_POINTS))
    grid = [fit.low + (fit.high - fit.low) * (1 - cosine) / 2 for cosine in cosines]
    targets, weights = [fit.target(x) for x in grid], [fit.weight(x) for x in grid]
    rounded = []
    for terms in range(fit.terms, 0, -1):
        rounded.append(f.round(remez(grid, targets, weights, terms)[0][0]))
        targets = [(t - rounded[-1]) / x for x, t in zip(grid, targets, strict=True)]
        weights = [w * abs(x) for x, w in zip(grid, weights, strict=True)]
    return rounded, max(abs(t * w) for t, w in zip(targets, weights, strict=True))


def evaluation(terms: int) -> list[str]:
    """Horner's rule over blocks of terms. The blocks are independent, which shortens the chain of a long polynomial."""
    width = 1 if terms <= 5 else 2 if terms <= 8 else 4
    powers = {1: "x", 2: "x2", 4: "x4"}

    def block(first: int, size: int) -> str:
        half = size // 2
        if size == 1:
            return f"c[{first}]"
        if first + half >= terms:
            return block(first, half)
        return f"@fma({block(first + half, half)}, {powers[half]}, {block(first, half)})"

    highest, *others = [block(first, width) for first in reversed(range(0, terms, width))]
    squares = [f"const $T {powers[2 * n]} = {powers[n]} * {powers[n]};" for n in (1, 2) if n < width]
    return [*squares, f"$T p = {highest};", *(f"p = @fma(p, {powers[width]}, {b});" for b in others), "return p;"]


def polynomial_snippet(fit: Fit, f: Format) -> str:
    coefficients, error = solve(fit, f)
    table = "const $S c[] = {" + ", ".join(f.literal(value) for value in coefficients) + "};"
    body = textwrap.wrap(table, 116, subsequent_indent=" " * 16, break_on_hyphens=False) + evaluation(fit.terms)
    return (
        f"//: {fit.name}_polynomial {f.name} cpu\n"
        f"// {fit.meaning}, to a relative error of 2^{float(mp.log(error, 2)):.1f}.\n"
        f"INLINE $T @{fit.name}_polynomial($T x) {{\n" + "".join(f"    {line}\n" for line in body) + "}\n"
    )


def constants(f: Format) -> Iterator[tuple[str, str]]:
    """A name that ends in _low is what its namesake's rounding left out."""
    fraction_bits = f.precision - 1
    yield "fraction_bits", str(fraction_bits)
    yield "fraction_mask", f.bits(2**fraction_bits - 1)
    yield "sign_mask", f.bits(2 ** (f.width - 1))
    yield "exponent_bias", str(f.max_exponent)
    yield "smallest_normal", f.power_of_two(1 - f.max_exponent)
    yield "rounder", f.literal(3 * 2 ** (fraction_bits - 1))
    for name, quarters in ("half_range", 2), ("huge", 3):
        yield name, f.power_of_two((f.max_exponent + 1) * quarters // 4)
        yield f"inverse_{name}", f.power_of_two(-(f.max_exponent + 1) * quarters // 4)
    exp2_limit = f.max_exponent + f.precision + 1  # beyond it every result is zero or infinite
    yield "exp2_limit", f.literal(exp2_limit)
    yield "exp_limit", f.literal(exp2_limit * mp.ln2)
    yield "expm1_limit", f.literal((f.max_exponent + 1.25) * mp.ln2)
    yield "erf_limit", f.literal(f.pick(4, 6))
    yield "erfc_limit", f.literal(f.pick(10.5, 28))
    yield "angle_limit", f.power_of_two(f.pick(18, 44))
    for name, value in (
        ("ln2", mp.ln2),
        ("log2_e", 1 / mp.ln2),
        ("log10_e", 1 / mp.ln10),
        ("sqrt_half", mp.sqrt(0.5)),
        ("two_over_pi", 2 / mp.pi),
    ):
        yield name, f.literal(value)
    # Cut short, so that a product with an exponent is exact; and downwards, so that both parts are positive.
    for name, value in ("short_ln2", mp.ln2), ("short_log10_2", mp.log10(2)):
        short = mp.fadd(value, 0, prec=f.pick(16, 42), rounding="d")
        yield name, f.literal(short)
        yield f"{name}_low", f.literal(value - short)
    for name, value, parts in ("two_thirds", mp.mpf(2) / 3, 2), ("half_pi", mp.pi / 2, 3):
        for suffix in ("", "_low", "_lowest")[:parts]:
            yield name + suffix, f.literal(value)
            value -= f.round(value)


def two_over_pi_snippet(f: Format) -> str:
    count, per_row = f.pick(9, 20), f.pick(9, 5)
    with mp.workprec(f.width * count + 64):
        digits = int(mp.ldexp(2 / mp.pi, f.width * count - 64))
    words = [f.bits(digits >> f.width * i & 2**f.width - 1) + "," for i in reversed(range(count))]
    rows = "".join(f"    {' '.join(words[i : i + per_row])}\n" for i in range(0, count, per_row))
    return (
        f"//: two_over_pi_words {f.name} cpu\n// The bits of 2 / pi; the binary point follows the first 64.\n"
        f"constant {f.pick('uint', 'ulong')} @two_over_pi_words[] = {{\n{rows}}};\n"
    )


def constants_file() -> str:
    parts = [NOTICE]
    for f in FORMATS:
        parts.append("".join(f"//: {name} {f.name} cpu\n#define @{name} ({text})\n" for name, text in constants(f)))
        parts.append(two_over_pi_snippet(f))
    return "\n".join(parts)


def polynomials_file() -> str:
    return "\n".join([NOTICE] + [polynomial_snippet(fit, f) for f in FORMATS for fit in fits(f)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if a file differs from what would be written")
    check = parser.parse_args().check
    mp.prec = 300
    folder = Path(__file__).resolve().parent.parent / "codegen" / "prelude" / "math"
    for name, text in ("constants.cl", constants_file()), ("polynomials.cl", polynomials_file()):
        if not check:
            (folder / name).write_text(text)
        elif (folder / name).read_text() != text:
            print(f"{folder / name} is out of date; run {sys.argv[0]}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
