"""Matrix products, `linalg` and `fft` give what NumPy's do."""

import os

from harness import COMMAND, Case, import_numpy, main

np = import_numpy()
RANDOM = np.random.default_rng(8)


def normal(shape, dtype="f8"):
    values = RANDOM.standard_normal(shape)
    return (values + 1j * RANDOM.standard_normal(shape) if np.dtype(dtype).kind == "c" else values).astype(dtype)


class Compared(Case):
    def needs(self, feature, call=None):
        if feature in os.environ.get("LAZY_ARRAY_BUILT_WITHOUT", ""):
            if call is not None:
                self.assertIn(f"install lib{feature}-dev", self.refusal("eval", call))
            self.skipTest(f"built without {feature}")

    def results(self, texts, inputs, **options):
        np.savez(self.folder / "in.npz", **inputs)
        names = [f"{name}=in.npz:{name}" for name in inputs]
        self.lazy_array("eval", ",".join(texts) + ",", *names, "-o", "out.npz", **options)
        with np.load(self.folder / "out.npz") as results:
            return list(results.values())

    def assert_close(self, result, expected):
        """To within a few roundings of the largest element."""
        self.assertEqual(result.shape, np.shape(expected))
        if result.dtype.kind not in "fc":
            np.testing.assert_array_equal(result, expected)
            return
        largest = np.max(np.abs(expected), where=np.isfinite(expected), initial=0)
        ulps = 2 if result.dtype == "f2" else 64
        np.testing.assert_allclose(result, expected, rtol=0, atol=ulps * np.finfo(result.dtype).eps * largest)

    def check(self, *texts, env=None, **inputs):
        """A text may be a pair: ours, and NumPy's."""
        pairs = [(text, text) if isinstance(text, str) else text for text in texts]
        results = self.results([ours for ours, _ in pairs], inputs, env=env)
        for (ours, theirs), result in zip(pairs, results, strict=True):
            with self.subTest(ours):
                expected = np.asarray(eval(theirs, {**vars(np), "fft": np.fft, **inputs}))
                # NumPy 1 transforms everything in double.
                if "fft" not in ours or np.lib.NumpyVersion(np.__version__) >= "2.0.0":
                    self.assertEqual(result.dtype, expected.dtype)
                self.assert_close(result, expected)


class Products(Compared):
    def test_small_products_follow_every_rule_of_shapes(self):
        self.check(
            "m @ m.T",
            "v @ v",
            "m @ v",
            "m[:, 0] @ t",
            "t @ v",
            "t[:, None] @ t.transpose(0, 2, 1)",
            "m[:, :0] @ m.T[:0]",
            "m[:0] @ m.T",
            "dot(t, t.transpose(0, 2, 1))",
            "tensordot(t, m)",
            "tensordot(m, v, 0)",
            "tensordot(t, t, ([2, 0], [2, 0]))",
            "tensordot(t, m, (1, 0))",
            "trace(m, 1)",
            "trace(t, -1, 2, 1)",
            ("linalg.trace(t)", "trace(t, 0, -2, -1)"),
            ("np.linalg.diagonal(t, offset=1)", "diagonal(t, 1, -2, -1)"),
            "cross(m.T, m[:, 0])",
            "cross(t, m, axis=-2)",
            v=normal(4, "f4"),
            m=normal((3, 4), "f4"),
            t=normal((2, 3, 4), "f4"),
        )

    def test_integers_wrap_and_types_promote(self):
        k = RANDOM.integers(-100, 100, (70, 70)).astype("i1")
        self.check(
            "k @ k",
            "(k > 90) @ (k > 90)",
            "trace(k)",
            "cross(k[:2, :3], k[2, :3])",
            "k @ h",
            k=k,
            h=normal((70, 70), "f2"),
        )

    def test_large_products_in_every_layout(self):
        self.check(
            "a @ b",
            "b.T @ a.T",
            "a[3:, 1:] @ a[:-1, :-1].T",
            "a[::2] @ b[:, ::-1]",
            "(a + 1).T @ (a @ b)",
            "t @ b",
            "t @ t.transpose(0, 2, 1)",
            "a[:256] @ t.transpose(0, 2, 1)[1:]",
            "t[:3, None] @ t[:2].transpose(0, 2, 1)",
            "dot(t, t.transpose(0, 2, 1))",
            "tensordot(t, t, ([0, 1], [0, 1]))",
            a=normal((1201, 500), "f4"),
            b=normal((500, 490), "f4"),
            t=normal((6, 256, 500), "f4"),
        )

    def test_large_products_of_every_type(self):
        inputs = {name: normal((2, 530, 520), kind) for name, kind in [("d", "f8"), ("c", "c8"), ("z", "c16")]}
        texts = [f"{n}[0] @ {n}[1].T" for n in inputs] + [f"{n} @ {n}.transpose(0, 2, 1)" for n in inputs]
        self.check(*texts, "d[0].T @ c[0]", "imag(c[0].T @ conj(c[1]))", **inputs)

    def test_the_fallback(self):
        self.check("a @ a.T", env={"LAZY_ARRAY_MATMUL": "fused"}, a=normal((130, 190), "f4"))


