"""Random chains of views, and writes through them, beside NumPy.

LAZY_ARRAY_TEST_PROGRAMS sets how many programs write; the default is 10. A failure shows its program.
"""

import os

import lazy_array as xp
import numpy as np
import pytest
from view_programs import Program, scope_for

PROGRAMS = int(os.environ.get("LAZY_ARRAY_TEST_PROGRAMS", 10))


def run(program):
    """The variables after the program has run here, with the exceptions that it has under NumPy."""
    scope = scope_for(xp)
    for line, error in program.lines:
        try:
            exec(line, scope)
        except Exception as raised:
            assert error is not None and isinstance(raised, error), f"{line} raises {raised!r} in\n{program}"
        else:
            assert error is None, f"{line} raises nothing in\n{program}"
    return scope


def moving_strides(array):
    """The stride of an axis with one position, or of an array without elements, leads nowhere."""
    return [stride for stride, extent in zip(array.strides, array.shape, strict=True) if extent > 1 and array.size > 0]


def owner(array):
    while getattr(array, "base", None) is not None:
        array = array.base
    return array


def layouts(scope, names, module):
    """For each array, what it tells about its memory, and the first array that has the same."""
    arrays = {name: scope[name] for name in names if not module.isscalar(scope[name])}
    owners = [owner(each) for each in arrays.values()]
    return {
        name: (
            (array.dtype, array.shape, moving_strides(array)),
            [array.flags[key] for key in "CFW"],
            next(other for other, its in zip(arrays, owners, strict=True) if its is owner(array)),
        )
        for name, array in arrays.items()
        if not isinstance(array, np.void) and not (array.dtype.names and array.ndim == 0)
    }


def test_chains_of_views_have_numpys_strides_flags_and_bases():
    for seed in range(100 * PROGRAMS):
        program = Program(seed)
        program.start(("numbers", "numbers", "complex", "structs"))
        for _ in range(12):
            program.view()
        ours = layouts(run(program), program.names, xp)
        assert ours == layouts(program.scope, program.names, np), str(program)


@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_writes_reach_the_arrays_that_they_reach_in_numpy(seed):
    program = Program(f"writes {seed}", borrows=seed % 4 == 3)
    program.start(("numbers",) * 6 + ("complex", "structs"))
    program.go_on(16)
    scope = run(program)
    arrays = [name for name in program.names if isinstance(scope[name], xp.ndarray)]
    assert layouts(scope, arrays, xp) == layouts(program.scope, arrays, np), str(program)
    # What is read first decides which versions are still held when the writes run.
    for name in program.sample(program.names, len(program.names)):
        found = np.asarray(scope[name])
        assert np.array_equal(found, program.scope[name]), f"{name} differs in\n{program}"
        assert name not in arrays or found.strides == scope[name].strides, f"{name} is exported otherwise in\n{program}"
