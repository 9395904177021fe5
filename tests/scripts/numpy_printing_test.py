"""Arrays print as NumPy prints them."""

from harness import Case, import_numpy, main

np = import_numpy()

# Older NumPy switches float32 and float16 to scientific notation at float64's sizes.
IS_CURRENT = np.lib.NumpyVersion(np.__version__) >= "2.3.0"
FLOATS = ["f2", "f4", "f8"] if IS_CURRENT else ["f8"]
SPECIAL = [0.0, -0.0, np.nan, np.inf, -np.inf, 1e-4, 1e-5, 0.1, 1 / 3, 999.5, 1e3, 1e6, 1e8, 1e16, 1e100, 5e-324]
SEPARATOR = "123456789012345678901234567890"


class Printing(Case):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(7)
        np.seterr(all="ignore")

    def check(self, arrays, *options):
        np.savez(self.folder / "in.npz", *arrays)
        names = [f"arr_{i}" for i in range(len(arrays))]
        inputs = [f"{name}=in.npz:{name}" for name in names]
        texts = self.lazy_array("eval", f",{SEPARATOR},".join(names), *inputs, *options)
        for text, array in zip(texts[:-1].split(f"\n{SEPARATOR}\n"), arrays, strict=True):
            self.assertEqual(text, str(array), repr(array))

    def floats(self, dtype, shape):
        values = self.random.normal(size=shape) * 10.0 ** self.random.integers(-6, 10)
        values = np.round(values, self.random.choice([0, 2, 30]))
        special = self.random.random(shape) < self.random.choice([0, 0.3])
        return np.where(special, self.random.choice(SPECIAL, shape), values).astype(dtype)

    def test_floats(self):
        self.check([self.floats(dtype, size) for dtype in FLOATS for size in (1, 2, 5, 20) for _ in range(50)])

    def test_lone_numbers(self):
        numbers = [np.array(value).astype(dtype) for dtype in FLOATS for value in SPECIAL]
        numbers += [np.array(value) for value in (True, False, -5, 2**64 - 1, 1j, 1.5 - 2j, complex(-0.0, np.nan))]
        self.check(numbers + [np.array(2.0**power, dtype) for dtype in FLOATS for power in range(-24, 16)])

    def test_integers_bools_and_complex_numbers(self):
        arrays = [
            np.array([True]),
            np.array([True, False]),
            np.array([-128, 127], "i1"),
            np.array([0, 2**64 - 1], "u8"),
        ]
        for dtype in ["c8", "c16"] if IS_CURRENT else ["c16"]:
            arrays += [self.floats("f4" if dtype == "c8" else "f8", (3, 4)).view(dtype) for _ in range(40)]
        self.check(arrays)

    def test_wrapping_and_summaries(self):
        shapes = [(0,), (3, 0), (40,), (1000,), (1001,), (3, 30), (2, 3, 4), (6, 200), (200, 7), (11, 2, 11, 11)]
        arrays = [self.floats("f8", shape) for shape in shapes]
        self.check(arrays + [self.random.integers(-999, 999, shape) for shape in shapes])

    def test_a_large_array_is_read_at_its_corners(self):
        self.check([self.random.integers(0, 255, (1500, 4, 3000), "u1")])

    def test_records(self):
        table = np.zeros(12, [("id", "i2"), ("inner", [("ok", "?")]), ("at", "f8", (3,)), ("z", "c16")])
        table["id"], table["inner"]["ok"] = np.arange(12) * 11, np.arange(12) % 2
        table["at"], table["z"] = self.random.integers(0, 99, (12, 3)) / 4, np.arange(12) * (1 - 0.5j)
        self.check([table, np.tile(table, 100), table.reshape(3, 4)] + [table[3:4].reshape(())] * IS_CURRENT)

    def test_options(self):
        with np.printoptions(precision=3, threshold=10**9):
            self.check([self.floats("f8", size) for size in [4] * 50 + [1200]], "--precision", "3", "--full")


if __name__ == "__main__":
    main()
