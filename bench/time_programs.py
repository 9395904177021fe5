"""Times whole programs under NumPy and under lazy_array, and fails if their results differ.

A time is the best of a few calls, with the inputs in place and the wait included. Kernels that are still being compiled
in the background slow a first run: run it again for the steady state.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from types import ModuleType

import lazy_array as xp
import numpy
from programs import PROGRAMS, SIZES, Program, agree
from programs.table import Results


def wait(results: Results) -> None:
    xp.eval(*(each for each in results if isinstance(each, xp.ndarray)))
    xp.synchronize()


def call(program: Program, module: ModuleType, size: str) -> tuple[float, Results]:
    arguments = program.arguments(module, size)
    wait(tuple(arguments))
    start = time.perf_counter()
    results = program.function(module, *arguments)
    if module is xp:
        wait(results)
    return time.perf_counter() - start, tuple(map(numpy.array, results))


def best_call(program: Program, module: ModuleType, size: str) -> tuple[float, Results]:
    first, results = call(program, module, size)
    repeats = min(max(int(0.5 / first), 1), 9)
    return min(call(program, module, size)[0] for _ in range(repeats)), results


def first_call(name: str, size: str) -> float:
    """In a new process, with our cache and the driver's empty."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        caches = {each: f"{folder}/{each}" for each in ("LAZY_ARRAY_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")}
        command = [sys.executable, __file__, size, name, "--once"]
        return float(subprocess.run(command, env=os.environ | caches, stdout=subprocess.PIPE, check=True).stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=SIZES, help="large suits a CPU, and huge a GPU")
    parser.add_argument("names", nargs="*", default=list(PROGRAMS))
    parser.add_argument("--first", action="store_true", help="time our first call in a new process with empty caches")
    parser.add_argument("--once", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.names) - set(PROGRAMS):
        parser.error(f"no program is called {min(unknown)}; there are {', '.join(PROGRAMS)}")
    if options.once:
        print(call(PROGRAMS[options.names[0]], xp, options.size)[0])
        return 0

    speeds, wrong = defaultdict(list), []
    print(f"{'ms':20}{'NumPy':>10}{'ours':>10}{'speed':>8}")
    for name in options.names:
        program = PROGRAMS[name]
        theirs, expected = best_call(program, numpy, options.size)
        if options.first:
            ours = first_call(name, options.size)
        else:
            ours, actual = best_call(program, xp, options.size)
            wrong += [] if agree(expected, actual) else [name]
        speeds[program.group].append(theirs / ours)
        print(f"{name:20}{theirs * 1e3:10.2f}{ours * 1e3:10.2f}{theirs / ours:8.2f}", flush=True)
    print("geometric means:", *(f"{group} {statistics.geometric_mean(each):.2f}" for group, each in speeds.items()))
    if wrong:
        print("results differ from NumPy's:", *wrong, file=sys.stderr)
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
