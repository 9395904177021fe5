"""The ways to run a whole program: its own source under NumPy, lazy_array or CuPy, or a port to JAX or Numba."""

import importlib
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

import lazy_array as xp
import numpy
from programs import Program
from programs.table import Array, Results


@dataclass(frozen=True)
class Runner:
    title: str
    module: ModuleType
    wait: Callable[[Results], object] = lambda _: None
    to_numpy: Callable[[Array], Array] = numpy.array
    ports: ModuleType | None = None

    def runs(self, program: Program) -> bool:
        return self.ports is None or hasattr(self.ports, program.function.__name__)

    def prepared(self, program: Program, size: str) -> Callable[[], Results]:
        """One call of the program and the wait for it, with new inputs in place."""
        arguments = program.arguments(self.module, size)
        self.wait(tuple(arguments))

        def call() -> Results:
            if self.ports is None:
                results = program.function(self.module, *arguments)
            else:
                results = getattr(self.ports, program.function.__name__)(*arguments)
            self.wait(results)
            return results

        return call

    def timed(self, program: Program, size: str) -> tuple[float, Results]:
        call = self.prepared(program, size)
        start = time.perf_counter()
        results = call()
        return time.perf_counter() - start, tuple(map(self.to_numpy, results))


def wait_for_ours(results: Results) -> None:
    xp.eval(*(each for each in results if isinstance(each, xp.ndarray)))
    xp.synchronize()


def cupy_runner() -> Runner:
    cupy = importlib.import_module("cupy")
    return Runner("CuPy", cupy, lambda _: cupy.cuda.Device().synchronize(), cupy.asnumpy)


def jax_runner() -> Runner:
    # JAX would otherwise take most of a GPU's memory from the others.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    ports = importlib.import_module("ports.for_jax")
    return Runner("JAX", ports.jnp, ports.jax.block_until_ready, ports=ports)


def numba_runner() -> Runner:
    return Runner("Numba", numpy, ports=importlib.import_module("ports.for_numba"))


NUMPY, OURS = Runner("NumPy", numpy), Runner("ours", xp, wait_for_ours)
RIVALS = {"cupy": cupy_runner, "jax": jax_runner, "numba": numba_runner}