class Factorisations(Compared):
    def setUp(self):
        super().setUp()
        self.needs("lapacke", "inv(eye(2))")

    def test_solvers(self):
        for kind in ("f4", "f8", "c8", "c16"):
            a = (normal((2, 5, 5), kind) + 4 * np.eye(5)).astype(kind)
            p = a @ a.conj().transpose(0, 2, 1)
            self.check(
                "linalg.solve(a, b)",
                "linalg.solve(a[0], b[0, 0, :, 0])",
                "linalg.inv(a)",
                "linalg.det(a)",
                "linalg.slogdet(a)[0]",
                "linalg.slogdet(a)[1]",
                "linalg.cholesky(p)",
                ("linalg.cholesky(p, upper=True)", "linalg.cholesky(p).conj().transpose(0, 2, 1)"),
                "linalg.eigvalsh(a)",
                "linalg.eigvalsh(a, 'U')",
                ("linalg.svdvals(b)", "linalg.svd(b, compute_uv=False)"),
                a=a,
                p=p,
                b=normal((3, 1, 5, 2), kind),
            )

    def test_factors_give_the_matrix_back(self):
        for a in (normal((2, 6, 4), "f4"), normal((3, 5), "c16"), normal((40, 40))):
            square = a[..., : min(a.shape[-2:]), : min(a.shape[-2:])].copy()
            texts = [f"{call}[{i}]" for call in ("qr(a)", "qr(a, 'complete')", "eigh(s)", "eig(s)") for i in (0, 1)]
            texts += [f"svd(a, {full})[{i}]" for full in (False, True) for i in range(3)] + ["eigvals(s)"]
            q, r, full_q, full_r, w, v, z, e, u, s, vh, full_u, _, full_vh, alone = self.results(
                texts, {"a": a, "s": square}
            )
            for ours, theirs in zip(
                (q, r, full_q, full_r), (*np.linalg.qr(a), *np.linalg.qr(a, "complete")), strict=True
            ):
                self.assert_close(ours, theirs)
            self.assert_close(u * s[..., None, :] @ vh, a)
            self.assert_close(full_u[..., : s.shape[-1]] * s[..., None, :] @ full_vh[..., : s.shape[-1], :], a)
            for unitary in (full_u, full_vh, v):
                identity = np.broadcast_to(np.eye(unitary.shape[-1]), unitary.shape)
                self.assert_close(unitary @ unitary.conj().swapaxes(-1, -2), identity)
            self.assert_close(w, np.linalg.eigvalsh(square))
            self.assert_close(np.tril(v * w[..., None, :] @ v.conj().swapaxes(-1, -2), -1), np.tril(square, -1))
            self.assert_close(e * z[..., None, :], square @ e)
            self.assert_close(np.sort(abs(alone)), np.sort(abs(np.linalg.eigvals(square))))

    def test_functions_of_the_factors(self):
        self.check(
            "linalg.pinv(t)",
            "linalg.pinv(array([[1, 0], [0, 1e-7]], dtype='float32'))",
            "linalg.pinv(array([[1, 0], [0, 1e-7]], dtype='float32'), rtol=None)",
            ("linalg.pinv(t, rtol=[0.5, 0.0])", "linalg.pinv(t, array([0.5, 0.0]))"),
            "linalg.matrix_rank(t[:, :, :2] @ t[:, :2])",
            *(f"linalg.matrix_power(k, {n})" for n in (0, 1, 5, -2)),
            *(f"linalg.norm(t[0], {order})" for order in (2, -2, "'nuc'")),
            "linalg.norm(t, 2, (2, 0), True)",
            ("linalg.matrix_norm(t, ord='nuc')", "linalg.norm(t, 'nuc', (1, 2))"),
            ("linalg.vector_norm(t, axis=(0, 2), ord=1)", "abs(t).sum((0, 2))"),
            t=normal((2, 4, 3)),
            k=np.array([[2, 1], [1, 3]], "i4"),
        )

    def test_edges(self):
        self.check(
            "linalg.det(e[:, :0])",
            "linalg.inv(e[:, :0])",
            "linalg.qr(e.T, 'complete')[0]",
            "linalg.svd(e)[2]",
            "linalg.pinv(e)",
            "linalg.det(singular)",
            "linalg.slogdet(singular)[1]",
            "linalg.det(wide)",
            "linalg.inv(singular * nan)",
            e=np.zeros((0, 3)),
            singular=np.ones((2, 2)),
            wide=np.diag([2.0**1000, 2.0**1000, 2.0**-1000, 2.0**-1000]),
        )

    def test_refusals_name_the_cause(self):
        for text, cause in [
            ("inv([[[1, 0], [0, 1]], [[1, 2], [2, 4]]])", "inv: the matrix at (1,) is singular"),
            ("solve([[0.0]], [1.0])", "solve: the matrix is singular"),
            ("cholesky([[1.0, 2], [2, 1]])", "is not positive definite"),
            ("svdvals([[1.0, nan]])", "holds a NaN"),
            ("det(ones((2, 3)))", "takes square matrices, not shape (2, 3)"),
            ("solve(eye(2), ones(3))", "differ in the number of equations"),
            ("qr(eye(2), 'raw')", "'reduced', 'complete' or 'r'"),
        ]:
            self.assertIn(cause, self.refusal("eval", text))

    def test_explain_says_what_runs_on_the_host(self):
        plan = self.lazy_array("explain", "abs(eigvals(inv(a)))", "a=complex64[9,9]")
        self.assertIn("on the host with LAPACK: inv, giving complex64 (9, 9)", plan)
        self.assertIn("on the host with LAPACK: eigvals, giving complex64 (9,)", plan)


