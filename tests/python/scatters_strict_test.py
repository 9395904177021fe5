"""A small recording of scatters and segments serves large arrays in strict mode, at every repeat."""

import os
import subprocess
import sys
from pathlib import Path

import lazy_array as xp

COMMAND = Path(xp.__file__).parents[2] / "tools/cli/lazy-array"
PROGRAM = """
import sys
import lazy_array as xp
import numpy as np

size, repeats, width = map(int, sys.argv[1:])
generator = np.random.default_rng(1)
target, source = generator.integers(0, size // 5, (2, size))
rank, rows = generator.integers(0, 9, size // 5).astype(float), generator.integers(0, 9, (size, width)).astype(float)
starts = np.array([0, 3, 4, 4, 9, 11])
t, s, r, x, p = map(xp.array, (target, source, rank, rows, starts))
for _ in range(repeats):
    assert np.array_equal(xp.bincount(t, r[s]), np.bincount(target, rank[source]))
    total, expected = xp.array(0 * rows), 0 * rows
    xp.add.at(total, t, x)
    np.add.at(expected, target, rows)
    assert np.array_equal(total, expected)
    assert np.array_equal(xp.add.reduceat(r, p), np.add.reduceat(rank, starts))
"""


def test_a_small_run_covers_a_large_one(tmp_path):
    usual = os.environ | {"LAZY_ARRAY_CACHE_DIR": str(tmp_path / "cache"), "LAZY_ARRAY_HOST": "never"}

    def run(*command, **settings):
        result = subprocess.run(
            command, env=usual | settings, cwd=tmp_path, capture_output=True, text=True, timeout=900
        )
        assert result.returncode == 0, result.stderr

    run(sys.executable, "-c", PROGRAM, "100", "1", "5", LAZY_ARRAY_RECORD="manifest", LAZY_ARRAY_HOST="always")
    run(COMMAND, "prewarm", "manifest")
    run(sys.executable, "-c", PROGRAM, "140000", "4", "12", LAZY_ARRAY_STRICT="1")
