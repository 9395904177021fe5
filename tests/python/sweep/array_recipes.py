"""The recipes of the functions that make, view and assemble arrays, of the array's methods, and of `random`."""

import numpy as np
from drawing import DTYPES, FLOATS, INTEGERS, OMIT, REALS, Code
from recipes import Unswept, among, array, axis_or_none, beside, flag, mask, one_axis, own_array, word

_BINARY = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift", "matmul"]
_PARAMETERS = ["a", "b", "df", "dfnum", "dfden", "nonc", "lam", "mean", "sigma", "mu", "kappa", "shape"]
_COMPARISONS = ["lt", "le", "eq", "ne", "gt", "ge"]


def _parts(d):
    """Arrays that differ along one axis at most."""
    first = d.array()
    axis = d.randrange(first.ndim) if first.ndim and d.flag() else None
    shapes = [[d.count() % 5 if at == axis else n for at, n in enumerate(first.shape)] for _ in range(d.randint(0, 2))]
    return [] if d.errs() else [first, *(d.array(tuple(shape), d.kindred()) for shape in shapes)]


def _several(**options):
    return lambda d: [d.array(**options) for _ in range(d.randint(int(d.plain), 3))]


def _same_size(d):
    extents = [*d.sample(d.first.shape, d.first.ndim), *[1] * d.randint(0, 1)]
    if len(extents) > 1 and d.flag():
        extents[:2] = [extents[0] * extents[1]]
    if extents and d.flag():
        extents[d.randrange(len(extents))] = -1
    return (7, 11) if d.errs() else -1 if d.chance(0.15) else tuple(extents)


def _key(d):
    if d.chance(0.15):
        return d.array(d.first.shape[: d.randint(0, d.first.ndim)], ["bool"])
    items = []
    for extent in d.first.shape[: d.randint(0, d.first.ndim)] + (1,) * d.errs():
        kind = d.randrange(6)
        items += [None] * d.chance(0.1)
        if kind < 4:
            items.append(d.position(extent) if kind < 2 else d.slice())
        elif kind == 4:
            items.append(d.positions(extent, d.among((), (2,), (2,), (3, 1))))
        else:
            items.append(d.array((extent,), ["bool"]))
    items += [Code("...")] * d.chance(0.2) + [1.5] * d.errs()
    return items[0] if len(items) == 1 and d.flag() else tuple(items)


def _assigned(d):
    try:
        shape = d.first.values[eval(repr(d.given["key"]), {"np": np, "numpy": np})].shape
    except (IndexError, ValueError):
        return 1
    return d.beside(shape=shape)


def _flat_key(d):
    return d.among(d.position, d.positions, lambda _: d.slice())(d.first.size)


def _bound(d):
    dtype = d.dtype(["int64", "int64", "float64", "float64", "int8", "float32"])
    return d.number([dtype], 0) if d.chance(0.7) else d.array((), [dtype], special=0)


def _end(d):
    return d.array(d.among((), (), (2,), (1, 2)), special=0) if d.flag() else d.number(special=0)


def _pairs(d, each):
    """One value, one for each side, or those for each axis."""
    return d.choice([each(), (each(),), (each(), each()), [(each(), each()) for _ in range(d.first.ndim or 1)]])


def _sections(d):
    return d.count(3) if d.flag() else [d.randint(-3, 6) for _ in range(d.randint(0, 2))]


def _edge(d):
    shape = list(d.first.shape)
    if shape and -len(shape) <= (axis := d.given.get("axis", -1)) < len(shape):
        shape[axis] = d.randint(0, 2)
    return d.number() if d.flag() else d.array(tuple(shape), d.kindred())


def _along(d):
    shape = [d.first.size] if d.given.get("axis", -1) is None else list(d.first.shape)
    axis = d.given.get("axis", -1) or 0
    if not -len(shape) <= axis < len(shape):
        return d.positions(1, tuple(shape))
    extent, shape[axis] = shape[axis], d.randint(0, 3)
    return d.positions(extent, tuple(shape))


def _same_type_out(d):
    """NumPy's `take` checks the conversion in the wrong direction."""
    result = d.result()
    return OMIT if result is None else d.array(result.shape, [result.dtype.name], own=True)


