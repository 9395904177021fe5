"""A few of the random loops and time steps under Oclgrind, which finds no race, bad access or uninitialised read."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# The seeds are those of small arrays. Between them they have edges, slabs, early reads and indices on the device.
PROGRAM = """
import numpy as np, lazy_array as xp
from loop_programs import Loop
from step_programs import Program

def check(wanted, got):
    assert all(np.array_equal(*pair, equal_nan=True) for pair in zip(wanted, got, strict=True))

xp.set_log(True)
for loop in Loop(1, most_rounds=30), Loop(19, most_rounds=30):
    check(loop.run(np), loop.run(xp))
for program in map(Program, (18, 23, 49)):
    check(program.results(np), program.results(xp))

def shrink(module):
    a = module.array(np.arange(60 * 61).reshape(60, 61))
    for k in range(14):
        a[k + 1 :, k:] -= a[k + 1 :, k, None] % 3 * a[k, k:]
    return [np.array(a)]

check(shrink(np), shrink(xp))
"""


@pytest.mark.skipif(shutil.which("oclgrind") is None, reason="Oclgrind is not installed")
@pytest.mark.parametrize("schedule", ["cpu", "gpu"])
def test_random_loops_are_clean(schedule, tmp_path):
    # The simulator takes very long over the barriers of wide groups.
    settings = {"DEVICE": "Oclgrind", "HOST": "never", "SCHEDULE": schedule, "GROUP_SIZE": 32, "CACHE_DIR": tmp_path}
    environment = os.environ | {f"LAZY_ARRAY_{name}": str(value) for name, value in settings.items()}
    findings = tmp_path / "oclgrind.log"
    simulator = ["oclgrind", "--data-races", "--uninitialized", "--compute-units", "2", "--log", findings]
    command = [*simulator, sys.executable, "-c", PROGRAM]
    result = subprocess.run(command, env=environment, cwd=Path(__file__).parent, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-4000:]
    assert "rolled into one" in result.stderr
    assert findings.read_text()[:4000] == ""
