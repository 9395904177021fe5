"""Random programs of views, copies and writes. Each is source text, in which `np` is either module."""

import math
import random

import numpy

SHAPES = [(12,), (24,), (3, 4), (4, 4), (6, 1), (2, 3, 4), (3, 3, 2), (2, 1, 3, 2)]
RECORD = "numpy.dtype([('tag', 'i4'), ('pair', 'i8', (2,)), ('count', 'i8')], align={})"


def scope_for(module):
    """NumPy may read a value or an index while it overwrites it, and exports its own memory, so `kept` copies there."""
    kept = numpy.array if module is numpy else lambda values: values
    return {"np": module, "numpy": numpy, "kept": kept, "run": getattr(module, "eval", lambda *arrays: None)}


def overlaps_itself(array):
    offsets = sum(along * stride for along, stride in zip(numpy.indices(array.shape), array.strides, strict=True))
    return numpy.unique(offsets).size < array.size


class Program(random.Random):
    """It runs under NumPy as it is drawn, so that each statement suits the arrays so far."""

    def __init__(self, seed, borrows=False):
        super().__init__(seed)
        self.scope, self.names, self.borrows = scope_for(numpy), [], borrows
        #: Each statement, with the class of the exception that it raises under NumPy, if any.
        self.lines = []

    def __str__(self):
        return "\n".join(line if error is None else f"{line}  # raises {error.__name__}" for line, error in self.lines)

    def state(self, line):
        try:
            exec(line, self.scope)
            self.lines.append((line, None))
        except (ValueError, IndexError) as error:
            self.lines.append((line, IndexError if isinstance(error, IndexError) else ValueError))
        return self.lines[-1][1] is None

    def name(self, text):
        if self.state(f"v{len(self.lines)} = {text}"):
            self.names.append(f"v{len(self.lines) - 1}")

    def pick(self, suits=lambda array: True):
        """One of the arrays, more often a late one, which makes chains long."""
        names = [each for each in self.names if type(self.scope[each]) is numpy.ndarray and suits(self.scope[each])]
        if not names:
            return None, None
        name = self.choice(names[-2:] if self.random() < 0.5 else names)
        return name, self.scope[name]

    def permutation(self, count):
        return self.sample(range(count), count)

    def go_on(self, count):
        weights = {self.view: 8, self.reader: 4, self.write: 11, self.bad_write: 1, self.observe: 2}
        for step in self.choices(list(weights), weights.values(), k=count):
            step()

    def start(self, kinds=("numbers",)):
        shape, kind = self.choice(SHAPES), self.choice(kinds)
        # A device cannot read packed structs where they lie.
        self.borrows = self.borrows and kind != "structs"
        host = f"(numpy.arange({math.prod(shape)}) * 7 % 31).reshape({shape})"
        if kind == "complex":
            host = f"({host} * (1 + 2j))"
        elif kind == "structs":
            host = f"{host}.astype({RECORD.format(self.random() < 0.5)})"
        turned = f"{host}.transpose({self.permutation(len(shape))})"
        ways = [f"np.array({host})", f"np.array({host}, order='F')", f"np.array({turned})"]
        if kind == "numbers":
            ways += [f"np.array({host}) + 1", f"np.ones({shape}, int, order={self.choice('CF')!r})"]
        self.name(f"np.asarray({turned}, copy=False)" if self.borrows else self.choice(ways))

    def position(self, extent):
        """An integer, which may be one that the device holds."""
        at = self.randrange(-extent, extent)
        scores = [int(each == at % extent) for each in range(extent)]
        return self.choice([str(at)] * 4 + [f"np.argmax(np.array({scores}))", f"np.array([{at}, 0])[0]"])

    def element(self, name, array):
        return f"{name}[{', '.join(map(self.position, array.shape)) or '()'}]"

    def range_of(self, extent):
        step = self.choice([1, 1, 1, -1, 2, -2, 3])
        low, high = self.choice([0, 0, 1, self.randint(0, extent)]), self.choice([extent, extent, extent - 1])
        return f"{low}:{high}:{step}" if step > 0 else f"{high}:{low - 1 if low else ''}:{step}"

    def basic_items(self, array):
        items = []
        for extent in array.shape[: self.randint(0, array.ndim)]:
            items += ["None"] * (self.random() < 0.1)
            items.append(self.position(extent) if extent and self.random() < 0.3 else self.range_of(extent))
        return items + ["..."] * (not items or self.random() < 0.2)

    def advanced_items(self, name, array):
        """Index arrays with repeats, or a mask, which may come from the array's own values."""
        if array.ndim == 0 or array.size == 0:
            return ["..."]
        if array.dtype.kind == "i" and self.random() < 0.3:
            return [self.choice([f"{name} % 3 == 1", f"{name} > {name}.mean()", f"kept({name} % {len(array)})"])]
        items, count = [self.range_of(extent) for extent in array.shape], self.randint(1, 4)
        for axis in self.sample(range(array.ndim), self.randint(1, min(2, array.ndim))):
            extent = array.shape[axis]
            items[axis] = f"np.array({[self.randrange(-extent, extent) for _ in range(count)]})"
        if self.random() < 0.3:
            items = [each if ":" in each else ":" for each in items]
            items[axis] = f"np.array({[self.random() < 0.6 for _ in range(extent)]})"
        return items

    def extents_for(self, size):
        extents = []
        while size > 1 and len(extents) < 3:
            extents.append(self.choice([each for each in range(1, size + 1) if size % each == 0]))
            size //= extents[-1]
        return tuple(self.sample([*extents, size], len(extents) + 1))

    def view(self):
        """What NumPy makes a view, if it can."""
        name, array = self.pick()
        ways = [f"{name}[{', '.join(self.basic_items(array))}]"] * 5 + [
            f"{name}.transpose({self.permutation(array.ndim)})",
            f"{name}.T",
            f"{name}.reshape({self.extents_for(array.size)}, order={self.choice('CCFA')!r})",
            f"{name}.reshape(-1, copy=False)",
            f"{name}.ravel({self.choice('CFAK')!r})",
            f"np.asarray({name}, order={self.choice('CF')!r})",
            f"np.squeeze({name})",
            f"np.expand_dims({name}, {self.randint(0, array.ndim)})",
        ]
        if array.size < 50:
            ways.append(f"np.broadcast_to({name}, {(2, *(each if each != 1 else 3 for each in array.shape))})")
        if array.dtype.names:
            ways += [f"{name}[{self.choice(array.dtype.names)!r}]"] * 8
        else:
            ways += [f"{name}.real", f"{name}.imag"] * (3 if array.dtype.kind == "c" else 1)
        if array.ndim > 0 and 0 < array.size < 50:
            axis = self.randrange(array.ndim)
            window = f"{self.randint(1, array.shape[axis])}, {axis}, writeable={self.random() < 0.3}"
            ways.append(f"np.lib.stride_tricks.sliding_window_view({name}, {window})")
            # Every other element of one axis, and then a pair of neighbours.
            shape, strides = [*array.shape, 2], [*array.strides, array.strides[axis]]
            shape[axis], strides[axis] = shape[axis] // 2, strides[axis] * 2
            ways += [f"np.lib.stride_tricks.as_strided({name}, {shape}, {strides})"] * (array.shape[axis] > 1)
        if array.ndim > 1:
            first, second = self.sample(range(array.ndim), 2)
            ways.append(f"{name}.diagonal({self.randint(-1, 1)}, {first}, {second})")
            ways += [f"np.einsum('ii...->...i', {name})"] * (array.shape[0] == array.shape[1] and not array.dtype.names)
        self.name(self.choice(ways))

    def reader(self):
        """What keeps the values of the moment."""
        name, array = self.pick()
        order = self.choice("CFAK")
        ways = [f"{name}.copy({order!r})", f"{name}.flatten({order!r})", f"np.zeros_like({name}, order={order!r})"]
        ways.append(f"{name}[{', '.join(self.advanced_items(name, array))}]")
        if not array.dtype.names:
            ways += [f"{name} * 2 + 1", f"{name} - np.flip({name})", f"{name}.sum()"]
            ways += [self.element(name, array)] if array.size > 0 else []
        self.name(self.choice(ways))

    def value_for(self, name, part):
        """A number, or values of the part's shape, most of which come from the memory that is written."""
        shape, size = numpy.shape(part), numpy.size(part)
        ways = [str(self.randint(-9, 9)), f"np.arange({size}).reshape({shape})"]
        for other in name, self.pick(lambda array: array.dtype == part.dtype)[0]:
            if other is not None and self.scope[other].size >= size > 0:
                step = self.randint(1, min(2, self.scope[other].size // size))
                first = self.randint(0, self.scope[other].size - (size - 1) * step - 1)
                text = f"{other}.ravel('K')[::{self.choice([1, -1])}][{first}::{step}][:{size}].reshape({shape})"
                ways += [f"kept({text})", f"{text} * 3 + 1", f"{other}.sum()"]
        return self.choice(ways)

    def write(self):
        name, array = self.pick(lambda array: not array.dtype.names and (array.flags.writeable or self.random() < 0.2))
        if name is None:
            return
        if overlaps_itself(array):
            # NumPy does not say in which order it writes.
            self.state(f"{name}[{', '.join(self.basic_items(array))}] = {self.randint(-9, 9)}")
            return
        is_basic = self.random() < 0.6
        items = self.basic_items(array) if is_basic else self.advanced_items(name, array)
        if array.ndim > 0 and array.size > 0 and array.dtype.kind == "i" and self.random() < 0.15:
            items, is_basic = [f"np.argmax({name}) % {len(array)}"], True
        target = f"{name}[{', '.join(items)}]"
        part = eval(target, self.scope)
        value = self.value_for(name, part)
        ways = [f"{target} = {value}"] * 3 + [f"{target} += {value}", f"{target} = {target} * 2 - {value}"]
        if is_basic and type(part) is numpy.ndarray:
            ways += [f"np.copyto({target}, {value})", f"np.add({target}, {value}, out={target})"]
        if array.size > 0 and array.flags.writeable:
            places = [self.randrange(array.size) for _ in range(3)]
            ways.append(self.choice([f"{name}.put({places}, [-1, -2, -3])", f"{name}.flat[{places[0]}] = -4"]))
            first, second = self.element(name, array), self.element(name, array)
            ways.append(f"{first}, {second} = {second}, {first}")
            if array.ndim > 0 and array.dtype.kind == "i":
                ways.append(f"np.add.at({name}, {[each % len(array) for each in places]}, 5)")
        self.state(self.choice(ways))

    def bad_write(self):
        """It raises by the time that the array is read, and changes nothing."""
        name, array = self.pick(lambda array: array.flags.writeable and array.ndim > 0 and array.size > 0)
        if name is not None and not array.dtype.names:
            beyond = self.choice([len(array), -len(array) - 1])
            index = self.choice([f"np.array([0, {beyond}])", f"np.array([{beyond}])[0]"])
            self.state(f"{name}[{index}] {self.choice(['=', '+='])} 99; numpy.array({name})")

    def observe(self):
        """Runs, exports or drops an array, each of which changes who holds which memory."""
        name, _ = self.pick()
        way = self.choice(["run", "export", "drop"])
        if way == "run":
            self.state(f"run({name})")
        elif way == "export":
            # The list keeps it from being picked. An export of borrowed memory sees later writes.
            self.name(f"[numpy.{'array' if self.borrows else 'asarray'}(kept({name}))]")
        elif sum(type(self.scope[each]) is numpy.ndarray for each in self.names) > 2:
            self.names.remove(name)
            self.state(f"del {name}")
