"""Reductions, elements and ufuncs of 0-d values act as NumPy's scalars."""

import copy
import fractions
import math
import pickle

import lazy_array as xp
import numpy as np
import pytest


def outcome(program, module):
    """The program's value as plain Python, or the first built-in class of what it raises."""
    scope = {"np": module, "copy": copy, "fractions": fractions, "math": math, "pickle": pickle}
    scope.update(a=module.array([1.0, 2.5, 4.0]), n=module.array([0, 2, 1]))
    *statements, value = program.split("; ")
    try:
        exec("; ".join(statements), scope)
        return plain(eval(value, scope))
    except Exception as error:
        return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")


def plain(value):
    if isinstance(value, (tuple, list)):
        return type(value)(map(plain, value))
    return (value.dtype, value.tolist()) if hasattr(value, "dtype") else value


@pytest.mark.parametrize(
    "program",
    [
        "[0] * (n.max() + 1), n[1] * (7,), '-' * n[1]",
        "items = [5]; items *= n[1]; items",
        "[1, 2] * a.sum()",
        "[1, 2] * np.asarray(n[1]), [1, 2] + n[1]",
        "[np.isscalar(x) for x in (a.sum(), a[0], a[0] + 1, -np.array(2), a @ a, next(iter(a)), 3, 'text')]",
        "[np.isscalar(x) for x in (a, a[0, ...], np.array(2), np.asarray(a[0]), np.zeros(()), np.copy(a[0]), [1])]",
        "s = a[0]; [np.isscalar(x) for x in (s.T, s.real, s.imag, s.copy(), s.astype(int), s[()], s[...], s[None])]",
        "[np.isscalar(f(x)) for f in (copy.copy, lambda x: pickle.loads(pickle.dumps(x))) for x in (a[0], a[0, ...])]",
        "total = a.sum(); first = total; total += 10; first, total",
        "total = n.sum(); total /= 2; total",
        "total = n.sum(); total *= a; total",
        "total = np.zeros(()); first = total; total += 10; first, total",
        "n[1] += 1.5; n",
        "element = a[0]; a[0] = 9; element, a",
        "s = a.sum(); s[...] = 1; s",
        "s = a.sum(); np.add(1.0, 2.0, out=s); s",
        "s = a.sum(); np.copyto(s, 1); s",
        "s = a[1]; row, box = s.reshape(1), np.asarray(s); row[0] = 7; box[...] = 8; s, row, box",
        "hash(a[1]) == hash(2.5), hash(n[1]) == hash(2), {2: 'two'}[n.max()], len({*n, *n})",
        "nan = a[0] * math.nan; nan in {nan}",
        "hash(a)",
        "hash(np.array(2))",
        "round(a[1]), round(a[1] / 3, 2), round(n[1] * 26, -1), math.trunc(a[1]), math.floor(a[1]), math.ceil(a[1])",
        "f'{a[1]:.2f} {n[1]:03d} {a[1]} {n[1]}', '%d %g' % (n[1], a[1]), 'abc'[n[1]], list(range(n[1]))",
        "a == None, a[a != None], None == n, a == 'text', None in a, bool(a[0] == None)",
        "a == fractions.Fraction(5, 2), a != object()",
        "a < None",
    ],
)
def test_a_program_with_scalars_does_what_it_does_under_numpy(program):
    assert outcome(program, xp) == outcome(program, np)


def test_a_scalar_stays_pending_and_fuses():
    a = xp.asarray([1.0, 2.0])
    launched = xp.stats().kernels_launched
    total = a.sum()
    total += 1
    assert xp.isscalar(total) and not total.is_evaluated and xp.stats().kernels_launched == launched


def test_updating_an_element_does_not_copy_its_array():
    a = xp.asarray(np.zeros(1 << 20))
    xp.reset_peak_bytes()
    before = xp.stats().bytes_in_use
    a[3] += 2
    assert a[3] == 2 and xp.stats().peak_bytes - before < a.nbytes // 2


def test_the_inverse_of_one_unique_number_is_an_array():
    assert not xp.isscalar(xp.unique_all(6).inverse_indices)