class Transforms(Compared):
    def setUp(self):
        super().setUp()
        self.needs("vkfft", "fft(ones(2))")

    def test_one_axis(self):
        self.check(
            "fft.fft(z)",
            "fft.ifft(z, norm='ortho')",
            "fft.fft(x, 17, norm='forward')",
            "fft.fft(z, 3, axis=0)",
            "fft.fft(z, 1)",
            "fft.rfft(x)",
            "fft.rfft(x, 17)",
            "fft.irfft(z[:, :7])",
            "fft.irfft(z, 17)",
            "fft.hfft(z, 12)",
            "fft.ihfft(x)",
            "fft.fft(z[:0])",
            "fft.rfft(x * [[1], [nan], [1e30], [1]])[::3]",
            z=normal((4, 12), "c8"),
            x=normal((4, 12), "f4"),
        )

    def test_several_axes(self):
        self.check(
            "fft.fftn(x)",
            "fft.ifft2(x, axes=(1, 0))",
            "fft.irfftn(fft.rfftn(x, norm='ortho'), norm='ortho')",
            "fft.rfft2(x, (17, 4))",
            "fft.fftshift(x)",
            "fft.ifftshift(x, 1)",
            "fft.fftfreq(5, 0.1)",
            "fft.rfftfreq(6)",
            x=normal((2, 17, 32)),
        )

    def test_a_long_signal_is_left_as_it_was(self):
        self.check("fft.irfft(z)", "z", z=normal((2, 2**17 + 1), "c16"))

    def test_refusals_name_the_cause(self):
        for text, cause in [
            ("fft(ones(0))", "1 point or more, not 0"),
            ("irfft(ones(1))", "1 point or more, not 0"),
            ("rfft([1j, 2])", "not defined for complex128"),
            ("fft2(ones(4))", "axis -2"),
            ("fftn(ones((2, 2)), (2,), (0, 1))", "do not match"),
            ("fft(ones(4), norm='none')", "'backward', 'ortho' or 'forward'"),
        ]:
            self.assertIn(cause, self.refusal("eval", text))

    def test_a_recorded_transform_is_prewarmed(self):
        np.save(self.folder / "x.npy", normal((4, 12), "f4"))
        words = ["eval", "abs(rfft(x))", "x=x.npy"]
        expected = self.lazy_array(*words, env={"LAZY_ARRAY_RECORD": "app.manifest"})
        strict = {"LAZY_ARRAY_CACHE_DIR": self.folder / "cache", "LAZY_ARRAY_STRICT": 1}
        self.assertIn("the real float32 transform along the middle of (4, 12, 1)", self.refusal(*words, env=strict))
        self.lazy_array("prewarm", "app.manifest", "-j", "1", env=strict)
        self.assertEqual(self.lazy_array(*words, env=strict), expected)
        self.lazy_array("prewarm", "--check", "-e", "rfft(x)", "x=float32[4,12]", env=strict)
        self.assertIn(
            "missing",
            self.execute(
                COMMAND, "prewarm", "--check", "-e", "rfft(x)", "x=float32[4,14]", env=strict, status=1
            ).stdout,
        )


if __name__ == "__main__":
    main()
