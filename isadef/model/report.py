"""Collects a description's mistakes, so that one run shows them all."""

from __future__ import annotations

from isadef.runtime.diagnostics import DescriptionError, Diagnostic, Location, Note
from isadef.tablegen.records import Record


class Report:
    def __init__(self) -> None:
        self._found: dict[tuple[object, ...], Diagnostic] = {}

    def add(self, diagnostic: Diagnostic) -> None:
        """A mistake in a class shows once, not once for each record that derives from it."""
        self._found.setdefault((diagnostic.location, diagnostic.message), diagnostic)

    def error(self, rule: str, message: str, location: Location, *notes: Note) -> None:
        self.add(Diagnostic("error", rule, message, location, notes=notes))

    def in_field(self, rule: str, message: str, record: Record, field: str) -> None:
        """A mistake in a field, shown where it was set and with the record that has it."""
        location = record.location_of(field)
        elsewhere = location[:2] != record.location[:2]
        notes = [Note(f"in {record.name}", record.location)] if elsewhere else []
        self.error(rule, message, location, *notes)

    def raise_if_any(self) -> None:
        if self._found:
            found = self._found.values()
            raise DescriptionError(*sorted(found, key=lambda x: (x.location or Location(""))[:3]))
