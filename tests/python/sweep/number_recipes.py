"""The recipes of ufuncs, reductions, scans, sorting, searching, sets, products, `linalg` and `fft`."""

import numpy as np
from drawing import COMPLEX, DTYPES, FLOATS, INTEGERS, REALS, Code
from recipes import Unswept, among, array, axis_or_none, beside, flag, mask, one_axis, own_array, word

_SOLVED = ["float64", "float32", *COMPLEX, "int32"]


def _masked_output(d):
    """Without `out`, the other elements would be undefined."""
    d.required.add("out")
    return mask(d)


def _optional(recipe):
    return lambda d: None if d.chance(0.2) else recipe(d)


def _number(d):
    return d.number(REALS)


def _ordered(dtypes=DTYPES, special=None):
    return lambda d: d.spell(np.sort(d.values(d.shape(1), d.dtype(dtypes), special)))


def _sorter(d):
    return d.spell(np.argsort(d.first.values, axis=None, kind="stable"))


def _like_first(dtypes=DTYPES):
    return lambda d: d.array(d.first.shape, d.kindred(dtypes))


def _inner(place):
    """A second factor, whose axis `place` is the first one's last."""

    def recipe(d):
        shape = list(d.shape([1, 2, 2]))
        shape[max(place, -len(shape))] = 7 if d.errs() else (1, *d.first.shape)[-1]
        return d.array(tuple(shape), d.kindred())

    return recipe


def _matrices(square=True, hermitian=False):
    """Well-conditioned ones, so that rounding stays in the last bits."""

    def recipe(d):
        rows = 3 if d.plain else d.randint(0, 4)
        columns = rows + 1 if d.errs() or not (square or d.flag()) else rows
        values = d.values((*[2] * (not d.plain and d.chance(0.3)), rows, columns), d.dtype(_SOLVED), 0)
        if hermitian and rows == columns:
            values = values + values.conj().mT
        return d.spell((values + np.eye(rows, columns) * 40 * np.arange(2, columns + 2)).astype(values.dtype))

    return recipe


def _einsum_operands(d):
    extents = dict(zip("ijk", d.shape(3), strict=True))
    terms = d.given["subscripts"].replace("...", "k").partition("->")[0].split(",")
    return [d.array(tuple(extents[label] for label in term), d.kindred()) for term in terms]


def _fractions(whole):
    def recipe(d):
        one = [whole * each for each in d.sample([0, 0.25, 0.5, 0.9, 1], 2)] + [whole * 2] * d.errs()
        return one[-1] if d.flag() else d.spell(np.array(one, d.dtype([*FLOATS, "int64"])))

    return recipe


def _reals(d):
    return d.beside(REALS)


def _kth(d):
    return d.position(d.extent()) if d.flag() else [d.position(d.extent()) for _ in range(2)]


def _spacings(d):
    if d.flag():
        return d.among([], [2], [0.5], [0.5, 3])
    steps = [np.resize(d.among([1], [1, 3, 2]), extent) for extent in d.first.shape]
    return [d.spell(each.cumsum().astype(d.dtype(["float64", "float32", "int32"]))) for each in steps]


def _weights(dtypes, least):
    """For the observations of `cov`."""

    def recipe(d):
        count = d.first.shape[-1 if d.given.get("rowvar", True) else 0] if d.first.ndim else 1
        return d.spell((abs(d.values((count + d.errs(),), "int64", 0)) + least).astype(d.dtype(dtypes)))

    return recipe


def _quantile_weights(d):
    d.given["method"] = "inverted_cdf"
    return d.spell(abs(d.values(d.first.shape, "int64", 0)) + 1)


def _own_mean(d):
    return d.array(tuple(d.among(1, extent) for extent in d.first.shape), d.kindred(), special=0)


def _bins(d):
    return d.count(5) if d.flag() else _ordered(REALS, 0)(d)


def _plain_bins(d):
    return d.count(4) if d.flag() else sorted(d.sample([-3, -1, 0.5, 2, 4.0], 3))


def _chain(d):
    extents = [d.randint(1, 4) for _ in range(d.randint(3, 5))]
    shapes = [extents[at : at + 2] for at in range(len(extents) - 1)]
    for end, kept in (0, slice(1, None)), (-1, slice(1)):
        shapes[end] = shapes[end][kept] if d.chance(0.3) else shapes[end]
    return [d.array(tuple(shape), d.kindred(), special=0) for shape in shapes]


