"""A profile names the user's lines in its rows, its advice and its trace, and `explain` draws a plan."""

import inspect
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import time
import xml.dom.minidom

import lazy_array as xp
import numpy as np
import pytest
from tiering import tier

LENGTH = 100_000
PROGRAM = "import lazy_array as xp\nwith xp.label({!r}):\n    print((xp.arange(100000.0) * 2).sum())\n"


def line_below(distance=1):
    return f"{__file__}:{inspect.currentframe().f_back.f_lineno + distance}"


def of_kind(entries, kind):
    return [entry for entry in entries if entry.kind == kind]


def events_in(path):
    return json.loads(path.read_text())["traceEvents"]


def start(program, folder, **settings):
    environment = {**os.environ, "LAZY_ARRAY_HOST": "always", **settings}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", program], cwd=folder, env=environment, text=True, **pipes)


@pytest.fixture
def x():
    return xp.asarray(np.ones(LENGTH, np.float32))


@pytest.mark.parametrize(("use", "kind"), [("never", "kernel"), ("always", "host")])
def test_a_row_names_the_lines_that_it_fuses_and_not_the_one_that_evaluates(x, use, kind):
    with tier(use), xp.profile() as profile:
        lines = line_below(2)
        with xp.label("stage"):
            y = x * 2
            y = y + 1
        xp.eval(y)
    (row,) = of_kind(profile.rows(), kind)
    assert (row.label, row.calls, row.bytes) == ("stage", 1, 2 * 4 * LENGTH)
    assert row.lines == f"{lines}-{int(lines.rpartition(':')[2]) + 1}"
    assert f'"stage" {os.path.basename(row.lines)}\n' in profile.table()


def test_a_small_statement_has_its_line():
    with tier("auto"):
        a = xp.asarray(np.ones(10))
        with xp.profile() as profile:
            line = line_below(2)
            for _ in range(5):
                a[1:4] = a[5:8] * 2
    assert [(row.lines, row.calls) for row in of_kind(profile.rows(), "host")] == [(line, 5)]


def test_a_call_that_goes_to_numpy_has_a_row_also_if_it_raises():
    with xp.profile() as profile:
        line = line_below(2)
        with pytest.raises(KeyError):
            xp.typename("no such code")
    assert [(row.name, row.lines, row.calls) for row in of_kind(profile.rows(), "numpy")] == [("typename", line, 1)]


@pytest.mark.parametrize("read", [float, bool, str, np.asarray, xp.asnumpy])
def test_a_read_inside_a_loop_is_named(x, read):
    with xp.profile() as profile:
        line = line_below(3)
        for _ in range(10):
            x = x * 1
            read(x.sum())
        read(x.sum())
    assert [(each.lines, each.count) for each in of_kind(profile.advice(), "read")] == [(line, 10)]
    assert f"{os.path.basename(line)}: This read inside a loop" in profile.table()


@pytest.mark.parametrize(
    ("constant", "cause"),
    [(np.sqrt(2), "a float64 scalar"), (np.int64(2), "an integer scalar"), (np.ones(1), "a float64 array")],
)
def test_a_constant_that_makes_the_work_float64_is_named(x, constant, cause):
    with xp.profile() as profile:
        xp.eval(x * 2.0, x.astype(xp.float64) * constant)
        line = line_below()
        y = x * constant
        xp.eval(y + 1)
    (advice,) = of_kind(profile.advice(), "float64")
    assert (advice.lines, advice.count) == (line, 1)
    assert cause in advice.text


@pytest.mark.parametrize("hold", [xp.copy, xp.sqrt])
def test_a_write_that_copies_for_another_name_is_named(x, hold):
    with xp.profile() as profile:
        x[100:200] = 4
        xp.eval(x)
        held = hold(x)
        line = line_below()
        x[100:200] = 9
        xp.eval(x)
    assert [(each.lines, each.count) for each in of_kind(profile.advice(), "copy")] == [(line, 1)]
    assert held[100] == hold(xp.float32(4))


