"""Statements that the host runs without a plan, under the default tiers and beside NumPy."""

import gc
import itertools
import os
import random
import threading
import weakref

import lazy_array as xp
import numpy as np
import pytest
from tiering import counted, tier
from view_programs import Program
from view_programs_test import layouts, run

PROGRAMS = int(os.environ.get("LAZY_ARRAY_TEST_PROGRAMS", 10))


@pytest.fixture(autouse=True)
def default_tiers():
    with xp.device_scope(xp.find_device("cpu")), tier("auto"):
        yield


def is_direct(change):
    return change["plans"] == change["launches"] == 0


def whole_numbers(*shape, dtype="float64", seed=0):
    """Their sums are exact in any order."""
    return np.random.default_rng(seed).integers(-9, 10, shape).astype(dtype)


def both(compute, *inputs):
    """Checks the results and the inputs afterwards, bit for bit. Gives what our run counted."""
    theirs, ours = [each.copy() for each in inputs], [xp.array(each) for each in inputs]
    expected = [*(compute(np, *theirs) or ()), *theirs]
    with counted() as change:
        found = [*(compute(xp, *ours) or ()), *ours]
    for wanted, given in zip(expected, found, strict=True):
        np.testing.assert_array_equal(np.array(given), wanted, strict=True)
    return change


class Statements(random.Random):
    """Assignments between random slices of `a` and `b`, with values that are held across later writes."""

    def __init__(self, seed):
        super().__init__(seed)
        self.shape = self.choice([(700,), (40, 50), (12, 9, 30), (5, 4, 6, 7), (150, 280), (3, 1500)])
        self.dtype = self.choice(["float64", "float32", "int64", "int32"])

    def range_of(self, count, extent):
        step = self.choice([step for step in (1, 1, 1, 1, -1, 2, -3) if (count - 1) * abs(step) < extent])
        span = (count - 1) * abs(step)
        low = self.choice([0, extent - span - 1, self.randrange(extent - span)])
        return f"{low}:{low + span + 1}:{step}" if step > 0 else f"{low + span}:{low - 1 if low else ''}:{step}"

    def part(self, counts, broadcasts=False):
        """`counts` has None for each axis that an integer picks from."""
        items = []
        for count, extent in zip(counts, self.shape, strict=True):
            if count is None or (broadcasts and self.random() < 0.2):
                items += [str(self.randrange(-extent, extent))] + ["None"] * (count is not None)
            else:
                items.append(self.range_of(count, extent))
        return f"{self.choice('aab')}[{', '.join(items)}]"

    def folded(self, counts):
        """A reduction along one of the axes that the result lacks, or else over a whole part."""
        function = self.choice(["sum", "min", "max"])
        picked = [axis for axis, count in enumerate(counts) if count is None]
        if not picked:
            return f"{self.part(counts)}.{function}()"
        wider, axis = list(counts), self.choice(picked)
        wider[axis] = self.randint(1, self.shape[axis])
        place = sum(count is not None for count in counts[:axis])
        return f"np.{function}({self.part(wider)}{self.choice(['', ' * ' + self.part(wider, True)])}, axis={place})"

    def value(self, counts, depth):
        if depth == 0:
            return self.choice([self.part(counts, True)] * 3 + [self.part([None] * len(counts)), self.folded(counts)])
        x, y = (self.value(counts, self.randrange(depth)) for _ in range(2))
        return self.choice(
            [f"({x} + {y})", f"({x} - 2 * {y})", f"np.maximum({x}, {y})", f"np.where({x} > 0, {y}, 3)", f"abs({x})"]
        )

    def lines(self, count):
        for _ in range(count):
            counts = [self.choice([None, each, max(each - 2, 1), self.randint(1, each)]) for each in self.shape]
            target, value = self.part(counts), f"({self.value(counts, self.randrange(3))} % 7).astype({self.dtype!r})"
            yield self.choice(
                [
                    f"{target} = {value}",
                    f"{target} = {self.part(counts, True)}",
                    f"{target} {self.choice('+-')}= {value}",
                    f"{target} -= {self.part(counts, True)}; a %= 11; b %= 11",
                    f"held.append({value}); {target} = held[-1]",
                    f"held.append({self.part(counts)}.copy()); {target} = 1",
                    f"held.append({value})",
                ]
            )


