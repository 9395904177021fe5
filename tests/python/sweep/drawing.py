"""Random arguments. Each is a value whose `repr` is source text, in which `np` is either module."""

import math
import random

import numpy as np

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
REALS = ["bool", *INTEGERS, *FLOATS]
DTYPES = [*REALS, *COMPLEX]

#: What a recipe gives to leave its parameter out.
OMIT = object()


class Code(str):
    """Source text."""

    def __repr__(self):
        return str(self)


class Operand:
    """The source text of an array, a list or a number, and the values that it has."""

    def __init__(self, text, values):
        self.text, self.values = text, values
        self.shape, self.ndim, self.size, self.dtype = values.shape, values.ndim, values.size, values.dtype.name

    def __repr__(self):
        return self.text


def source(value):
    """As `repr`, which spells some complex numbers in ways that do not read back."""
    if isinstance(value, complex):
        return f"complex({value.real}, {value.imag})"
    if isinstance(value, list):
        return f"[{', '.join(map(source, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(source, value))}{',' * (len(value) == 1)})"
    return repr(value)


def _literal(values, module="np"):
    dtype = values.dtype.name
    if values.size == 0:
        return f"{module}.zeros({values.shape}, {dtype!r})"
    period = values.reshape(-1)[: Draw.PERIOD]
    if values.size > Draw.PERIOD and np.resize(period, values.shape).tobytes() == values.tobytes():
        return f"{module}.array(numpy.resize({_literal(period, 'numpy')}, {values.shape}))"
    return f"{module}.array({source(values.tolist())}, {dtype!r})"


def _layouts(values, writable):
    """Ways to spell the values, each as a function."""
    ways = [lambda: _literal(values)] * 4
    ways.append(lambda: _literal(np.stack([np.ones_like(values), values])) + "[1, ...]")
    if values.ndim > 0:
        ways.append(lambda: _literal(values[::-1]) + "[::-1]")
        ways.append(lambda: _literal(values.repeat(2, -1)) + "[..., ::2]")
        ways.append(lambda: f"({'~' + _literal(~values) if values.dtype == bool else '-' + _literal(-values)})")
    if values.ndim > 1:
        ways += [lambda: _literal(values.T) + ".T"] * 2
    if values.ndim > 0 and values.size > 0 and values.tobytes() == values.flat[0].tobytes() * values.size:
        element = values.flat[0].item()
        ways += [lambda: f"np.full({values.shape}, {source(element)}, {values.dtype.name!r})"] * 8
        if not writable:
            ways += [lambda: f"np.broadcast_to({_literal(np.array(values.flat[0]))}, {values.shape})"] * 8
    return ways