def test_a_loop_that_is_not_rolled_is_named_with_the_reason():
    with tier("never"):
        a = xp.asarray(np.ones((300, 64), np.float32))
        with xp.profile() as profile:
            line = line_below(2)
            for k in range(1, 300):
                a[k] = a[k - 1] * 2
                xp.synchronize()
    (advice,) = of_kind(profile.advice(), "loop")
    assert advice.lines == line
    assert "comes between them" in advice.text


def test_advice_is_ranked_by_its_time(x):
    with xp.profile() as profile:
        for _ in range(10):
            float((x * np.float64(2)).sum())
    advice = profile.advice()
    assert {each.kind for each in advice} == {"read", "float64"}
    assert advice == sorted(advice, key=lambda each: -each.seconds)


def test_a_trace_has_durations_memory_and_the_users_text_as_it_is(x, tmp_path):
    label, name = '"]},\n{"pid":1,</script>\\', 'odd "\udcff.py'
    with tier("never"), xp.profile() as profile, xp.label(label):
        exec(compile("y = x * 2\nxp.eval(y)\nxp.synchronize()", name, "exec"), {"x": x, "xp": xp})
    profile.save_trace(tmp_path / "trace.json")
    events = events_in(tmp_path / "trace.json")
    (kernel,) = (event for event in events if event.get("cat") == "kernel")
    assert kernel["args"] == {"label": label, "lines": 'odd "\ufffd.py:1', "bytes": 2 * 4 * LENGTH}
    assert kernel["ph"] == "X"
    assert kernel["dur"] == pytest.approx(of_kind(profile.rows(), "kernel")[0].seconds * 1e6)
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    assert tracks[kernel["tid"]] == f"queue on {xp.current_device().name}"
    assert {tracks[event["tid"]] for event in events if event.get("cat") == "wait"} == {"calling thread"}
    assert max(event["args"]["bytes in use"] for event in events if event["ph"] == "C") >= 2 * 4 * LENGTH


def test_a_long_run_keeps_its_latest_events_and_all_its_counts(tmp_path):
    rounds, kept = 140_000, 2**17
    with tier("auto"):
        a = xp.asarray(np.ones(10))
        with xp.profile() as profile:
            for _ in range(rounds):
                a[1:4] = a[5:8] * 2
            xp.typename("f")
    profile.save_trace(tmp_path / "trace.json")
    events = events_in(tmp_path / "trace.json")
    work = [event for event in events if event["ph"] == "X"]
    assert (len(work), work[-1]["name"]) == (kept, "typename")
    assert sum(row.calls for row in of_kind(profile.rows(), "host")) == rounds
    dropped = sum(row.calls for row in profile.rows()) - kept
    assert {"labels": f"without the first {dropped} events"} in [event["args"] for event in events[:2]]


def test_the_environment_profiles_a_program_that_changes_its_folder(tmp_path):
    (tmp_path / "inner").mkdir()
    program = PROGRAM.format("stage") + "import os\nos.chdir('inner')"
    output, table = start(program, tmp_path, LAZY_ARRAY_PROFILE="trace.json").communicate()
    assert float(output) == 2 * sum(range(LENGTH))
    assert '"stage" <string>:3' in table
    assert "host" in {event.get("cat") for event in events_in(tmp_path / "trace.json")}


def test_a_trace_that_cannot_be_written_at_exit_is_reported_and_fails_nothing(tmp_path):
    process = start(PROGRAM.format(""), tmp_path, LAZY_ARRAY_PROFILE="missing/trace.json")
    assert re.search("LAZY_ARRAY_PROFILE: .*missing/trace.json.*No such file", process.communicate()[1])
    assert process.returncode == 0


def test_ranks_share_a_trace_and_each_replaces_only_its_own_track(tmp_path):
    def run_ranks(ranks, size, label):
        job = {"LAZY_ARRAY_PROFILE": "trace.json", "OMPI_COMM_WORLD_SIZE": str(size)}
        started = [start(PROGRAM.format(label), tmp_path, OMPI_COMM_WORLD_RANK=str(rank), **job) for rank in ranks]
        for rank, process in zip(ranks, started, strict=True):
            assert f"profile of rank {rank}:" in process.communicate()[1]
        events = events_in(tmp_path / "trace.json")
        return {(event["pid"], event["args"]["label"]) for event in events if event.get("cat") == "host"}

    assert run_ranks([0, 1, 2], 3, "old") == {(0, "old"), (1, "old"), (2, "old")}
    assert run_ranks([1], 3, "new") == {(0, "old"), (1, "new"), (2, "old")}
    assert run_ranks([0], 2, "other") == {(0, "other")}