@pytest.mark.parametrize("seed", range(10 * PROGRAMS))
def test_random_statements_on_slices(seed):
    drawn = Statements(seed)
    source = "\n".join(drawn.lines(25))

    def compute(module, a, b):
        scope = {"np": module, "a": a, "b": b, "held": []}
        exec(source, scope)
        return scope["held"]

    print(source)
    both(compute, *(whole_numbers(*drawn.shape, dtype=drawn.dtype, seed=each) for each in (1, 2)))


def test_random_views_and_writes_through_them():
    for seed in range(20 * PROGRAMS):
        program = Program(f"small statements {seed}", borrows=seed % 8 == 7)
        program.start()
        program.go_on(20)
        scope = run(program)
        arrays = [name for name in program.names if isinstance(scope[name], xp.ndarray)]
        assert layouts(scope, arrays, xp) == layouts(program.scope, arrays, np), str(program)
        for name in program.sample(program.names, len(program.names)):
            assert np.array_equal(scope[name], program.scope[name]), f"{name} differs in\n{program}"


@pytest.mark.parametrize("size", [40, 300])
def test_a_loop_over_shrinking_slices_needs_no_plan(size):
    def compute(module, a, x):
        x[0] = a[0, 0]
        for k in range(1, 40):
            pivot = k + module.argmax(abs(a[k:, k]))
            x[k] = (x[k] + a[k, :k] @ x[:k] + module.dot(a[:k, k], x[k:0:-1]) + a[k:, k].sum() + pivot) % 5
            a[k, k:] = (x[:k] @ a[:k, k:] + a[k:, :k] @ x[:k]) % 5
            a[k + 1 : 50, k:] -= module.outer(a[k + 1 : 50, k], x[k:]) % 3 if k < 39 else 0

    a, x = whole_numbers(size, size), whole_numbers(size)
    # After large work in another test, the first few small statements would queue.
    float(xp.array(whole_numbers(400, 400))[3].sum())
    change = both(compute, a, x)
    # Only the last round of the smaller has an empty slice.
    assert change["launches"] == 0 and change["plans"] <= 1


def test_mid_sized_statements_stop_planning_once_their_extents_keep_changing():
    def compute(module, a):
        for k in range(80):
            a[k:, k:] += a[k, k:] * 2 - a[k:, k, None]
            a[k:, k:] *= 0.25

    assert both(compute, whole_numbers(520, 520))["plans"] < 50


def test_a_long_run_of_small_statements_leaves_the_queue_of_a_large_one():
    def compute(module, a):
        a[1:] = a[:-1] * 2 + 1
        for k in range(1, 300):
            a[k, :k] += a[k - 1, :k] % 3

    assert both(compute, whole_numbers(1100, 1000))["plans"] < 40


def test_a_small_statement_waits_for_the_kernel_that_makes_its_operand():
    expected = whole_numbers(1500, 1500)
    a = xp.array(expected)
    for k in range(4):
        xp.set_host("never")
        a = a * 2 + 1
        xp.eval(a)
        xp.set_host("auto")
        expected = expected * 2 + 1
        with counted() as change:
            total = float(a[-1, k:].sum())
            a[-2, :9] = a[-1, -1]
        expected[-2, :9] = expected[-1, -1]
        assert total == expected[-1, k:].sum() and is_direct(change)
    assert np.array_equal(a, expected)


