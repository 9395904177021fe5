"""The public functions that NumPy also has, and random calls of them."""

import dataclasses
import fnmatch
import inspect
import random
import string
import types

import array_recipes
import lazy_array as xp
import number_recipes
import numpy as np
from drawing import OMIT, Draw, Operand, source
from judging import Call
from lazy_array._registry import ROWS
from recipes import BY_PARAMETER, Unswept

Parameter = inspect.Parameter
_OVERRIDES = [*array_recipes.OVERRIDES.items(), *number_recipes.OVERRIDES.items()]
# These only move elements, so their results have NumPy's bits.
_MOVING = ("_array", "_assembly", "_creation", "_exchange", "_indices", "_ranges", "_views", "lazy_array")
_MOVING_SUBJECTS = ("Making arrays", "Rearranging and splitting", "Joining, repeating and taking")
_SUBJECTS = {f"lazy_array.{row.names[0]}": row.subject for row in ROWS}


@dataclasses.dataclass
class Target:
    """A function. `callee` is the text before its arguments, and `kinds` are further names for recipes to go by."""

    name: str
    callee: str
    ours: object
    theirs: object
    kinds: tuple = ()

    def __post_init__(self):
        module = getattr(inspect.unwrap(self.ours), "__module__", "")
        subject = _SUBJECTS.get(f"{module}.{getattr(self.ours, '__name__', '')}")
        moves = subject in _MOVING_SUBJECTS if subject else module.removeprefix("lazy_array.") in _MOVING
        self.recipes, self.unswept = {**BY_PARAMETER, "VALUES": "exact" if moves else "close"}, None
        # An alias goes by its function's name too.
        names = [self.name, *self.kinds] + [getattr(self.ours, "__name__", "")] * ("." not in self.name)
        for patterns, entry in _OVERRIDES:
            if any(fnmatch.filter(names, pattern) for pattern in patterns.split()):
                if isinstance(entry, Unswept):
                    self.unswept = entry
                else:
                    self.recipes.update(entry)

    def parameters(self):
        """Ours, without the keywords that NumPy lacks."""
        if "CALL" in self.recipes:
            holes = dict.fromkeys(hole for _, hole, _, _ in string.Formatter().parse(self.recipes["CALL"]))
            return [Parameter(hole, Parameter.POSITIONAL_ONLY) for hole in holes if hole not in (None, "name")]
        if not callable(self.ours):
            return [Parameter("self", Parameter.POSITIONAL_ONLY)]
        ours = list(inspect.signature(self.ours).parameters.values())
        if self.callee.startswith("{self}"):
            ours[0] = Parameter("self", Parameter.POSITIONAL_ONLY)
        theirs = [each.name for each in self.their_parameters()]
        if any(each.kind == Parameter.VAR_KEYWORD for each in self.their_parameters()):
            theirs += BY_PARAMETER
        return [
            each
            for each in ours
            if each.name in theirs or each.default is each.empty or each.kind == each.POSITIONAL_ONLY
        ]

    def their_parameters(self):
        return list(inspect.signature(self.theirs).parameters.values())

    def gaps(self):
        """The parameters that have neither a recipe nor a reason."""
        return [] if self.unswept else [each.name for each in self.parameters() if each.name not in self.recipes]

    def draw(self, seed, plain):
        """A call with one fault at most, as far as NumPy's refusals show them, since either of two errors is right."""
        # The plain calls of a function, its aliases and its method are alike, and so need one kernel.
        parameters, seed = self.parameters(), f"{seed} {getattr(self.ours, '__name__', '') if plain else self.name}"
        d = self._arguments(Draw(seed, plain, may_err=False), parameters)
        if not plain and random.Random(seed).random() < 0.15 and not self._is_refused(d, parameters):
            d = self._arguments(Draw(seed, plain, may_err=True), parameters)
        if self._is_refused(d, parameters):
            optional = [p.name for p in parameters if p.default is not p.empty and p.name not in self._first()]
            while any(self._is_dropped(d, parameters, name) for name in optional if name in d.given):
                pass
        return self._call(d, parameters)

    def _is_dropped(self, d, parameters, name):
        """Drops the argument if NumPy refuses the call without it too."""
        value = d.given.pop(name)
        if not self._is_refused(d, parameters):
            d.given[name] = value
        return name not in d.given

    def _first(self):
        return self.recipes.get("FIRST", [])

    def _is_refused(self, d, parameters):
        return self._call(d, parameters).run(np).error is not None

    def _arguments(self, d, parameters):
        first = self._first()
        d.result = lambda: self._call(d, parameters).run(np).results.get("r")
        places = {**{name: place - len(first) for place, name in enumerate(first)}, "out": 1}
        for each in sorted(parameters, key=lambda each: places.get(each.name, 0)):
            d.begin(each.name)
            recipe = self.recipes[each.name]
            # A write to `out` runs by itself, and another type shares no kernel.
            is_drawn = d.chance(0.35) and not (d.plain and each.name in ("out", "where", "dtype"))
            is_wanted = each.default is each.empty or each.name in (*first, *d.required) or is_drawn
            if is_wanted and not isinstance(recipe, Unswept) and (value := recipe(d)) is not OMIT:
                d.given[each.name] = value
        return d

    def _call(self, d, parameters):
        then = self.recipes.get("THEN")
        # An array gets a name, by which it is found again after the call.
        named = {name: value for name, value in d.given.items() if isinstance(value, Operand) or then}
        texts = {name: name if name in named else source(value) for name, value in d.given.items()}
        arguments = []
        for each in parameters:
            if each.name not in texts or each.name == "self":
                continue
            if each.kind == Parameter.VAR_POSITIONAL:
                arguments.append("*" + texts[each.name])
            elif each.kind == Parameter.POSITIONAL_ONLY or each.default is each.empty:
                arguments.append(texts[each.name])
            else:
                arguments.append(f"{each.name}={texts[each.name]}")
        if "CALL" in self.recipes:
            call = self.recipes["CALL"].format(name=self.name, **texts)
        else:
            call = self.callee.format(self="self") + f"({', '.join(arguments)})" * callable(self.ours)
        setup = [f"{name} = {source(value)}" for name, value in named.items()]
        steps = [f"r = {call}", *[f"r = {then}"] * bool(then)]
        return Call(self.name, setup, steps, d.given, d.operands, self.recipes["VALUES"])


