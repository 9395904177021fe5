"""The shape functions, products and norms give what NumPy's do."""

from harness import Case, import_numpy, main

np = import_numpy()

INPUTS = {
    "v": np.array([3, -1, 4, 1, -5], "f4"),
    "m": np.arange(12, dtype="f4").reshape(3, 4) ** 2 - 30,
    "f": np.asfortranarray(np.arange(12, dtype="f4").reshape(3, 4) - 4),
    "t": np.arange(24, dtype="f4").reshape(2, 3, 4),
    "k": np.array([[3, 0, -1, 2], [1, 1, 0, -4], [2, 3, 0, 0]], "i1"),
    "z": np.array([1 + 2j, -3j, 0.5, -2 + 1j, 4 - 4j], "c8"),
    "packed": np.array([(1, 2.5, -3), (4, 5.5, -6)], [("tag", "i1"), ("weight", "f8"), ("count", "i2")]),
    "s": np.array([np.nan, np.inf, -np.inf, 1, 1e-9], "f4"),
}

NUMPY = {
    **vars(np),
    "norm": np.linalg.norm,
    "sliding_window_view": np.lib.stride_tricks.sliding_window_view,
    "as_strided": np.lib.stride_tricks.as_strided,
    # NumPy 1 lacks these.
    "matrix_transpose": lambda x: np.swapaxes(x, -1, -2),
    "unstack": lambda x, axis=0: tuple(np.moveaxis(x, axis, 0)),
    "vecdot": lambda a, b, axis=-1: np.sum(np.moveaxis(a, axis, -1).conj() * np.moveaxis(b, axis, -1), -1),
}


