"""What the tests of `compile` share."""

import lazy_array as xp
import numpy as np


def counted(function):
    """The function compiled, with its number of traces as `traces`."""

    def traced(*args, **kwargs):
        compiled.traces += 1
        return function(*args, **kwargs)

    compiled = xp.compile(traced)
    compiled.traces = 0
    return compiled


def pair(*shape, seed=0, dtype="f4"):
    host = np.random.default_rng(seed).uniform(-1, 1, shape).astype(dtype)
    return host, xp.array(host)
