"""NumPy's .npy and .npz files. Whatever is wrong with one raises OSError, and a failed write leaves the old file."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from . import _core, _fallback
from ._errors import LackingType
from ._typing import ArrayLike, ndarray

__all__ = ["load", "save", "savez", "savez_compressed"]

Path = str | os.PathLike[str]


def _encoded(member: object) -> object:
    """Strings, which no array holds, as the bytes of their .npy file; anything else as it is."""
    first = member
    while isinstance(first, (list, tuple)) and first:
        first = first[0]
    if not isinstance(first, (str, bytes)) and not (isinstance(first, np.ndarray) and first.dtype.kind in "SU"):
        return member
    stream = io.BytesIO()
    np.save(stream, np.asarray(member), allow_pickle=False)
    return stream.getvalue()


def _decoded(member: ndarray | bytes) -> Any:
    return np.load(io.BytesIO(member)) if isinstance(member, bytes) else _core.as_writable(member)


class NpzFile(Mapping[str, Any]):
    """The arrays of an .npz file by name. Each is read when it is asked for, from the file that was opened.

    A member that holds strings is a NumPy array.
    """

    def __init__(self, path: Path) -> None:
        self._path = os.path.abspath(path)
        archive = _core.npz_file(path)
        self._archive: _core.npz_file | None = archive
        self.files = list(archive.members())
        self._names = {*self.files, *(f"{name}.npy" for name in self.files)}

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(f"{self._path} has no array {name!r}; it holds {self.files}")
        archive = self._archive
        if archive is None:
            raise ValueError(f"load: {self._path} is closed; read its arrays before the `with` block ends")
        return _decoded(archive.load(name))

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def close(self) -> None:
        """Closes the file. The arrays that have been read stay as they are."""
        self._archive = None

    def __enter__(self) -> NpzFile:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()


def _is_stream(file: object) -> bool:
    return not isinstance(file, (str, bytes, os.PathLike))


def _holds_strings(file: Path) -> bool:
    try:
        return np.lib.format.open_memmap(file, "r").dtype.kind in "SU"
    except (ValueError, OSError):
        return False


def load(
    file: Any, mmap_mode: str | None = None, allow_pickle: bool = False, *, member: str | None = None, **options: Any
) -> Any:
    """The array in an .npy file, one member of an .npz file, or else a mapping of all its members.

    An array is always read whole. With `mmap_mode="r"` it refuses writes, and with "c" they stay out of the file.
    NumPy reads an open file, one that may hold pickles, and any with its further options, such as `encoding`.
    """
    if (_is_stream(file) or allow_pickle or options) and member is None:
        return _fallback.call("load for streams or pickles", np.load, [file, mmap_mode, allow_pickle], options)
    if member is not None:
        return _decoded(_core.npz_file(file).load(member))
    with open(file, "rb") as stream:
        if stream.read(2) == b"PK":
            return NpzFile(file)
    if mmap_mode not in (None, "r", "c"):
        raise ValueError(
            f'load: mmap_mode is "r" or "c", not {mmap_mode!r}, since no write to the array reaches the file; save it,'
            " or write through asarray(numpy.load(file, 'r+'), copy=False)"
        )
    try:
        array = _core.as_writable(_core.load(file))
    except OSError:
        if not _holds_strings(file):
            raise
        raise LackingType("load: no array holds strings") from None
    return _core.refuse_writes(array) if mmap_mode == "r" else array


def _ending_in(suffix: str, file: Path) -> str:
    return os.fspath(file).removesuffix(suffix) + suffix


def save(file: Any, arr: ArrayLike, allow_pickle: bool = True) -> None:
    """Writes an .npy file. As in NumPy, the name gets that ending if it lacks it. NumPy writes to an open file."""
    if _is_stream(file):
        _fallback.call("save for streams", np.save, [file, arr, allow_pickle], {})
    else:
        _core.save(_ending_in(".npy", file), arr)


def _save_archive(file: Any, unnamed: Sequence[ArrayLike], named: Mapping[str, Any], *, compresses: bool) -> None:
    if _is_stream(file):
        _fallback.call("savez for streams", np.savez_compressed if compresses else np.savez, [file, *unnamed], named)
        return
    members = [*named.items(), *((f"arr_{position}", each) for position, each in enumerate(unnamed))]
    _core.savez(_ending_in(".npz", file), [(name, _encoded(member)) for name, member in members], compresses)


def savez(file: Any, *args: ArrayLike, allow_pickle: bool = True, **kwds: ArrayLike) -> None:
    """Evaluates the arrays together and writes an .npz file. Those without a name become arr_0, arr_1, ...

    Strings are stored as NumPy stores them. NumPy itself writes an archive with other objects, or to an open file.
    """
    _save_archive(file, args, kwds, compresses=False)


def savez_compressed(file: Any, *args: ArrayLike, allow_pickle: bool = True, **kwds: ArrayLike) -> None:
    """As `savez`, with each array deflated."""
    _save_archive(file, args, kwds, compresses=True)
