"""Files that NumPy writes load, and NumPy reads what is saved."""

import io
import resource
import signal
import struct
import zipfile
from unittest import mock

from harness import Case, import_numpy, main

np = import_numpy()

NUMBERS = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]


def sample(dtype, shape=(2, 3)):
    dtype = np.dtype(dtype)
    array = np.zeros(shape, dtype.base)
    if array.dtype.names:
        for name in array.dtype.names:
            array[name] = sample(array.dtype[name].base, array[name].shape)
        return array
    values = np.random.default_rng(array.size).integers(0, 2 if dtype.kind == "b" else 120, shape)
    return np.asarray(values * (1 - 2j) if dtype.kind == "c" else values).astype(dtype)


def npy(header, data=b""):
    return b"\x93NUMPY\x02\x00" + struct.pack("<I", len(header)) + header.encode() + data


def described(descr="'<f8'", shape="(2,)", data=b""):
    return npy(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}", data)


def written(array, **options):
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, **options)
    return buffer.getvalue()


def archive(content, compression=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as file:
        file.writestr("x.npy", content)
    return buffer.getvalue()


class Files(Case):
    def assert_same(self, actual, expected):
        self.assertEqual(actual.shape, expected.shape)
        self.assertEqual(actual.dtype.names, expected.dtype.names)
        for name in expected.dtype.names or ():
            self.assert_same(actual[name], expected[name])
        if not expected.dtype.names:
            expected = expected.astype(expected.dtype.newbyteorder("="))
            self.assertEqual(actual.dtype, expected.dtype)
            np.testing.assert_array_equal(actual, expected)

    def check_inputs(self, inputs):
        """Passes each input through the library, and compares it with what NumPy loads."""
        names = [f"a{i}" for i in range(len(inputs))]
        self.lazy_array("eval", ",".join(names), *map("{}={}".format, names, inputs), "-o", "out.npz")
        with np.load(self.folder / "out.npz") as results:
            for i, source in enumerate(inputs):
                path, _, member = str(source).partition(":")
                loaded = np.load(self.folder / path)
                with self.subTest(source):
                    self.assert_same(results[f"arr_{i}"], loaded[member] if member else loaded)
                if member:
                    loaded.close()

    def check_contents(self, contents):
        for i, content in enumerate(contents):
            (self.folder / f"{i}.npy").write_bytes(content)
        self.check_inputs([f"{i}.npy" for i in range(len(contents))])

    def test_every_number_type_in_both_byte_orders(self):
        self.check_contents([written(sample(order + code)) for code in [*NUMBERS, "M8[s]", "m8[D]"] for order in "<>"])

    def test_versions_orders_and_shapes(self):
        self.check_contents(
            [written(sample("f4"), version=(major, 0)) for major in (1, 2, 3)]
            + [written(sample("f4", shape)) for shape in [(), (0,), (3, 0), (1,) * 32, (5000, 3)]]
            + [written(np.asfortranarray(sample(code, (2, 3, 4)))) for code in ("<f4", ">f4")]
            + [npy('{"shape": (2,), "fortran_order": False, "descr": "|b1"}', b"\x00\x07")]
        )

    def test_records(self):
        inner = [("flag", "?"), ("weight", ">f8")]
        layouts = [
            [("a", "u1"), ("b", "<f8"), ("c", ">i2")],
            np.dtype([("a", "u1"), ("b", "<f8"), ("c", "<i2")], align=True),
            {"names": ["x", "y"], "formats": ["f4", "i2"], "offsets": [4, 17], "itemsize": 23},
            [("id", "i1"), ("inner", inner), ("z", "c8"), ("h", "f2"), ("day", "M8[D]")],
            [("position", "f4", (3,)), ("mass", "f4"), ("tags", ">u2", (16,))],
            [("grid", "f4", (2, 5)), ("pair", inner, (2,)), ("waits", ">m8[25s]", (3,))],
            [("kernel", "f4"), ("half", "i4"), ('it\'s "odd"\\\n', "u1"), ("größe", "f4")],
            [("温度", "f4"), (("a title", "b"), "f4")],
        ]
        self.check_contents([written(sample(layout, (1500,)), version=(3, 0)) for layout in layouts])
        self.check_contents([written(sample(layouts[6]), version=(1, 0))])

    def test_stored_compressed_and_zip64_archives(self):
        arrays = {"x": sample("f4", (300, 200)), "größe/y": sample(">i2"), "empty": sample("f8", (0,))}
        np.savez(self.folder / "stored.npz", **arrays)
        np.savez_compressed(self.folder / "deflated.npz", **arrays)
        with mock.patch("zipfile.ZIP64_LIMIT", 10):
            np.savez_compressed(self.folder / "zip64.npz", **arrays)
        self.assertIn(b"PK\x06\x06", (self.folder / "zip64.npz").read_bytes())
        self.check_inputs([f"{file}.npz:{name}" for file in ("stored", "deflated", "zip64") for name in arrays])

    def test_dates_keep_their_unit_and_fields_their_axes(self):
        table = [("2024-03-01T12", "2024-06-01", [1, 2, 3]), ("NaT", "2024-01-01", [4, 5, 6])]
        np.save(self.folder / "log.npy", np.array(table, [("at", "M8[h]"), ("until", "M8[D]"), ("p", "f4", (3,))]))
        results = 't["at"] < t["until"], t["until"] - t["at"], max(t["until"]), mean(t["p"], axis=-1)'
        printed = self.lazy_array("eval", f'{results}, astype(t["at"], "datetime64[M]")', "t=log.npy")
        self.assertEqual(printed, "[ True False]\n[ 2196 'NaT']\n2024-06-01\n[2. 5.]\n['2024-03'     'NaT']\n")
        self.assertIn("not defined for datetime64[h]", self.refusal("eval", 'sum(t["at"])', "t=log.npy"))

    def test_python_2_lengths(self):
        (self.folder / "old.npy").write_bytes(described("u'<i2'", "(2L,)", b"\x01\x00\x02\x00"))
        self.assertEqual(self.lazy_array("eval", "a", "a=old.npy"), "[1 2]\n")

    def test_a_saved_file_has_numpys_bytes(self):
        np.save(self.folder / "in.npy", sample("f4"))
        self.lazy_array("eval", "a", "a=in.npy", "-o", "out.npy")
        self.assertEqual((self.folder / "out.npy").read_bytes(), (self.folder / "in.npy").read_bytes())

    def test_bad_files_are_refused_with_their_name_and_the_cause(self):
        sound = written(sample("f8", (100,)))
        terabyte = described(shape=f"({2**37},)")
        flipped = bytearray(archive(sound))
        flipped[300] ^= 1
        for content, cause in [
            (b"", "empty"),
            (b"1,2,3\n4,5,6\n", "not an .npy"),
            (sound[:4], "truncated"),
            (sound[:40], "truncated"),
            (sound[:-1], "truncated"),
            (sound[:6] + b"\x09" + sound[7:], "version is 9.0"),
            (sound[:6] + b"\x02\x00\xff\xff\xff\xff", "the limit is"),
            (written(np.array([{}], object)), "pickle"),
            (written(np.zeros(1, [("a", "f4"), ("b", object)])), "pickle"),
            (b"\x80\x04K\x01.", "pickle"),
            (written(np.array(["text"])), "'<U4'"),
            (written(np.zeros(1, [("grid", "S2", (2, 2))])), "field 'grid'"),
            (terabyte, "needs 1099511627776 bytes"),
            (described(shape=f"({2**40}, {2**40}, 0)"), "too large"),
            (described(shape="(-1,)"), "non-negative"),
            (described(shape=str((1,) * 33), data=bytes(8)), "33 axes"),
            (described("[('a', '<f4'), ('a', '<f4')]"), "two fields"),
            (described("[('a', '<f8', (999999, 999999))]"), "limit"),
            (described("[]"), "cannot hold"),
            (npy("[" * 100000), "nested"),
            (npy("{'descr': '<f8'}"), "has no"),
            (archive(sound)[:-30], "truncated"),
            (archive(sound[:-1]), "truncated"),
            (archive(terabyte, zipfile.ZIP_DEFLATED), "needs 1099511627776 bytes"),
            (archive(sound + bytes(10**6), zipfile.ZIP_DEFLATED), "more than its header"),
            (flipped, "CRC"),
        ]:
            with self.subTest(cause):
                (self.folder / "bad").write_bytes(content)
                message = self.refusal("eval", "a", "a=bad")
                self.assertIn('"bad"', message)
                self.assertIn(cause, message)

    def test_a_failed_save_leaves_the_old_file_whole(self):
        def fill_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

        np.save(self.folder / "in.npy", sample("f8", (200_000,)))
        for name in ("old.npy", "old.npz"):
            (self.folder / name).write_text("precious")
            self.assertIn("File too large", self.refusal("eval", "a", "a=in.npy", "-o", name, preexec_fn=fill_disk))
            self.assertEqual((self.folder / name).read_text(), "precious")
        self.assertEqual(len(list(self.folder.iterdir())), 3)

    def test_real_files(self):
        inputs = []
        for path in self.outside_data("real").glob("*.npz"):
            with np.load(path) as file:
                inputs += [f"{path}:{name}" for name in file]
        self.assertEqual(len(inputs), 11)
        self.check_inputs(inputs)

    def test_numpys_own_test_files(self):
        folder = self.outside_data("numpy-files")
        for name in ("python3.npy", "win64python2.npy"):
            self.assertEqual(self.lazy_array("eval", "a", f"a={folder / name}"), "[1. 1.]\n")
        for name in ("py3-objarr.npy", "py3-objarr.npz"):
            self.assertRegex(self.refusal("eval", "a", f"a={folder / name}"), f"{name}.*pickle")


if __name__ == "__main__":
    main()
