"""Draws loops, as source that runs under NumPy and here. Only exact operations occur, so all bits must agree."""

import random

import numpy as np

ROWS = 24
# In round k, `i` is a row after the first, `j` one before the last, and `c` a column that shrinks what lies after it.
WRITES = [
    "a[i] = a[i - 1] * half + b[i]",
    "b[j] -= a[j + 1] * half",
    "a[:, c] = b[:, -1] - a[:, 0]",
    "a[i, c:] = b[j, c:] + k",
    "b[j, 1:] = b[j, :-1]",
    "a[i, c] += v[c]",
    "a[1:-1] = (a[2:] - a[:-2]) * half + b[1:-1]",
    "v[1:-1] = (v[2:] + v[:-2]) * half - a[j, 1:-1]",
    "b[i] = np.where(a[j] > v, v, b[j])",
]
CARRIED = ["v = v * half + a[i]", "v = np.minimum(v, b[j]) + k", "v[c] = a[j, c:].max()", "b[i] = a.max(axis=0) - v"]
INDEXED = [
    "path[i] = links[i, path[i - 1]]",
    "a[j] = b[path[i]] - v",
    "path[j] = a[:, c].argmax()",
    "b[links[k % 7, 3]] = v + k",
]
READS = ["if k % 37 == 5: seen.append(v[c].item())", "if k % 50 == 49: seen.append(a[i].max().item())"]


class Loop:
    def __init__(self, seed: int, most_rounds: int = 400) -> None:
        draw = random.Random(seed)
        self.seed = seed
        self.columns = draw.choice([7, 64, 531, 3000, 9001])
        self.type = draw.choice(["f8", "f4", "i8"])
        self.rounds = min(draw.randrange(150, 400), most_rounds)
        statements = draw.sample(WRITES, 2) + [draw.choice(CARRIED), draw.choice(INDEXED)]
        statements += draw.sample(READS, draw.randrange(2))
        draw.shuffle(statements)
        counters = f"i, j, c = k % {ROWS - 1} + 1, {ROWS - 2} - k % {ROWS - 1}, k % {self.columns - 2}"
        self.source = "\n    ".join([f"for k in range({self.rounds}):", counters, *statements])

    def __str__(self) -> str:
        return f"# seed {self.seed}, {self.columns} columns of {self.type}\n{self.source}"

    def run(self, module) -> list[np.ndarray]:
        """All the variables afterwards."""
        generator = np.random.default_rng(self.seed)
        a, b = (100 * generator.normal(size=(2, ROWS, self.columns))).astype(self.type)
        links = generator.integers(ROWS, size=(ROWS, ROWS))
        arrays = {"a": a, "b": b, "v": a[0] - b[1], "links": links, "path": links[0]}
        scope = {name: module.array(each) for name, each in arrays.items()}
        # Integers wrap instead.
        scope |= {"np": module, "seen": [], "half": 3 if self.type == "i8" else 0.4375}
        with np.errstate(all="ignore"):
            exec(self.source, scope)
        return [np.array(scope[name]) for name in (*arrays, "seen")]
