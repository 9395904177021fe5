"""Weighted counts, `ufunc.at`, `reduceat` and segments against NumPy, and what they keep from one call to the next."""

import gc

import lazy_array as xp
import numpy as np
import pytest
from tiering import counted, tier

# Around the chunks of a GPU's launches, and past the size from which a CPU sorts.
SIZES = [2, 3, 8, 9, 31, 32, 33, 34, 65, 511, 512, 513, 545, 8193, 140_001]
LARGE = SIZES[-1]
TIERS = pytest.mark.parametrize("use", ["never", "always"])


def whole(generator, *shape):
    """Floats whose sums are exact in any order."""
    return generator.integers(-99, 100, shape).astype("f8")


def spreads(generator, size, slots):
    yield generator.integers(0, slots, size)
    yield (slots * generator.random(size) ** 9).astype(int)
    yield np.full(size, slots - 1)


def kernels_of(function):
    with xp.profile() as measured:
        xp.eval(function())
        xp.synchronize()
    return [row.name for row in measured.rows() if row.kind == "kernel" for _ in range(row.calls)]


def in_use():
    gc.collect()
    xp.synchronize()
    return xp.stats().bytes_in_use


@TIERS
def test_weighted_counts_are_numpys_at_each_repeat(use):
    generator = np.random.default_rng(1)
    with tier(use):
        for size in SIZES:
            slots = 2 + size // 5
            for target in spreads(generator, size, slots):
                source = generator.integers(-slots, slots, size)
                ours = xp.asarray(target), xp.asarray(source)
                for _ in range(4):
                    rank = whole(generator, slots)
                    found = xp.bincount(ours[0], xp.asarray(rank)[ours[1]], slots)
                    np.testing.assert_array_equal(found, np.bincount(target, rank[source], slots), f"{size}")


def test_counts_of_many_slots_are_exact_under_skew():
    for target in spreads(np.random.default_rng(2), LARGE, 20_000):
        np.testing.assert_array_equal(xp.bincount(xp.asarray(target)), np.bincount(target))


def test_a_kept_order_changes_no_bit_and_saves_the_sort():
    generator = np.random.default_rng(3)
    target, source = (xp.asarray((5000 * generator.random(LARGE) ** 3).astype(int)) for _ in range(2))
    rank = xp.asarray(generator.normal(size=5000))
    with tier("never"):
        sums = [np.asarray(xp.bincount(target, rank[source], 5000)).tobytes() for _ in range(4)]
        later = kernels_of(lambda: xp.bincount(target, rank[source], 5000))
    assert len(set(sums)) == 1
    assert all(name.startswith("scatter") for name in later), later


@TIERS
@pytest.mark.parametrize("name", ["add", "maximum"])
def test_rows_are_folded_at_their_labels(use, name):
    generator = np.random.default_rng(4)
    with tier(use):
        for size, width in [(2, 2), (63, 7), (64, 8), (65, 9), (129, 33), (257, 3), (4161, 32), (5, 2500)]:
            for label in spreads(generator, size, 64):
                expected, rows = whole(generator, 64, width), whole(generator, size, width)
                found = xp.array(expected)
                getattr(np, name).at(expected, label - 64 * (size % 2), rows)
                getattr(xp, name).at(found, xp.asarray(label - 64 * (size % 2)), xp.asarray(rows))
                np.testing.assert_array_equal(found, expected, f"{size} by {width}")


def test_at_takes_views_broadcasts_and_other_indices():
    generator = np.random.default_rng(5)
    first, second = generator.integers(0, 6, 70), generator.integers(0, 5, 70)
    values = whole(generator, 9, 70)

    def folded(m):
        a, i, j, x = m.zeros((6, 5, 9)), m.asarray(first), m.asarray(second), m.asarray(values)
        m.add.at(a, (i, j), x.T)
        m.add.at(a, (i, slice(None)), x[:, 0])
        m.add.at(a[::-1, 1], (i, Ellipsis), x.T)
        m.subtract.at(a, (slice(None), j), 2.0)
        m.add.at(a, m.arange(6) % 2 == 0, 1.0)
        return a

    np.testing.assert_array_equal(folded(xp), folded(np))
    with tier("always"):
        np.testing.assert_array_equal(folded(xp), folded(np))


@TIERS
@pytest.mark.parametrize(
    ("name", "own", "given"), [("multiply", "i4", "i8"), ("minimum", "f4", "f4"), ("add", "c8", "c8")]
)
def test_other_operators_and_types(use, name, own, given):
    generator = np.random.default_rng(6)
    with tier(use):
        for size in (33, 1025):
            at = generator.integers(0, 40, size)
            values = (2 * whole(generator, size) + 1).astype(given)
            values[7] = {"i8": 5, "f4": np.nan, "c8": 3j}[given]
            expected = np.ones(40, own)
            found = xp.array(expected)
            with np.errstate(invalid="ignore"):
                getattr(np, name).at(expected, at, values)
            getattr(xp, name).at(found, xp.asarray(at), xp.asarray(values))
            np.testing.assert_array_equal(found, expected)


def test_a_logical_operator_folds_into_complex_numbers():
    with tier("always"):
        found = xp.array([0j, 2j, 3, 4j])
        xp.logical_xor.at(found, [0, 1, 2, 2], True)
        assert found.tolist() == [1, 0, 1, 4j]


def write_element(a):
    a[5] = 9


def write_slice(a):
    a[100:900] = 3


def write_whole(a):
    a //= 2


def write_scattered(a):
    a[[4, 8, 15]] = 11


