"""Reductions over sliding windows against NumPy, and the passes that they take."""

import lazy_array as xp
import numpy as np
import pytest
from tiering import counted, tier

MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]


def whole(*shape):
    """Floats whose sums are exact in any order."""
    return np.random.default_rng(shape).integers(-9, 10, shape).astype("f4")


def windows(m, a, *arguments):
    return m.lib.stride_tricks.sliding_window_view(a, *arguments)


def blur(m, image, taps, mode):
    half = len(taps) // 2
    for axis, widths in [(1, [(0, 0), (half, half)]), (0, [(half, half), (0, 0)])]:
        image = (windows(m, m.pad(image, widths, mode), len(taps), axis) * taps).sum(axis=-1)
    return image


def agrees(function, *operands):
    np.testing.assert_array_equal(
        np.asarray(function(xp, *map(xp.asarray, operands))), function(np, *operands), strict=True
    )


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("shape", "window"),
    [((70,), (9,)), ((300,), (33,)), ((50, 65), (3, 5)), ((20, 31), (7, 7)), ((9, 20, 33), (3, 3, 3))],
)
def test_every_padding_in_one_to_three_dimensions_on_the_host(mode, shape, window):
    widths, last = [(each // 2, each // 2) for each in window], tuple(range(-len(window), 0))
    with tier("always"):
        agrees(
            lambda m, a, w: (windows(m, m.pad(a, widths, mode), window) * w).sum(axis=last),
            whole(*shape),
            whole(*window),
        )
        agrees(lambda m, a: windows(m, m.pad(a, widths, mode), window)[::2].max(axis=last), whole(*shape))


def test_a_separable_blur_is_a_pass_for_each_axis():
    taps = whole(9)
    with tier("never"):
        for shape in [(160, 160), (161, 175), (177, 193)]:
            image = xp.asarray(whole(*shape))
            with counted() as cost, xp.profile() as measured:
                found = blur(xp, image, xp.asarray(taps), "reflect")
                xp.eval(found)
            np.testing.assert_array_equal(found, blur(np, whole(*shape), taps, "reflect"))
            assert cost["launches"] <= 2
            assert all(row.name.startswith("map") for row in measured.rows() if row.kind == "kernel")


def test_small_and_large_windows_in_kernels():
    with tier("never"):
        for shape in [(17, 18, 31), (18, 17, 49)]:
            agrees(lambda m, a: windows(m, m.pad(a, 1), (3, 3, 3)).max(axis=(3, 4, 5)), whole(*shape))
        for shape in [(20, 33), (50, 79)]:
            agrees(
                lambda m, a, w: (windows(m, m.pad(a.T, 3, "wrap"), (7, 7)) * w).sum(axis=(2, 3)),
                whole(*shape),
                whole(7, 7),
            )


@pytest.mark.parametrize("use", ["never", "always"])
def test_convolutions_keep_an_infinite_tap_from_the_ends(use):
    with tier(use), np.errstate(invalid="ignore"):
        for size, count in [(255, 5), (257, 5), (300, 33), (1025, 101), (40, 101)]:
            taps = whole(count)
            for first in (1, np.inf):
                taps[0] = first
                for mode in ("full", "same", "valid") if use == "always" else ("same",):
                    agrees(lambda m, a, v, mode=mode: m.convolve(a, v, mode), whole(size), taps)
                    if use == "always":
                        agrees(lambda m, a, v, mode=mode: m.correlate(a, v, mode), whole(size), taps)


def test_a_transposing_stencil_keeps_its_tiles_beside_a_reduction():
    strength = xp.hypot(*xp.gradient(xp.asarray(whole(200, 300)).T))
    kernels = [
        line.split()[2] for line in xp.explain(strength / strength.max()).splitlines() if line.startswith("kernel ")
    ]
    assert [name.split("_")[0] for name in kernels] == ["map", "reduce", "map"]
