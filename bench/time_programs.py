"""Times whole programs under NumPy, lazy_array and any rivals, and fails if their results differ.

A time is the best of a few calls, with the inputs in place and the wait included. A speed is the other's time over
ours. Kernels that are still being compiled in the background slow a first run: run it again for the steady state.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import tracemalloc
from collections import defaultdict

import lazy_array as xp
from programs import PROGRAMS, SIZES, Program, agree
from programs.table import Results
from rivals import NUMPY, OURS, RIVALS, Runner


def best_call(runner: Runner, program: Program, size: str) -> tuple[float, Results]:
    # The first call may compile, so the second says how many more are worth making.
    results = runner.timed(program, size)[1]
    second = runner.timed(program, size)[0]
    return min([second] + [runner.timed(program, size)[0] for _ in range(min(int(0.5 / second), 8))]), results


def first_call(name: str, size: str) -> float:
    """In a new process, with our cache and the driver's empty."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        caches = {each: f"{folder}/{each}" for each in ("LAZY_ARRAY_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")}
        command = [sys.executable, __file__, size, name, "--once"]
        return float(subprocess.run(command, env=os.environ | caches, stdout=subprocess.PIPE, check=True).stdout)


def costs(program: Program, size: str) -> str:
    """Our launches and plans in one warm call, and the most memory that it and NumPy's hold, inputs included."""
    others = xp.stats().bytes_in_use
    call = OURS.prepared(program, size)
    xp.reset_peak_bytes()
    before = xp.stats()
    call()
    after = xp.stats()
    tracemalloc.start()
    call = NUMPY.prepared(program, size)
    tracemalloc.reset_peak()
    call()
    theirs = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    counts = f"{after.kernels_launched - before.kernels_launched:10}{after.plans_made - before.plans_made:8}"
    return f"{counts}{(after.peak_bytes - others) / 1e6:10.1f}{theirs / 1e6:10.1f}"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=SIZES, help="large suits a CPU, and huge a GPU")
    parser.add_argument("names", nargs="*", help="programs or groups; by default, all")
    parser.add_argument("--first", action="store_true", help="time our first call in a new process with empty caches")
    parser.add_argument("--cupy", action="store_true", help="also time CuPy, on the same source")
    parser.add_argument("--only-cupy", action="store_true", help="time and trust CuPy in place of NumPy")
    parser.add_argument("--jax", action="store_true", help="also time the ports to JAX")
    parser.add_argument("--numba", action="store_true", help="also time the ports to Numba")
    parser.add_argument("--costs", action="store_true", help="also count launches, plans and peak memory")
    parser.add_argument("--once", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    known = [*dict.fromkeys(each.group for each in PROGRAMS.values()), *PROGRAMS]
    if unknown := set(options.names) - set(known):
        parser.error(f"no program or group is called {min(unknown)}; there are {', '.join(known)}")
    wanted = set(options.names or known)
    options.names = [name for name, program in PROGRAMS.items() if wanted & {name, program.group}]
    return options


def main() -> int:
    options = parse_options()
    if options.once:
        print(OURS.timed(PROGRAMS[options.names[0]], options.size)[0])
        return 0

    trusted = RIVALS["cupy"]() if options.only_cupy else NUMPY
    others = [trusted] + [make() for name, make in RIVALS.items() if getattr(options, name)]
    speeds: dict[str, dict[str, list[float]]] = {each.title: defaultdict(list) for each in others}
    wrong = []
    heading = f"{'ms':24}{'ours':>10}" + "".join(f"{each.title:>10}{'speed':>8}" for each in others)
    print(heading + (f"{'launches':>10}{'plans':>8}{'peak MB':>10}{'NumPy MB':>10}" if options.costs else ""))
    for name in options.names:
        program = PROGRAMS[name]
        runners = [each for each in others if each.runs(program)] + ([] if options.first else [OURS])
        calls = {each.title: best_call(each, program, options.size) for each in runners}
        wrong += [f"{name} ({title})" for title, call in calls.items() if not agree(calls[trusted.title][1], call[1])]
        ours = first_call(name, options.size) if options.first else calls[OURS.title][0]
        line = f"{name:24}{ours * 1e3:10.2f}"
        for title, groups in speeds.items():
            if title in calls:
                groups[program.group].append(calls[title][0] / ours)
            line += f"{calls[title][0] * 1e3:10.2f}{calls[title][0] / ours:8.2f}" if title in calls else " " * 18
        print(line + (costs(program, options.size) if options.costs else ""), flush=True)
    for title, groups in speeds.items():
        means = (f"{group} {statistics.geometric_mean(each):.2f}" for group, each in groups.items())
        print(f"geometric means over {title}:", *means)
    if wrong:
        print(f"results differ from {trusted.title}'s:", ", ".join(wrong), file=sys.stderr)
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
