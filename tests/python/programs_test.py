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


def test_a_growing_cache_of_keys_and_values_takes_a_fixed_set_of_kernels():
    def generate(np, mixing, rounds):
        x, keys = mixing[:1], np.asarray(mixing[:24].reshape(24, 2, 16).transpose(1, 0, 2).copy())
        for _ in range(rounds):
            query = (x @ mixing).reshape(2, 1, 16)
            keys = np.concatenate([keys, query], axis=1)
            scores = query @ keys.transpose(0, 2, 1)
            weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
            x = (weights / weights.sum(axis=-1, keepdims=True) @ keys).reshape(1, 32)
            chosen = int(x.argmax())
        return [np.array(x), np.array(chosen)]

    mixing = np.random.default_rng(2).normal(size=(32, 32)) / 6
    generate(xp, xp.array(mixing), 80)
    before = xp.stats()
    assert agree(generate(np, mixing, 300), [np.array(each) for each in generate(xp, xp.array(mixing), 300)])
    after = xp.stats()
    assert after.kernels_compiled + after.kernels_loaded == before.kernels_compiled + before.kernels_loaded
