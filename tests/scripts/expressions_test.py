"""Expression text means what it means in Python with NumPy."""

import random

from harness import Case, import_numpy, main

np = import_numpy()

ARRAY_EXPRESSIONS = [
    "-a ** 2 + b * 2 - 1 / (a + 1)",
    "(k > 2) & (k != 7) | ~(k < 10)",
    "k // 5 + k % 5 * 2 ** 3 << 1 ^ 3",
    "np.where(a > b, np.sqrt(a), -np.pi)",
    "arctan2(a, b) + power(a, 2) + absolute(b)",
    "a[1:, ::-2]",
    "a[..., None, -1]",
    "a[-(2**63) : 2**64 - 1]",
    "a.T[2]",
    "a.reshape(2, -1).transpose(1, 0)",
    "reshape(a, (a.shape[1], len(a))).astype('int16')",
    "a.sum(axis=1, keepdims=True)",
    "sum(k, (0, 1), float32)",
    "a.max(0) - mean(a)",
    "clip(k, 2, None) + k.clip(max=4)",
    "a * [1, 2, 3, 4.5]",
    "arange(4) + arange(1, 3, 0.5) + linspace(0, 1, num=4) + eye(4, k=1)",
    "zeros((2, 1), dtype=int8) + ones(3, uint8) + full(3, 2)",
    "float32(2) * k.ravel()",
    "zeros_like(k) + ones_like(b, int8) + full_like(k, 7)",
    "hsplit(k, 2)[1] + vsplit(k, [1])[0][:, :2] + atleast_2d(b)[:, 2:]",
    "reshape(a, a.shape[::-1]) + a.real.T + k.imag.T",
    "roll(b, argmax(b)) * float(b[1]) + int(-2.7)",
    "b * (1 + 2j) ** 3 / (2 - 1j) + (-4.0) ** 0.5 - 1j**0.5",
]


def random_arithmetic(chooser, depth):
    if depth == 0:
        return chooser.choice(["1", "2", "3", "7", "0x10", "1_0", "2.5", ".5", "1e1", "True"])
    symbol = chooser.choice(["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^"])
    # A small right side keeps powers and shifts within bounds.
    right = chooser.choice(["2", "-1"]) + " + 1" if symbol in ("**", "<<") else random_arithmetic(chooser, depth - 1)
    text = f"{chooser.choice(['', '', '-'])}{random_arithmetic(chooser, depth - 1)} {symbol} {right}"
    return f"({text})" if chooser.random() < 0.4 or symbol == "<<" else text


class Expressions(Case):
    def test_plain_numbers_follow_python(self):
        chooser = random.Random(3)
        texts = [
            "-2**2",
            "2**3**2",
            "2**-1",
            "2**64 - 1",
            "-7 // 2",
            "-7 % 3",
            "7.5 // -2",
            "~5",
            "1 < 2",
            "True & True",
        ]
        while len(texts) < 400:
            text = random_arithmetic(chooser, 2)
            try:
                eval(text)
            except (TypeError, ValueError, ZeroDivisionError):
                continue
            texts.append(text)
        results = self.lazy_array("eval", ",".join(texts)).strip("()\n").split(", ")
        for text, result in zip(texts, results, strict=True):
            self.assertEqual(result, str(eval(text)), text)

    def test_arrays_follow_numpy(self):
        k = np.arange(12, dtype="i4").reshape(3, 4)
        inputs = {"a": (k / 4).astype("f4"), "b": np.array([2, 0.5, -1, 3], "f4"), "k": k}
        np.savez(self.folder / "in.npz", **inputs)
        self.lazy_array("eval", ",".join(ARRAY_EXPRESSIONS), *(f"{n}=in.npz:{n}" for n in inputs), "-o", "out.npz")
        with np.load(self.folder / "out.npz") as results:
            for text, result in zip(ARRAY_EXPRESSIONS, results.values(), strict=True):
                with self.subTest(text):
                    expected = eval(text, {**vars(np), "np": np, **inputs})
                    self.assertEqual(result.shape, expected.shape)
                    np.testing.assert_allclose(result, expected, rtol=2e-6)
                    if np.lib.NumpyVersion(np.__version__) >= "2.0.0":
                        self.assertEqual(result.dtype, expected.dtype)

    def test_statements_comments_and_line_ends(self):
        self.assertEqual(
            self.lazy_array("eval", "\ufeffx = t * 2  # twice\r\n\r\ny = (x +\n\t1); y;\n", "t=1.5"), "4.0\n"
        )

    def test_a_mistake_is_shown_with_a_caret(self):
        # The mark stands before the place of the mistake.
        for marked, cause in [
            ("1 + §* 2", "expected a value"),
            ("sum(a§", "the text ends"),
            ("a §b", "expected an operator"),
            ("a §$ 2", "unexpected character"),
            ("§2x", "not a number"),
            ("a[§'b]", "never closed"),
            ("a + §c", "unknown name 'c'"),
            ("1 + §sqroot(a)", "unknown function 'sqroot'"),
            ("§sum(a, axes=1)", "no parameter 'axes'"),
            ("§sqrt(a, a)", "takes 1 argument"),
            ("§max(a, a)", "maximum"),
            ("a §+ a.T", "do not broadcast"),
            ("a§[7]", "7"),
            ("a.§Q", "no attribute"),
            ("0 < a §< 1", "do not chain"),
            ("a §and a", "(a) & (b)"),
            ("1 §/ 0", "division by zero"),
            ("9 §** 9 ** 9", "too large"),
            ("§roll(a, 2**63 + 1)", "63 bits"),
            ("a§[2**64 - 1]", "out of range"),
            ("'é', §c", "unknown name"),
            ("§", "expected a value"),
        ]:
            with self.subTest(marked):
                text = marked.replace("§", "")
                message, line, caret = self.refusal("explain", text, "a=float32[2,3]").splitlines()
                self.assertIn(cause, message)
                self.assertEqual((line, caret), (f"  {text}", " " * (2 + marked.index("§")) + "^"))

    def test_limits(self):
        self.assertEqual(self.lazy_array("eval", "(" * 100 + "1" + ")" * 100), "1\n")
        self.assertEqual(self.lazy_array("eval", "1" + "+1" * 30000), "30001\n")
        for text in ("(" * 101 + "1" + ")" * 101, "~" * 50000 + "1", "2**" * 20000 + "1", "a[" * 30000):
            self.assertIn("nested more than 100 deep", self.refusal("eval", text))
        self.assertIn("limit of 65536 bytes", self.refusal("eval", "1" + "+1" * 40000))
        self.assertIn("a sequence may be", self.refusal("eval", "t = 1;" + "t = t, t;" * 90 + "t"))


if __name__ == "__main__":
    main()