def _tensor(d):
    return d.spell(
        (np.eye(4) * 40 + d.values((4, 4), "int8", 0))
        .astype(d.dtype(_SOLVED))
        .reshape(d.among((2, 2, 4), (4, 2, 2), (2, 2, 2, 2)))
    )


def _length(d):
    return 0 if d.errs() else d.randint(1, 6)


_SUBSCRIPTS = ["ij,jk", "ij,jk->ki", "ii", "ii->i", "ij->", "ij->ji", "i,i", "i,j", "...i,...i->...", "ij,j,jk"]
_METHODS = word("linear", "inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf",
"hazen",
                "weibull", "median_unbiased", "normal_unbiased", "lower", "higher", "midpoint", "nearest")  # fmt: skip
_FIELDS = Unswept("structs_test.py orders structs by their fields")
_NORMS = among(None, 1, 2, -1, -2, 0, 3, 0.5, np.inf, -np.inf, "fro", "nuc")

OVERRIDES = {
    # Ufuncs and other elementwise functions
    "ufunc": {"where": _masked_output, "x3": beside},
    "divmod modf frexp": {"where": among(True), "out": among((None, None))},
    "ldexp": {"x2": lambda d: d.beside(INTEGERS)},
    "gcd* lcm* bitwise_count": dict.fromkeys(["x", "x1", "a", "array"], array(dtypes=INTEGERS)),
    "ufunc.reduceat": {"array": array(), "axis": one_axis, "FIRST": ["array", "axis"],
                       "indices": lambda d: [abs(d.position([*d.first.shape, 1][0])) for _ in range(3)]},
    "ufunc.reduce": {"where": mask},
    "ufunc.accumulate": {"axis": one_axis},
    "ufunc.outer": {"CALL": "np.{name}({a}, {b})", "b": array(ndim=[0, 1, 1, 2])},
    "ufunc.at": {"a": array(ndim=[1, 1, 2], own=True), "indices": lambda d: d.positions(d.first.shape[0], (3,)),
                 "b": lambda d: d.beside(shape=(3, *d.first.shape[1:])), "FIRST": ["a", "indices", "b"]},
    "where": {"CALL": "np.where({condition}, {x1}, {x2})", "condition": array()},
    "select": {"condlist": lambda d: [d.array(dtypes=["bool"]), mask(d)],
               "choicelist": lambda d: [d.beside(), d.beside()], "default": beside},
    "clip": {"min": _optional(beside), "max": _optional(beside), "a_min": beside, "a_max": beside},
    "round": {"decimals": among(0, 1, 2, -1, -2)},
    "nan_to_num": {"x": own_array, "nan": _reals, "posinf": _optional(_reals), "neginf": _optional(_number)},
    "isclose allclose": {"rtol": among(0, 1e-5, 0.3), "atol": among(0, 1e-8, 1.1, [0.6])},
    "real_if_close": {"tol": among(100, 0.3, 1e17)},
    "packbits": {"a": array(dtypes=["int64", "bool", "uint8"])},
    "unpackbits": {"a": array(dtypes=["uint8"]), "count": among(0, 3, 50, -2)},
    "*packbits": {"axis": axis_or_none, "bitorder": word("big", "little")},
    "i0": {"x": array(dtypes=REALS, special=0)},
    "kaiser": {"beta": among(0, 5, 14.5)},
    "piecewise": {"x": array(), "condlist": lambda d: [mask(d) for _ in range(2)],
                  "funclist": among([1, Code("lambda v: v + v")], [Code("abs"), 0, 1]), "args": among([]),
                  "kw": Unswept("it is passed on")},
    # Reductions and scans
    "apply_over_axes": {"func": among(Code("np.sum"), Code("np.cumsum")), "axes": lambda d: d.axes()},
    "*var *std": {"ddof": among(0, 1, 0.5, 9), "correction": among(0, 1), "mean": _own_mean},
    "*argmin *argmax *cumsum *cumprod cumulative_*": {"axis": axis_or_none},
    "average": {"weights": lambda d: d.array(d.first.shape if d.flag() else d.first.shape[-1:], REALS),
                "returned": flag},
    "*quantile": {"q": _fractions(1)},
    "*percentile": {"q": _fractions(100)},
    "*quantile *percentile *median": {"method": _METHODS, "weights": _quantile_weights,
                                      "overwrite_input": among(False)},
    # Sorting, searching and sets
    "sort argsort": {
        "axis": axis_or_none,
        "kind": word("stable", "mergesort"),
        "stable": among(True),
        "descending": among(False, True),
    },
    "*sort *partition": {"order": _FIELDS},
    "argsort": {"FIRST": ["x", "self", "kind"]},
    "ndarray.sort": {"self": own_array, "axis": one_axis},
    "lexsort": {"keys": lambda d: [d.array(), _like_first()(d)], "axis": one_axis},
    "partition argpartition": {"axis": axis_or_none, "FIRST": ["a", "self", "axis"], "kth": _kth,
                               "kind": word("introselect")},
    "partition": {"THEN": "np.take(r, kth, axis)"},
    "ndarray.partition ndarray.argpartition": Unswept("they call the functions"),
    "argpartition": {"THEN": "np.take(np.take_along_axis(np.asarray(a), r, axis), kth, axis)"},
    "searchsorted": {"x1": _ordered(), "self": lambda d: d.spell(np.sort(d.values(d.shape(1), d.dtype())), own=True),
                     "x2": lambda d: d.number() if d.flag() else d.array(None, d.kindred()),
                     "side": word("left", "right"), "sorter": _sorter},
    "digitize": {"bins": _ordered(REALS, 0), "right": flag},
    "extract": {"condition": array(), "arr": _like_first()},
    "unique": {"return_index": flag, "return_inverse": flag, "return_counts": flag, "axis": axis_or_none,
               "sorted": among(True)},
    "union1d intersect1d set*1d": {"ar1": array(), "ar2": lambda d: d.array(None, d.kindred()),
                                   "assume_unique": among(False), "return_indices": flag},
    "unique_values": {"THEN": "np.sort(r)"},
    "isin": {"x2": lambda d: d.number() if d.flag() else d.array(None, d.kindred()), "assume_unique": among(False),
             "kind": among(None, "sort")},
    "histogram histogram_bin_edges": {"a": array(dtypes=REALS),
                                      "bins": lambda d: _bins(d) if d.plain or d.flag() else d.word("auto", "fd",
                                      "doane", "scott", "rice", "sturges", "sqrt"),
                  "range": among(None, (-2, 3), (0.1, 0.7), (1, 1)), "density": flag, "weights": _like_first(REALS)},
    "histogram2d": {"x": array(ndim=1, dtypes=REALS), "y": _like_first(REALS), "weights": _like_first(REALS),
                    "density": flag,
                    "bins": lambda d: _plain_bins(d) if d.flag() else [_plain_bins(d), _plain_bins(d)],
                    "range": among(None, [(-2, 3), (0, 9.5)])},
    "histogramdd": {"sample": lambda d: d.array((abs(d.count(9)), 2), REALS),
                    "weights": lambda d: d.array(d.first.shape[:1], REALS), "density": flag,
                    "bins": lambda d: d.count(4) if d.flag() else [_plain_bins(d), _plain_bins(d)],
                    "range": among(None, [(-2, 3), None])},
    "bincount": {"x": lambda d: d.spell(abs(d.values(d.shape(1), d.dtype(["bool", *INTEGERS]), 0))),
                 "weights": _like_first(REALS), "minlength": lambda d: d.count(12)},
    "unravel_index": {"indices": lambda d: d.spell(abs(d.values(d.shape(), d.dtype(INTEGERS), 0))),
                      "shape": among((3, 4), (2, 3, 2), (12,), (2, 2)), "order": word("C", "F")},
    "ravel_multi_index": {"mode": among("raise", "wrap", ("clip", "wrap")), "order": word("C", "F"),
                          "dims": among((10, 12), (10, 4)), "multi_index": lambda d: tuple(
        d.spell(abs(d.values((3,), d.dtype(INTEGERS), 0))) for _ in range(2))},
    # Products and numerical functions
    "dot *matmul *matmul__": dict.fromkeys(["b", "x2", "value"], _inner(-2)),
    "inner": {"b": _inner(-1)},
    "vdot": {"b": _like_first()},
    "*vecdot *cross": {"axis": one_axis},
    "kron": {"b": lambda d: d.array(None, d.kindred())},
    "matvec": {"x1": array(ndim=[2, 3]), "x2": _inner(-1)},
    "vecmat": {"x2": _inner(-2)},
    "linalg.multi_dot": {"arrays": _chain},
    "cross": dict.fromkeys(["axisa", "axisb", "axisc"], among(-1, 0)),
    "*cross": {"x1": lambda d: d.array((*d.shape([0, 1]), 3))},
    "*tensordot": {"x2": _like_first(), "axes": lambda d: d.count(2) if d.flag() else (d.axes(),) * 2},
    "einsum": {"subscripts": among(*_SUBSCRIPTS), "operands": _einsum_operands, "optimize": flag},
    "gradient": {"spacings": _spacings, "edge_order": among(1, 2)},
    "trapezoid": {"y": array(), "x": _like_first(), "dx": among(2, 0.5), "axis": one_axis},
    "interp": {"x": array(dtypes=REALS), "xp": lambda d: d.spell(np.unique(d.values(d.shape(1), d.dtype(REALS), 0))),
               "fp": lambda d: d.array(d.given["xp"].shape), "left": _number, "right": _number,
               "period": among(20, -13.5)},
    "polyval": {"p": array(ndim=1), "x": array()},
    "polyadd polysub polymul polydiv polyder polyint": {
        **dict.fromkeys(["a1", "a2", "p", "u", "v"], array(ndim=1, special=0)), "m": lambda d: d.count(3),
        "k": among(2, [1, 2.5, 3])},
    "vander": {"x": array(ndim=1, special=0), "increasing": flag},
    "unwrap": {"p": array(dtypes=REALS), "discont": among(None, 4), "axis": one_axis, "period": among(4, 5, 2.5)},
    "ediff1d": dict.fromkeys(["to_end", "to_begin"], lambda d: d.array(None, d.kindred())),
    "convolve correlate": {"a": array(ndim=1), "v": array(ndim=1), "mode": word("full", "same", "valid")},
    "cov corrcoef": {"m": array(ndim=[1, 2]), "x": array(ndim=[1, 2]), "y": _like_first(), "rowvar": flag,
                     "bias": flag, "ddof": among(0, 1, 2, None), "fweights": _weights(["int64", "float64"], 0),
                     "aweights": _weights(FLOATS, 1), "dtype": among(None, "complex128")},
    # Linear algebra
    "linalg.solve linalg.inv linalg.*det linalg.eig* linalg.matrix_power": {"x": _matrices(), "x1": _matrices()},
    "linalg.cholesky linalg.eig*": {"x": _matrices(hermitian=True), "UPLO": word("L", "U")},
    "linalg.qr linalg.svd* linalg.pinv linalg.matrix_rank linalg.cond": {"x": _matrices(square=False),
        "hermitian": among(False)},
    "linalg.cond": {"p": _NORMS},
    "linalg.lstsq": {"a": _matrices(square=False), "rcond": among(None, -1, 0.6),
                     "b": lambda d: d.array(d.first.shape[:1] + d.among((), (2,)), d.kindred(_SOLVED), special=0)},
    "linalg.tensor[si]*": {"a": _tensor, "b": lambda d: d.array(d.among((2, 2), (4,)), d.kindred(_SOLVED), special=0),
                           "ind": among(1, 2), "axes": among(None, (2,))},
    "linalg.solve": {"x2": lambda d: d.array(d.first.shape[-1:] + d.among((), (2,)), d.kindred(_SOLVED), special=0)},
    "linalg.qr": {"mode": word("reduced", "complete", "r"),
                  "THEN": "(r.Q @ r.R, abs(r.R)) if isinstance(r, tuple) else abs(r)"},
    "linalg.svd": {"full_matrices": flag, "compute_uv": flag,
                   "THEN": "(r.S, r.U.shape, r.Vh.shape) if isinstance(r, tuple) else r"},
    "linalg.eigh": {"THEN": "r.eigenvalues, abs(r.eigenvectors)"},
    "linalg.eig": {"THEN": "np.sort(r.eigenvalues.real), r.eigenvectors.shape"},
    "linalg.eigvals": {"THEN": "np.sort(r.real)"},
    "linalg.pinv linalg.matrix_rank": dict.fromkeys(["rcond", "rtol", "tol"], among(None, 1e-3, 0.97)),
    "linalg.matrix_power": {"n": among(0, 1, 2, 3, -1)},
    "linalg.*norm": {"ord": _NORMS, "x": array(special=0)},
    "linalg.outer": {"x1": array(ndim=[1, 1, 2]), "x2": array(ndim=1)},
    # Transforms
    "fft.*": {"x": array(special=0), "n": _length, "axis": one_axis, "norm": word("backward", "ortho", "forward", None),
              "axes": lambda d: d.axes(), "d": among(1, 0.1, -2.0), "FIRST": ["x", "axes"],
              "s": lambda d: [_length(d) for _ in d.given["axes"]]},
}  # fmt: skip
