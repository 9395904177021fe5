"""Open .npz files, and what a save keeps of the file that it replaces."""

import os
import signal
import struct
import subprocess
import sys
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor

import lazy_array as xp
import numpy as np
import pytest

ACCESS_LIST = "system.posix_acl_access"
SAVES = pytest.mark.parametrize(("save", "name"), [(xp.save, "a.npy"), (xp.savez, "a.npz")])


def only_array(path):
    loaded = np.load(path)
    return (loaded if isinstance(loaded, np.ndarray) else loaded["arr_0"]).tolist()


def bytes_read():
    with open("/proc/self/io") as counts:
        return int(counts.readline().split()[1])


def access_list(colleague):
    """As after chmod 600 and setfacl -m u:COLLEAGUE:rw."""
    entries = (1, 6, -1), (2, 6, colleague), (4, 0, -1), (16, 6, -1), (32, 0, -1)
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)


def access_of(path):
    status = os.stat(path)
    return status.st_uid, status.st_gid, status.st_mode, {name: os.getxattr(path, name) for name in os.listxattr(path)}


def test_an_open_archive_reads_the_file_that_was_opened(tmp_path):
    path = tmp_path / "state.npz"
    np.savez(path, x=[1, 2], y=[3])
    with xp.load(path) as archive:
        xp.savez(path, x=xp.asarray([5, 6, 7]))
        assert archive["x"].tolist() == [1, 2]
        path.unlink()
        assert archive["y.npy"].tolist() == [3]
    with pytest.raises(ValueError, match="closed"):
        archive["x"]


def test_closing_an_archive_closes_its_file(tmp_path):
    np.savez(tmp_path / "a.npz", x=[1])
    before = os.listdir("/proc/self/fd")
    archive = xp.load(tmp_path / "a.npz")
    assert len(os.listdir("/proc/self/fd")) == len(before) + 1
    archive.close()
    assert os.listdir("/proc/self/fd") == before


def test_reading_every_member_reads_the_file_about_once(tmp_path):
    path = tmp_path / "many.npz"
    np.savez(path, **{f"k{i}": [i] for i in range(300)})
    xp.asarray([0]).tolist()
    before = bytes_read()
    with xp.load(path) as archive:
        values = [archive[name].item() for name in archive]
    assert values == list(range(300))
    assert bytes_read() - before < 3 * path.stat().st_size


def test_threads_share_an_open_archive(tmp_path):
    arrays = {f"k{i}": np.arange(20_000) + i for i in range(32)}
    np.savez_compressed(tmp_path / "a.npz", **arrays)
    with xp.load(tmp_path / "a.npz") as archive, ThreadPoolExecutor(4) as pool:
        for name, values in zip(arrays, pool.map(archive.get, arrays), strict=True):
            np.testing.assert_array_equal(values, arrays[name])


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_repeated_member_gives_the_newest(tmp_path, compression):
    path = tmp_path / "log.npz"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for length in (1, 3, 2):
            with zipfile.ZipFile(path, "a", compression) as archive, archive.open("x.npy", "w") as member:
                np.save(member, np.arange(length))
    with xp.load(path) as ours, np.load(path) as theirs:
        assert ours.files == theirs.files
        assert ours["x"].tolist() == xp.load(path, member="x").tolist() == theirs["x"].tolist() == [0, 1]


@SAVES
def test_a_save_keeps_owners_access_list_and_attributes(tmp_path, save, name):
    path = tmp_path / name
    save(path, [1])
    os.setxattr(path, ACCESS_LIST, access_list(12345))
    os.setxattr(path, "user.origin", b"survey")
    if os.geteuid() == 0:
        os.chown(path, 23456, 34567)
    before = access_of(path)
    save(path, [2, 3])
    assert (access_of(path), only_array(path)) == (before, [2, 3])


@SAVES
def test_a_save_adds_no_access_list_from_the_folder(tmp_path, save, name):
    path = tmp_path / name
    save(path, [1])
    path.chmod(0o640)
    before = access_of(path)
    os.setxattr(tmp_path, "system.posix_acl_default", access_list(12345))
    save(path, [2])
    assert access_of(path) == before

    save(tmp_path / f"new_{name}", [3])
    (tmp_path / "plain").write_text("")
    assert access_of(tmp_path / f"new_{name}") == access_of(tmp_path / "plain")


@SAVES
@pytest.mark.parametrize("values", [[2], list(range(5000))])
def test_a_save_reaches_every_hard_link(tmp_path, save, name, values):
    save(tmp_path / name, list(range(100)))
    os.link(tmp_path / name, tmp_path / "other")
    save(tmp_path / name, values)
    save(tmp_path / f"fresh_{name}", values)
    assert only_array(tmp_path / "other") == values
    assert (tmp_path / "other").read_bytes() == (tmp_path / f"fresh_{name}").read_bytes()


@SAVES
def test_a_process_that_dies_in_a_save_leaves_only_the_old_file(tmp_path, save, name):
    save(tmp_path / name, [1])
    program = f"""
import resource, signal, numpy, lazy_array as xp
values = xp.asarray(numpy.ones(100_000))
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
xp.{save.__name__}({name!r}, values)
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == -signal.SIGXFSZ
    assert (os.listdir(tmp_path), only_array(tmp_path / name)) == ([name], [1])


def test_a_file_of_strings_gives_numpys_array(tmp_path):
    xp.save(tmp_path / "names.npy", xp.array(["a", "bc"]))
    assert xp.load(tmp_path / "names.npy").tolist() == ["a", "bc"]
    assert xp.load(tmp_path / "names.npy", encoding="latin1").tolist() == ["a", "bc"]