@pytest.mark.parametrize("size", [20, 100, 400])
def test_an_expression_keeps_the_values_of_a_slice_that_is_written_to(size):
    def compute(module, a):
        rank_one = a[:, 0, None] * a[0]
        a[:, :] -= rank_one
        doubled, row, total = a[1] * 2, a[2].copy(), a[3] @ a
        a[1] += doubled
        a[2] = a[3]
        a[3, 5] = 99
        return rank_one, doubled, row, total

    both(compute, whole_numbers(size, size))


def test_a_held_slice_does_not_make_a_write_copy_a_large_array():
    a = xp.array(whole_numbers(600, 600))
    kept = [a[k] + 1 for k in range(3)]
    xp.reset_peak_bytes()
    before = xp.stats().bytes_in_use
    a[:3, :] = 0
    assert not a[:3].any() and np.array_equal(xp.stack(kept), whole_numbers(600, 600)[:3] + 1)
    assert xp.stats().peak_bytes - before < a.nbytes // 10


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("length", [3, 13, 257, 5000, 60_000])
def test_a_sum_is_accurate_and_the_same_at_once_and_later(dtype, length):
    values = np.random.default_rng(2).random(length + 1).astype(dtype)
    part, whole = xp.array(values)[1:], xp.array(values[1:])
    exact = values[1:].astype(np.longdouble)
    for of, wanted in (xp.sum, exact.sum()), (lambda x: x @ x, exact @ exact):
        assert float(of(part)) == float(of(whole)) == float(of(part + 0))
        assert abs(float(of(part)) - wanted) <= 4 * np.finfo(dtype).eps * wanted


@pytest.mark.parametrize("dtype", ["float32", "int8", "uint64", "bool"])
def test_reductions_along_any_axes(dtype):
    def compute(module, a):
        part = a[1:, ::-1, :, 2:]
        axes = [each for count in (1, 2, 4) for each in itertools.combinations(range(4), count)]
        folds = [getattr(part, name)(axis=each) for name in ("sum", "min", "max", "any") for each in axes]
        places = [getattr(part, name)(axis=each) for name in ("argmin", "argmax") for each in range(-2, 2)]
        return *folds, *places, part.argmin(), part.argmax()

    both(compute, whole_numbers(4, 9, 3, 45, dtype=dtype))


@pytest.mark.parametrize("shape", [(3, 400_001), (130_000, 9), (1100, 1024)])
def test_planned_folds_of_integers_on_the_host(shape):
    values = np.random.default_rng(4).integers(-(2**40), 2**40, shape)
    xp.set_host("always")
    folds = list(itertools.product(("sum", "min", "max"), (0, 1, None)))
    assert both(lambda _, a: [np.array(getattr(a, name)(axis=axis)) for name, axis in folds], values)["plans"] > 0


def test_extremes_with_nans_and_ties():
    values = np.array([[1, np.nan, 3, np.nan, -np.inf], [2, 7, 7, -1, -1], [np.inf] * 5])
    names = ("min", "max", "argmin", "argmax")
    both(lambda module, a: [getattr(module, name)(row) for name in names for row in (a[0], a[1], a[2, :3])], values)