@pytest.mark.parametrize("use", ["never", "auto"])
def test_nothing_kept_outlives_a_write(use):
    generator = np.random.default_rng(7)
    rank = whole(generator, 50)
    with tier(use):
        for size in (1500, LARGE):
            given = [generator.integers(0, 7, size), generator.integers(0, 50, size)]
            ours = [xp.array(each) for each in given]
            for write in (write_element, write_slice, write_whole, write_scattered):
                for written in (0, 1):
                    write(given[written])
                    write(ours[written])
                    xp.eval(*ours)
                    expected = np.bincount(given[0], rank[given[1]])
                    for _ in range(4):
                        np.testing.assert_array_equal(xp.bincount(ours[0], xp.asarray(rank)[ours[1]]), expected)
                    total = xp.zeros(len(expected))
                    xp.add.at(total, ours[0], xp.asarray(rank[given[1]]))
                    np.testing.assert_array_equal(total, expected)


def test_what_is_kept_is_bounded_and_goes_with_the_indices():
    with tier("never"):
        rank = xp.asarray(np.ones(900))
        before = in_use()
        target = xp.asarray(np.arange(LARGE) % 900)
        for length in range(900, 930):
            for _ in range(3):
                xp.eval(xp.bincount(target, rank[target], length))
        assert in_use() - before <= 13 * target.nbytes
        xp.trim()
        assert in_use() - before == target.nbytes
        for _ in range(3):
            xp.eval(xp.bincount(target, rank[target], 900))
        del target
        assert in_use() == before


def test_a_bad_index_raises_each_time_and_changes_nothing():
    at = np.arange(3000) % 10
    at[1234] = 10
    at, total = xp.asarray(at), xp.zeros((10, 8))
    for _ in range(3):
        xp.add.at(total, at, 1.0)
        with pytest.raises(IndexError, match="index 10, .* extent 10"):
            np.asarray(total)
        assert not np.asarray(total).any()
        with pytest.raises(ValueError, match="no bin for -1"):
            xp.bincount(at - 1)
        with pytest.raises(IndexError, match="a start is out of range for an axis of extent 10"):
            xp.add.reduceat(total, at)


@TIERS
def test_reduceat_along_any_axis(use):
    generator = np.random.default_rng(8)
    cases = [((size,), 0) for size in (2, 64, 65, 513, 4097, 9000)]
    cases += [((700, width), 0) for width in (2, 7, 8, 9, 33)] + [((3, 200, 5), 1), ((4, 300), 1)]
    with tier(use):
        for shape, axis in cases:
            values, length = whole(generator, *shape), shape[axis]
            for count in (2, 3, 40, 2 * length):
                for starts in (generator.integers(0, length, count), np.sort(generator.integers(0, length, count))):
                    found = xp.add.reduceat(xp.asarray(values), xp.asarray(starts), axis)
                    np.testing.assert_array_equal(found, np.add.reduceat(values, starts, axis), f"{shape}, {count}")
        values = whole(generator, 40, 300)
        found = xp.maximum.reduceat(xp.asarray(values)[::-2].T, [0, 70, 70, 299])
        np.testing.assert_array_equal(found, np.maximum.reduceat(values[::-2].T, [0, 70, 70, 299]))


def test_a_long_segment_is_summed_accurately():
    for size in (1 << 18, (1 << 18) + 9):
        found = xp.add.reduceat(xp.asarray(np.full(size + 1, 0.1, "f4")), [0, 1])
        np.testing.assert_allclose(found, [0.1, 0.1 * size], rtol=3e-6)


def test_a_sparse_product_is_one_launch_and_no_wait():
    generator = np.random.default_rng(9)
    with tier("never"):
        for mean in (1, 5, 40, 300):
            offsets = np.append(0, np.cumsum(generator.integers(0, 2 * mean + 1, 300)))
            columns, values, x = (
                generator.integers(0, 300, offsets[-1]),
                whole(generator, offsets[-1]),
                whole(generator, 300),
            )
            p, c, v, ours = map(xp.array, (offsets, columns, values, x))
            xp.eval(xp.segmented_reduce(v * ours[c], p[:-1], p[1:], 0.0))
            with counted() as cost, xp.profile() as measured:
                residual = ours - xp.segmented_reduce(v * ours[c], p[:-1], p[1:], 0.0)
                xp.eval(residual)
            assert cost["launches"] == 1
            assert not [row for row in measured.rows() if row.name.startswith(("to the program", "from the device"))]
            expected = np.diff(np.append(0, np.cumsum(values * x[columns]))[offsets])
            np.testing.assert_array_equal(residual, x - expected)
        p[7] = -1
        with pytest.raises(IndexError, match=f"segment 6, from {offsets[6]} up to -1"):
            xp.segmented_reduce(v, p[:-1], p[1:], 0.0)


def test_distinct_integers_in_a_narrow_range_need_no_sort():
    generator = np.random.default_rng(10)
    for low, span in [(-7, 1), (-300, 900), (2**62, 69_999), (0, 10**6)]:
        keys = low + generator.integers(0, span, (2, 35_000)) // 3 * 3
        for found, expected in zip(xp.unique_all(xp.asarray(keys)), np.unique_all(keys), strict=True):
            np.testing.assert_array_equal(np.asarray(found), expected, strict=True)
    keys = xp.asarray(generator.integers(0, 900, 70_000))
    with tier("never"):
        assert not any("radix" in name for name in kernels_of(lambda: xp.unique_inverse(keys).inverse_indices))
