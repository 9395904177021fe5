"""Expressions carry the user's line and the open label, and `explain` shows them."""

import asyncio
import concurrent.futures
import inspect

import lazy_array as xp
import numpy as np
import pytest


def origins(*arrays):
    return [line.strip() for line in xp.explain(*arrays).splitlines() if line.startswith("  written ")]


def this_line():
    return inspect.currentframe().f_back.f_lineno


@pytest.fixture
def a():
    return xp.asarray(np.arange(600.0).reshape(20, 30))


def test_a_kernel_names_each_line_that_it_fuses(a):
    first = this_line() + 1
    b = a * 2
    c = xp.sqrt(b)
    d = c.sum(axis=1)
    assert origins(d) == [f"written at {__file__}:{first},{first + 1},{first + 2}"]


@pytest.mark.parametrize("function", [xp.var, np.var, xp.nansum, np.exp, np.add.reduce])
def test_a_function_names_its_caller_rather_than_the_library(a, function):
    result, line = function(a), this_line()
    assert set(origins(result)) == {f"written at {__file__}:{line}"}


def test_labels_nest_and_end_with_their_block_also_on_an_error(a):
    def doubled(x):
        return x * 2, this_line()

    with xp.label("filter"):
        with pytest.raises(KeyError), xp.label("blür"):
            inner, line = doubled(a)
            raise KeyError
        outer, _ = doubled(a)
    plain, _ = doubled(a)
    assert origins(inner) == [f'written under the label "filter/blür" at {__file__}:{line}']
    assert origins(outer) == [f'written under the label "filter" at {__file__}:{line}']
    assert origins(plain) == [f"written at {__file__}:{line}"]


def test_a_label_decorates_a_function(a):
    @xp.label("scale")
    def scaled(x):
        return x * 2

    for _ in range(2):
        assert '"scale"' in origins(scaled(a))[0]


def test_a_label_is_text():
    with pytest.raises(TypeError, match="label: the text must be a str, not int"):
        xp.label(3)


def test_each_coroutine_and_thread_has_its_own_label(a):
    async def stage(name):
        with xp.label(name):
            await asyncio.sleep(0)
            return origins(a * 2)[0]

    async def both():
        return await asyncio.gather(stage("left"), stage("right"))

    left, right = asyncio.run(both())
    assert '"left"' in left
    assert '"right"' in right
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        with xp.label("main"):
            assert "label" not in origins(pool.submit(lambda: a * 2).result())[0].replace(__file__, "")


def test_code_that_comes_and_goes_is_never_taken_for_earlier_code(a):
    for number in range(3000):
        result = eval(compile("a * 2", f"cell{number}\udcff", "eval"), {"a": a})
        if number % 500 == 499:
            assert origins(result) == [f"written at cell{number}\udcff:1"]


def test_labels_and_lines_make_no_new_plan(a):
    xp.eval(a * 2)
    before = xp.stats().plans_made
    with xp.label("again"):
        xp.eval(a * 2)
    assert xp.stats().plans_made == before
