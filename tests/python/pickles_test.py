"""Pickles that releases wrote open whole."""

import pickle
from pathlib import Path

import lazy_array as xp
import numpy as np
import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"
NUMBER_TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]


@pytest.mark.parametrize("protocol", [2, 5])
def test_arrays_of_every_kind_keep_their_type_shape_and_values(protocol):
    arrays = pickle.loads((FIXTURES / f"v1_arrays_protocol{protocol}.pickle").read_bytes())
    assert all(type(each) is xp.ndarray for each in arrays.values())
    expected = {np.dtype(each).name: np.arange(6).reshape(2, 3).astype(each) for each in NUMBER_TYPES}
    expected["scalar"] = np.array(3.5)
    expected["empty"] = np.zeros((0, 3), "int16")
    expected["transposed"] = np.arange(6).reshape(2, 3).T
    expected["special"] = np.array([np.nan, np.inf, -0.0, 5e-324])
    for name, wanted in expected.items():
        found = arrays.pop(name)
        assert (found.dtype, found.shape, found.tobytes()) == (wanted.dtype, wanted.shape, wanted.tobytes()), name

    assert arrays.pop("record").tolist() == [(1, 2.5), (3, 4.5)]
    vectors = arrays.pop("vector")
    assert (vectors.shape, vectors.dtype, vectors.tolist()) == ((2,), np.dtype(("f4", (3,))), [[0, 1, 2], [3, 4, 5]])
    particles = arrays.pop("record_with_vector")
    assert (particles["position"].tolist(), particles["mass"].tolist()) == ([[1, 2, 3], [4, 5, 6]], [7, 8])
    assert not arrays


def test_scalars_dates_and_packed_structs_open():
    arrays = pickle.loads((FIXTURES / "v2_arrays.pickle").read_bytes())
    assert xp.isscalar(arrays["scalar"]) and xp.isscalar(arrays["wait"])
    table = np.array([(1, [[2, 3]], "2024-03-01")], [("kind", "u1"), ("cells", "i4", (1, 2)), ("day", "M8[D]")])
    expected = np.array(3.5), np.array(["2024-03-01", "NaT"], "M8[D]"), np.array(90, "m8[s]"), table
    for found, wanted in zip(arrays.values(), expected, strict=True):
        assert (found.dtype, found.shape, found.tobytes()) == (wanted.dtype, wanted.shape, wanted.tobytes())


@pytest.mark.parametrize(
    ("module", "name", "fields"),
    [
        ("_searching", "Partitioned", ("values", "count")),
        ("_sets", "UniqueCountsResult", ("values", "counts")),
        ("_sets", "UniqueInverseResult", ("values", "inverse_indices")),
        ("_sorting", "Indexed", ("values", "indices")),
        ("_sorting", "Keyed", ("keys", "values")),
        ("linalg", "QRResult", ("Q", "R")),
    ],
)
def test_a_named_result_opens_from_the_module_that_a_release_had_it_in(module, name, fields):
    pair = pickle.loads(f"clazy_array.{module}\n{name}\n(I1\nI2\ntR.".encode())
    assert (type(pair).__name__, pair._fields, pair) == (name, fields, (1, 2))
    assert type(pickle.loads(pickle.dumps(pair))) is type(pair)