@pytest.mark.parametrize("length", [1, 2, 37, 1025])
def test_running_extremes_and_bits(length):
    def compute(module, reals, integers):
        orders = [getattr(module, name).accumulate(reals[::-1]) for name in ("minimum", "maximum", "fmin", "fmax")]
        return *orders, module.maximum.accumulate(integers + 1), module.bitwise_xor.accumulate(integers)

    reals = np.random.default_rng(5).normal(size=length)
    reals[length // 3] = np.nan
    assert is_direct(both(compute, reals, whole_numbers(length, dtype="int16")))


def test_index_arrays():
    def compute(module, a, rows):
        for k in range(1, 9):
            a[k, :k] = a[rows[:k], rows[k]] + a[:, rows[k : 2 * k]].sum(axis=0) % 3 + a[0][rows[:k]] @ a[1, :k] % 3

    assert is_direct(both(compute, whole_numbers(20, 20), whole_numbers(20, dtype="int64")))


def test_a_bad_index_raises_once_and_leaves_the_array_as_it_was():
    a, places = xp.array(whole_numbers(9, 9)), xp.array([0, 1, 9, 2])
    with pytest.raises(IndexError, match="9"):
        a[0, :3] = a[1][places[:3]] * 2
        np.array(a)
    assert np.array_equal(a, whole_numbers(9, 9))
    with pytest.raises(IndexError, match="9"):
        float(a[1][places[:3]].sum())


NUMBERS = [np.float64(-2.5), np.float32(0.1), np.int64(7), np.int8(-100), np.uint8(200), np.uint64(2**63), np.True_]


@pytest.mark.parametrize("symbol", ["+", "-", "*", "/", "//", "%", "<", "==", "**"])
def test_known_scalars_compute_as_numpys_do(symbol):
    operator = eval(f"lambda x, y: x {symbol} y")
    for left, right in itertools.product(NUMBERS, [2] if symbol == "**" else [*NUMBERS, 3, 0.3]):
        if left.dtype == bool and (symbol == "**" or isinstance(right, np.bool)):
            continue
        ours, other = (xp.array([each])[0] if isinstance(each, np.generic) else each for each in (left, right))
        with np.errstate(all="ignore"):
            wanted = operator(left, right)
            results = operator(ours, other), operator(ours, right), operator(left, other)
        for found in results:
            np.testing.assert_array_equal(np.array(found), wanted, f"{left!r} {symbol} {right!r}", strict=True)


def test_scalars_and_views_that_die_leave_nothing_to_their_successors():
    a = xp.array([1.0, 2.0, 3.0])
    pending, references = [], []
    for k in range(200):
        element, view = a[k % 3], a[k % 3 :]
        view.setflags(write=k % 2 == 0)
        references += weakref.ref(element), weakref.ref(view)
        pending.append(a * element)
        assert a[1:].flags.writeable and a[1:].base is a and (a + 1).base is None
    del element, view
    gc.collect()
    assert not any(each() is not None for each in references)
    assert [float(each[0]) for each in pending] == [k % 3 + 1 for k in range(200)]


def test_a_refused_write_changes_nothing():
    a = xp.array(whole_numbers(6, 6, dtype="int8"))
    locked = a[1:]
    locked.setflags(write=False)
    refusals = {
        "locked[0, 0] = 1": ValueError,
        "locked[0] += 1": ValueError,
        "a[0, :3] = a[1, :4]": ValueError,
        "a[0] += a[1:3]": ValueError,
        "a[0] /= 2": TypeError,
        "a[0, 0] = 300": OverflowError,
        "a[0] += 300": OverflowError,
        "a[6, :] = 0": IndexError,
        "a[0, 0, 0] = 0": IndexError,
        "a[::0] = 0": ValueError,
    }
    for line, error in refusals.items():
        with pytest.raises(error):
            exec(line, {"a": a, "locked": locked})
    assert np.array_equal(a, whole_numbers(6, 6, dtype="int8"))


def test_threads_write_to_their_own_rows_of_one_array():
    a, place = xp.array(np.zeros((4, 20_000))), xp.current_device()

    def count(row):
        with xp.device_scope(place):
            for _ in range(200):
                a[row, :50] += 1 + 0 * a[:, 60].sum()

    threads = [threading.Thread(target=count, args=(row,)) for row in range(4)]
    for each in threads:
        each.start()
    for each in threads:
        each.join()
    assert (np.array(a[:, :50]) == 200).all() and not a[:, 50:].any()


def test_without_the_host_every_statement_is_a_kernel():
    a = xp.array(whole_numbers(9, 9))
    row = a[2, :5]
    xp.set_host("never")
    before = xp.stats().host_evaluations
    with counted() as change:
        row += 1
        assert float(row.sum()) == whole_numbers(9, 9)[2, :5].sum() + 5
    assert change["launches"] == 2 and xp.stats().host_evaluations == before
