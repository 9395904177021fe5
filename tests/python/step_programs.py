"""Draws time loops in NumPy's style: stencils, borders, rolls, padding, slabs and masks, with reads along the way."""

import random

import numpy

SHAPES = {1: [(1100,), (1537,)], 2: [(33, 40), (48, 67), (16, 130)], 3: [(17, 18, 20), (32, 33, 34)]}


def index(parts):
    return "[" + ", ".join(parts) + "]"


class Program:
    """`text` defines `run(np, a, b, c, f, mask)`. Its arithmetic is exact or elementwise, so its bits are fixed."""

    def __init__(self, seed, scale=1):
        self.draw = draw = random.Random(seed)
        shape = draw.choice(SHAPES[draw.choice((1, 2, 2, 2, 3))])
        self.shape = (*shape[:-1], shape[-1] * scale)
        self.dtype = numpy.dtype(draw.choice(("float32", "float64", "int64", "int64")))
        self.slabs = draw.choice((2, 3, 5, 9))
        self.rounds = draw.choice((1, 2, 3, 7, 24))
        kinds = [self.interior] * 4 + [self.border] * 3 + [self.whole] * 2
        kinds += [self.slab_round, self.masked, self.thick, self.swap, self.look, self.temporary]
        body = [line for _ in range(draw.randint(1, 5)) for line in draw.choice(kinds)()]
        start = ["seen, w = [], a", f"trace = np.zeros(({self.rounds}, *a.shape[1:]), a.dtype)"]
        start += [draw.choice(("pass", "pass", "a = a + b", "b = np.zeros_like(b)"))]
        lines = [*start, f"for t in range({self.rounds}):", *("    " + line for line in body)]
        lines += ["return " + draw.choice(("[a, b, c, f, trace, *seen]", "[*seen[::-1], trace, c, f, a]"))]
        self.text = "def run(np, a, b, c, f, mask):\n" + "".join(f"    {line}\n" for line in lines)

    def results(self, module):
        generator = numpy.random.default_rng(0)
        shapes = [self.shape] * 3 + [(self.slabs, *self.shape)]
        arrays = [generator.uniform(-9, 9, each).astype(self.dtype) for each in shapes]
        scope = {}
        exec(self.text, scope)
        with numpy.errstate(all="ignore"):
            results = scope["run"](module, *map(module.array, [*arrays, generator.random(self.shape) < 0.3]))
        return [numpy.array(each) for each in results]

    def name(self):
        return self.draw.choice("abc")

    def weight(self):
        return self.draw.choice((1, -1, 2, "t") if self.dtype.kind == "i" else (0.25, -0.5, 0.1, "(1 / (t + 2))"))

    def sum_of(self, term):
        return " + ".join(f"{self.weight()} * {term()}" for _ in range(self.draw.randint(1, 4)))

    def interior(self):
        draw = self.draw
        margins = [(draw.choice((0, 1, 1, 2)), draw.choice((0, 1, 1, 3))) for _ in self.shape]

        def part(name, moves):
            shifts = [draw.randint(-before, after) if moves else 0 for before, after in margins]
            return name + index(f"{b + s}:{(s - a) or ''}" for (b, a), s in zip(margins, shifts, strict=True))

        value = self.sum_of(lambda: part(draw.choice("abcw"), True))
        return [f"{part(self.name(), False)} {draw.choice(('=', '+=', '-='))} {value}"]

    def border(self):
        draw, target = self.draw, self.name()
        axis = draw.randrange(len(self.shape))
        rest = draw.choice((":", ":", "1:-1"))

        def side(name, place):
            return name + index(place if each == axis else rest for each in range(len(self.shape)))

        place, source = draw.choice((("0", "1"), ("-1", "-2"), ("0", "-2"), (":2", "3:5"), ("-1", "0")))
        return [f"{side(target, place)} = {draw.choice(('t', side(target, source), side(self.name(), source)))}"]

    def moved(self, name):
        draw, rank = self.draw, len(self.shape)
        axis = draw.randrange(rank)

        def along(part):
            return name + index(part if each == axis else ":" for each in range(rank))

        width = draw.randint(1, 2)
        window = index(f"{s}:{(s - 2 * width) or ''}" for s in (draw.randint(0, 2 * width) for _ in range(rank)))
        mode = draw.choice(("constant", "edge", "wrap", "reflect", "symmetric"))
        shifts = tuple(draw.choice((0, 1, -1, 1, -1, 3, 7, -9)) for _ in range(rank))
        return draw.choice(
            (
                name,
                f"np.roll({name}, {shifts}, axis={tuple(range(rank))})",
                f"np.roll({name}, t - 2, axis={axis})",
                f"np.pad({name}, {width}, mode='{mode}'){window}",
                f"np.concatenate([{along(':1')}, {along('2:')}, {along('-1:')}], axis={axis})",
            )
        )

    def whole(self):
        name, value = self.name(), self.sum_of(lambda: self.moved(self.draw.choice("abcw")))
        return [self.draw.choice((f"{name} += {value}", f"{name} = {value}", f"{name}[...] = {value}"))]

    def slab_round(self):
        draw, slabs = self.draw, range(self.slabs)
        order = [draw.randrange(-self.slabs, self.slabs) for _ in slabs]
        lines = [f"f[{k}] = {self.moved(f'f[{k}]')}" for k in slabs if draw.random() < 0.9]
        lines += [f"g = f[{order}]", f"{self.name()} = {'f.sum(axis=0)' if self.dtype.kind == 'i' else 'f[0] - f[-1]'}"]
        lines += [f"f[{k}] += {self.weight()} * ({self.name()} - f[{k}])" for k in slabs if draw.random() < 0.8]
        stacked = f"f = np.stack([{', '.join(self.moved(f'g[{k}]') for k in slabs)}])"
        endings = "f[:, mask] = g[:, mask]", "f[..., mask] = t", stacked, "seen.append(g[:, mask])"
        return [*lines, draw.choice(endings)]

    def masked(self):
        return [f"{self.name()}[mask] = {self.name()}[mask] * {self.weight()}"]

    def thick(self):
        place, source = self.draw.choice(((":-6", "6:"), ("5:9", "4:8"), ("t % 8", "t % 8 + 1"), ("1:9:2", "0:8:2")))
        return [f"{self.name()}[{place}] = {self.weight()} * {self.name()}[{source}]"]

    def swap(self):
        first, second = self.draw.sample("abc", 2)
        return [f"{first}, {second} = {second}, {first}"]

    def look(self):
        name, corner = self.name(), index("3" for _ in self.shape)
        return [
            self.draw.choice(
                (
                    f"trace[t] = {name}[7]",
                    f"seen.append({name}.copy())",
                    f"seen.append({name}.max())",
                    f"seen.append({name}{corner}.item())",
                    f"seen.append({name}.min().item())",
                )
            )
        ]

    def temporary(self):
        return [f"w = {self.name()} - {self.weight()} * {self.name()}"]
