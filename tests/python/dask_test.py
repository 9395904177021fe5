"""Our arrays as Dask's chunks, on threads and on two workers that listen on the loopback address only."""

import os
import runpy
import signal
import subprocess
import sys
import threading
from pathlib import Path

import lazy_array as xp
import numpy as np
import pytest
from comparing import assert_program_agrees, assert_same

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")
pytest.importorskip("lazy_array.dask")
da = dask.array

HOST = np.random.default_rng(0).normal(size=(40, 40))
MIB = 2**20
# Between pausing and being killed, a worker must have room for its first compile.
WORKER_MEMORY = 1152 * MIB


def on_device(values, chunks=20):
    return da.from_array(values, chunks=chunks).to_backend("lazy_array")


def launches():
    return xp.stats().kernels_launched


def chain(x, y):
    """Twelve layers of Dask's graph."""
    return da.where(x > y, da.sqrt(abs(x) + 1), x * y - 2) / (y * y + 0.5) - x


def test_a_chain_of_tasks_is_one_kernel_for_each_chunk():
    x, y = on_device(HOST), on_device(HOST.T.copy())
    before = launches()
    chunks = chain(x, y).persist(scheduler="threads")
    assert launches() - before == 4
    assert_same(chunks.compute(), chain(da.from_array(HOST), da.from_array(HOST.T)).compute())


def test_tasks_end_in_a_kernel_during_and_after_overlapping_computes():
    def launches_of_a_persist():
        before = launches()
        chain(on_device(HOST), on_device(HOST)).persist(scheduler="sync")
        return launches() - before

    def start_compute():
        """A function that lets the compute end."""
        started, may_end = threading.Event(), threading.Event()
        task = dask.delayed(lambda: (started.set(), may_end.wait()))()
        thread = threading.Thread(target=task.compute, kwargs={"scheduler": "sync"}, daemon=True)
        thread.start()
        started.wait()
        return lambda: (may_end.set(), thread.join())

    end_first, end_second = start_compute(), start_compute()
    during = launches_of_a_persist()
    end_first()
    end_second()
    assert (during, launches_of_a_persist()) == (4, 4)


def test_a_reduction_joins_the_kernel_and_lets_go_of_its_chunk():
    values = np.arange(32 * 4096, dtype="f4").reshape(-1, 64) % 7
    x = on_device(values, (64, 64))
    before, held = launches(), xp.stats().bytes_in_use
    xp.reset_peak_bytes()
    sums = (x * x + 1).sum(axis=1).persist(scheduler="threads", num_workers=2)
    # Dask sums each chunk, and then the partial sums of each row of chunks.
    assert launches() - before <= 2 * 32
    assert xp.stats().peak_bytes - held < values.nbytes / 4
    assert_same(sums.compute(), (values * values + 1).sum(axis=1))


def assigned(x):
    x = x.copy()
    x[3:25, 2] = 7
    x[x > 1] = 0
    return x


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x.std(axis=0, ddof=1),
        lambda x: da.nanmean(x),
        lambda x: x.argmax(),
        lambda x: x.cumsum(axis=0),
        lambda x: x.rechunk((8, 40))[3:30:2].T,
        lambda x: x.map_overlap(lambda block: np.roll(block, 1, 0) + block, depth=1, boundary=0),
        lambda x: x @ x.T + da.tensordot(x, x, 1),
        lambda x: da.tril(x) + HOST + da.ones_like(x),
        lambda x: x.topk(3),
        lambda x: da.einsum("ij,kj->ik", x, x),
        lambda x: da.percentile(x[0], [10, 50]),
        lambda x: da.percentile(x, 25, axis=0),
        assigned,
    ],
)
def test_dasks_functions_give_what_they_give_for_numpy(function):
    assert_same(function(on_device(HOST)).compute(), function(da.from_array(HOST, chunks=20)).compute(), 1e-11, 1e-12)


def test_the_backend_makes_chunks_on_the_device():
    with dask.config.set({"array.backend": "lazy_array"}):
        made = [da.ones(6, chunks=3), da.zeros(6, chunks=3), da.full(6, 7.0, chunks=3), da.arange(6.0, chunks=3)]
        with pytest.raises(NotImplementedError, match="to_backend"):
            da.random.default_rng(0)
    assert_same(dask.compute(*made), [np.ones(6), np.zeros(6), np.full(6, 7.0), np.arange(6.0)])
    assert type(made[0].to_backend("numpy").compute()) is np.ndarray


def test_an_array_is_named_by_its_values():
    first, again, other = (da.from_array(xp.asarray(values), chunks=20) for values in (HOST, HOST, -HOST))
    assert first.name == again.name != other.name
    assert_same((first - other).compute(), 2 * HOST)


def test_positions_and_coordinates_are_numpys():
    def program(namespace):
        coordinates = namespace.unravel_index(namespace.array([0, 7, 23]), (2, 3, 4))
        return *coordinates, namespace.ravel_multi_index(coordinates, (5, 6, 7))

    assert_program_agrees(program)
    for outside in (-1, 24):
        with pytest.raises(IndexError):
            xp.unravel_index([0, 7, outside], (2, 3, 4))[0].tolist()


def test_without_dask_the_import_says_what_to_install():
    script = "import sys; sys.modules['dask'] = None; import lazy_array; import lazy_array.dask"
    assert "pip install" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=WORKER_MEMORY,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=str(tmp_path_factory.mktemp("spilled")),
    )
    with cluster, distributed.Client(cluster, set_as_default=False) as connected:
        yield connected


def test_workers_fuse_too(client):
    def on_workers():
        return sum(client.run(lambda: xp.stats().kernels_launched).values())

    before, own = on_workers(), launches()
    chunks = client.persist(chain(on_device(HOST), on_device(HOST.T.copy())))
    client.gather(client.futures_of(chunks))
    assert (on_workers() - before, launches() - own) == (4, 0)


def test_the_sample_checks_its_result(client):
    sample = runpy.run_path(str(Path(__file__).parents[2] / "samples/python/distances_on_dask.py"))
    assert sample["report"](client, 4, 1000)


def test_more_data_than_the_workers_can_hold_and_a_worker_killed(client):
    count, length = 152, 4 * MIB

    def chunk_at(block_id):
        return np.random.default_rng(block_id[0]).random(length, np.float32) + np.float32(block_id[0] % 3)

    source = da.map_blocks(lambda block_id: chunk_at(block_id), chunks=((length,) * count,), meta=np.empty(0, "f4"))
    assert source.nbytes > 2 * WORKER_MEMORY
    with client.as_current():
        # Centring needs every chunk again after the mean, so the workers must spill them.
        x = client.persist(source.to_backend("lazy_array"))
        distributed.wait(x, timeout=600)
    assert min(client.run(lambda dask_worker: len(dask_worker.data.disk)).values()) > 0

    victim, survivor = client.run(os.getpid).values()
    result = client.compute(da.sqrt((abs(x - x.mean()) ** 3 + 0.5 * x).mean()))
    os.kill(victim, signal.SIGKILL)
    assert not result.done()
    found = float(result.result(timeout=600))
    client.wait_for_workers(2, timeout=300)
    workers = client.run(os.getpid).values()
    assert survivor in workers and victim not in workers

    mean = np.float32(np.mean([chunk_at([i]).mean(dtype="f8") for i in range(count)]))
    chunks = (chunk_at([i]) for i in range(count))
    terms = [(np.square(chunk - mean) * abs(chunk - mean) + 0.5 * chunk).mean(dtype="f8") for chunk in chunks]
    assert found == pytest.approx(np.sqrt(np.mean(terms)), rel=1e-5)