def _shared_names(ours, theirs):
    names = getattr(ours, "__all__", dir(ours))
    return [name for name in names if not name.startswith("_") and name in dir(theirs)]


def _of_module(ours, theirs, prefix=""):
    for name in _shared_names(ours, theirs):
        one, other, path = getattr(ours, name), getattr(theirs, name), prefix + name
        if isinstance(one, types.ModuleType):
            yield from _of_module(one, other, path + ".")
        elif isinstance(one, xp.ufunc):
            yield Target(path, f"np.{path}", one, other, ("ufunc",))
            for method in ("reduce", "accumulate", "reduceat", "outer", "at") * (
                isinstance(other, np.ufunc) and one.nin == 2 * one.nout
            ):
                methods = getattr(one, method), getattr(other, method)
                yield Target(f"{path}.{method}", f"np.{path}.{method}", *methods, (f"ufunc.{method}",))
        elif one is not other and one is not xp.ufunc and (callable(one) or hasattr(one, "__getitem__")):
            yield Target(path, f"np.{path}", one, other, ("ufunc",) * isinstance(other, np.ufunc))


def _of_array():
    for name in dir(xp.ndarray):
        one, other = getattr(xp.ndarray, name), getattr(np.ndarray, name, None)
        if name.startswith("__"):
            is_protocol = name not in dir(object) or name in ("__format__", "__reduce__", "__repr__", "__str__")
            if not callable(other) or not (is_protocol or name[2:-2] in ("lt", "le", "eq", "ne", "gt", "ge")):
                continue
        if other is not None:
            yield Target(f"ndarray.{name}", f"{{self}}.{name}", one, other, (name,))


def _of_generators():
    for kind, maker in ("Generator", "default_rng"), ("RandomState", "RandomState"):
        ours, theirs = getattr(xp.random, maker)(0), getattr(np.random, maker)(0)
        for name in _shared_names(ours, theirs):
            callee = f"np.random.{maker}(0).{name}"
            yield Target(f"random.{kind}.{name}", callee, getattr(ours, name), getattr(theirs, name))


TARGETS = [*_of_module(xp, np), *_of_array(), *_of_generators()]
