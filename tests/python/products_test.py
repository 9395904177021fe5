"""Large products, and the work that fuses with them. It also runs under the GPU schedule, which has the tiles."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import lazy_array as xp
import numpy as np
import pytest
from tiering import counted, tier

IS_GPU = xp.current_device().is_gpu
IN_TILES = IS_GPU or os.environ.get("LAZY_ARRAY_SCHEDULE") == "gpu"
COMMAND = Path(xp.__file__).parents[2] / "tools/cli/lazy-array"
RANDOM = np.random.default_rng(17)
# PoCL takes seconds to compile each tile, so the variants that share their source with others run only on a GPU.
TYPES = ["f4", "f8"]
FEW_TYPES = TYPES if IS_GPU else ["f4"]


def whole(*shape, dtype="f4"):
    """Small integers, whose products and sums are exact in any order."""
    return RANDOM.integers(-3, 4, shape).astype(dtype)


def normal(*shape, dtype="f4"):
    return RANDOM.standard_normal(shape).astype(dtype)


def both(program, *arrays):
    """Our results, NumPy's, and what ours took: launches, and the most bytes beyond the operands."""
    ours = [xp.array(each) for each in arrays]
    xp.eval(*ours)
    xp.reset_peak_bytes()
    before = xp.stats().bytes_in_use
    with counted() as change:
        results = program(xp, *ours)
        xp.eval(*results)
    change["bytes"] = xp.stats().peak_bytes - before
    with np.errstate(all="ignore"):
        expected = program(np, *arrays)
    for result, wanted in zip(results, expected, strict=True):
        assert (result.shape, result.dtype) == (wanted.shape, wanted.dtype)
    return [np.asarray(each) for each in results], expected, change


def exactly(program, *arrays):
    results, expected, change = both(program, *arrays)
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_array_equal(result, wanted, err_msg=str([each.shape for each in arrays]))
    return change


def closely(program, *arrays):
    results, expected, change = both(program, *arrays)
    for result, wanted in zip(results, expected, strict=True):
        tolerance = 100 * np.finfo(arrays[0].dtype).eps
        largest = np.max(np.abs(wanted), where=np.isfinite(wanted), initial=0)
        np.testing.assert_allclose(result, wanted, rtol=0, atol=tolerance * largest)
    return change


def product(np, a, b):
    return [a @ b]