class Functions(Case):
    def check(self, *texts, rtol=0):
        np.savez(self.folder / "in.npz", **INPUTS)
        self.lazy_array("eval", ",".join(texts), *(f"{n}=in.npz:{n}" for n in INPUTS), "-o", "out.npz")
        with np.load(self.folder / "out.npz") as results:
            for text, result in zip(texts, results.values(), strict=True):
                with self.subTest(text):
                    expected = np.asarray(eval(text, {**NUMPY, **INPUTS}))
                    self.assertEqual((result.shape, result.dtype), (expected.shape, expected.dtype))
                    np.testing.assert_allclose(result, expected, rtol=rtol)

    def test_views(self):
        self.check(
            "matrix_transpose(t)",
            "squeeze(t[:1, :, 2:3])",
            "squeeze(t[:1, :, 2:3], -1)",
            "expand_dims(m, (0, -1))",
            "moveaxis(t, 0, -1)",
            "moveaxis(t + 1, (0, 2), (1, 0))",
            "swapaxes(t, 0, 2)",
            "flip(t)",
            "flip(f * m, 1)",
            "flip(m[:0])",
            "broadcast_to(m[:, :1], (2, 3, 4))",
            "broadcast_arrays(m[0], m[:, :1])[1]",
            "meshgrid(v, m[0], v[:2])[0]",
            "meshgrid(v, m[0], indexing='ij')[1]",
            "meshgrid(v, m[0], sparse=True)[1]",
            "diagonal(m, 2)",
            "diagonal(m + f, -1)",
            "diagonal(m, 9)",
            "diagonal(t, 1, 2, 0)",
            "sliding_window_view(m, (2, 3))",
            "sliding_window_view(v * 2, (2, 3), (0, 0))",
            "as_strided(m * 2, (3, 4), (8, 4))",
            "as_strided(f, (3,), (16,))",
            "as_strided(v[::-1], (3, 3), (-4, -4))",
            "split(m, 2, 1)[1]",
            "split(v, [1, -1, 9])[1]",
            "split(v, [1, -1, 9])[3]",
            "array_split(v, 3)[1]",
            "array_split(v, 7)[6]",
            "unstack(t, 1)[2]",
        )

    def test_fields_of_a_packed_record(self):
        self.check("packed['tag']", "flip(packed)['weight']", "roll(packed, 1)['count']")

    def test_joins(self):
        self.check(
            "concatenate((m, f[:0], f * 2, k[:1]))",
            "concatenate((m[:, ::-2], f), -1)",
            "concatenate((m.T, v), None)",
            "concatenate((z, v))",
            "concatenate((m[:0], k[:0]))",
            "concatenate((sum(m, 0), v[k[0]]))",
            "concatenate((m, f, m, f, m, f, m, f, m + f, k), 1)",
            "stack((m, f), 1)",
            "stack((v[0], v[1], v[4]))",
            "hstack((v, v[0]))",
            "hstack((f, m[:, :2]))",
            "vstack((m[1], f, f[0], m[:2]))",
            "roll(m, 5)",
            "roll(f, (1, -7), (0, 1))",
            "roll(m, 8, 1)",
            "roll(m, (1, 1), 1)",
            "roll(m[:0], 1, 0)",
            "tile(v, (2, 2))",
            "tile(f, 2)",
            "tile(m, (0, 1))",
            "repeat(f, 2)",
            "repeat(m, 2, 1)",
            "repeat(m, [2, 0, 3, 1], 1)",
        )

    def test_borders(self):
        modes = ("constant", "edge", "wrap", "reflect", "symmetric")
        self.check(
            *(f"pad(f + m, ((2, 1), (1, 3)), '{mode}')" for mode in modes),
            *(f"pad(m[:, :3], (7, 9), '{mode}')" for mode in modes),
            *(f"pad(m[:1], ((4, 1), (0, 4)), '{mode}')" for mode in modes),
            "pad(z, 2, constant_values=1j)",
            "pad(v[:0], 1, constant_values=7)",
            "tril(m)",
            "triu(f, 1)",
            "tril(t, -1)",
            "triu(v)",
            "diff(m)",
            "diff(m, 2, 0)",
            "diff(v > 0)",
            "diff(v, 9)",
        )

    def test_gathers(self):
        self.check(
            "take(f, k)",
            "take(m, k[0], 1)",
            "take(t, k[:2, :2] % 3, axis=1)",
            "take(v, -2)",
            "take_along_axis(m, k, 1)",
            "take_along_axis(m + f, k[:1] % 3, 0)",
            "take_along_axis(m[:1], k, -1)",
            "take_along_axis(f, k[0], None)",
        )

    def test_scans_sorts_and_counts(self):
        self.check(
            "cumsum(k)",
            "m.cumsum(1, float64)",
            "cumprod(v)",
            "sort(m % 7, axis=0)",
            "sort(s, None)",
            "argsort(k, kind='stable')",
            "unique(k)",
            *(f"unique(s * 0, True, True, True)[{part}]" for part in range(4)),
            "unique(v % 2, return_counts=True)[1]",
            "searchsorted(m[0], v - 25, 'right')",
            "isin(k, [2, 3])",
            "nonzero(k)[1]",
            "flatnonzero(v > 0)",
            "median(m)",
            "median(k, 1, keepdims=True)",
            "quantile(k, [0.25, 1], axis=0)",
            "quantile(array([1, 2, 4], dtype='float32'), [0.25, 0.5])",
            "histogram(k, [0, 2, 4])[1]",
            "histogram(k, 3)[0]",
            "histogram(k, 4, (0, 2))[1]",
            "histogram(v, [-2, 1, 9], weights=v)[0]",
            "bincount(k[2], minlength=6)",
            "bincount(k[2], m[0])",
        )

    def test_products(self):
        self.check(
            "dot(v, v[::-1])",
            "dot(m, f.T)",
            "dot(m, f[0])",
            "dot(m[:, 0], t)",
            "dot(t, t.transpose(0, 2, 1))",
            "dot(k * 9, k.T * 9)",
            "dot(k > 0, k.T < 0)",
            "dot(m[:, :0], m[:0])",
            "dot(v[0], m)",
            "dot(z, z)",
            "vdot(z, z[::-1])",
            "vdot(m, f.T)",
            "vecdot(t, f[0])",
            "vecdot(m, f[:, 0], axis=0)",
            "outer(v[:3], f[:2, :2])",
        )

    def test_composed_functions_and_their_keywords(self):
        self.check(
            "einsum('ij,kj->ki', m, f)",
            "einsum('ij,kj,k', m, f, m[:, 0], optimize=['einsum_path', (1, 2), (0, 1)])",
            "interp([-1, 0.5, 9], arange(5), v, right=7)",
            "gradient(m, 0.5, axis=1)",
            "convolve(v, v[:2], mode='same')",
            "pad(k, (1, 2), constant_values=(7, 8))",
            "round(v / 3, decimals=1)",
            "rot90(m, -1)",
            "column_stack([v, -v])",
            "linspace(0, 1, 5, retstep=True)[1]",
            "average(m, 1, weights=f[2], returned=True)[0]",
            rtol=2e-6,
        )

    def test_norms(self):
        self.check(
            *(f"norm(v, {order})" for order in ("None", 0, 1, 2, 3, -1, 0.5, "inf", "-inf")),
            *(f"norm(m, {order})" for order in ("'fro'", 1, -1, "inf", "-inf")),
            "norm(t)",
            "norm(z)",
            "norm(k, axis=1)",
            "norm(t, 1, (2, 0), True)",
            rtol=2e-6,
        )

    def test_closeness_and_complex_parts(self):
        self.check(
            "isclose(s, s)",
            "isclose(s, s, equal_nan=True)",
            "isclose(s, -s)",
            "isclose(v, s)",
            "isclose(v, 3.5, 0.15)",
            "isclose(z, 1 + 2.1j, atol=0.2)",
            "isclose(k[0] * 40, -120, atol=20)",
            "allclose(v, v + 1e-6)",
            "allclose(v, v + 1e-3)",
            "array_equal(s, s)",
            "array_equal(s, s, True)",
            "array_equal(v[:1], v[0])",
            "real(z)",
            "imag(z)",
            "imag(v)",
            "conj(z)",
            "angle(z, True)",
            "angle(v)",
            rtol=2e-6,
        )


if __name__ == "__main__":
    main()
