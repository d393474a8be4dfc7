"""The records of schema/profile.td, on one processor."""

from __future__ import annotations

from isadef.runtime.declarations import Resolved
from isadef.verify.records import Event, Measure


class IssueUnit(Resolved):
    label: str
    members: Event


class CacheLineModel(Resolved):
    space: str
    members: Event
    line_bytes: int


class BankPhases(Resolved):
    access: str
    access_bytes: int
    run: int
    phases: tuple[int, ...]


class BankModel(Resolved):
    space: str
    members: Event
    banks: int
    word_bytes: int
    irregular: tuple[BankPhases, ...]


class MatrixWork(Measure):
    pass
