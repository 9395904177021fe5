"""The benchmark's whole programs give NumPy's results under the default settings, and on the host alone."""

import sys
from pathlib import Path

import lazy_array as xp
import numpy as np
import pytest

sys.path.append(str(Path(__file__).parents[2] / "bench"))
from programs import PROGRAMS, agree  # noqa: E402


@pytest.fixture(params=["auto", "always"])
def with_host(request):
    xp.set_host(request.param)
    yield
    xp.set_host("never")


def results_of(program, module):
    return [np.array(each) for each in program.function(module, *program.arguments(module, "small"))]


@pytest.mark.usefixtures("with_host")
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_small_program_agrees_with_numpy(name):
    assert agree(results_of(PROGRAMS[name], np), results_of(PROGRAMS[name], xp))


def test_a_wrong_result_does_not_agree():
    assert not agree([np.ones(9)], [np.ones(9) + 1e-5])
    assert not agree([np.ones(9)], [np.ones(9, "f4")])
