"""What the engines report. Instructions are places in a graph's steps."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from isadef.support.diagnostics import Severity
from isadef.verify.records import FlowRule

Allowed: TypeAlias = Callable[[int, FlowRule], bool]
"""Whether the user has allowed a rule at an instruction."""


class Policy(NamedTuple):
    """What the caller wants of an engine."""

    allowed: Allowed = lambda at, rule: False
    strict: bool = False
    mends_warnings: bool = False
    """Whether to go on as if warnings were mended too. Their repairs can hide an error."""

    def checks(self, rule: FlowRule) -> bool:
        return self.strict or not rule.strict_only

    def mends(self, finding: Finding) -> bool:
        return finding.severity == "error" or (
            finding.severity == "warning" and self.mends_warnings
        )


DEFAULT_POLICY = Policy()


class Edit(NamedTuple):
    """A repair at one instruction. It mends all that one engine finds there."""

    at: int
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    operands: tuple[tuple[int, str], ...] = ()
    """New texts for its operands, by their places."""


class Finding(NamedTuple):
    rule: FlowRule
    at: int
    earlier: tuple[int, ...] = ()
    """The instructions that lead up to it, in the order in which they run."""
    words: Mapping[str, object] = MappingProxyType({})
    missing: str = ""
    """How much is missing, to follow the rule's message."""
    edit: Edit | None = None
    doubt: str = ""
    """If set, it is no more than a warning, for this reason."""

    @property
    def severity(self) -> Severity:
        return "warning" if self.doubt and self.rule.severity == "error" else self.rule.severity
