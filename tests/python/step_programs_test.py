"""Random time loops beside NumPy, bit for bit.

LAZY_ARRAY_TEST_PROGRAMS sets how many run as kernels; the default is 4. A failure shows its program.
"""

import os

import lazy_array as xp
import numpy as np
import pytest
from step_programs import Program

PROGRAMS = int(os.environ.get("LAZY_ARRAY_TEST_PROGRAMS", 4))
FIRST = int(os.environ.get("LAZY_ARRAY_TEST_FIRST_SEED", 0))


def check(program):
    for position, (want, got) in enumerate(zip(program.results(np), program.results(xp), strict=True)):
        assert (want.dtype, want.shape) == (got.dtype, got.shape), program.text
        assert np.array_equal(want, got, equal_nan=True), f"result {position} of {program.shape}\n{program.text}"


@pytest.fixture(autouse=True)
def settings():
    yield
    xp.set_host("never")


def test_kernels_give_numpys_bits():
    for seed in range(FIRST, FIRST + PROGRAMS):
        check(Program(seed))


@pytest.mark.parametrize("scale", [1, 64])
def test_the_host_gives_numpys_bits(scale):
    """Small arrays take the shortcuts, and larger ones the kernels' plans."""
    xp.set_host("always")
    for seed in range(FIRST, FIRST + 25 * PROGRAMS):
        program = Program(seed, scale)
        if np.prod(program.shape) < 1 << 18:
            check(program)
