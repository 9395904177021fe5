"""Prints one Python library's time on each workload, as lines of name and milliseconds.

time_peer.py {numpy,cupy,jax,torch,torch.compile} {cpu,gpu} LOG2_SIZE
"""

import functools
import importlib
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from peer_workloads import WORKLOADS, Array, Namespace, shaped


@dataclass(frozen=True)
class Peer:
    xp: Namespace
    upload: Callable[[Any], Any]
    wait: Callable[[Any], Any] = lambda _: None
    compile: Callable[[Any], Any] = lambda function: function


def open_peer(name: str, on_gpu: bool) -> Peer:
    library = importlib.import_module(name.partition(".")[0])
    if name == "numpy":
        return Peer(library, library.asarray)
    if name == "cupy":
        return Peer(library, library.asarray, lambda _: library.cuda.runtime.deviceSynchronize())
    if name == "jax":
        library.config.update("jax_enable_x64", True)
        library.config.update("jax_platforms", "cuda" if on_gpu else "cpu")
        return Peer(library.numpy, library.device_put, library.block_until_ready, library.jit)

    def compile_afresh(function: Callable[..., Array]) -> Array:
        library.compiler.reset()
        return library.compile(function, dynamic=False) if name == "torch.compile" else function

    return Peer(
        library,
        lambda host: library.as_tensor(host, device="cuda" if on_gpu else "cpu"),
        lambda _: library.cuda.synchronize() if on_gpu else None,
        compile_afresh,
    )


def median_milliseconds(run: Callable[[], Any], wait: Callable[[Any], Any]) -> float:
    wait(run())
    times: list[float] = []
    while len(times) < 3 or (sum(times) < 0.2 and len(times) < 2000):
        start = time.perf_counter()
        wait(run())
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e3


def main() -> None:
    name, device, log2_size = sys.argv[1:]
    peer = open_peer(name, device == "gpu")
    numpy = importlib.import_module("numpy")
    noise = numpy.random.default_rng(1).random(1 << int(log2_size), dtype="float32") + numpy.float32(0.1)

    @functools.cache
    def operand(kind: str, position: int) -> Array:
        return peer.upload(shaped(kind, numpy.roll(noise, 1000 * position + 7)))

    for title, workload in WORKLOADS.items():
        function: Any = functools.partial(workload.run, peer.xp)
        # The shape of a selection depends on its data, which jit refuses.
        if (name, title) != ("jax", "select"):
            function = peer.compile(function)
        operands = [operand(kind, position) for position, kind in enumerate(workload.inputs)]
        print(f"{title},{median_milliseconds(functools.partial(function, *operands), peer.wait)}", flush=True)


if __name__ == "__main__":
    main()
