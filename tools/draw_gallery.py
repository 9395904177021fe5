#!/usr/bin/env python3
"""Runs the samples for docs/gallery.md: `tools/dev python tools/draw_gallery.py pictures|times build/samples`.

`pictures` draws their results into docs/figures. `times` prints the page's figures for the default device.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIGURES = Path(__file__).resolve().parent.parent / "docs/figures"
WIDTH = 320
# Those without a picture come last.
TIMED = ["terrain", "heat", "lbm", "image", "kmeans", "nbody", "cg", "mlp", "monte_carlo"]

Result = Mapping[str, Any]


def draw_plate(axes: Axes, result: Result) -> None:
    axes.imshow(result["plate"][:160], cmap="coolwarm")


def draw_speed(axes: Axes, result: Result) -> None:
    f = result["populations"]
    right, down = [0, 1, 0, -1, 0, 1, -1, -1, 1], [0, 0, 1, 0, -1, 1, 1, -1, -1]
    speed = np.hypot(np.tensordot(right, f, 1), np.tensordot(down, f, 1)) / f.sum(0)
    height = len(speed)
    y, x = np.indices(speed.shape)
    speed[np.hypot(y - height // 2, x - height) < height / 8] = np.nan  # The cylinder.
    axes.imshow(speed[1:-1, height // 2 : 2 * height + 4], cmap="magma")


def draw_edges(axes: Axes, result: Result) -> None:
    axes.imshow(result["edges"][:50, :80], cmap="gray")


def draw_clusters(axes: Axes, result: Result) -> None:
    points, centres = result["points"], result["centres"]
    nearest = np.square(points[:, None] - centres).sum(-1).argmin(1)
    x, y, z = points.T
    axes.scatter(x + 0.5 * z, y + 0.4 * z, c=nearest, s=2, linewidths=0, cmap="Dark2")


def draw_bodies(axes: Axes, result: Result) -> None:
    x, y, z, _ = result["bodies"].T
    axes.scatter(x, y, c=z, s=3, linewidths=0, cmap="viridis")


# Each sample's arguments, which are smaller than its defaults, and how its result is drawn.
PICTURES: dict[str, tuple[list[str], Callable[[Axes, Result], None]]] = {
    "heat": (["256"], draw_plate),
    "lbm": (["size=64", "rounds=1200"], draw_speed),
    "image": (["size=270"], draw_edges),
    "kmeans": (["8000"], draw_clusters),
    "nbody": (["3000"], draw_bodies),
}


def draw_pictures(programs: Path, scratch: Path) -> None:
    from matplotlib.figure import Figure
    from PIL import Image

    def save(name: str, source: Path) -> None:
        picture = Image.open(source).convert("RGB")
        picture.resize((WIDTH, WIDTH * 5 // 8), box=(0, 0, picture.width, picture.width * 5 // 8)).quantize(64).save(
            FIGURES / f"sample_{name}.png", optimize=True
        )

    subprocess.run([programs / "terrain", "-o", scratch / "terrain.ppm"], check=True, stdout=subprocess.DEVNULL)
    save("terrain", scratch / "terrain.ppm")
    for name, (arguments, draw) in PICTURES.items():
        subprocess.run([programs / name, *arguments, "-o", scratch / "result.npz"], check=True)
        figure = Figure(figsize=(3.2, 2), dpi=200)
        axes = figure.add_axes((0, 0, 1, 1))
        with np.load(scratch / "result.npz") as result:
            draw(axes, result)
        axes.set_aspect("equal", adjustable="datalim")
        axes.set_axis_off()
        figure.savefig(scratch / "figure.png")
        save(name, scratch / "figure.png")


def print_times(programs: Path, scratch: Path) -> None:
    """Of each sample's second run at its default size, since the first compiles."""
    print("| Sample | Launches | In kernels, ms |\n|---|---:|---:|")
    settings = os.environ | {"LAZY_ARRAY_PROFILE": str(scratch / "trace.json"), "LAZY_ARRAY_HOST": "never"}
    for name in TIMED:
        for _ in range(2):
            subprocess.run([programs / name], check=True, capture_output=True, cwd=scratch, env=settings)
        events = json.loads((scratch / "trace.json").read_text())["traceEvents"]
        times = [event["dur"] / 1000 for event in events if event.get("cat") == "kernel"]
        print(f"| `{name}` | {len(times)} | {sum(times):.1f} |", flush=True)


if __name__ == "__main__":
    jobs = {"pictures": draw_pictures, "times": print_times}
    if len(sys.argv) != 3 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        jobs[sys.argv[1]](Path(sys.argv[2]).resolve(), Path(folder))
