"""Pickles that later releases can open. They name this module, so it must keep its name."""

from __future__ import annotations

import dataclasses
import pickle
from typing import Any

VERSION = 1

_KINDS: dict[str, type[Stored]] = {}


class Stored:
    """Pickles as the name of its kind, the version of the format, and a tuple of plain values."""

    _kind: str

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith("pathwave."):
            cls._kind = cls.__name__
            _KINDS[cls._kind] = cls

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (self._kind, VERSION, self._state())

    def _state(self) -> tuple[Any, ...]:
        assert dataclasses.is_dataclass(self)
        return tuple(getattr(self, it.name) for it in dataclasses.fields(self) if it.init)

    @classmethod
    def _restore(cls, *state: Any) -> Stored:
        return cls(*state)


def restore(kind: str, version: int, state: tuple[Any, ...]) -> Stored:
    if version != VERSION:
        raise pickle.UnpicklingError(
            f"this {kind} was saved in format {version}, and this Pathwave reads format {VERSION}"
        )
    return _KINDS[kind]._restore(*state)
