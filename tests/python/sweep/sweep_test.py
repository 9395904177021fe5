"""Every public function that NumPy also has, called beside NumPy's with random arguments.

    LAZY_ARRAY_SWEEP_DRAWS        calls of each function whose values are compared; the first is a plain one
    LAZY_ARRAY_SWEEP_DRY_DRAWS    further calls, in strict mode: types, shapes and exceptions that need no kernel
    LAZY_ARRAY_SWEEP_SEED
    LAZY_ARRAY_SWEEP_NAMES        patterns, such as "pad linalg.* ndarray.__i*"
    LAZY_ARRAY_SWEEP_SHARD        "3/16" is the fourth of 16 parts

Each difference is one line, which ends in the program that shows it. There `np` is either module.
"""

import contextlib
import fnmatch
import inspect
import os

import lazy_array as xp
import numpy as np
import pytest
from accepted import is_accepted
from judging import difference
from targets import TARGETS

DRAWS = int(os.environ.get("LAZY_ARRAY_SWEEP_DRAWS", 1))
DRY_DRAWS = int(os.environ.get("LAZY_ARRAY_SWEEP_DRY_DRAWS", 15))
SEED = os.environ.get("LAZY_ARRAY_SWEEP_SEED", "0")
NAMES = os.environ.get("LAZY_ARRAY_SWEEP_NAMES", "*").split()
SHARD, SHARDS = map(int, os.environ.get("LAZY_ARRAY_SWEEP_SHARD", "0/1").split("/"))
# Results that are evaluated together share kernels, and a compile costs much the same for one as for several.
BATCH = 32


def chosen():
    targets = [each for each in TARGETS if not each.unswept and any(fnmatch.fnmatch(each.name, p) for p in NAMES)]
    assert targets, f"no function matches {NAMES}"
    return targets[SHARD::SHARDS]


def plain_call(target):
    """A call that NumPy takes, if a few tries find one."""
    for attempt in range(60):
        call = target.draw(f"{SEED} plain {attempt}", plain=True)
        if call.run(np).error is None:
            break
    return call


def loops(call):
    """Calls with the same shapes can join in one kernel."""
    return getattr(call.run(np).results.get("r"), "shape", ()), [each.shape for each in call.operands[:1]]


def outcomes(call):
    theirs = call.run(np)
    return call.run(xp, theirs.results), theirs


def differences_in_batch(calls):
    pairs = [outcomes(call) for call in calls]
    # A failure shows again when the result that caused it is read.
    with contextlib.suppress(Exception):
        xp.eval(*(each for ours, theirs in pairs if theirs.error is None for each in ours.arrays()))
    for call, pair in zip(calls, pairs, strict=True):
        if (together := difference(call, *pair, reads=True)) and not is_accepted(together):
            yield difference(call, *outcomes(call), reads=True) or f"only when evaluated with others: {together}"


def dry_difference(call):
    """None for a call that needs a kernel, whether or not the cache happens to hold it."""
    launched = xp.stats().kernels_launched
    with contextlib.suppress(xp.CompileError):
        found = difference(call, *outcomes(call), reads=False)
        if found and not isinstance(found.ours, xp.CompileError) and xp.stats().kernels_launched == launched:
            return found
    return None


def report(differences):
    if lines := sorted(map(str, differences)):
        pytest.fail(f"{len(lines)} differences from NumPy\n" + "\n".join(lines), pytrace=False)


def test_every_function_and_parameter_has_a_recipe_or_a_reason():
    assert {each.name: each.gaps() for each in TARGETS if each.gaps()} == {}


def test_optional_arguments_by_position_mean_what_they_mean_in_numpy():
    def by_position(parameters):
        return [each for each in parameters if each.kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD]

    misplaced = [
        f"{target.name}: {ours.name} stands where NumPy has {theirs.name}"
        for target in TARGETS
        if not target.unswept and callable(target.ours) and "CALL" not in target.recipes
        for ours, theirs in zip(by_position(target.parameters()), by_position(target.their_parameters()), strict=False)
        if ours.default is not ours.empty
        and ours.kind != ours.POSITIONAL_ONLY
        and ours.name != theirs.name.removeprefix("a_")
    ]
    assert misplaced == []


def test_types_shapes_and_exceptions_are_numpys():
    calls = (each.draw(f"{SEED} dry {number}", plain=False) for each in chosen() for number in range(DRY_DRAWS))
    xp.set_strict(True)
    try:
        report(each for each in map(dry_difference, calls) if each and not is_accepted(each))
    finally:
        xp.set_strict(False)


def test_values_are_numpys():
    calls = sorted(map(plain_call, chosen()), key=loops) if DRAWS else []
    calls += [each.draw(f"{SEED} {number}", plain=False) for number in range(1, DRAWS) for each in chosen()]
    report(each for start in range(0, len(calls), BATCH) for each in differences_in_batch(calls[start : start + BATCH]))
