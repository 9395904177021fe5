"""The registry's functions as Python presents them, and the files that are written from its rows."""

import inspect
import pickle
import re
import runpy
from pathlib import Path

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_same
from lazy_array._registry import ROWS

SOURCE = Path(__file__).parents[2]


def test_the_stubs_and_the_reference_are_current():
    wanted = runpy.run_path(str(SOURCE / "tools/write_reference.py"))["files"]()
    stale = [str(path) for path, content in wanted.items() if path.read_text() != content]
    assert len(wanted) == 5 and stale == [], "run tools/dev python tools/write_reference.py"


def test_the_table_of_numpys_functions_is_current():
    wanted = runpy.run_path(str(SOURCE / "tools/write_coverage.py"))["page"]()
    assert (SOURCE / "docs/coverage.md").read_text() == wanted, "run tools/dev python tools/write_coverage.py"


def test_the_example_of_the_architecture_page_is_the_real_code():
    section = (SOURCE / "docs/architecture.md").read_text().partition("## How to add a function")[2]
    steps = re.findall(r"In `(\S+)`:\s+```text(.*?)```", section, re.DOTALL)
    assert len(steps) == 4
    for path, code in steps:
        assert " ".join(code.split()) in " ".join((SOURCE / path).read_text().split()), path


def public(name):
    module, _, last = name.rpartition(".")
    return getattr(getattr(xp, module) if module else xp, last)


def test_every_name_of_a_row_is_public_and_survives_a_pickle():
    names = [name for row in ROWS for name in row.names]
    assert len(names) > 300
    assert [name for name in names if pickle.loads(pickle.dumps(public(name))) is not public(name)] == []


def test_a_wrapper_has_every_parameter_of_its_row():
    missing = [
        (row.names[0], each.name)
        for row in ROWS
        for each in row.parameters
        if each.name not in inspect.signature(public(row.names[0])).parameters
    ]
    assert missing == []


def test_help_shows_the_parameters_and_the_documentation_of_the_row():
    parameters = inspect.signature(xp.trapezoid).parameters
    assert {name: each.default for name, each in parameters.items() if name != "y"} == {"x": None, "dx": 1, "axis": -1}
    assert "trapezoidal rule" in inspect.getdoc(xp.trapezoid)
    assert "a" not in inspect.signature(xp.zeros(2).sum).parameters


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda a: xp.interp(a, a), TypeError, "interp: the argument 'fp' is missing"),
        (lambda a: xp.sinc(a, a), TypeError, "sinc takes 1 argument by position, not 2"),
        (lambda a: xp.cov(a, weights=a), TypeError, "cov has no parameter 'weights'; it has 'm', 'y'"),
        (lambda a: xp.ptp(a, 0, axis=0), TypeError, "ptp: 'axis' is given twice"),
        (lambda a: xp.roll(a, 0.5), TypeError, "roll: shift: "),
        (lambda a: xp.convolve(a, a, "half"), ValueError, "mode can be 'full', 'same' or 'valid', not 'half'"),
        (lambda a: xp.cumsum(a, out=a[1:]), ValueError, "cumsum: a result of shape"),
        (lambda a: xp.cov(a, ddof=0.5), ValueError, "cov: ddof is a count"),
        (lambda a: xp.average(a, weights=a), ZeroDivisionError, "average: the weights add up to 0"),
    ],
)
def test_a_wrong_call_names_the_function_and_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call(xp.zeros(3))


@pytest.mark.parametrize(
    "call",
    [
        lambda np, m: np.delete(m, slice(None, None, -2), 1),
        lambda np, m: np.pad(m, ((1, 0), (2, 1)), constant_values=((7, 8), (-1, -2))),
        lambda np, m: np.linspace(0, 10**18, 3) + np.logspace(0, 1, 3, base=10**18),
        lambda np, m: np.histogram(m, 3, (0.0, m.max()))[1],
        lambda np, m: np.histogram(m, 3, (0, np.float64(5)))[1],
        lambda np, m: np.einsum("ij,kj,kl->il", m, m, m, optimize="optimal"),
        lambda np, m: np.einsum("ij,kj,kl->il", m, m, m, optimize=["einsum_path", (1, 2), (0, 1)]),
        lambda np, m: np.einsum(m, [0, 1], m, [2, 1]),
    ],
)
def test_arguments_that_only_python_can_spell_mean_what_they_mean_in_numpy(call):
    m = np.arange(6, dtype="f4").reshape(2, 3)
    assert_same(call(xp, xp.asarray(m)), call(np, m))


def test_nan_to_num_replaces_in_the_components_of_vectors():
    vectors = xp.to_vectors(xp.asarray([[np.nan, 1], [2, np.inf]], "f4"))
    assert xp.nan_to_num(vectors, nan=-1, posinf=9).tolist() == [[-1, 1], [2, 9]]


def test_the_ends_of_a_linspace_may_be_integers_of_any_size():
    assert xp.linspace(0, 10**30, 3).tolist() == [0, 5e29, 1e30]