def stack_for(rows, depth, columns):
    """Enough matrices for the product not to be a reduction."""
    return max(2, (1 << 21) // (rows * depth * columns) + 1)


@pytest.mark.parametrize("dtype", TYPES)
def test_sizes_around_the_edges_of_every_tile(dtype):
    squares = [(side + down, side + across) for side in (32, 64, 128) for down, across in ((-1, 0), (0, 1), (1, -1))]
    strips = [(255, 15), (256, 16), (257, 17), (5, 129), (16, 256), (17, 255), (383, 257)]
    for (rows, columns), depth in zip(squares + strips, itertools.cycle([31, 32, 33, 7, 8, 9, 15, 16, 17, 49])):
        count = stack_for(rows, depth, columns)
        exactly(product, whole(count, rows, depth, dtype=dtype), whole(count, depth, columns, dtype=dtype))
    if IS_GPU:
        for rows, depth, columns in [(2047, 130, 2049), (1025, 1023, 1024), (70001, 33, 9), (11, 47, 90001)]:
            exactly(product, whole(rows, depth, dtype=dtype), whole(depth, columns, dtype=dtype))


@pytest.mark.parametrize("dtype", FEW_TYPES)
def test_a_long_sum_with_few_results_is_split_and_finished_once(dtype):
    for depth in (70_001, 8191):
        a, b, c = whole(17, depth, dtype=dtype), whole(depth, 19, dtype=dtype), whole(19, dtype=dtype)
        change = exactly(lambda np, a, b, c: [a @ b * 2 + c], a, b, c)
        assert change["launches"] == (2 if IN_TILES else 1)


@pytest.mark.parametrize("dtype", FEW_TYPES)
def test_views_are_read_where_they_lie(dtype):
    a = whole(3, 260, 260, dtype=dtype)
    for view in [
        lambda np, a: [a[0, 1:256, 3:].T @ a[1, 4:, 2:257].T],
        lambda np, a: [a[0, 1:256, 3:].T @ a[1, 3:258, :256]],
    ]:
        assert exactly(view, a)["bytes"] < 1.3 * a[0].nbytes or IS_GPU
    exactly(lambda np, a: [a[:2, None, ::-1, ::2] @ a[:, 1::2, ::-1]], a)


def test_an_infinity_reaches_only_its_own_row_and_column():
    a, b = whole(255, 37), whole(37, 256)
    a[-1, 4], a[3, -1], b[4, -1], b[0, 7] = np.inf, np.nan, -np.inf, np.inf
    exactly(product, a, b)


@pytest.mark.parametrize("dtype", FEW_TYPES)
def test_the_error_is_within_the_bound_for_any_order_of_sums(dtype):
    u, _, v = np.linalg.svd(normal(256, 256, dtype="f8"))
    a = (u * np.logspace(0, -12, 256) @ v).astype(dtype)
    b = np.linalg.inv(a.astype("f8")).astype(dtype)
    exact = a.astype(np.longdouble) @ b
    error = np.abs(np.asarray(xp.array(a) @ xp.array(b)) - exact) / (np.abs(a) @ np.abs(b))
    assert error.max() < 16 * np.finfo(dtype).eps


def test_complex_and_half_products():
    for dtype in ["c8", "c16"] if IS_GPU else ["c8"]:
        a, b = ((whole(*shape) + 1j * whole(*shape)).astype(dtype) for shape in [(255, 67), (128, 67)])
        exactly(lambda np, a, b: [a @ b.conj().T], a, b)
    halves = normal(255, 65, dtype="f2"), normal(65, 256, dtype="f2")
    result = np.asarray(xp.array(halves[0]) @ xp.array(halves[1]))
    assert result.dtype == "f2"
    np.testing.assert_allclose(result, halves[0].astype("f8") @ halves[1], rtol=2**-10, atol=1e-4)


def test_only_fast_math_rounds_the_factors():
    a, b = np.full((256, 64), 1 + 2**-15, "f4"), np.ones((64, 256), "f4")
    exactly(product, a, b)
    with xp.fast_math():
        rough = xp.array(a) @ xp.array(b)
    np.testing.assert_allclose(np.asarray(rough), a @ b, rtol=2**-11)


def test_work_before_and_after_a_product_is_part_of_it():
    def layers(np, x, w, bias):
        hidden = np.maximum((x * 2) @ w + bias, 0)
        return [hidden @ w.T > x]

    x, w, bias = whole(4, 2000, 48), whole(48, 64), whole(64)
    change = exactly(layers, x, w, bias)
    if IN_TILES:
        assert change["launches"] == 2
        assert change["bytes"] < 1.3 * (8000 * 64 * 4 + x.size)


def test_a_product_that_is_held_or_read_twice_is_computed_once():
    a = xp.array(whole(256, 256))
    held = a @ a
    xp.eval(held + 1)
    assert held.is_evaluated
    exactly(lambda np, a: [(lambda p: p + p.T)(a @ a)], np.asarray(a))


@pytest.mark.parametrize("dtype", FEW_TYPES)
def test_reductions_of_rows_do_not_store_the_product(dtype):
    def nearest(np, x, centres):
        distance = (centres * centres).sum(axis=1) - 2 * (x @ centres.T)
        return [distance.argmin(axis=1), distance.min(axis=1, keepdims=True), (distance > 0).sum(axis=-1)]

    for rows, columns in [(70_001, 127), (2500, 129), (40_000, 33)]:
        x = whole(rows, 8, dtype=dtype)
        x[5, 1] = np.nan
        change = exactly(nearest, x, whole(columns, 8, dtype=dtype))
        assert rows != 70_001 or change["bytes"] < rows * columns * x.itemsize / 2


def softmax(np, scores):
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def masked(np, q, k, v, mask):
    return [softmax(np, np.where(mask, q @ k.swapaxes(-1, -2) / 4, -np.inf)) @ v]


def heads(count, queries, keys, depth, outputs, dtype="f4"):
    shapes = [(queries, depth), (keys, depth), (keys, outputs)]
    return [normal(count, *shape, dtype=dtype) for shape in shapes]


@pytest.mark.parametrize("dtype", TYPES)
def test_attention_at_sizes_around_its_tiles(dtype):
    sizes = [(63, 65, 17, 63), (64, 64, 16, 64), (65, 127, 9, 5), (129, 200, 33, 17), (127, 63, 64, 64)]
    if IS_GPU or dtype == "f4":
        sizes += [(70, 129, 24, 65), (33, 70, 16, 128), (40, 66, 16, 129)]
    if IS_GPU:
        sizes += [(20_000, 130, 16, 40), (8, 20_000, 40, 40)]
    for queries, keys, depth, outputs in sizes:
        count = stack_for(queries, keys, min(depth, outputs))
        mask = RANDOM.random((queries, keys)) < 0.7
        # One row has no score until its last, and another has none at all.
        mask[1, :-1], mask[1, -1], mask[2] = False, True, False
        q, k, v = heads(count, queries, keys, depth, outputs, dtype)
        q[0, 3, 0], q[1, 4] = np.nan, 8 * q[1, 4]
        closely(masked, q, k, v, mask)


def test_attention_never_stores_its_scores():
    q, k, v = heads(6, 1100, 1200, 8, 8)
    change = closely(masked, q, k, v, np.tri(1100, 1200, dtype=bool))
    assert change["bytes"] < 6 * 1100 * 1200 * 4 / 3
    assert change["launches"] == 1 or not IN_TILES


def divided_afterwards(np, q, k, v, bias):
    scores = q @ k.swapaxes(-1, -2) + bias
    most = scores.max(axis=-1)
    weights = np.exp(scores - most[..., None])
    return [weights @ v / weights.sum(axis=-1)[..., None], most]


def masked_and_dropped(np, q, k, v, bias):
    scores = q @ k.swapaxes(-1, -2)
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True)) * (bias > -1)
    return [(weights * (1 / (weights.sum(axis=-1, keepdims=True) + 1e-6)) * (bias < 1) / 0.9) @ v]