class Draw(random.Random):
    """The arguments of one call. A plain draw keeps to few types and layouts, so that calls share kernels."""

    #: A larger array repeats so many elements, which keeps its text short.
    PERIOD = 37

    def __init__(self, seed, plain, may_err):
        super().__init__(seed)
        self.plain, self._seed, self._may_err = plain, seed, may_err
        self._types, self._errors = random.Random(seed), random.Random(f"{seed} errors")
        #: The arguments so far, by name; the arrays among them; and the optional parameters that must be given.
        self.given, self.operands, self.required = {}, [], set()
        #: A function that gives NumPy's result for the arguments so far, or None if it raises.
        self.result = None

    def begin(self, parameter):
        """Each parameter has streams of its own, so that a draw with a bad value differs little from one without."""
        self.seed(f"{self._seed} {parameter}")
        self._types.seed(f"{self._seed} {parameter} types")

    @property
    def first(self):
        """The first array that was drawn."""
        return self.operands[0] if self.operands else Operand("", np.zeros(3))

    def chance(self, probability):
        return self.random() < probability

    def among(self, *options):
        return self.choice(options)

    def errs(self):
        """Whether to give a bad value. A call gets one at most, since either of two errors would be right."""
        if self._may_err and self._errors.random() < 0.5:
            self._may_err = False
            return True
        return False

    def word(self, *options):
        return "bogus" if self.errs() else self.choice(options)

    def flag(self):
        return self.chance(0.5)

    def count(self, most=4):
        return -1 if self.errs() else self.randint(int(self.plain), most)

    def dtype(self, dtypes=DTYPES):
        if self.plain:
            return next((each for each in ("float64", "int64") if each in dtypes and self.chance(0.9)), dtypes[0])
        return self._types.choice(dtypes)

    def shape(self, ndim=None):
        """`ndim` is a rank, a list of ranks to choose from, or None for any."""
        ranks = [ndim] if isinstance(ndim, int) else ndim or [0, 1, 1, 1, 2, 2, 2, 3]
        if self.plain:
            return (2, 2, 3, 3)[4 - (2 if 2 in ranks else ranks[0]) :]
        extents = [self.choice([0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 5]) for _ in range(self.choice(ranks))]
        if extents and self.chance(0.08):
            extents[self.randrange(len(extents))] = self.among(17, 33, 130)
        return tuple(extents)

    def shape_into(self, shape):
        """A shape that broadcasts to the given one."""
        if self.errs():
            return (*shape[:-1], 7)
        if self.plain or self.chance(0.5):
            return tuple(shape)
        return tuple(self.among(1, extent, extent) for extent in shape[self.randint(0, len(shape)) :])

    def element(self, dtype, special=0.0):
        """A Python number that the type holds; with the given probability, one of its extremes."""
        kind = np.dtype(dtype).kind
        if kind == "b":
            return self.flag()
        if kind == "c":
            return complex(*(self.element(np.finfo(dtype).dtype, special / 2) for _ in range(2)))
        if kind == "f":
            if self.chance(special):
                large = {2: 300.0, 4: 2.0**24 + 2, 8: 2.0**53 + 2}[np.dtype(dtype).itemsize]
                return self.among(math.nan, math.nan, math.inf, -math.inf, 0.0, -0.0, large, -large, 2.0**-14)
            return self.among(0.1, -0.7, 1.0, 0.0) if self.chance(0.25) else self.randint(-24, 24) / 4
        limits = np.iinfo(dtype)
        if self.chance(special):
            return self.among(limits.min, limits.max, limits.max - 1, limits.max // 2 + 1)
        return self.randint(max(limits.min, -6), 9)

    def values(self, shape, dtype, special=None):
        """A NumPy array."""
        special = self.among(0, 0.1, 0.4) if special is None else special
        count = 1 if not self.plain and self.chance(0.06) else min(math.prod(shape), self.PERIOD) or 1
        return np.resize(np.array([self.element(dtype, special) for _ in range(count)], dtype), shape)

    def spell(self, values, *, own=False):
        """These values in some layout, or as a host's array, list or number. `own` asks for np's, writable."""
        values = np.asarray(values)
        if self.plain:
            text = _literal(values)
        elif not own and self.chance(0.4 if values.ndim == 0 else 0.1):
            if self.flag() and values.size <= self.PERIOD:
                text, values = source(values.tolist()), np.array(values.tolist())
            else:
                text = _literal(values, "numpy") + "[()]" * (values.ndim == 0 and self.flag())
        elif not own and values.ndim == 0 and self.flag():
            text = _literal(values[None]) + "[0]"
        else:
            text = self.choice(_layouts(values, own))()
        self.operands.append(Operand(text, values))
        return self.operands[-1]

    def array(self, shape=None, dtypes=DTYPES, *, ndim=None, special=None, own=False):
        shape = self.shape(ndim) if shape is None else shape
        return self.spell(self.values(shape, self.dtype(dtypes), special), own=own)

    def kindred(self, dtypes=DTYPES):
        """Types to draw from: often just the first array's."""
        is_same = self.plain or self._types.random() < 0.5
        return [self.first.dtype] if is_same and self.first.dtype in dtypes else dtypes

    def beside(self, dtypes=DTYPES, shape=None, special=None):
        """An operand that broadcasts to the first array, or to `shape`; often a Python number."""
        if not self.plain and self.chance(0.2):
            return self.number(dtypes, special)
        shape = self.shape_into(self.first.shape if shape is None else shape)
        return self.array(shape, self.kindred(dtypes), special=special)

    def number(self, dtypes=DTYPES, special=None):
        """A Python number."""
        value = self.element(self.dtype(self.kindred(dtypes)), 0.15 if special is None else special)
        self.operands.append(Operand(source(value), np.array(value)))
        return self.operands[-1]

    def position(self, extent):
        """An index into so many elements, which may count from the end."""
        return self.among(extent, -extent - 1) if extent == 0 or self.errs() else self.randrange(-extent, extent)

    def positions(self, extent, shape=None):
        """An array of them."""
        shape = self.shape([0, 1, 1, 2]) if shape is None else shape
        values = np.array([self.position(extent) for _ in range(min(math.prod(shape), self.PERIOD) or 1)])
        dtype = self.dtype(["int64", "int64", "int32", "int16"] + ["uint8"] * bool(values.min() >= 0))
        return self.spell(np.resize(values, shape).astype(dtype))

    def axis(self, ndim=None):
        return self.position(self.first.ndim if ndim is None else ndim)

    def axes(self, ndim=None, count=None):
        """A tuple of distinct axes."""
        ndim = self.first.ndim if ndim is None else ndim
        chosen = self.sample(range(ndim), self.randint(0, ndim) if count is None else min(count, ndim))
        if self.errs():
            chosen = [*chosen[:-1], self.among(ndim, *chosen[:1])]
        return tuple(axis - ndim * (axis < ndim and self.chance(0.3)) for axis in chosen)

    def extent(self):
        """The first array's extent along the argument `axis`, or without one, its size."""
        axis = self.given.get("axis")
        if axis is None:
            return self.first.size
        return self.first.shape[axis] if -self.first.ndim <= axis < self.first.ndim else 1

    def slice(self):
        ends = (self.among(None, self.randint(-6, 6)) for _ in range(2))
        return slice(*ends, 0 if self.errs() else self.among(None, None, 1, 2, -1, -2))
