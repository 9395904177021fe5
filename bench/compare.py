"""Runs lazy_array's benchmark and then each installed peer, and writes a Markdown table and a chart."""

import argparse
import csv
import importlib.util
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

Times = dict[str, float]

HERE = Path(__file__).parent
CPP_PEERS = ("OpenMP", "Eigen", "xtensor")
# With glibc's default allocator the CPU peers spend most of their time in page faults.
ALLOCATOR = (
    "glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=17179869184:glibc.malloc.arena_max=1"
)


def read_times(lines: Iterable[str]) -> Times:
    return {row[0]: float(row[1]) for row in csv.reader(lines) if len(row) == 2}


def run_peer(name: str, command: Sequence[str | Path]) -> Times:
    print(f"timing {name}", file=sys.stderr, flush=True)
    done = subprocess.run(
        command, env=os.environ | {"GLIBC_TUNABLES": ALLOCATOR}, stdout=subprocess.PIPE, text=True, check=False
    )
    if done.returncode != 0:
        print(f"{name} stopped with status {done.returncode}; its later rows are missing", file=sys.stderr)
    return read_times(done.stdout.splitlines())


def compiled_peers(device: str) -> dict[str, list[str | Path]]:
    """The command that builds each C++ or CUDA peer, less its output."""
    sources = HERE / "peers"
    if device == "gpu":
        return {"CUB": ["nvcc", "-O3", "-std=c++17", "-arch=native", sources / "cub.cu"]}
    flags = ["-std=c++20", "-O3", "-march=native", "-ffast-math", "-fopenmp", "-finline-limit=2000", "-DNDEBUG"]
    compiler = ["g++", *flags, f"-I{HERE.parent}", "-isystem/usr/include/eigen3"]
    return {name: [*compiler, sources / f"{name.lower()}.cpp"] for name in CPP_PEERS}


def time_peers(device: str, size: str, scratch: Path, left_out: Sequence[str]) -> dict[str, Times]:
    peers = {
        name: run_peer(name, [sys.executable, HERE / "time_peer.py", name, device, size])
        for name in ("cupy" if device == "gpu" else "numpy", "jax", "torch", "torch.compile")
        if name not in left_out and importlib.util.find_spec(name.partition(".")[0])
    }
    for name, build in compiled_peers(device).items():
        if name in left_out or not shutil.which(build[0]):
            continue
        built = subprocess.run([*build, "-o", scratch / name], stderr=subprocess.PIPE, text=True, check=False)
        if built.returncode == 0:
            peers[name] = run_peer(name, [scratch / name, size])
        else:
            reason = next((line for line in built.stderr.splitlines() if "error" in line), built.stderr)
            print(f"{name} is left out, as it does not build: {reason}", file=sys.stderr)
    return peers


def keep_best(best: Times, latest: Times) -> None:
    for name, time in latest.items():
        best[name] = min(time, best.get(name, time))


def speedups(ours: Times, peers: dict[str, Times]) -> Times:
    """For each workload that a peer has run, the best peer's time over ours."""
    rivals = {name: [times[name] for times in peers.values() if name in times] for name in ours}
    return {name: min(times) / ours[name] for name, times in rivals.items() if times}


def table(ours: Times, peers: dict[str, Times]) -> str:
    gains = speedups(ours, peers)
    rows = [["ms", "lazy_array", *peers, "best peer / ours"], ["---"] + ["---:"] * (len(peers) + 2)]
    for name in ours:
        cells = [f"{times[name]:.3g}" if name in times else "" for times in (ours, *peers.values())]
        rows.append([name, *cells, f"{gains[name]:.2f}" if name in gains else ""])
    text = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    python_peers = {name: times for name, times in peers.items() if name not in CPP_PEERS}
    text += mean_line("Geometric mean, without small", gains)
    if len(python_peers) < len(peers):
        text += mean_line("The same against the Python libraries alone", speedups(ours, python_peers))
    return text


def mean_line(title: str, gains: Times) -> str:
    large = [gain for name, gain in gains.items() if name != "small"]
    return f"\n{title}: {statistics.geometric_mean(large):.2f}\n" if large else ""


def chart(gains: Times) -> str:
    """An SVG with a bar for each workload, on a logarithmic axis: to the right of the line is faster."""
    middle, per_doubling, pitch = 280, 70, 22
    shapes = [f'<text x="{middle}" y="14" text-anchor="middle">best peer / lazy_array</text>']
    for row, (name, gain) in enumerate(gains.items(), start=1):
        length, top = max(-2.0, min(math.log2(gain), 3.5)) * per_doubling, row * pitch + 4
        shapes += [
            f'<text x="4" y="{top + 13}">{name}</text>',
            f'<rect x="{middle + min(length, 0):.0f}" y="{top}" width="{abs(length):.0f}" height="16" '
            f'fill="{"#2a7f62" if gain >= 1 else "#b5483a"}"/>',
            f'<text x="{middle + max(length, 0) + 5:.0f}" y="{top + 13}">{gain:.2f}</text>',
        ]
    height = (len(gains) + 1) * pitch + 6
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="580" height="{height}" style="font:13px sans-serif">\n'
        f'<rect width="580" height="{height}" fill="white"/><path d="M{middle} 22V{height}" stroke="black"/>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", type=Path, help="the lazy_array_bench program")
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("--log2-size", help="2^N elements; the default is 28 on a GPU and 25 on a CPU")
    parser.add_argument("--out", type=Path, default=Path("build"), help="the folder for the table and the chart")
    parser.add_argument("--without", nargs="+", default=[], metavar="PEER", help="peers to leave out")
    parser.add_argument("--rounds", type=int, default=1, help="run everything this often, and keep each best median")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    size = options.log2_size or ("28" if options.device == "gpu" else "25")
    ours: Times = {}
    peers: dict[str, Times] = {}
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "ours.csv"
        command = [options.benchmark, "--log2-size", size, "--csv", results]
        for _ in range(options.rounds):
            subprocess.run(command, env=os.environ | {"LAZY_ARRAY_DEVICE": options.device}, check=True)
            keep_best(ours, read_times(results.read_text().splitlines()))
            for name, times in time_peers(options.device, size, Path(folder), options.without).items():
                keep_best(peers.setdefault(name, {}), times)
    print(f"\n{table(ours, peers)}")
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / f"{options.device}.md").write_text(table(ours, peers))
    (options.out / f"{options.device}.svg").write_text(chart(speedups(ours, peers)))


if __name__ == "__main__":
    main()