def squared(np, q, k, v, bias):
    weights = np.maximum(q @ k.swapaxes(-1, -2), 0) ** 2
    return [weights / (1 + weights.mean(axis=-1, keepdims=True)) @ v]


def promoted_with_shared_keys(np, q, k, v, bias):
    return [softmax(np, q @ k[0].T / np.sqrt(np.float64(8))) @ (v[0] @ (k[0].T @ v[1]))]


@pytest.mark.parametrize("form", [divided_afterwards, masked_and_dropped, squared, promoted_with_shared_keys])
def test_other_normalisations_are_found_by_their_structure(form):
    change = closely(form, *heads(8, 1100, 1000, 16, 16), normal(1100, 1000))
    assert change["bytes"] < 8 * 1100 * 1000 * 4 * 0.6


def test_scores_that_are_needed_too_come_out_right():
    def with_weights(np, q, k, v):
        weights = softmax(np, q @ k.T)
        return [weights @ v, weights]

    def centred(np, q, k, v):
        scores = q @ k.T
        return [(scores - scores.mean(axis=1, keepdims=True)) @ v]

    q, k, v = (each[0] for each in heads(1, 255, 256, 64, 256))
    closely(with_weights, q / 8, k, v)
    closely(centred, q, k, v)
    held = softmax(xp, xp.array(q / 8) @ xp.array(k).T)
    xp.eval(held @ xp.array(v[:, :64]))
    np.testing.assert_allclose(np.asarray(held), softmax(np, q / 8 @ k.T), rtol=1e-4)


NEAR_MISSES = [
    "softmax(np, s.mT).mT @ v",
    "np.exp(s - s.max(axis=-1)[:, None]) @ v",
    "e / e.sum(axis=-1).reshape(3, 1, 64) @ v",
    "e / e.sum(axis=-1)[:, ::-1, None] @ v",
    "e / e.sum(axis=-1, keepdims=True)[::-1] @ v",
    "e.sum(axis=-1, keepdims=True) / e @ v",
    "softmax(np, s) ** 2 @ v",
    "softmax(np, softmax(np, s)) @ v",
    "softmax(np, s.reshape(3, 32, 128)).reshape(3, 64, 64) @ v",
    "softmax(np, s).reshape(192, 64) @ v[0]",
    "softmax(np, s + v @ v.mT) @ v",
    "v.mT @ softmax(np, s)",
    "np.exp(s - (most := s.max(axis=-1, keepdims=True))) * most @ v",
    "s @ v",
    "s.var(axis=-1) + (s > 0).any(axis=-1)",
    "(np.tensordot(v, v, (2, 2)) * v[..., 0] + v[:, :, :1, None]).sum(axis=-1)",
]