def _repeats(d):
    if d.plain or d.flag():
        return d.count(3)
    shape = d.among((), (1,), (d.extent(),), (d.extent(),))
    return d.spell(np.resize([d.count(3) for _ in range(7)], shape).astype(d.dtype(["int64", "int8"])))


def _grid_key(d):
    lines = [slice(d.among(None, -1, 0.5), d.among(3, 2.5), d.among(None, 2, 0.5, 3j, 1j)) for _ in range(2)]
    return d.among(lines[0], tuple(lines), tuple(lines[:1]))


def _padding(recipe, *modes):
    return lambda d: recipe(d) if d.given.get("mode", "constant") in modes else OMIT


def _blocks(d):
    heights, widths = ([d.randint(1, 3) for _ in range(d.randint(1, 2))] for _ in range(2))
    rows = [[d.array((height, width + d.errs()), d.kindred()) for width in widths] for height in heights]
    return d.among(rows, rows, rows[0], [rows], [1, rows[0][0]])


def _some_values(d):
    return d.number() if d.flag() else d.array(None, d.kindred())


def _size(d):
    return d.among(None, (3,), (2, 3), 3, (0, 3), -1 if d.errs() else 3)


def _parameter(d):
    return d.among(-1.0 if d.errs() else 0.0, 1, 2.5) if d.flag() else d.spell(np.array([0.5, 2, 3], d.dtype(FLOATS)))


def _chance(d):
    return (
        d.among(1.5 if d.errs() else 0.25, 0.5) if d.flag() else d.spell(np.array([0.5, 0.25, 0.75], d.dtype(FLOATS)))
    )


_MODE = word("raise", "wrap", "clip")
_STATISTICS = ("maximum", "mean", "median", "minimum")
_type_name = among(*DTYPES)
_ORDER = {"order": word("C", "F")}
_SOURCE = {"copy": among(True, None), "ndmin": among(0, 1, 3)}

