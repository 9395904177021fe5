"""Whole programs, each recorded once and prewarmed into an empty cache, run in strict mode with other arguments.

`--full` tries every combination of them. Each program checks its own result against plain loops.
"""

import itertools
import sys

from harness import BUILD, Case, main

IS_FULL = "--full" in sys.argv

# The recorded run, and what else to try. A size is a side, but for `mlp` a number of examples.
APPLICATIONS = {
    "cg": {"size": 60, "scalar": 10, "rounds": 3},
    "image": {"size": 90, "scalar": 0.8, "rounds": 1},
    "lbm": {"size": 60, "scalar": 0.625, "rounds": 1},
    "mlp": {"size": 256, "batch": 64, "scalar": 1.5, "rounds": 1},
}
OTHER_ROUNDS = {"cg": (1, 7, 41), "image": (2, 3, 5), "lbm": (2, 5, 12), "mlp": (1, 2, 3)}
SCALARS = (0.5, 1, 3)
BATCHES = (37, 100, 700)


def variations(name):
    recorded = APPLICATIONS[name]
    size = recorded["size"]
    choices = {"size": (size * 10, size // 10, size + 1), "scalar": SCALARS, "rounds": OTHER_ROUNDS[name]}
    if "batch" in recorded:
        # One more example than was recorded leaves a last batch of one.
        choices["batch"] = (*BATCHES, recorded["batch"])
    if IS_FULL:
        choices["size"] += (size, size // 3, size * 3)
    combinations = list(itertools.product(*choices.values()) if IS_FULL else zip(*choices.values(), strict=False))
    for evaluates in (1, 0):
        yield from ({**recorded, key: value, "eval": evaluates} for key in choices for value in choices[key])
        yield from (dict(zip(choices, each, strict=True), eval=evaluates) for each in combinations)
        if "batch" in recorded:
            yield {**recorded, "size": size * 10, "batch": max(BATCHES), "eval": evaluates}


def command(name, arguments):
    return [BUILD / "samples" / name, *(f"{key}={value}" for key, value in arguments.items())]


class Applications(Case):
    def check(self, name, recorded_with_eval):
        manifest, cache = self.folder / f"{recorded_with_eval}.manifest", self.folder / f"cache{recorded_with_eval}"
        recording = {"LAZY_ARRAY_RECORD": manifest, "LAZY_ARRAY_DEVICE": "cpu"}
        self.execute(*command(name, {**APPLICATIONS[name], "eval": recorded_with_eval}), env=recording)
        self.lazy_array("prewarm", manifest, env={"LAZY_ARRAY_CACHE_DIR": cache})
        production = {
            "LAZY_ARRAY_STRICT": 1,
            "LAZY_ARRAY_READ_ONLY_CACHE_DIRS": cache,
            "LAZY_ARRAY_CACHE_DIR": "/dev/null/cache",
        }
        for arguments in variations(name):
            with self.subTest(recorded_with_eval=recorded_with_eval, **arguments):
                self.execute(*command(name, arguments), env=production)

    def check_each_recording(self, name):
        for recorded_with_eval in (1, 0) if IS_FULL else (1,):
            self.check(name, recorded_with_eval)

    def test_conjugate_gradients(self):
        self.check_each_recording("cg")

    def test_image_pipeline(self):
        self.check_each_recording("image")

    def test_lattice_boltzmann(self):
        self.check_each_recording("lbm")

    def test_neural_network(self):
        self.check_each_recording("mlp")


if __name__ == "__main__":
    if IS_FULL:
        sys.argv.remove("--full")
    main()