@pytest.mark.parametrize("text", NEAR_MISSES)
def test_what_only_resembles_a_softmax_keeps_its_meaning(text):
    def program(np, q, k, v):
        s = q @ k.mT / 16
        return [eval(text, {"np": np, "softmax": softmax, "s": s, "e": np.exp(s), "v": v})]

    with tier("always"):
        closely(program, *heads(3, 64, 64, 20, 20, "f8"))


def test_a_bad_index_in_an_operand_is_reported_whatever_fuses():
    a = xp.array(whole(1100, 64))
    rows = xp.array(np.arange(1100) + 1)
    for form in [lambda p: p + 1, lambda p: p.max(axis=1), lambda p: softmax(xp, p) @ a]:
        with pytest.raises(IndexError):
            np.asarray(form(a[rows * 1] @ a.T))


def test_a_manifest_whose_fused_product_does_not_fit_is_refused(tmp_path):
    manifest = tmp_path / "manifest"
    xp.set_record(str(manifest))
    with tier("always"):
        closely(masked, *heads(9, 64, 64, 64, 64), np.tri(64, dtype=bool))
        exactly(lambda np, a: [(a @ a).max(axis=1)], whole(128, 128))
    xp.set_record("")
    jobs = [line for line in map(json.loads, manifest.read_text().splitlines()) if "primitive" in line]
    assert [job["primitive"]["name"] for job in jobs] == ["attention", "product_fold"]
    cuts = [job | {"primitive": job["primitive"] | {part: job["primitive"][part][:-1]}}
            for job in jobs for part in ("functions", "operands")]  # fmt: skip
    manifest.write_text("".join(json.dumps(job) + "\n" for job in cuts))
    errors = subprocess.run([COMMAND, "prewarm", manifest], capture_output=True, text=True).stderr
    assert errors.count("the functions that it takes") == errors.count("the right number of operands") == 2, errors


@pytest.mark.parametrize("use", ["always", "auto"])
def test_the_host_takes_the_same_jobs(use):
    with tier(use):
        closely(masked, *heads(3, 40, 50, 16, 16), np.tri(40, 50, dtype=bool))
        exactly(lambda np, a, b: [(a @ b).argmax(axis=1), np.abs(b.T @ a.T + 1)], whole(60, 20), whole(20, 30))


def test_einsum_multiplies_large_pairs_as_matrices():
    t, c = whole(40, 40, 40, 40), whole(40, 40)
    a, b = whole(2, 255, 3, 64), whole(2, 3, 256, 64)
    for subscripts, *operands in [("pqrs,pi,qj->ijrs", t, c, c), ("bihd,bhjd->bhij", a, b), ("bihd,chjd->ji", a, b)]:
        result = xp.einsum(subscripts, *map(xp.array, operands))
        assert "matmul" in xp.explain(result)
        if IN_TILES and len(operands) == 3:
            assert "quotient" not in xp.explain(result, source=True)
        np.testing.assert_array_equal(np.asarray(result), np.einsum(subscripts, *operands, optimize=True))


def test_products_prewarm_and_run_in_strict_mode_at_other_sizes(tmp_path):
    program = """if True:
        import sys
        from products_test import *
        for count, rows, depth, columns in eval(sys.argv[1]):
            a, b = whole(count, rows, depth), whole(count, depth, columns)
            exactly(lambda np, a, b: [a @ b + 1], a, b)
            if IS_GPU or not IN_TILES:
                exactly(lambda np, a, b: [(a @ b).max(axis=-1)], a, b)
                closely(masked, *heads(count, rows, columns, 70, 64), np.tri(rows, columns, dtype=bool))
    """

    def run(*command, **settings):
        environment = os.environ | {"LAZY_ARRAY_CACHE_DIR": str(tmp_path / "cache")} | settings
        result = subprocess.run(command, env=environment, cwd=Path(__file__).parent, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr

    manifest = str(tmp_path / "manifest")
    run(sys.executable, "-c", program, "[(2, 200, 70, 300)]", LAZY_ARRAY_RECORD=manifest, LAZY_ARRAY_HOST="always")
    run(COMMAND, "prewarm", manifest)
    sizes = "[(2, 200, 70, 300), (3, 1030, 66, 1100), (3, 700, 300, 16), (30, 16, 90, 700), (2, 40, 9000, 400)]"
    run(sys.executable, "-c", program, sizes, LAZY_ARRAY_STRICT="1")