OVERRIDES = {
    # Creation
    "asarray* array asanyarray ascontiguousarray asfortranarray": _SOURCE,
    "zeros ones empty full eye ndarray": _ORDER,
    "empty empty_like ndarray": {"VALUES": "any"},
    "ndarray": {"CALL": "np.ndarray({shape}, {dtype}, order={order})"},
    "full full_like": {"fill_value": lambda d: d.beside(shape=d.first.shape if d.operands else ())},
    "astype": {"x": own_array},
    "require": {"requirements": among(None, "C", ["F", "W"], ["OWNDATA"], "CF")},
    "arange": {"CALL": "np.arange({start}, {stop}, {step}, dtype={dtype})", "start": _bound, "stop": _bound,
               "step": lambda d: d.among(None, 1) if d.flag() else _bound(d),
               "dtype": lambda d: None if d.flag() else d.dtype()},
    "linspace logspace geomspace": {"start": _end, "stop": _end, "base": among(2, 10.0, 0.5, [2, 3]),
                          "axis": among(0, -1, 1), "VALUES": "close"},
    "eye": {"CALL": "np.eye({N}, {M}, {k}, {dtype}, {order})"},
    "diag_indices": {"ndim": lambda d: d.count(3)},
    "diag_indices_from": {"arr": lambda d: d.array(d.among((3, 3), (2, 2, 2), (2, 3)))},
    "mask_indices": {"mask_func": among(Code("np.triu"), Code("np.tril"))},
    "tril_indices triu_indices": {"m": lambda d: d.count()},
    "meshgrid": {"arrays": _several(ndim=[1, 1, 0, 2]), "indexing": word("xy", "ij"), "THEN": "tuple(r)"},
    "indices": {"dimensions": lambda d: d.shape()},
    "fromfunction": {"function": among(Code("lambda *grids: grids")), "shape": lambda d: d.shape(),
                     "kwargs": Unswept("it is passed on")},
    "frombuffer": {"buffer": lambda d: d.randbytes(d.among(16, 32, 0, 5)), "count": among(-1, 0, 1, 99),
                   "offset": among(0, 16), "dtype": lambda d: d.dtype(INTEGERS)},
    "from_dlpack": {"x": lambda d: Code(f"numpy.array({d.array()})"), "copy": among(True, None)},
    "mgrid": {"CALL": "np.mgrid[{key}]", "key": _grid_key, "VALUES": "close"},
    "ogrid": {"CALL": "np.ogrid[{key}]", "key": _grid_key, "VALUES": "close"},
    "ix_": {"args": _several(ndim=[1, 1, 1, 1, 0, 2], dtypes=["int64", "int8", "bool"])},
    # Views
    "reshape": {"shape": _same_size, "copy": among(True, None)},
    "ndarray.reshape": {"shape": lambda d: [_same_size(d)]},
    "transpose permute_dims": {"axes": lambda d: d.axes(count=d.first.ndim)},
    "ndarray.transpose": {"axes": lambda d: d.choice([list, lambda axes: [axes]])(d.axes(count=d.first.ndim))},
    "moveaxis": dict.fromkeys(["source", "destination"], lambda d: d.axes(count=2) if d.flag() else d.axis()),
    "expand_dims": {"axis": lambda d: d.axis(d.first.ndim + 1) if d.flag() else d.axes(d.first.ndim + 2, 2),
                    "FIRST": ["x", "axis"]},
    "rollaxis": {"axis": one_axis, "start": lambda d: d.axis(d.first.ndim + 1)},
    "trim_zeros": {"filt": array(dtypes=["bool", "bool", "float64"]), "trim": word("fb", "f", "b", "BF")},
    "ndarray.view": {"self": array(dtypes=INTEGERS, own=True), "dtype": lambda d: d.dtype(INTEGERS),
                     "type": Unswept("it names a class")},
    "ndarray.byteswap": {"self": array(dtypes=INTEGERS, own=True), "inplace": flag},
    "ndarray.resize": Unswept("it keeps the size, and views_test.py assigns shapes"),
    "*shares_memory may_share_memory": {"CALL": "np.{name}({a}[{key}], {a}[{other}])", "a": own_array, "key": _key,
                                        "other": _key},
    "isfortran": {"a": own_array},
    "rot90": {"axes": lambda d: d.axes(count=2)},
    "atleast_?d": {"arys": _several()},
    "unstack *split diff": {"axis": one_axis, "indices_or_sections": _sections},
    "broadcast_shapes": {"shapes": lambda d: [d.shape_into((2, 3)) for _ in range(d.randint(0, 3))]},
    "broadcast_to": {"shape": lambda d: (7,) if d.errs() else (2, *(n + 2 * (n == 1) for n in d.first.shape))},
    "broadcast_arrays": {"arrays": lambda d: [d.array(), *(d.beside() for _ in range(d.randint(0, 2)))]},
    "*sliding_window_view": {"window_shape": lambda d: d.choice([d.count(2), [d.count(2) for _ in d.first.shape]]),
                             "writeable": flag},
    "*as_strided": Unswept("NumPy reads outside the array under random strides"),
    # Assembly
    "concatenate stack": {"arrays": _parts, "axis": one_axis},
    "concatenate append delete insert *compress take *_along_axis repeat": {"axis": axis_or_none},
    "hstack vstack dstack column_stack": {"tup": _parts},
    "block": {"arrays": _blocks},
    "resize": {"new_shape": lambda d: d.shape()},
    "*compress": {"FIRST": ["a", "self", "axis"],
                  "condition": lambda d: d.array((d.extent() + d.errs(),), ["bool", "int8"]), "out": _same_type_out},
    "*choose": {**dict.fromkeys(["a", "self"], lambda d: d.spell(d.values(d.shape(), "int64", 0) % (3 + d.errs()),
                own=True)),
                "choices": lambda d: [d.beside(FLOATS) for _ in range(3)], "mode": _MODE, "out": _same_type_out},
    "insert": {"values": lambda d: d.beside(shape=())},
    "append": {"values": lambda d: d.array(d.first.shape if d.flag() else None, d.kindred())},
    "delete insert": {"FIRST": ["arr", "axis"], "obj": lambda d: d.choice(
        [d.position, d.positions, lambda _: d.slice(), lambda extent: d.array((extent,), ["bool"])])(d.extent())},
    "roll": {"shift": lambda d: d.among(d.randint(-7, 7), (1, -2))},
    "tile": {"reps": lambda d: d.count(3) if d.flag() else tuple(d.count(2) for _ in range(d.randint(0, 3)))},
    "repeat": {"FIRST": ["x", "self", "axis"], "repeats": _repeats},
    "pad": {"pad_width": lambda d: _pairs(d, lambda: d.count(4)),
            "mode": word("constant", "edge", "wrap", "reflect", "symmetric", "linear_ramp", *_STATISTICS),
            "constant_values": _padding(lambda d: _pairs(d, d.number), "constant"),
            "stat_length": _padding(lambda d: _pairs(d, lambda: d.randint(1, 4)), *_STATISTICS),
            "end_values": _padding(lambda d: _pairs(d, lambda: d.randint(0, 9)), "linear_ramp"),
            "reflect_type": _padding(among("even", "odd"), "reflect", "symmetric")},
    "diag diagflat": {"v": array()},
    "diff": {"prepend": _edge, "append": _edge},
    "take": {"FIRST": ["x", "self", "axis"], "indices": lambda d: d.positions(d.extent()), "out": _same_type_out,
             "mode": _MODE},
    "take_along_axis": {"FIRST": ["x", "axis"], "indices": _along},
    # Writes
    "copyto": {"dst": own_array, "src": beside, "where": mask},
    "put_along_axis": {"arr": own_array, "FIRST": ["arr", "axis"], "indices": _along,
                       "values": lambda d: d.beside(shape=())},
    "putmask place": {"a": own_array, "arr": own_array, "mask": lambda d: d.array(d.first.shape, ["bool"]),
                      "values": _some_values, "vals": _some_values},
    "put": {"a": own_array, "mode": _MODE, **dict.fromkeys(["ind", "indices"], lambda d: d.positions(d.first.size)),
            **dict.fromkeys(["v", "values"], _some_values)},
    "fill_diagonal": {"a": own_array, "val": _some_values, "wrap": flag},
    "ndarray.fill": {"value": lambda d: d.beside(shape=())},
    "ndarray.__getitem__": {"CALL": "{self}[{key}]", "key": _key},
    "ndarray.__setitem__": {"CALL": "operator.setitem({self}, {key}, {value})", "key": _key, "value": _assigned},
    "ndarray.flat": {"CALL": "({self}.flat[{key}], operator.setitem({self}.flat, {key}, {value}))", "key": _flat_key,
                     "value": lambda d: d.number()},
    # The array's protocols
    **{f"ndarray.__{name}__": {"CALL": f"operator.__{name}__({{self}}, {{value}})", "VALUES": "close"}
       for name in _BINARY + _COMPARISONS + [f"i{name}" for name in _BINARY] + ["contains"]},
    **{f"ndarray.__r{name}__": {"CALL": f"operator.__{name}__({{value}}, {{self}})", "FIRST": ["self"],
                                "VALUES": "close"} for name in _BINARY},
    **{f"ndarray.__{name}__": {"CALL": f"operator.{name}({{self}})", "VALUES": "close"}
       for name in ("neg", "pos", "abs", "invert", "index")},
    **{f"ndarray.__{name}__": {"CALL": f"{name}({{self}})", "self": array(ndim=[0, 0, 0, 1], own=True)}
       for name in ("bool", "int", "float", "complex", "len", "str")},
    "ndarray.__divmod__": {"CALL": "divmod({self}, {value})"},
    "ndarray.__rdivmod__": {"CALL": "divmod({value}, {self})", "FIRST": ["self"]},
    "ndarray.__iter__": {"CALL": "list({self})[:2]"},
    "ndarray.__format__": {"CALL": "format({self}, {text})", "text": among("", ".2f", "5", "d")},
    "ndarray.__copy__": {"CALL": "copy.copy({self})"},
    "ndarray.__deepcopy__": {"CALL": "copy.deepcopy({self})"},
    "ndarray.__reduce__": {"CALL": "pickle.loads(pickle.dumps({self}))"},
    "ndarray.__array__": {"CALL": "numpy.array({self}, {dtype}).tolist()", "dtype": among(None, "complex128")},
    "ndarray.__dlpack__": {"CALL": "numpy.from_dlpack({self}).tolist()"},
    "ndarray.item": {"position": lambda d: list(map(d.position, d.among([], [d.first.size], d.first.shape)))},
    "ndarray.tobytes": {"self": array(special=0, own=True)},
    "ndarray.__repr__": Unswept("it names the class"),
    "ndarray.strides ndarray.base ndarray.*flags": Unswept("the programs of views compare them"),
    "ndarray.device ndarray.to_device ndarray.__dlpack_device__": Unswept("NumPy has one device"),
    "ndarray.__array_*__ ndarray.__delitem__ __array_namespace_info__": Unswept("it takes no values"),
    # Types, text and files
    "result_type": {"arrays_and_dtypes": lambda d: [d.array(own=True), d.number(), _type_name(d)][: d.randint(1, 3)]},
    "can_cast": {"from_": lambda d: _type_name(d) if d.flag() else d.array(own=True), "to": _type_name},
    "finfo": {"type": _type_name, "THEN": "r.bits, float(r.eps), float(r.max), float(r.tiny), r.dtype"},
    "iinfo": {"type": _type_name, "THEN": "r.bits, r.min, r.max"},
    "isdtype": {"dtype": lambda d: Code(f"np.{d.dtype()}"), "kind": word("integral", "real floating", "numeric")},
    "isscalar": {"element": array(ndim=[0, 0, 1])},
    "array_str": {"a": own_array, "max_line_width": among(20, 75), "precision": among(1, 8), "suppress_small": flag},
    "array_repr": Unswept("it names the class"),
    "load save savez savez_compressed ndarray.tofile ndarray.dump*": Unswept("exchange_test.py compares the files"),
    "errstate seterr": Unswept("it takes no values"),
    "vectorize": Unswept("it takes a function, which is traced"),
    # Random numbers
    "random.*": {"VALUES": "any", "size": _size, "loc": _parameter, "scale": _parameter, "replace": flag,
                 "low": among(0, -2.5), "high": _parameter, "extents": lambda d: list(d.shape()), "axis": one_axis,
                 "dtype": lambda d: d.dtype(["float64", "float32", "int32"])},
    "random.*.* random.[a-z]*": {**dict.fromkeys(_PARAMETERS, _parameter), "p": _chance,
                  **dict.fromkeys(["n", "ngood", "nbad", "nsample", "length", "n_children"], lambda d: d.count()),
                  "shuffle": flag,
                  "left": among(0, 1.5), "mode": among(1, 2), "right": among(2, [3, 4, 5]),
                  "method": Unswept("there is one"),
                  "alpha": among([1, 2.5], [0.1], [-1, 2]), "pvals": among([0.5, 0.25, 0.25], [1], [0.75, 0.5, 0]),
                  "colors": among([3, 2], [4])},
    "random.*multivariate_normal": {"mean": among([0, 1], [0]), "cov": among([[2, 1], [1, 2]], [[1, 2], [2, 1]]),
                                    "check_valid": word("raise", "ignore"), "tol": among(1e-8)},
    "random.*integers random.*randint": {"low": among(0, 3, -5, 300, [0, 1, 2]),
                                         "high": among(None, 3, 9, 256, 2**63, [3, 4, 200]),
                                         "dtype": lambda d: d.dtype(REALS)},
    "random.*permutation": {"x": lambda d: d.count() if d.flag() else d.array(ndim=[1, 2, 3])},
    "random.*shuffle": {"x": own_array},
    "random.*choice": {"a": lambda d: d.among(3, 3, 0) if d.flag() else d.array((3,)),
                       "p": among(None, [0.25, 0.25, 0.5], [0.0, 0.0, 1.0], [0.5, 0.5], [1.5, -1.0, 0.5])},
    "random.*seed random.*et_state random.*spawn random.*bit_generator": Unswept("the streams are Philox's"),
    "random.default_rng random.Generator random.RandomState": Unswept("the streams are Philox's"),
}  # fmt: skip
