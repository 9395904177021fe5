"""Structured types: fields with a shape, packed layouts, byte order and padding."""

import pickle
import struct

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_program_agrees, assert_same

INNER = [("flag", "u1"), ("value", "<f4")]
LAYOUTS = [
    [("kind", "u1"), ("value", "<u4")],
    [("kind", "u1"), ("p", "f4", (3,)), ("grid", "i2", (2, 6))],
    np.dtype([("kind", "u1"), ("z", "c8", (2,)), ("when", "M8[s]", (1,))], align=True),
    [("id", "i2"), ("inner", INNER), ("several", INNER, (2,))],
    {"names": ["b", "a"], "formats": ["f4", "i2"], "offsets": [3, 9], "itemsize": 13},
]


def counting(layout, count=4):
    table = np.zeros(count, layout)

    def fill(part):
        for name in part.dtype.names or ():
            fill(part[name])
        if not part.dtype.names:
            part[...] = np.arange(1, part.size + 1).reshape(part.shape)

    fill(table)
    return table


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_struct_keeps_its_type_bytes_and_text(layout, tmp_path):
    host = counting(layout)
    np.save(tmp_path / "in.npy", host)
    xp.save(tmp_path / "out.npy", xp.load(tmp_path / "in.npy"))
    assert np.load(tmp_path / "out.npy").dtype == host.dtype
    assert (tmp_path / "out.npy").read_bytes().endswith(host.tobytes())
    x = xp.frombuffer(host.tobytes(), layout)
    for each in (x, pickle.loads(pickle.dumps(x)), xp.load(tmp_path / "in.npy")):
        assert (each.dtype, each.itemsize, each.nbytes) == (host.dtype, host.itemsize, host.nbytes)
        assert each.tobytes() == np.asarray(each).tobytes() == host.tobytes()
    assert (str(x), str(x[0])) == (str(host), str(host[0]))


@pytest.mark.parametrize("shape", [(3,), (2, 2)])
def test_a_field_adds_its_axes(shape):
    def program(np):
        table = np.array(counting([("kind", "u1"), ("p", "f4", shape)], 3))
        field = table["p"]
        read = field.sum(axis=-1), field * np.arange(shape[-1]), table[[2, 0]]["p"], table[table["kind"] > 1]["p"]
        field[1, ..., 0] = -1
        table["p"] *= 2
        field[[0, 2], -1] = 7
        field[field > 8] = 0
        blank = np.zeros(2, table.dtype)
        blank["p"][1] = np.arange(shape[-1])
        return *read, table["p"], table["kind"], table[1]["p"], blank["p"]

    assert_program_agrees(program)


def test_a_field_with_a_shape_is_packed_traced_and_made_a_vector():
    host = counting([("p", "f4", (3,)), ("mass", "f4")])
    table = xp.pack(host.dtype, host["p"], host["mass"])
    vectors = xp.to_vectors(table["p"])
    assert_same([table, xp.pack(host.dtype, vectors, host["mass"])], [host, host])
    assert_same(xp.length(vectors), np.linalg.norm(host["p"], axis=1), rtol=1e-6)
    assert_same(xp.transform(table, lambda each: each["p"][1] * each["mass"]), host["p"][:, 1] * host["mass"])
    doubled = xp.transform(table, lambda each: xp.pack(host.dtype, xp.to_vectors(each["p"]) * 2, each["mass"]))
    assert_same(doubled["p"], host["p"] * 2)


@pytest.mark.parametrize("layout", [">u2", ">M8[s]", [("a", "u1"), ("b", ">f4", (2,))]])
def test_another_byte_order_is_converted_and_asking_for_it_gives_numpys_array(layout):
    host = counting(layout)
    native = host.astype(host.dtype.newbyteorder("="))
    assert_same([xp.asarray(host), xp.zeros_like(host)], [native, np.zeros_like(native)])
    for ask in (xp.asarray(native).astype, lambda t: xp.zeros(2, t), lambda t: xp.frombuffer(host.tobytes(), t)):
        assert type(answer := ask(host.dtype)) is np.ndarray and answer.dtype == host.dtype
    assert xp.asarray(native).astype(host.dtype).tobytes() == host.tobytes()


def test_fields_that_overlap_are_refused():
    for offset in (0, 1):
        with pytest.raises(TypeError, match="overlap"):
            xp.zeros(1, {"names": ["a", "b"], "formats": ["u4", "u4"], "offsets": [0, offset]})


@pytest.mark.parametrize("align", [False, True])
def test_padding_holds_nothing_of_a_freed_array(align, tmp_path):
    secret = xp.asarray(np.frombuffer(b"-SECRET-" * 8192, "u1"))
    del secret
    table = xp.zeros(4096, np.dtype([("kind", "u1"), ("value", "f8")], align=align))
    table["value"] = xp.arange(4096)
    expected = b"".join(struct.pack("Bd" if align else "=Bd", 0, value) for value in range(4096))
    xp.save(tmp_path / "table.npy", table)
    assert table.tobytes() == np.asarray(table).tobytes() == np.array(table).tobytes() == expected
    assert expected in pickle.dumps(table) and expected in (tmp_path / "table.npy").read_bytes()


def test_the_fourth_lane_of_a_vector_of_three_is_zero():
    secret = xp.asarray(np.ones((4096, 4), "f4"))
    del secret
    points = xp.to_vectors(xp.full((4096, 3), 2, "f4"))
    for export in (np.asarray, xp.asnumpy, lambda x: np.from_dlpack(x, device="cpu")):
        host = export(points)
        assert host.strides == (16, 4)
        assert (np.lib.stride_tricks.as_strided(host, (4096, 4)) == [2, 2, 2, 0]).all()


def test_an_archive_takes_labels(tmp_path):
    labels = {"ticker": "GOOG", "columns": ["open", "größe"], "raw": b"\x01", "grid": np.array([["a"], ["bc"]])}
    xp.savez_compressed(tmp_path / "run.npz", x=xp.asarray([1.0]), **labels)
    with xp.load(tmp_path / "run.npz") as ours, np.load(tmp_path / "run.npz") as theirs:
        assert list(ours) == list(theirs) == ["x", *labels]
        assert_same(ours["x"], np.ones(1))
        for name, label in labels.items():
            assert ours[name].tolist() == theirs[name].tolist() == np.asarray(label).tolist()
    assert xp.load(tmp_path / "run.npz", member="ticker") == "GOOG"


def test_structs_with_a_large_field_move_with_few_kernels():
    def program(np):
        table, blank = np.array(host), np.zeros(4, host.dtype)
        blank[[3, 0]] = table[[1, 2]]
        blank[1] = table[0]
        return blank

    host = counting([("image", "f4", (16, 16))])
    before = xp.stats()
    assert_program_agrees(program)
    after = xp.stats()
    assert after.kernels_compiled + after.kernels_loaded - before.kernels_compiled - before.kernels_loaded < 12