def test_misuse_is_an_error(tmp_path):
    profile = xp.profile()
    with pytest.raises(ValueError, match="with block"):
        profile.table()
    with profile:
        pass
    with pytest.raises(ValueError, match="has been used"), profile:
        pass
    with pytest.raises(OSError, match="Is a directory"):
        profile.save_trace(tmp_path)
    with pytest.raises(TypeError):
        profile.save_trace(None)


def test_a_drawing_has_the_kernels_and_the_cuts_of_the_text():
    a = xp.asarray(np.ones((3000, 100), np.float32))
    result = xp.sqrt(a / a.sum())
    text, drawing = xp.explain(result), xp.explain(result, dot=True)
    assert re.findall(r"kernel \d: \w+", drawing) == re.findall(r"kernel \d: \w+", text)
    assert drawing.count("subgraph cluster") == 2
    labels = dict(re.findall(r'(n\d+) \[label="([^" ]+(?: \(.*?\))?)', drawing))
    arrows = {(labels[start], labels[end]) for start, end in re.findall(r"(n\d+) -> (n\d+)", drawing)}
    whole, cut = "float32 (3000, 100)", "float32 ()"
    assert arrows == {
        (whole, "sum"),
        ("sum", cut),
        (cut, "divide"),
        (whole, "divide"),
        ("divide", "sqrt"),
        ("sqrt", whole),
    }
    assert drawing.count("a cut: ") == 1
    with pytest.raises(ValueError, match="no source"):
        xp.explain(result, dot=True, source=True)


def test_a_drawing_is_a_picture_if_graphviz_is_installed(x):
    with xp.label('<b>&amp;"\\N'):
        x[:10] = xp.sort(x)[:10]
    picture = xp.explain(x, dot=True)._repr_svg_()
    if shutil.which("dot") is None:
        assert picture is None
        return
    texts = [node.firstChild.data for node in xml.dom.minidom.parseString(picture).getElementsByTagName("text")]
    assert any(r'"<b>&amp;\"\\N"' in text for text in texts)
    assert "write to float32" in texts


def test_a_sleep_between_two_operations_is_not_the_writing_of_them(x):
    xp.eval(x + 1)
    with xp.profile() as profile:
        for _ in range(2):
            y = x
            for _ in range(40):
                y = abs(y)
            time.sleep(0.3)
            xp.eval(x + 1)
    assert sum(row.seconds for row in profile.rows() if row.name == "write expressions") < 0.6


def test_under_the_gpu_schedule_short_launches_are_sampled_and_all_are_counted(tmp_path):
    program = """
import lazy_array as xp
small, large = xp.asarray([1.0] * 64), xp.asarray([1.0] * 4096)
with xp.profile() as profile:
    for _ in range(25):
        for each in small, large:
            xp.eval(each * 2)
            xp.synchronize()
profile.save_trace("trace.json")
print([(row.calls, row.untimed_calls, row.bytes) for row in profile.rows() if row.kind == "kernel"])
"""
    output, _ = start(program, tmp_path, LAZY_ARRAY_HOST="never", LAZY_ARRAY_SCHEDULE="gpu").communicate()
    assert [*map(sum, zip(*eval(output), strict=True))] == [50, 0, 25 * 16 * (64 + 4096)]
    kernels = [event for event in events_in(tmp_path / "trace.json") if event.get("cat") == "kernel"]
    assert all(one["ts"] + one["dur"] <= other["ts"] + 1e-3 for one, other in itertools.pairwise(kernels))
    # A launch that is not timed has the duration of an earlier one of its size.
    assert 2 < len({event["dur"] for event in kernels}) < 50
