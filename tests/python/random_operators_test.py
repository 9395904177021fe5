"""Random Python functions give, when traced, what a plain loop over their elements gives.

LAZY_ARRAY_TEST_OPERATORS sets how many are drawn for each use.
"""

import os
import random

import lazy_array as xp
import numpy as np
import pytest

COUNT = int(os.environ.get("LAZY_ARRAY_TEST_OPERATORS", "5"))
LENGTH = 5
CAPTURED = {
    "v": np.array([3, -1, 4, 1, -5]),
    "m": np.arange(25).reshape(5, 5) * 7 % 11 - 3,
    "t": np.arange(125).reshape(5, 5, 5) * 5 % 13,
}


class Writer:
    """Writes expressions of scalars, vectors and matrices. The sides of `choose`, `both` and `either` are functions."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0

    def fresh(self):
        self.names += 1
        return f"n{self.names}"

    def expand(self, forms, depth, names, loops):
        """One of the forms, with each S, V, M, C and I replaced by a scalar, vector, matrix, condition and index."""
        kinds = {"S": self.scalar, "V": self.vector, "M": self.matrix, "C": self.condition, "I": self.index}
        form = self.random.choice(forms)
        return "".join(kinds[each](depth - 1, names, loops) if each in kinds else each for each in form)

    def index(self, depth, names, loops):
        return f"({self.scalar(min(depth, 1), names, loops)} % {LENGTH})"

    def condition(self, depth, names, loops):
        forms = ["(S < S)", "(S % 2 == 0)"]
        forms += ["both(C, lambda: C)", "either(C, lambda: C)"] if depth > 1 else []
        return self.expand(forms, depth, names, loops)

    def scalar(self, depth, names, loops):
        if depth <= 0:
            return f"({self.random.choice(names)} + {self.random.randint(-2, 2)})"
        kind = self.random.random()
        name, other = self.fresh(), self.fresh()
        if kind < 0.15:
            read = f"choose(both({name} >= 0, lambda: {name} < {LENGTH}), lambda: V[{name}], lambda: S)"
            # An index that depends on no element is checked as it is outside an operator.
            return self.expand([f"(lambda {name}: {read})(S + 0 * i)"], depth, names, loops)
        if kind < 0.25:
            body = self.scalar(depth - 1, [*names, name, name], loops)
            return f"(lambda {name}: {body})({self.scalar(depth - 1, names, loops)})"
        if kind < 0.4 and loops < 2:
            body = self.scalar(depth - 1, [*names, f"wide({name})", other], loops + 1)
            return self.expand(["repeat(I, S, "], depth, names, loops) + f"lambda {name}, {other}: {body} % 97)"
        forms = ["(S + S)", "(S * S % 23)", "choose(C, lambda: S, lambda: S)", "V[I]", "V[1]", "M[I][I]", "M[I, 2]"]
        if loops < 3:
            forms += ["V.sum()", "V.max()", "V.argmin()", "M.sum()", "M.argmax()", "(V @ V)", "(V > S).sum()"]
        form = self.random.choice(forms)
        return self.expand([form], depth, names, loops + ("." in form or "@" in form))

    def vector(self, depth, names, loops):
        if depth <= 0:
            return self.expand(["v", "m[I]", "m[:, I]", "(v * S)"], 0, names, loops)
        if self.random.random() < 0.2:
            name = self.fresh()
            return f"table(lambda {name}: {self.scalar(depth - 1, [*names, name, name], loops)})"
        forms = ["(V - S)", "(V + V)", "V[::-1]", "M[I]", "M.diagonal()", "V[V % 5]", "np.roll(V, 2)"]
        forms += ["np.where(V > S, V, S)", "np.pad(V, 1)[:5]", "np.concatenate([V[:2], V[2:]])"]
        forms += ["M.sum(0)", "M.min(1)", "M.argmax(0)"] if loops < 3 else []
        form = self.random.choice(forms)
        return self.expand([form], depth, names, loops + form.endswith(("(0)", "(1)")))

    def matrix(self, depth, names, loops):
        forms = ["m", "t[I]", "t[:, I]"]
        forms += ["(V[:, None] * V)", "M.T", "(M + S)", "M.reshape(25)[::-1].reshape(5, 5)", "M[V % 5]"] * (depth > 0)
        return self.expand(forms, depth, names, loops)


def plain_repeat(count, state, body):
    for position in range(count):
        state = body(position, state)
    return state


PLAIN = {
    **CAPTURED,
    "np": np,
    "choose": lambda test, yes, no: yes() if test else no(),
    "both": lambda first, second: first and second(),
    "either": lambda first, second: first or second(),
    "repeat": plain_repeat,
    "table": lambda element: np.array([element(np.int64(j)) for j in range(LENGTH)]),
    "wide": np.int64,
}


def traced_names():
    return {
        **{name: xp.asarray(values) for name, values in CAPTURED.items()},
        "np": xp,
        "choose": lambda test, yes, no: xp.where(test, yes(), no()),
        "both": lambda first, second: first & second(),
        "either": lambda first, second: first | second(),
        "repeat": xp.for_loop,
        "table": lambda element: xp.generate(LENGTH, element),
        "wide": lambda counter: counter.astype("int64"),
    }


def functions(seed, loops=0):
    source = f"lambda i, j: {Writer(seed).scalar(4, ['i', 'j'], loops)}"
    print(source)
    return eval(source, traced_names()), eval(source, PLAIN)


@pytest.mark.parametrize("seed", range(COUNT))
def test_elementwise(seed):
    traced, plain = functions(seed)
    expected = [[plain(i, j) for j in np.arange(19)] for i in np.arange(3)]
    assert xp.generate((3, 19), traced).tolist() == expected


@pytest.mark.parametrize("seed", range(10_000, 10_000 + COUNT))
def test_as_the_body_of_a_loop_over_an_array(seed):
    traced, plain = functions(seed, loops=1)
    result = xp.for_loop(xp.arange(19) % 4, xp.arange(19), lambda k, state: traced(k.astype("int64"), state) % 50)
    step = lambda k, state: plain(np.int64(k), state) % 50  # noqa: E731
    assert result.tolist() == [plain_repeat(start % 4, start, step) for start in np.arange(19)]


@pytest.mark.parametrize("seed", range(20_000, 20_000 + COUNT))
def test_as_the_key_of_a_comparison(seed):
    traced, plain = functions(seed, loops=1)
    result = xp.sort(xp.arange(19), less=lambda a, b: traced(a, a // 3) < traced(b, b // 3))
    assert result.tolist() == sorted(np.arange(19), key=lambda a: plain(a, a // 3))
