"""Devices and drivers unlike ours, as mock_driver.c makes them out of the first of two PoCL devices."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import lazy_array as xp
import pytest

COMMAND = Path(xp.__file__).parents[2] / "tools/cli/lazy-array"
FULL_NAME = "Mock (Portable Computing Language, driver 0.9)"
ADD = "print(xp.current_device().name, (xp.arange(3) + 1).tolist())"


@pytest.fixture(scope="module")
def mock(tmp_path_factory):
    library = tmp_path_factory.mktemp("mock") / "mock_driver.so"
    source = Path(__file__).with_name("mock_driver.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    return library


@pytest.fixture
def run(mock, tmp_path):
    """Runs Python source, or the command with a list of words, where the mock is a GPU beside a tested CPU."""
    vendors = tmp_path / "vendors"
    vendors.mkdir()
    (vendors / "pocl.icd").write_text("libpocl.so.2\n")
    usual = {name: value for name, value in os.environ.items() if not name.startswith(("LAZY_ARRAY_", "OCL_ICD_"))}
    usual |= {"LD_PRELOAD": mock, "OCL_ICD_VENDORS": vendors, "POCL_DEVICES": "pthread pthread", "MOCK_GPU": 1}
    usual |= {"LAZY_ARRAY_CACHE_DIR": tmp_path / "cache", "LAZY_ARRAY_HOST": "never"}

    def run(program, status=0, **settings):
        if isinstance(program, str):
            command = [sys.executable, "-c", "import numpy as np, lazy_array as xp\n" + textwrap.dedent(program)]
        else:
            command = [COMMAND, *program]
        environment = {name: str(value) for name, value in (usual | settings).items()}
        result = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.mark.parametrize(("fault", "cause"), [("skip", "it got a sum wrong"), ("abort", "it crashed in a sum")])
def test_a_driver_that_fails_is_refused_by_name_and_the_next_is_taken(run, fault, cause):
    # The later runs have no fault, so only the cache can tell them of it.
    for result in (run(ADD, MOCK_LAUNCH=fault), run(ADD)):
        assert "Mock" not in result.stdout
        assert result.stdout.endswith(" [1, 2, 3]\n")
        assert result.stderr.count(f"{FULL_NAME} is refused") == 1
        assert cause in result.stderr
    listed = json.loads(run(["devices", "--json"]).stdout)
    assert [device["default"] for device in listed] == [False, True]
    assert cause in listed[0]["refusal"]
    assert listed[1]["refusal"] is None
    assert run(ADD, LAZY_ARRAY_TRUST_DRIVER=1).stdout == "Mock [1, 2, 3]\n"


def test_no_way_of_choosing_reaches_a_refused_device(run):
    program = """
        mock = xp.devices()[0]

        def in_scope():
            with xp.device_scope(mock):
                xp.arange(3).tolist()

        for use in (
            in_scope,
            xp.current_device,
            lambda: xp.find_device(0),
            lambda: xp.set_device(mock),
            lambda: xp.asarray([1, 2], device=mock).tolist(),
        ):
            try:
                use()
            except xp.DeviceError as error:
                print(error)
    """
    lines = run(program, MOCK_LAUNCH="skip", LAZY_ARRAY_DEVICE="gpu").stdout.splitlines()
    assert [line.startswith(f"{FULL_NAME} is refused") for line in lines] == [True] * 5


def test_a_check_that_is_killed_condemns_nobody(run):
    assert f"{FULL_NAME} is not a tested driver, and could not be checked" in run(ADD, 1, MOCK_LAUNCH="kill").stderr
    assert "has no verdict in the cache" in run(ADD, 1, LAZY_ARRAY_STRICT=1).stderr


def test_ctrl_c_ends_the_check_and_its_process(run):
    program = """
        import os, signal

        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            xp.arange(3).tolist()
        except KeyboardInterrupt:
            os.waitpid(-1, os.WNOHANG)
    """
    errors = run(program, 1, MOCK_LAUNCH="interrupt").stderr
    assert "refused" not in errors
    assert errors.splitlines()[-1].startswith("ChildProcessError")


def test_the_check_leaves_no_trace_in_the_program(run, tmp_path):
    program = """
        from concurrent.futures import ThreadPoolExecutor

        print(len(set(ThreadPoolExecutor(4).map(lambda _: xp.current_device(), range(4)))), xp.stats().kernels_compiled)
    """
    result = run(program, MOCK_LAUNCH="skip", LAZY_ARRAY_LOG=1, LAZY_ARRAY_RECORD="manifest")
    assert result.stdout == "1 0\n"
    assert result.stderr.count("checking Mock") == 1
    assert not (tmp_path / "manifest").exists()
    assert len(list((tmp_path / "cache").iterdir())) == 1


def test_prewarming_stores_the_verdict_and_the_width_of_groups(run, tmp_path):
    words = ["prewarm", "-j", "1", "-e", "a + a", "a=float32[1000]"]
    assert "has no verdict in the cache" in run([*words, "--check"], 1, MOCK_KERNEL_GROUP=64).stderr
    run(words, MOCK_KERNEL_GROUP=64)
    program = """
        a = xp.asarray(np.arange(1000, dtype="f4"))
        print(xp.current_device().name, (a + a).tolist() == list(range(0, 2000, 2)), xp.stats().kernels_compiled)
    """
    deployed = {"LAZY_ARRAY_CACHE_DIR": "empty", "LAZY_ARRAY_READ_ONLY_CACHE_DIRS": tmp_path / "cache"}
    assert run(program, LAZY_ARRAY_STRICT=1, MOCK_KERNEL_GROUP=64, **deployed).stdout == "Mock True 0\n"


def test_held_launches_that_the_driver_refuses_are_not_lost(run):
    program = """
        import os
        a = xp.asarray(np.arange(8))
        for k in range(200):
            a[k % 8] += k
        os.environ["MOCK_LAUNCH"] = "refuse"
        try:
            a.tolist()
        except MemoryError:
            del os.environ["MOCK_LAUNCH"]
            print(a.tolist() == [i + sum(range(i, 200, 8)) for i in range(8)], xp.stats().kernels_launched < 20)
    """
    assert run(program, LAZY_ARRAY_TRUST_DRIVER=1).stdout == "True True\n"


@pytest.mark.parametrize("rounds", [12, 300])
def test_a_gpu_gathers_the_reports_of_a_loop_and_loses_no_bad_index(run, rounds):
    program = f"""
        choices = np.arange({rounds}) % 5
        choices[-3] = 5
        table, choices, path = xp.asarray(np.arange(5) * 10), xp.asarray(choices), xp.asarray(np.full({rounds}, -1))
        for k in range({rounds}):
            path[k] = table[choices[k]]
        try:
            path.tolist()
        except IndexError as error:
            expected = [-1 if k == {rounds} - 3 else k % 5 * 10 for k in range({rounds})]
            print("index 5" in str(error), path.tolist() == expected)
    """
    assert run(program, LAZY_ARRAY_TRUST_DRIVER=1).stdout == "True True\n"


def test_opencl_1_1_is_not_taken(run):
    result = run(ADD, MOCK_VERSION="OpenCL 1.1 Mesa 22.3.6", LAZY_ARRAY_TRUST_DRIVER=1)
    assert "Mock" not in result.stdout
    assert f"{FULL_NAME} is refused: it offers OpenCL 1.1" in result.stderr


def test_a_gpu_without_float64_is_used_only_when_asked_for(run):
    program = """
        assert xp.current_device().supports_float64
        xp.set_device("gpu")
        assert xp.__array_namespace_info__().default_dtypes()["real floating"] == np.float32
        values = np.linspace(1, 2, 100) ** 2
        try:
            xp.asarray(values).astype(xp.float32).tolist()
        except xp.DeviceError as error:
            print(error)
        found = xp.histogram(xp.asarray(values, dtype=xp.float32))[0]
        assert found.tolist() == np.histogram(values.astype("f4"))[0].tolist()
    """
    assert "asarray(values, dtype=float32)" in run(program, MOCK_NO_FLOAT64=1, LAZY_ARRAY_TRUST_DRIVER=1).stdout


@pytest.mark.parametrize("limit", [{"MOCK_GROUP": 16}, {"MOCK_KERNEL_GROUP": 64}, {"MOCK_ADDRESS_BITS": 10}], ids=str)
def test_launches_keep_to_the_drivers_limits(run, limit):
    program = """
        values = (np.arange(203 * 301) % 251).astype("f4").reshape(203, 301)
        print(xp.current_device().name, xp.asarray(values).sum(axis=0).tolist() == values.sum(axis=0).tolist())
    """
    assert run(program, LAZY_ARRAY_TRUST_DRIVER=1, **limit).stdout == "Mock True\n"


def test_a_variance_takes_no_reciprocal_of_unknown_accuracy(run):
    source = run("print(xp.explain(xp.asarray(np.ones(999, 'f4')).var(), source=True))", LAZY_ARRAY_TRUST_DRIVER=1)
    assert "reduce_rows" in source.stdout
    assert "native_" not in source.stdout


def test_a_gpu_refuses_a_write_that_another_copy_of_the_memory_would_undo(run):
    program = """
        host = np.zeros(12, "i4")
        first, last = xp.asarray(host[:8], copy=False), xp.asarray(host[8:], copy=False)
        middle = xp.asarray(host[4:8], copy=False)
        last += 1
        try:
            first += 1
            xp.synchronize()
        except ValueError as error:
            print(error)
        del middle
        first += 2
        assert (first.tolist(), last.tolist()) == ([2] * 8, [1] * 4)
    """
    assert "another array borrows" in run(program, LAZY_ARRAY_TRUST_DRIVER=1).stdout


def test_a_profile_of_a_gpu_has_its_copies_and_measures_its_bandwidth_before_the_driver_ends(run, tmp_path):
    program = "xp.asnumpy(xp.asarray(np.ones(100_000, np.float32)) * 2)"
    table = run(program, LAZY_ARRAY_TRUST_DRIVER=1, LAZY_ARRAY_PROFILE="trace.json").stderr
    assert "%  kernel   map_multiply_" in table
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    copies = [(event["name"], event["args"]["bytes"]) for event in events if event.get("cat") == "transfer"]
    assert copies == [("to the device", 400_000), ("from the device", 400_000)]
