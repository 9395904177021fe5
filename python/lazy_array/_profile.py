"""Where the time goes."""

from __future__ import annotations

import dataclasses
import os

from . import _core

__all__ = ["ProfileAdvice", "ProfileRow", "profile"]


@dataclasses.dataclass(frozen=True)
class ProfileRow:
    """One kind of work at one place in the program. Its time is that of `device`, or of the program's own threads."""

    kind: str
    name: str
    label: str
    lines: str
    device: str
    calls: int
    untimed_calls: int
    seconds: float
    bytes: int
    bandwidth_share: float


@dataclasses.dataclass(frozen=True)
class ProfileAdvice:
    """Something that may cost time needlessly. `seconds` is the time of the work that it affects."""

    kind: str
    label: str
    lines: str
    text: str
    count: int
    seconds: float


class profile:
    """In a `with` block, measures what all threads have the library do. It changes no plan, and evaluates nothing."""

    def __init__(self) -> None:
        self._started: _core.profile | None = None

    def __enter__(self) -> profile:
        if self._started is not None:
            raise ValueError("profile: this one has been used; make another")
        self._started = _core.profile()
        return self

    def __exit__(self, *exception: object) -> None:
        self._measured().stop()

    def table(self) -> str:
        """The time by kernel and by line, and the advice, as text."""
        return self._measured().table()

    def rows(self) -> list[ProfileRow]:
        """The longest first."""
        return [ProfileRow(*fields) for fields in self._measured().rows()]

    def advice(self) -> list[ProfileAdvice]:
        """The one with the most time at stake first."""
        return [ProfileAdvice(*fields) for fields in self._measured().advice()]

    def save_trace(self, path: str | os.PathLike[str], /) -> None:
        """Writes the latest events in Chrome's JSON format. The ranks of an MPI job share the file."""
        self._measured().save_trace(path)

    def _measured(self) -> _core.profile:
        if self._started is None:
            raise ValueError("profile: it measures only in a with block, as in `with profile() as measured:`")
        return self._started
